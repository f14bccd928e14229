#include "selection/baseline/trials.h"

#include "base/hash.h"

#include <gsl/gsl_sf_psi.h>

static const char ADVICE[] = "pipe the table through mutcount first";

/* False if the region is there already. */
static bool add_region(CountColumns *columns, Table *table, Str name)
{
    RegionColumns region = {name};
    Arena text = {0};
    for (size_t effect = 0; effect < COUNTED_EFFECTS; effect++) {
        region.count[effect] =
            table_require(table, count_column_name(&text, "count", name, effect), ADVICE);
        region.expected[effect] =
            table_require(table, count_column_name(&text, "expected", name, effect), ADVICE);
        region.saturation[effect] =
            table_find(table, count_column_name(&text, "saturation", name, effect));
    }
    arena_free(&text);
    for (size_t i = 0; i < columns->regions.len; i++)
        if (columns->regions.at[i].count[0] == region.count[0])
            return false;
    if (columns->regions.len == MAX_REGIONS)
        fail_at(table_file(table), 1, "over %d regions; count in fewer", MAX_REGIONS);
    vec_push(&columns->regions, region);
    return true;
}

CountColumns find_count_columns(Table *table, TextList names)
{
    CountColumns columns = {.error_score = table_find(table, ERROR_SCORE_COLUMN),
                            .errors = find_error_columns(table)};
    for (size_t i = 0; i < names.len; i++)
        if (!add_region(&columns, table, str_of(names.at[i])))
            fail_usage("--regions names %s twice", names.at[i]);
    for (size_t column = 0; names.len == 0 && column < table_width(table); column++) {
        Str name = table_name(table, (int)column);
        if (str_starts_with(name, "mu_count_") && str_ends_with(name, "_r"))
            add_region(&columns, table,
                       str_slice(name, strlen("mu_count_"), name.len - strlen("_r")));
    }
    if (columns.regions.len == 0)
        add_region(&columns, table, STR("cdr")); /* to name a column that is missing */
    return columns;
}

/* False, and both 0, if a cell is empty. */
static inline bool read_pair(const Row *row, const int *columns, Weights *pair)
{
    double replacement = 0, silent = 0;
    bool whole = row_places(row, columns[EFFECT_REPLACEMENT], &replacement) &&
                 row_places(row, columns[EFFECT_SILENT], &silent);
    *pair = (Weights){whole ? replacement : 0, silent};
    return whole;
}

/* The expected share of replacements that the region's own have taken away, and the silent share
 * that one mutation takes away. */
static Weights loss_of(const RegionMutations *region)
{
    return region->saturation *
           (Weights){region->observed[EFFECT_REPLACEMENT], region->expected[EFFECT_SILENT]};
}

bool read_mutations(const CountColumns *columns, const Row *row, SequenceMutations *sequence)
{
    sequence->observed = sequence->expected = sequence->loss = (Weights){0};
    for (size_t i = 0; i < columns->regions.len; i++) {
        RegionMutations *region = &sequence->regions[i];
        if (!read_pair(row, columns->regions.at[i].count, &region->observed) ||
            !read_pair(row, columns->regions.at[i].expected, &region->expected))
            return false;
        read_pair(row, columns->regions.at[i].saturation, &region->saturation);
        sequence->observed += region->observed;
        sequence->expected += region->expected;
        sequence->loss += loss_of(region);
        for (int effect = 0; effect < COUNTED_EFFECTS; effect++) {
            double count = region->observed[effect];
            if (count < 0 || region->expected[effect] < 0)
                row_fail(row, "a mu_count or mu_expected column is negative; %s", ADVICE);
            if (MAX(count, weights_total(sequence->observed)) > MAX_MUTATIONS ||
                count != (int)count)
                row_fail(row, "the mu_count columns must be whole numbers, %d in all at most",
                         MAX_MUTATIONS);
        }
    }
    if (weights_total(sequence->expected) > 1.1)
        row_fail(row, "the mu_expected columns sum to over 1, as when several mutcount runs "
                      "overlap; name one run's regions with --regions");
    double mutations = MAX(weights_total(sequence->observed), 1);
    sequence->error_prior =
        prior_error_share(row_expected_errors(row, columns->errors), (int64_t)mutations);
    double score = sequence->error_prior * mutations;
    row_places(row, columns->error_score, &score);
    sequence->error_score = MAX(-MAX_ERROR_SCORE, MIN(score / mutations, MAX_ERROR_SCORE));
    return true;
}

/* The mutations that x counts. */
static double tested(SelectionTest test, Weights region)
{
    return region[EFFECT_REPLACEMENT] + (test == TEST_IMBALANCED ? region[EFFECT_SILENT] : 0);
}

/* Those that n - x counts. */
static double others(SelectionTest test, Weights region, Weights all)
{
    if (test == TEST_IMBALANCED)
        return weights_total(all - region);
    return test == TEST_LOCAL ? region[EFFECT_SILENT] : all[EFFECT_SILENT];
}

/* Saturation hides more of whichever kind of mutation selection favours, which would pull sigma
 * towards 0. So each kind has its own clock, count / expected share: the number of neutral
 * mutations that would have given that count. A kind has then lost the share y = saturation x clock
 * of its rate, and the logarithm of its count falls short by y / 2 + curvature y^2.
 *
 * The trial's offset is the shortfall of the other mutations less that of the tested ones. A
 * mutation cannot hide itself, so one of the trial's n is taken out of the clocks. To first order
 * that gives x - n pi the mean 0 at any sigma, although the offset depends on x. */
static void allow_for_saturation(Trial *trial, SelectionTest test,
                                 const SequenceMutations *sequence, const RegionMutations *region)
{
    double one = 1 / (double)trial->n;
    double silent =
        sequence->observed[EFFECT_SILENT] -
        one * (test == TEST_LOCAL ? region->observed : sequence->observed)[EFFECT_SILENT];
    double clock =
        sequence->expected[EFFECT_SILENT] > 0 ? silent / sequence->expected[EFFECT_SILENT] : 0;
    Weights clocks = {1 - one, clock}, own = clocks * loss_of(region),
            all = clocks * sequence->loss;

    double lost = tested(test, own) / tested(test, region->expected);
    double lost_by_others =
        others(test, own, all) / others(test, region->expected, sequence->expected);
    double bend = SELECTION.curvature * lost * lost;
    double bend_of_others =
        (test == TEST_IMBALANCED ? SELECTION.curvature : SELECTION.silent_curvature) *
        lost_by_others * lost_by_others;
    double offset = (lost_by_others - lost) / 2 + bend_of_others - bend;
    double error = SELECTION.saturation_error * fabs(lost + lost_by_others) / 2;
    trial->offset = MAX(-MAX_OFFSET, MIN(offset, MAX_OFFSET));
    trial->saturation_error = MIN(error, MAX_OFFSET);
}

Trial trial_of(SelectionTest test, const SequenceMutations *sequence, size_t region)
{
    const RegionMutations *own = &sequence->regions[region];
    double x = tested(test, own->observed), share = tested(test, own->expected);
    double other_share = others(test, own->expected, sequence->expected);
    Trial trial = {(int64_t)x, (int64_t)(x + others(test, own->observed, sequence->observed)),
                   share / (share + other_share)};
    if (trial_problem(&trial))
        return trial;
    allow_for_saturation(&trial, test, sequence, own);
    trial.model_error = gene_model_error(share, other_share);
    if (test == TEST_FOCUSED) { /* the others test, or cancel, how mutable the region is */
        trial.silent = own->observed[EFFECT_SILENT];
        trial.silent_expected =
            sequence->observed[EFFECT_SILENT] * own->expected[EFFECT_SILENT] / other_share;
    }
    trial.error_prior = sequence->error_prior;
    trial.error_score = sequence->error_score;
    return trial;
}

/* a(1) to a(60), fitted by the method's authors so that a posterior's mean is nearly unbiased:
 * BAYESIAN_FITTED in SHazaM 1.1.2 (Kleinstein Lab; Debian's r-cran-shazam), to ten decimals. */
static const double PRIOR_SHAPE[] = {
    0.4072771428, 0.5540073367, 0.6377715577, 0.6939891627, 0.7354500147, 0.7679725344,
    0.7945572871, 0.8169068166, 0.8360679623, 0.8527294464, 0.8673704245, 0.8803397606,
    0.8919009950, 0.9022591813, 0.9115779194, 0.9199903017, 0.9276064581, 0.9345188064,
    0.9408058638, 0.9465348365, 0.9517636912, 0.9565442819, 0.9609201795, 0.9649308937,
    0.9686113121, 0.9719924593, 0.9751021100, 0.9779649430, 0.9806034282, 0.9830376602,
    0.9852858010, 0.9873642853, 0.9892880379, 0.9910704788, 0.9927236997, 0.9942595755,
    0.9956876889, 0.9970173651, 0.9982570852, 0.9994145583, 1.0004968136, 1.0015103624,
    1.0024608020, 1.0033537075, 1.0041939330, 1.0049859393, 1.0057338209, 1.0064412722,
    1.0071117973, 1.0077484553, 1.0083541272, 1.0089314301, 1.0094827585, 1.0100103029,
    1.0105160680, 1.0110018877, 1.0114694404, 1.0119202620, 1.0123557577, 1.0127772137};

double prior_shape(int64_t n)
{
    return PRIOR_SHAPE[MIN((size_t)n, COUNT_OF(PRIOR_SHAPE)) - 1];
}

Beta posterior_beta(const Trial *trial)
{
    double prior = prior_shape(trial->n);
    return beta_new((double)trial->x + prior, (double)(trial->n - trial->x) + prior);
}

Summary posterior_summary(TrialCache *cache, const Trial *trial)
{
    struct CountSummary uncached = {0}, *counts = &uncached;
    if (trial->n < CACHED_MUTATIONS)
        counts = &cache->by_counts[trial->n * (trial->n + 1) / 2 + trial->x];
    if (counts->beta.a == 0) {
        Beta beta = posterior_beta(trial);
        *counts = (struct CountSummary){beta, gsl_sf_psi(beta.a) - gsl_sf_psi(beta.b),
                                        beta_logit_quantile(&beta, OUTSIDE_INTERVAL / 2),
                                        beta_logit_quantile(&beta, 1 - OUTSIDE_INTERVAL / 2)};
    }
    Chance expected = chance_of(trial->p);
    double logit = expected.log_p - expected.log_q;
    return (Summary){counts->mean - logit, counts->lower - logit, counts->upper - logit,
                     beta_signed_tail(&counts->beta, &expected)};
}

static double expected_logit(const Trial *trial)
{
    return log(trial->p / (1 - trial->p));
}

double posterior_density(const Beta *beta, const Trial *trial, double sigma)
{
    Chance at = chance_of_logit(sigma + expected_logit(trial));
    return exp(beta_log_density(beta, &at));
}

double posterior_quantile(const Beta *beta, const Trial *trial, double below)
{
    return beta_logit_quantile(beta, below) - expected_logit(trial);
}

static void write_posterior(TrialCache *cache, const Trial *trial, Buf *out)
{
    cell_integer(out, trial->x);
    cell_integer(out, trial->n);
    Summary summary = posterior_summary(cache, trial);
    const Real reals[] = {{trial->p, CELL_DIGITS},
                          {summary.sigma, CELL_DIGITS},
                          {summary.lower, CELL_DIGITS},
                          {summary.upper, CELL_DIGITS},
                          {summary.pvalue, CELL_DIGITS}};
    buf_reals(out, reals, COUNT_OF(reals), '\t');
}

/* A slot is read and filled only when its mark says that the trial has come before, so reads that
 * each have their own p never wait for it. */
static void write_kept(TrialCache *cache, const Trial *trial, uint64_t hash, Buf *out)
{
    size_t slot = hash >> (64 - TRIAL_SLOT_BITS), start = out->len;
    uint8_t mark = (uint8_t)(hash >> 32);
    bool again = cache->marks[slot] == mark;
    cache->marks[slot] = mark;
    struct KeptTrial *kept = &cache->slots[slot];
    if (again && kept->p == trial->p && kept->x == trial->x && kept->n == trial->n) {
        memcpy(buf_room(out, sizeof kept->text), kept->text, sizeof kept->text);
        out->len += kept->length;
        return;
    }
    write_posterior(cache, trial, out);
    size_t length = out->len - start;
    if (again && length <= sizeof kept->text) {
        *kept =
            (struct KeptTrial){trial->p, (uint16_t)trial->x, (uint16_t)trial->n, (uint8_t)length};
        memcpy(kept->text, out->at + start, length);
    }
}

void trial_cells(TrialCache *cache, const Trial *trial, Buf *out)
{
    uint64_t bits = 0;
    memcpy(&bits, &trial->p, sizeof bits);
    uint64_t hash = hash_combine(hash_combine(0, bits), (uint64_t)(trial->n << 16 | trial->x));
    /* The last cells are made first, while the slot is fetched. */
    __builtin_prefetch(&cache->marks[hash >> (64 - TRIAL_SLOT_BITS)]);
    __builtin_prefetch(&cache->slots[hash >> (64 - TRIAL_SLOT_BITS)]);
    char last[7 * MAX_PLACES_CELL], *end = put_places(last, trial->offset, 4);
    end = put_places(end, trial->saturation_error, 4);
    end = put_places(end, trial->model_error, 3);
    end = put_places(end, trial->silent, 0);
    end = put_places(end, trial->silent_expected, 2);
    end = put_places(end, trial->error_prior, 3);
    end = put_places(end, trial->error_score, 2);
    write_kept(cache, trial, hash, out);
    buf_str(out, (Str){last, (size_t)(end - last)});
}
