/* Fits the default kind of model, an output at a time, by iteratively reweighted ridge regression
 * on indicator terms:
 *
 *     (P + X'WX) weights = X'W targets,
 *
 * where W is the rows' precisions and P the priors'. Conjugate gradients solve this in four lanes
 * at once. While the priors are tuned, each lane leaves out the fold of its own number. */
#include "shm/fit/training.h"

enum { STEPS_PER_ROUND = 8, STEPS_PER_FIT = 25 }; /* of conjugate gradients */

/* One output's regression. */
typedef struct {
    TermLayout layout; /* its priors are the ones in use */
    size_t n_rows;
    const uint16_t *terms;     /* n_rows x layout.per_site */
    const uint8_t *terms_used; /* by row: its first so many */
    const uint8_t *folds;
    double mean; /* which the targets are less */
    struct RidgeRow {
        Four lanes; /* W */
        float target, precision, error;
        double fitted, noise; /* the current prediction, and the variance of counting */
    } * rows;
    /* The rest are by term, in one block. `seen` is the diagonal of X'WX, and `penalties` is P. */
    Four *seen, *right, *weights, *adjoint, *pull, *penalties, *scales, *residual, *direction,
        *product;
} Ridge;

typedef struct {
    const Example *examples;
    const ShmRate *fivemers;
    uint32_t *words; /* each row's number in model->words, or DICT_ABSENT */
    LogLinear *model;
    Ridge ridges[N_OUTPUTS];
} LogLinearFit;

static const uint16_t *row_terms(const Ridge *ridge, size_t row)
{
    return ridge->terms + row * ridge->layout.per_site;
}

static inline void add_to_terms(const Ridge *ridge, size_t row, Four amount, Four *sums)
{
    const uint16_t *terms = row_terms(ridge, row);
#pragma GCC unroll 4
    for (size_t i = 0, count = ridge->terms_used[row]; i < count; i++)
        sums[terms[i]] += amount;
}

static void sum_rows(Ridge *ridge, bool holding_out)
{
    memset(ridge->seen, 0, ridge->layout.n_terms * sizeof(Four));
    memset(ridge->right, 0, ridge->layout.n_terms * sizeof(Four));
    for (size_t row = 0; row < ridge->n_rows; row++) {
        Four precision = (Four){1, 1, 1, 1} * ridge->rows[row].precision;
        if (holding_out)
            precision[ridge->folds[row]] = 0;
        ridge->rows[row].lanes = precision;
        add_to_terms(ridge, row, precision, ridge->seen);
        add_to_terms(ridge, row, precision * ridge->rows[row].target, ridge->right);
    }
}

/* The preconditioner is the geometric mean of the prior's diagonal and the whole one: the latter
 * alone would break up the large cluster of eigenvalues that the prior gives. It leaves the absent
 * term's scale at 0, which keeps that weight at 0. */
static void apply_priors(Ridge *ridge)
{
    const TermLayout *layout = &ridge->layout;
    for (size_t group = 0, term = FIRST_CENTRE_TERM; group < layout->n_groups; group++) {
        float penalty = 1 / (layout->prior_sd[group] * layout->prior_sd[group]);
        for (; term < layout->group_end[group]; term++) {
            ridge->penalties[term] = (Four){1, 1, 1, 1} * penalty;
            for (int lane = 0; lane < 4; lane++)
                ridge->scales[term][lane] =
                    1 / sqrtf(penalty * (penalty + ridge->seen[term][lane]));
        }
    }
}

static void multiply(const Ridge *ridge, const Four *weights, Four *product)
{
    for (size_t term = 0; term < ridge->layout.n_terms; term++)
        product[term] = ridge->penalties[term] * weights[term];
    for (size_t row = 0; row < ridge->n_rows; row++) {
        Four fitted = sum_terms(weights, row_terms(ridge, row), ridge->terms_used[row]);
        add_to_terms(ridge, row, fitted * ridge->rows[row].lanes, product);
    }
}

/* Improves `weights`, which start as zeros or an earlier answer. */
static void solve(Ridge *ridge, const Four *right, int steps, Four *weights)
{
    const float tiny = 1e-20F; /* a lane that is solved already gives 0 / 0 */
    size_t n_terms = ridge->layout.n_terms;
    Four *residual = ridge->residual, *direction = ridge->direction, *product = ridge->product;
    multiply(ridge, weights, product);
    Four size = {0};
    for (size_t term = 0; term < n_terms; term++) {
        residual[term] = right[term] - product[term];
        direction[term] = residual[term] * ridge->scales[term];
        size += residual[term] * direction[term];
    }
    for (int step = 0; step < steps; step++) {
        multiply(ridge, direction, product);
        Four curvature = {0}, new_size = {0};
        for (size_t term = 0; term < n_terms; term++)
            curvature += direction[term] * product[term];
        Four length = size / (curvature + tiny);
        for (size_t term = 0; term < n_terms; term++) {
            weights[term] += length * direction[term];
            residual[term] -= length * product[term];
            new_size += residual[term] * residual[term] * ridge->scales[term];
        }
        Four kept = new_size / (size + tiny);
        for (size_t term = 0; term < n_terms; term++)
            direction[term] = residual[term] * ridge->scales[term] + kept * direction[term];
        size = new_size;
    }
}

/* Minus the gradient of the held-out rows' half squared error, with each fold's mean error removed.
 */
static void held_out_pull(Ridge *ridge)
{
    double error_sums[4] = {0}, precision_sums[4] = {0};
    for (size_t row = 0; row < ridge->n_rows; row++) {
        size_t fold = ridge->folds[row];
        Four fitted = sum_terms(ridge->weights, row_terms(ridge, row), ridge->terms_used[row]);
        ridge->rows[row].error = ridge->rows[row].target - fitted[fold];
        error_sums[fold] += ridge->rows[row].error * ridge->rows[row].precision;
        precision_sums[fold] += ridge->rows[row].precision;
    }
    memset(ridge->pull, 0, ridge->layout.n_terms * sizeof(Four));
    for (size_t row = 0; row < ridge->n_rows; row++) {
        size_t fold = ridge->folds[row];
        float mean = (float)(error_sums[fold] / (precision_sums[fold] + 1e-20));
        Four amount = {0};
        amount[fold] = (ridge->rows[row].error - mean) * ridge->rows[row].precision;
        add_to_terms(ridge, row, amount, ridge->pull);
    }
}

/* Widening a group's prior lowers the held-out error in proportion to the sum of its
 * adjoint x penalty x weight (implicit differentiation; Bengio 2000). That gain is in units of log
 * likelihood, so a gain far below 1 moves the prior little, and a small table keeps its start. */
static void move_priors(Ridge *ridge, double stride)
{
    TermLayout *layout = &ridge->layout;
    double gains[MAX_TERM_GROUPS] = {0}, mean_square = 0;
    for (size_t group = 0, term = FIRST_CENTRE_TERM; group < layout->n_groups; group++) {
        Four sum = {0};
        for (; term < layout->group_end[group]; term++)
            sum += ridge->adjoint[term] * ridge->penalties[term] * ridge->weights[term];
        gains[group] = sum[0] + sum[1] + sum[2] + sum[3];
        mean_square += gains[group] * gains[group] / (double)layout->n_groups;
    }
    for (size_t group = 0; group < layout->n_groups; group++) {
        double gain = gains[group];
        layout->prior_sd[group] *=
            (float)exp(stride * gain / sqrt(gain * gain + mean_square / 3 + 1));
    }
}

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

static void set_targets(const LogLinearFit *fit, size_t output, Ridge *ridge)
{
    for (size_t row = 0; row < ridge->n_rows; row++) {
        const Example *example = &fit->examples[row];
        LogRate seen = is_rate(output)
                           ? observe_log_rate(example, ridge->rows[row].fitted)
                           : (LogRate){contrast(example, output), 1 / changes_with_shares(example)};
        double unknowable = is_rate(output) ? SHM.site_variance : SHM.share_variance;
        ridge->rows[row].noise = seen.variance;
        ridge->rows[row].target = (float)(seen.value - ridge->mean);
        ridge->rows[row].precision = (float)(1 / (seen.variance + unknowable));
    }
}

/* Starts from the 5-mer model, and centres the targets. */
static void begin_ridge(const LogLinearFit *fit, size_t output, Ridge *ridge)
{
    Four **vectors[] = {&ridge->seen,      &ridge->right,     &ridge->weights, &ridge->adjoint,
                        &ridge->pull,      &ridge->penalties, &ridge->scales,  &ridge->residual,
                        &ridge->direction, &ridge->product};
    Four *block = xcalloc_aligned(COUNT_OF(vectors) * ridge->layout.n_terms, sizeof(Four));
    for (size_t i = 0; i < COUNT_OF(vectors); i++)
        *vectors[i] = block + i * ridge->layout.n_terms;
    ridge->rows = xcalloc_aligned(ridge->n_rows, sizeof *ridge->rows);
    for (size_t row = 0; row < ridge->n_rows; row++)
        ridge->rows[row].fitted = log(
            fit->fivemers[fivemer_around(fit->examples[row].site.bases + SHM_FLANK)].mutability);
    set_targets(fit, output, ridge);
    double sum = 0, precision = 1e-20;
    for (size_t row = 0; row < ridge->n_rows; row++) {
        sum += (double)ridge->rows[row].target * ridge->rows[row].precision;
        precision += ridge->rows[row].precision;
    }
    ridge->mean = sum / precision;
    for (size_t row = 0; row < ridge->n_rows; row++)
        ridge->rows[row].target -= (float)ridge->mean;
    sum_rows(ridge, true);
}

/* The first rounds move the priors towards those that best predict each fold from the others. The
 * next fits the weights to all rows, and for a rate the last fit them again to renewed targets. */
static void run_round(void *context, size_t output, size_t round)
{
    LogLinearFit *fit = context;
    Ridge *ridge = &fit->ridges[output];
    if (round == 0)
        begin_ridge(fit, output, ridge);
    if (round < SHM.tuning_rounds) {
        int steps = round ? STEPS_PER_ROUND : 2 * STEPS_PER_ROUND;
        apply_priors(ridge);
        solve(ridge, ridge->right, steps, ridge->weights);
        held_out_pull(ridge);
        solve(ridge, ridge->pull, steps, ridge->adjoint);
        move_priors(ridge, SHM.first_stride - (SHM.first_stride - SHM.last_stride) * (double)round /
                                                  (double)SHM.tuning_rounds);
        return;
    }
    bool again = round > SHM.tuning_rounds;
    if (again)
        set_targets(fit, output, ridge);
    else
        memset(ridge->weights, 0, ridge->layout.n_terms * sizeof(Four));
    sum_rows(ridge, false);
    apply_priors(ridge);
    solve(ridge, ridge->right, again ? STEPS_PER_FIT / 2 : STEPS_PER_FIT, ridge->weights);
    for (size_t row = 0; row < ridge->n_rows; row++)
        ridge->rows[row].fitted = ridge->mean + sum_terms(ridge->weights, row_terms(ridge, row),
                                                          ridge->terms_used[row])[0];
}

/* Each 15-mer's mean residual, shrunk by the share of such residuals that is not noise. */
static void fit_corrections(const LogLinearFit *fit, size_t output)
{
    const Ridge *ridge = &fit->ridges[output];
    size_t n_words = fit->model->words.keys.len;
    double *sums = xcalloc(2 * n_words + 1, sizeof *sums), *precisions = sums + n_words;
    double excess = 0, total = 1e-20;
    for (size_t row = 0; row < ridge->n_rows; row++) {
        double weight = ridge->rows[row].precision;
        if (fit->words[row] == DICT_ABSENT || weight == 0)
            continue;
        double residual = ridge->rows[row].target + ridge->mean - ridge->rows[row].fitted;
        double precision = 1 / (ridge->rows[row].noise + SHM.repeat_variance);
        sums[fit->words[row]] += precision * residual;
        precisions[fit->words[row]] += precision;
        excess += weight * weight * (residual * residual - ridge->rows[row].noise);
        total += weight * weight;
    }
    double variance = MIN(MAX(excess / total, 0), SHM.site_variance);
    for (size_t word = 0; word < n_words; word++)
        fit->model->corrections[word][output] =
            (float)(variance * sums[word] / (1 + variance * precisions[word]));
    free(sums);
}

/* The priors are tuned to predict unseen families. If one family is most of the table, sites are
 * dealt out by their central 7-mer instead, which keeps an allele's near copies together. */
static uint8_t *choose_folds(const Example *examples, size_t count)
{
    uint8_t *folds = xmalloc(count, sizeof *folds);
    size_t sizes[MAX_FOLDS] = {0};
    bool lopsided = false;
    for (size_t row = 0; row < count; row++)
        lopsided |= 4 * ++sizes[examples[row].fold] > 3 * count;
    for (size_t row = 0; row < count; row++) {
        Str centre = {(const char *)examples[row].site.bases + SHM_FLANK - 3, 7};
        folds[row] = lopsided ? hash_bytes(centre) % MAX_FOLDS : examples[row].fold;
    }
    return folds;
}

LogLinear *loglinear_fit(const TrainingSet *set, const ShmRate *fivemers, int width,
                         bool show_progress)
{
    LogLinear *model = xcalloc(1, sizeof *model);
    TermLayout layout = term_layout();
    *model = (LogLinear){layout, width, .weights = xcalloc(layout.n_terms, sizeof(Four))};
    size_t n_rows = set->examples.len, rounds[N_OUTPUTS];
    LogLinearFit fit = {set->examples.at, fivemers, xmalloc(n_rows, sizeof(uint32_t)), model};
    uint16_t *terms = xmalloc(n_rows, layout.per_site * sizeof *terms);
    uint8_t *folds = choose_folds(fit.examples, n_rows);
    uint8_t *in_sequence = xmalloc(n_rows, 2), *in_all = in_sequence + n_rows;
    for (size_t row = 0; row < n_rows; row++) {
        const ShmSite *site = &fit.examples[row].site;
        uint16_t *own = terms + row * layout.per_site;
        uint32_t word = site_terms(site, own);
        in_all[row] = 0;
        /* A bare 5-mer lacks most terms. Other rows keep theirs in place, since the order of the
         * sums moves a refit of HH_OOF by up to 3%. */
        for (size_t i = 0; i < layout.per_site; i++) {
            if (own[i] != ABSENT_TERM || !shm_site_is_fivemer(site))
                own[in_all[row]++] = own[i];
            if (i < layout.sequence_per_site)
                in_sequence[row] = in_all[row];
        }
        Str key = {(const char *)&word, sizeof word};
        fit.words[row] = word == UNKNOWN_15MER ? DICT_ABSENT : dict_add(&model->words, key);
        model->uses_position |= site->imgt_position != 0;
    }
    model->corrections = xcalloc(model->words.keys.len + 1, sizeof(Four));
    size_t n_outputs = model->uses_position ? N_OUTPUTS : N_OUTPUTS - 1;
    for (size_t output = 0; output < n_outputs; output++) {
        const uint8_t *used = output == OUTPUT_POSITIONED_LOG_RATE ? in_all : in_sequence;
        fit.ridges[output] = (Ridge){layout, n_rows, terms, used, folds};
        rounds[output] = SHM.tuning_rounds + (is_rate(output) ? SHM.rate_fits : 1);
    }
    run_rounds(rounds, n_outputs, run_round, &fit, show_progress);
    for (size_t output = 0; output < n_outputs; output++) {
        const Ridge *ridge = &fit.ridges[output];
        fit_corrections(&fit, output);
        for (size_t term = 0; term < layout.n_terms; term++)
            model->weights[term][output] = ridge->weights[term][0];
        for (size_t base = 0; base < 4; base++)
            model->weights[FIRST_CENTRE_TERM + base][output] += (float)ridge->mean;
        free(ridge->seen);
        free(ridge->rows);
    }
    free(terms);
    free(fit.words);
    free(folds);
    free(in_sequence);
    return model;
}
