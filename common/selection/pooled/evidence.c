#include "selection/pooled/evidence.h"

/* Thousands of groups each hold these arrays, so they grow by a quarter at a time. */
#define INSERT(v, place, ...)                                                                      \
    do {                                                                                           \
        if ((v)->len == (v)->cap) {                                                                \
            (v)->cap += (v)->cap / 4 + 1;                                                          \
            (v)->at = xrealloc((v)->at, (v)->cap, sizeof *(v)->at);                                \
        }                                                                                          \
        memmove((v)->at + (place) + 1, (v)->at + (place),                                          \
                ((v)->len++ - (place)) * sizeof *(v)->at);                                         \
        (v)->at[place] = (__VA_ARGS__);                                                            \
    } while (0)

static const double LEAST_WEIGHT =
    0.01; /* so that a sequence always adds to n; part of the format */

static void check_limits(bool within)
{
    if (!within)
        fail("a group has over 4e9 sequences, or its clones' squares of n sum to over 4e12; use "
             "finer groups");
}

static void check_sums(const GroupEvidence *evidence)
{
    check_limits(evidence->sequences <= MAX_SEQUENCES &&
                 evidence->sums[SUM_N] <= MAX_SUM_OF_N * (int64_t)MOMENT_UNIT &&
                 evidence->sums[SUM_NN] <= MAX_SQUARED_MUTATIONS * (int64_t)MOMENT_UNIT);
}

/* The binary search has no branch to mispredict. */
void key_sums_add(KeySums *sums, KeySum more)
{
    size_t place = 0, left = sums->len;
    for (; left > 1; left -= left / 2)
        place += sums->at[place + left / 2 - 1].key < more.key ? left / 2 : 0;
    place += left && sums->at[place].key < more.key;
    if (place < sums->len && sums->at[place].key == more.key)
        sums->at[place].sum += more.sum;
    else
        INSERT(sums, place, more);
}

static LogitBin *find_bin(GroupEvidence *evidence, int64_t bin)
{
    size_t place = 0;
    for (size_t i = 0; i < evidence->bins.len; i++)
        place += evidence->bins.at[i].bin < bin;
    if (place == evidence->bins.len || evidence->bins.at[place].bin != bin)
        INSERT(&evidence->bins, place, (LogitBin){.bin = bin});
    return &evidence->bins.at[place];
}

/* Returns u. */
static double place_logit(double logit, int64_t *bin)
{
    double place = MAX(-MAX_BIN, MIN(logit * BINS_PER_LOGIT, MAX_BIN));
    *bin = llrint(place);
    return 2 * (place - (double)*bin);
}

Replicate evidence_add_trial(GroupEvidence *evidence, const Trial *trial, uint32_t gene)
{
    evidence->sequences++;
    key_sums_add(&evidence->classes, (KeySum){trial->n * CLASS_N_UNIT + trial->x, 1});
    double logit = log(trial->p / (1 - trial->p));
    int64_t bin = 0;
    evidence->remainder_sum += llrint(place_logit(logit, &bin) * REMAINDER_UNIT);
    evidence->bin_sum += bin;

    double weight = rint(MAX(1 - trial->error_prior, LEAST_WEIGHT) * MOMENT_UNIT);
    evidence->sums[SUM_SATURATION_ERROR] += trial->n * llrint(weight * trial->saturation_error);
    evidence->sums[SUM_ERROR_PRIOR] += trial->n * llrint(weight * trial->error_prior);
    evidence->sums[SUM_ERROR_SCORE] += trial->n * llrint(weight * trial->error_score);
    evidence->sums[SUM_SILENT] += llrint(weight * trial->silent);
    evidence->sums[SUM_SILENT_EXPECTED] += llrint(weight * trial->silent_expected);
    if (trial->model_error > 0)
        key_sums_add(&evidence->genes,
                     (KeySum){gene, trial->n * llrint(weight * trial->model_error)});
    return (Replicate){trial->x * llrint(weight), trial->n * llrint(weight), logit + trial->offset};
}

void evidence_add_replicate(GroupEvidence *evidence, const Replicate *replicate)
{
    double x = (double)replicate->x / MOMENT_UNIT, n = (double)replicate->n / MOMENT_UNIT;
    check_limits(n * n <= (double)MAX_SQUARED_MUTATIONS);
    evidence->sums[SUM_X] += replicate->x;
    evidence->sums[SUM_XX] += llrint(x * (x * MOMENT_UNIT));
    evidence->sums[SUM_N] += replicate->n;
    evidence->sums[SUM_NN] += llrint(n * (n * MOMENT_UNIT));
    check_sums(evidence);
    int64_t bin = 0;
    double u = place_logit(replicate->logit, &bin), power = MOMENT_UNIT;
    LogitBin *sums = find_bin(evidence, bin);
    for (int k = 0; k < BIN_POWERS; k++) {
        double weighted = n * (double)llrint(power);
        sums->moments[WEIGHT_N][k] += llrint(weighted);
        sums->moments[WEIGHT_XN][k] += llrint(x * weighted);
        sums->moments[WEIGHT_NN][k] += llrint(n * weighted);
        power *= u;
    }
}

void evidence_prefetch(const GroupEvidence *evidence)
{
    enum { PER_LINE = 64 / sizeof(KeySum), MOST_LINES = 16 };
    for (size_t i = 0; i < MIN(evidence->classes.len, MOST_LINES * PER_LINE); i += PER_LINE)
        __builtin_prefetch(evidence->classes.at + i);
    for (size_t i = 0; i < MIN(evidence->genes.len, MOST_LINES * PER_LINE); i += PER_LINE)
        __builtin_prefetch(evidence->genes.at + i);
    for (size_t i = 0; i < MIN(evidence->bins.len, MOST_LINES); i++)
        __builtin_prefetch(evidence->bins.at + i);
}

void evidence_merge(GroupEvidence *evidence, const GroupEvidence *more)
{
    for (size_t i = 0; i < more->classes.len; i++)
        key_sums_add(&evidence->classes, more->classes.at[i]);
    evidence->sequences += more->sequences;
    evidence->bin_sum += more->bin_sum;
    evidence->remainder_sum += more->remainder_sum;
    for (size_t i = 0; i < SUMS; i++)
        evidence->sums[i] += more->sums[i];
    check_sums(evidence);
    for (size_t i = 0; i < more->genes.len; i++)
        key_sums_add(&evidence->genes, more->genes.at[i]);
    for (size_t i = 0; i < more->bins.len; i++) {
        LogitBin *sums = find_bin(evidence, more->bins.at[i].bin);
        for (int weight = 0; weight < BIN_WEIGHTS; weight++)
            for (int k = 0; k < BIN_POWERS; k++)
                sums->moments[weight][k] += more->bins.at[i].moments[weight][k];
    }
}

void evidence_free(GroupEvidence *evidence)
{
    vec_free(&evidence->classes);
    vec_free(&evidence->bins);
    vec_free(&evidence->genes);
}

double evidence_logit_sum(const GroupEvidence *evidence)
{
    return ((double)evidence->bin_sum + (double)evidence->remainder_sum / (2 * REMAINDER_UNIT)) /
           BINS_PER_LOGIT;
}
