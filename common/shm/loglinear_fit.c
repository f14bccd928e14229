#include "shm/loglinear_fit.h"

#include "shm/fivemer.h"

enum { RATE_REFITS = 3, STEPS_PER_FIT = 25 };

/* What a model cannot know of a site's contrasts, and what differs between alleles or donors at
 * one 15-mer: variances that keep deep coverage from outweighing everything else. */
static const double CONTRAST_VARIANCE = 0.05, REPEAT_VARIANCE = 0.02;

typedef struct {
    const Example *examples;
    size_t n_rows;
    const ShmRate *fivemers;
    uint16_t *terms;
    uint32_t *words; /* each row's number in model->words, or DICT_ABSENT */
    uint8_t *folds;
    LogLinear *model;
    bool shows_progress;
    float *weights[N_OUTPUTS], *corrections[N_OUTPUTS];
} Fit;

/* One output's regression. Its targets are less `mean`. */
typedef struct {
    Ridge ridge;
    double mean;
    double *fitted, *noise; /* by row: the current prediction, and the variance of counting */
} Regression;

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

static void set_targets(const Fit *fit, size_t output, Regression *regression)
{
    for (size_t row = 0; row < fit->n_rows; row++) {
        const Example *example = &fit->examples[row];
        LogRate seen = is_rate(output)
                           ? observe_log_rate(example, regression->fitted[row])
                           : (LogRate){contrast(example, output), 1 / changes_with_shares(example)};
        double unknowable = is_rate(output) ? SITE_VARIANCE : CONTRAST_VARIANCE;
        regression->noise[row] = seen.variance;
        regression->ridge.targets[row] = (float)(seen.value - regression->mean);
        regression->ridge.precisions[row] = (float)(1 / (seen.variance + unknowable));
    }
}

static void centre_targets(Regression *regression)
{
    Ridge *ridge = &regression->ridge;
    double sum = 0, precision = 1e-20;
    for (size_t row = 0; row < ridge->n_rows; row++) {
        sum += (double)ridge->targets[row] * ridge->precisions[row];
        precision += ridge->precisions[row];
    }
    regression->mean = sum / precision;
    for (size_t row = 0; row < ridge->n_rows; row++)
        ridge->targets[row] -= (float)regression->mean;
}

/* Each 15-mer's mean residual, shrunk by the share of such residuals that is not noise. */
static void fit_corrections(const Fit *fit, const Regression *regression, float *corrections)
{
    size_t n_words = fit->model->words.keys.len;
    double *sums = xcalloc(2 * n_words + 1, sizeof *sums), *precisions = sums + n_words;
    double excess = 0, total = 1e-20;
    for (size_t row = 0; row < fit->n_rows; row++) {
        double weight = regression->ridge.precisions[row];
        if (fit->words[row] == DICT_ABSENT || weight == 0)
            continue;
        double residual =
            regression->ridge.targets[row] + regression->mean - regression->fitted[row];
        double precision = 1 / (regression->noise[row] + REPEAT_VARIANCE);
        sums[fit->words[row]] += precision * residual;
        precisions[fit->words[row]] += precision;
        excess += weight * weight * (residual * residual - regression->noise[row]);
        total += weight * weight;
    }
    double variance = MIN(MAX(excess / total, 0), SITE_VARIANCE);
    for (size_t word = 0; word < n_words; word++)
        corrections[word] = (float)(variance * sums[word] / (1 + variance * precisions[word]));
    free(sums);
}

static void fit_output(void *context, size_t output, size_t worker)
{
    const Fit *fit = context;
    TermLayout layout = fit->model->layout;
    size_t n_rows = fit->n_rows;
    size_t used = output == OUTPUT_POSITIONED_LOG_RATE ? layout.per_site : layout.sequence_per_site;
    Regression regression = {.ridge = {layout, n_rows, fit->terms, used, fit->folds,
                                       xcalloc(n_rows, sizeof(float)),
                                       xcalloc(n_rows, sizeof(float))},
                             .fitted = xcalloc(n_rows, sizeof(double)),
                             .noise = xcalloc(n_rows, sizeof(double))};
    for (size_t row = 0; row < n_rows; row++)
        regression.fitted[row] =
            log(fit->fivemers[fivemer_code(&fit->examples[row].site)].mutability);
    set_targets(fit, output, &regression);
    centre_targets(&regression);
    ridge_tune(&regression.ridge);

    Four *weights = xcalloc_aligned(layout.n_terms, sizeof *weights);
    for (int round = 0; round < (is_rate(output) ? RATE_REFITS : 1); round++) {
        if (round)
            set_targets(fit, output, &regression);
        ridge_fit(&regression.ridge, round ? STEPS_PER_FIT / 2 : STEPS_PER_FIT, weights);
        for (size_t row = 0; row < n_rows; row++)
            regression.fitted[row] =
                regression.mean + sum_terms(weights, fit->terms + row * layout.per_site, used)[0];
    }
    fit_corrections(fit, &regression, fit->corrections[output]);
    for (size_t term = 0; term < layout.n_terms; term++)
        fit->weights[output][term] = weights[term][0];
    for (size_t base = 0; base < 4; base++)
        fit->weights[output][FIRST_CENTRE_TERM + base] += (float)regression.mean;
    if (fit->shows_progress && worker == 0)
        progress("regressions", output + 1, N_OUTPUTS);
    free(weights);
    free(regression.ridge.targets);
    free(regression.ridge.precisions);
    free(regression.fitted);
    free(regression.noise);
}

/* The priors are tuned to predict unseen families. If one family is most of the table, sites are
 * dealt out by their central 7-mer instead, which keeps an allele's near copies together. */
static void choose_folds(Fit *fit)
{
    size_t sizes[MAX_FOLDS] = {0};
    bool lopsided = false;
    for (size_t row = 0; row < fit->n_rows; row++)
        lopsided |= 4 * ++sizes[fit->examples[row].fold] > 3 * fit->n_rows;
    for (size_t row = 0; row < fit->n_rows; row++) {
        Str centre = {(const char *)fit->examples[row].site.bases + SHM_FLANK - 3, 7};
        fit->folds[row] = lopsided ? hash_bytes(centre) % MAX_FOLDS : fit->examples[row].fold;
    }
}

LogLinear *loglinear_fit(const TrainingSet *set, const ShmRate *fivemers, int width, bool parallel)
{
    LogLinear *model = xcalloc(1, sizeof *model);
    *model = (LogLinear){.layout = term_layout(), .width = width};
    size_t n_rows = set->examples.len, n_terms = model->layout.n_terms;
    Fit fit = {.examples = set->examples.at,
               .n_rows = n_rows,
               .fivemers = fivemers,
               .terms = xmalloc(n_rows, model->layout.per_site * sizeof(uint16_t)),
               .words = xmalloc(n_rows, sizeof(uint32_t)),
               .folds = xmalloc(n_rows, sizeof(uint8_t)),
               .model = model,
               .shows_progress = parallel};
    for (size_t row = 0; row < n_rows; row++) {
        const ShmSite *site = &fit.examples[row].site;
        uint32_t word = site_terms(site, fit.terms + row * model->layout.per_site);
        Str key = {(const char *)&word, sizeof word};
        fit.words[row] = word == NO_WORD ? DICT_ABSENT : dict_add(&model->words, key);
        model->uses_position |= site->imgt_position != 0;
    }
    choose_folds(&fit);

    size_t n_words = model->words.keys.len;
    for (size_t output = 0; output < N_OUTPUTS; output++) {
        fit.weights[output] = xcalloc(n_terms + n_words, sizeof(float));
        fit.corrections[output] = fit.weights[output] + n_terms;
    }
    run_fits(parallel, model->uses_position ? N_OUTPUTS : N_OUTPUTS - 1, fit_output, &fit);
    model->weights = xmalloc(n_terms, sizeof(Four));
    model->corrections = xmalloc(n_words + 1, sizeof(Four));
    for (size_t output = 0; output < N_OUTPUTS; output++) {
        for (size_t term = 0; term < n_terms; term++)
            model->weights[term][output] = fit.weights[output][term];
        for (size_t word = 0; word < n_words; word++)
            model->corrections[word][output] = fit.corrections[output][word];
        free(fit.weights[output]);
    }
    free(fit.terms);
    free(fit.words);
    free(fit.folds);
    return model;
}
