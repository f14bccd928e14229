/* Fits the default kind of model, an output at a time, by iteratively reweighted ridge regression.
 */
#include "shm/fit/training.h"

#include "base/threads.h"
#include "shm/fit/ridge.h"

#include <stdatomic.h>

typedef struct {
    const TrainingSet *set;
    const ShmRate *fivemers;
    uint32_t *words; /* each example's number in model->words, or DICT_ABSENT */
    bool lopsided;   /* one family is most of the table */
    LogLinear *model;
    atomic_uint done; /* outputs */
} LogLinearFit;

/* What stands behind a row of a regression. */
typedef struct {
    size_t example;
    double fitted, noise; /* the current prediction, and the variance of counting */
} Observation;

static bool is_rate(size_t output)
{
    return output == OUTPUT_LOG_RATE || output == OUTPUT_POSITIONED_LOG_RATE;
}

static double contrast(const Example *example, size_t output)
{
    unsigned centre = example->site.bases[SHM_FLANK];
    double count = output == OUTPUT_TRANSITION
                       ? 2 * example->to[centre ^ TO_TRANSITION]
                       : TRANSVERSION_SCALE *
                             (example->to[centre ^ TO_COMPLEMENT] - example->to[centre ^ TO_OTHER]);
    return count != 0 ? count / changes_with_shares(example) : 0;
}

/* The priors are tuned to predict unseen families. In a lopsided table sites are dealt out by their
 * central 7-mer instead, which keeps an allele's near copies together. */
static void add_row(const LogLinearFit *fit, const Example *example, size_t output, Ridge *ridge)
{
    Str centre = {(const char *)example->site.bases + SHM_FLANK - 3, 7};
    RidgeRow row = {.fold = fit->lopsided ? hash_bytes(centre) % MAX_FOLDS : example->fold,
                    .first_term = ridge->terms.len};
    uint16_t terms[MAX_SITE_TERMS];
    site_terms(&example->site, terms);
    size_t count = output == OUTPUT_POSITIONED_LOG_RATE ? ridge->layout.per_site
                                                        : ridge->layout.sequence_per_site;
    /* A bare 5-mer lacks most terms. Other rows keep theirs in place, since the order of the sums
     * moves a refit of HH_OOF by up to 3%. */
    for (size_t i = 0; i < count; i++)
        if (terms[i] != ABSENT_TERM || !shm_site_is_fivemer(&example->site))
            vec_push(&ridge->terms, terms[i]);
    row.n_terms = (uint8_t)(ridge->terms.len - row.first_term);
    vec_push(&ridge->rows, row);
}

/* The targets are less `mean`. */
static void set_targets(const LogLinearFit *fit, size_t output, double mean,
                        Observation *observations, Ridge *ridge)
{
    for (size_t i = 0; i < ridge->rows.len; i++) {
        const Example *example = &fit->set->examples.at[observations[i].example];
        LogRate seen = is_rate(output)
                           ? observe_log_rate(example, observations[i].fitted)
                           : (LogRate){contrast(example, output), 1 / changes_with_shares(example)};
        double unknowable = is_rate(output) ? SHM.site_variance : SHM.share_variance;
        observations[i].noise = seen.variance;
        ridge->rows.at[i].target = (float)(seen.value - mean);
        ridge->rows.at[i].precision = (float)(1 / (seen.variance + unknowable));
    }
}

/* Returns the mean that it takes off. */
static double centre_targets(Ridge *ridge)
{
    double sum = 0, precision = 1e-20;
    for (size_t i = 0; i < ridge->rows.len; i++) {
        sum += (double)ridge->rows.at[i].target * ridge->rows.at[i].precision;
        precision += ridge->rows.at[i].precision;
    }
    for (size_t i = 0; i < ridge->rows.len; i++)
        ridge->rows.at[i].target -= (float)(sum / precision);
    return sum / precision;
}

/* Each 15-mer's mean residual, shrunk by the share of such residuals that is not noise. */
static void fit_corrections(const LogLinearFit *fit, size_t output, double mean,
                            const Observation *observations, const Ridge *ridge)
{
    size_t n_words = fit->model->words.keys.len;
    double *sums = xcalloc(2 * n_words + 1, sizeof *sums), *precisions = sums + n_words;
    double excess = 0, total = 1e-20;
    for (size_t i = 0; i < ridge->rows.len; i++) {
        uint32_t word = fit->words[observations[i].example];
        if (word == DICT_ABSENT)
            continue;
        double weight = ridge->rows.at[i].precision;
        double residual = ridge->rows.at[i].target + mean - observations[i].fitted;
        double precision = 1 / (observations[i].noise + SHM.repeat_variance);
        sums[word] += precision * residual;
        precisions[word] += precision;
        excess += weight * weight * (residual * residual - observations[i].noise);
        total += weight * weight;
    }
    double variance = MIN(MAX(excess / total, 0), SHM.site_variance);
    for (size_t word = 0; word < n_words; word++)
        ((float *)&fit->model->corrections[word])[output] =
            (float)(variance * sums[word] / (1 + variance * precisions[word]));
    free(sums);
}

/* The rates go first, as they take longest. Each starts from the 5-mer model. Threads store single
 * numbers of the model's weights, never all four. */
static void fit_output(void *context, size_t item, size_t worker)
{
    static const size_t ORDER[] = {OUTPUT_POSITIONED_LOG_RATE, OUTPUT_LOG_RATE, OUTPUT_TRANSITION,
                                   OUTPUT_TRANSVERSION};
    (void)worker;
    LogLinearFit *fit = context;
    LogLinear *model = fit->model;
    size_t output = ORDER[item + !model->uses_position];
    Ridge ridge = {model->layout};
    Observation *observations = xmalloc(fit->set->examples.len, sizeof *observations);
    for (size_t i = 0; i < fit->set->examples.len; i++) {
        const Example *example = &fit->set->examples.at[i];
        if (!is_rate(output) && changes_with_shares(example) == 0)
            continue;
        observations[ridge.rows.len] =
            (Observation){i, log(fivemer_rate(fit->fivemers, &example->site)->mutability)};
        add_row(fit, example, output, &ridge);
    }
    set_targets(fit, output, 0, observations, &ridge);
    double mean = centre_targets(&ridge);
    ridge_tune(&ridge);
    for (int round = 0; round < (is_rate(output) ? SHM.rate_fits : 1); round++) {
        if (round)
            set_targets(fit, output, mean, observations, &ridge);
        ridge_fit(&ridge, round ? SHM.fit_steps / 2 : SHM.fit_steps);
        for (size_t i = 0; i < ridge.rows.len; i++)
            observations[i].fitted =
                mean + ridge_predict(&ridge, ridge.weights, &ridge.rows.at[i])[0];
    }
    fit_corrections(fit, output, mean, observations, &ridge);
    for (size_t term = FIRST_CENTRE_TERM; term < model->layout.n_terms; term++)
        ((float *)&model->weights[term])[output] = ridge.weights[ridge.numbers[term]][0] +
                                                   (term < FIRST_CENTRE_TERM + 4 ? (float)mean : 0);
    ridge_free(&ridge);
    free(observations);
    if (fit->set->show_progress)
        progress("regressions", ++fit->done, N_OUTPUTS - !model->uses_position);
}

void loglinear_fit(const TrainingSet *set, const ShmRate *fivemers, int width, Buf *text)
{
    LogLinear *model = xcalloc(1, sizeof *model);
    TermLayout layout = term_layout();
    *model = (LogLinear){layout, width, .weights = xcalloc(layout.n_terms, sizeof(Four))};
    size_t count = set->examples.len, sizes[MAX_FOLDS] = {0};
    LogLinearFit fit = {set, fivemers, xmalloc(count, sizeof(uint32_t)), .model = model};
    for (size_t i = 0; i < count; i++) {
        const Example *example = &set->examples.at[i];
        uint32_t word = site_terms(&example->site, (uint16_t[MAX_SITE_TERMS]){0});
        Str key = {(const char *)&word, sizeof word};
        fit.words[i] = word == UNKNOWN_15MER ? DICT_ABSENT : dict_add(&model->words, key);
        fit.lopsided |= (double)++sizes[example->fold] > SHM.largest_fold * (double)count;
        model->uses_position |= example->site.imgt_position != 0;
    }
    model->corrections = xcalloc(model->words.keys.len + 1, sizeof(Four));
    parallel_for(N_OUTPUTS - !model->uses_position, fit_output, &fit);
    loglinear_write(model, text);
    loglinear_free(model);
    free(fit.words);
}
