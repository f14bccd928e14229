#include "shm/loglinear.h"

static const float UNIT = 0.001F;       /* weights are stored as whole numbers of these */
static const double LEAST_SHARE = 0.01; /* the contrasts are linear, and could go below 0 */
static const float LEAST_LOG_RATE = -40;

static Four *read_weights(const ModelText *text, const char *name, size_t count)
{
    double *stored = model_text_doubles(text, "loglinear", name, count, N_OUTPUTS);
    Four *weights = xmalloc(count, sizeof *weights);
    for (size_t i = 0; i < count * N_OUTPUTS; i++)
        weights[i / N_OUTPUTS][i % N_OUTPUTS] = (float)stored[i] * UNIT;
    free(stored);
    return weights;
}

static void read_corrections(const ModelText *text, LogLinear *model)
{
    const ModelEntry *entry = model_text_require(text, "loglinear", "words");
    double *codes = model_text_doubles(text, "loglinear", "words", entry->rows, 1);
    for (size_t i = 0; i < entry->rows; i++) {
        uint32_t word = (uint32_t)(int64_t)codes[i];
        if (dict_add(&model->words, (Str){(const char *)&word, sizeof word}) != i)
            fail_at(text->file, entry->line, "a word is repeated; the model is damaged");
    }
    free(codes);
    model->corrections = read_weights(text, "corrections", entry->rows);
}

LogLinear *loglinear_read(const ModelText *text)
{
    LogLinear *model = xcalloc(1, sizeof *model);
    model->layout = term_layout();
    for (unsigned centre = 0; centre < 4; centre++)
        term_bases(centre, model->term_bases[centre]);
    double *width = model_text_doubles(text, "loglinear", "width", 1, 1);
    if (*width < 5 || *width > SHM_CONTEXT || fmod(*width, 2) != 1)
        fail_at(text->file, 0, "the model's width is not an odd number from 5 to 21");
    model->width = (int)*width;
    free(width);
    model->uses_position = str_is(model_text_require(text, "loglinear", "position")->values, "T");
    model->weights = read_weights(text, "weights", model->layout.n_terms);
    if (model_text_find(text, "loglinear", "corrections"))
        read_corrections(text, model);
    return model;
}

static void write_weights(Buf *out, const char *name, const Four *weights, size_t count)
{
    float *stored = xmalloc(count, N_OUTPUTS * sizeof *stored);
    for (size_t i = 0; i < count * N_OUTPUTS; i++)
        stored[i] = rintf(weights[i / N_OUTPUTS][i % N_OUTPUTS] / UNIT);
    model_text_put_floats(out, "loglinear", name, stored, count, N_OUTPUTS, 7);
    free(stored);
}

/* The weights come last, so that a file that lost whole lines lacks an entry that is required. */
void loglinear_write(const LogLinear *model, Buf *out)
{
    buf_printf(out, "loglinear\twidth\t1\t%d\n", model->width);
    model_text_put(out, "loglinear", "position", model->uses_position ? STR("T") : STR("F"));
    size_t n_words = model->words.keys.len;
    if (n_words) {
        buf_printf(out, "loglinear\twords\t%zu", n_words);
        for (size_t i = 0; i < n_words; i++) {
            uint32_t word = 0;
            memcpy(&word, model->words.keys.at[i].at, sizeof word);
            buf_printf(out, "%c%u", i ? ' ' : '\t', word);
        }
        buf_char(out, '\n');
        write_weights(out, "corrections", model->corrections, n_words);
    }
    write_weights(out, "weights", model->weights, model->layout.n_terms);
}

void loglinear_free(LogLinear *model)
{
    if (!model)
        return;
    free(model->weights);
    free(model->corrections);
    dict_free(&model->words);
    free(model);
}

/* Fills the site's terms, and returns the correction of its 15-mer. */
static Four find_terms(const LogLinear *model, ShmSite site, uint16_t *terms)
{
    shm_site_narrow(&site, model->width);
    uint32_t word = site_terms(&site, terms);
    uint32_t seen = dict_find(&model->words, (Str){(const char *)&word, sizeof word});
    return seen == DICT_ABSENT ? (Four){0} : model->corrections[seen];
}

ShmRate loglinear_predict(const LogLinear *model, const ShmSite *site)
{
    unsigned centre = site->bases[SHM_FLANK];
    if (centre == BASE_OTHER)
        return SHM_NO_RATE;
    uint16_t terms[MAX_SITE_TERMS];
    Four correction = find_terms(model, *site, terms);
    bool positioned = model->uses_position && site->imgt_position;
    Four sum = correction +
               sum_terms(model->weights, terms,
                         positioned ? model->layout.per_site : model->layout.sequence_per_site);

    float log_rate = sum[positioned ? OUTPUT_POSITIONED_LOG_RATE : OUTPUT_LOG_RATE];
    double transition = sum[OUTPUT_TRANSITION] / 2;
    double difference = sum[OUTPUT_TRANSVERSION] / TRANSVERSION_SCALE;
    double complement = MAX((1 - transition + difference) / 2, LEAST_SHARE);
    double other = MAX((1 - transition - difference) / 2, LEAST_SHARE);
    transition = MAX(transition, LEAST_SHARE);
    double scale = 1 / (transition + complement + other);
    ShmRate rate = {expf(MIN(MAX(log_rate, LEAST_LOG_RATE), 0))};
    rate.to[centre ^ TO_TRANSITION] = transition * scale;
    rate.to[centre ^ TO_COMPLEMENT] = complement * scale;
    rate.to[centre ^ TO_OTHER] = other * scale;
    return rate;
}

/* An output as a constant plus a sum over the model's four. */
typedef struct {
    double constant;
    Four factors;
} OutputMix;

static OutputMix mix_for(unsigned centre, int new_base, bool positioned)
{
    OutputMix mix = {0};
    unsigned change = centre ^ (unsigned)new_base;
    if (new_base < 0) {
        mix.factors[positioned ? OUTPUT_POSITIONED_LOG_RATE : OUTPUT_LOG_RATE] = 1;
    } else if (change == TO_TRANSITION) {
        mix.factors[OUTPUT_TRANSITION] = 0.5F;
    } else if (change != 0) {
        mix.constant = 0.5;
        mix.factors[OUTPUT_TRANSITION] = -0.25F;
        mix.factors[OUTPUT_TRANSVERSION] =
            (float)((change == TO_COMPLEMENT ? 0.5 : -0.5) / TRANSVERSION_SCALE);
    }
    return mix;
}

static double mixed(const OutputMix *mix, Four weights)
{
    Four parts = weights * mix->factors;
    return (double)parts[0] + parts[1] + parts[2] + parts[3];
}

/* `bases` has a bit for each place in a site. */
static void share_among(double weight, uint32_t bases, double *of_place)
{
    double each = weight / __builtin_popcount(bases);
    for (; bases; bases &= bases - 1)
        of_place[__builtin_ctz(bases)] += each;
}

Attribution loglinear_attribute(const LogLinear *model, const ShmSite *site, int new_base)
{
    unsigned centre = site->bases[SHM_FLANK];
    uint16_t terms[MAX_SITE_TERMS];
    Four correction = find_terms(model, *site, terms);
    bool positioned = model->uses_position && site->imgt_position;
    OutputMix mix = mix_for(centre, new_base, positioned);

    /* The four centre terms hold the model's mean. */
    double of_place[SHM_CONTEXT] = {0}, mean = 0;
    for (unsigned base = 0; base < 4; base++)
        mean += mixed(&mix, model->weights[FIRST_CENTRE_TERM + base]) / 4;
    of_place[SHM_FLANK] = -mean;
    Attribution result = {.baseline = mix.constant + mean};
    for (size_t i = 0; i < model->layout.sequence_per_site; i++)
        share_among(mixed(&mix, model->weights[terms[i]]), model->term_bases[centre][i], of_place);
    for (size_t i = model->layout.sequence_per_site; positioned && i < model->layout.per_site; i++)
        result.baseline += mixed(&mix, model->weights[terms[i]]);
    share_among(mixed(&mix, correction),
                ((1U << (2 * WORD_FLANK + 1)) - 1) << (SHM_FLANK - WORD_FLANK), of_place);
    result.prediction = result.baseline;
    for (int i = 0; i < model->width; i++) {
        result.of_base[i] = of_place[SHM_FLANK - model->width / 2 + i];
        result.prediction += result.of_base[i];
    }
    return result;
}
