#include "selection/allowances.h"

#include "base/dict.h"
#include "base/hash.h"
#include "model/errors.h"
#include "selection/selection.h"
#include "seq/allele.h"

#include <math.h>

enum { GENE_BITS = 14, FAMILY_BITS = 10, LOCUS_BITS = 8 };

double gene_model_error(double tested, double others)
{
    return MIN(sqrt((1 / tested + 1 / others) / SELECTION.model_mutations), MAX_MODEL_ERROR);
}

static uint32_t low_bits(uint64_t hash, unsigned bits)
{
    return (uint32_t)hash & ((1U << bits) - 1);
}

static uint32_t make_key(Str region, Str v_call)
{
    Str gene = allele_gene(call_first(v_call));
    uint32_t key = low_bits(hash_bytes(region) + hash_bytes(allele_locus(gene)), LOCUS_BITS);
    key = key << FAMILY_BITS | low_bits(hash_bytes(allele_family(gene)), FAMILY_BITS);
    return key << GENE_BITS | low_bits(hash_bytes(gene), GENE_BITS);
}

uint32_t gene_key(GeneKeys *known, Str region, Str v_call)
{
    uint64_t call = hash_combine(hash_bytes(region), hash_bytes(v_call));
    size_t slot = hash_integer(call, GENE_SLOT_BITS);
    if (known->calls[slot] != call)
        known->keys[slot] = make_key(region, v_call);
    known->calls[slot] = call;
    return known->keys[slot];
}

/* At each level the variance is the sum of the squared sums of neighbouring keys. */
double model_error_of_difference(const KeySums *first, const KeySums *second)
{
    enum { LEVELS = 3 };
    static const unsigned SHIFTS[LEVELS] = {GENE_BITS + FAMILY_BITS, GENE_BITS, 0};
    const double shares[LEVELS] = {SELECTION.locus_share, SELECTION.family_share,
                                   1 - SELECTION.locus_share - SELECTION.family_share};
    double sums[LEVELS] = {0}, variance = 0;
    int64_t last = 0;
    for (size_t i = 0, k = 0; i < first->len || k < second->len;) {
        int64_t ours = i < first->len ? first->at[i].key : INT64_MAX;
        int64_t theirs = k < second->len ? second->at[k].key : INT64_MAX, gene = MIN(ours, theirs);
        double error = ours == gene ? (double)first->at[i++].sum : 0;
        error -= theirs == gene ? (double)second->at[k++].sum : 0;
        for (size_t level = 0; level < LEVELS; level++) {
            bool ended = (gene ^ last) >> SHIFTS[level];
            variance += ended ? shares[level] * sums[level] * sums[level] : 0;
            sums[level] = (ended ? 0 : sums[level]) + error;
        }
        last = gene;
    }
    for (size_t level = 0; level < LEVELS; level++)
        variance += shares[level] * sums[level] * sums[level];
    return sqrt(variance);
}

double silent_misfit(SilentCount count)
{
    return (count.observed - count.expected) / (count.expected + SELECTION.misfit_mutations);
}

/* The count is nearly Poisson. */
static double misfit_variance(SilentCount count)
{
    double damped = count.expected + SELECTION.misfit_mutations;
    return count.expected / (damped * damped);
}

double misfit_of_difference(SilentCount first, SilentCount second)
{
    const double chance = SELECTION.misfit_deviations;
    double difference = silent_misfit(first) - silent_misfit(second);
    double variance = misfit_variance(first) + misfit_variance(second);
    return sqrt(MAX(difference * difference - chance * chance * variance, 0));
}

ErrorColumns find_error_columns(Table *table)
{
    return (ErrorColumns){table_find(table, "v_errors"), table_find(table, "subtree_size"),
                          table_find(table, "clone_size"), table_find(table, "inferred")};
}

/* Several reads that agree were not misread, but may be copies of one miscopied molecule. */
double row_expected_errors(const Row *row, ErrorColumns columns)
{
    bool inferred = false;
    int64_t reads = 1;
    int size = columns.subtree_size != NO_COLUMN ? columns.subtree_size : columns.clone_size;
    if (columns.inferred != NO_COLUMN)
        row_bool(row, columns.inferred, &inferred);
    if (size != NO_COLUMN)
        row_integer(row, size, &reads);
    double errors = inferred || reads > 1 ? 0 : SELECTION.v_bases * ERROR_RATES.without_quality;
    if (columns.v_errors != NO_COLUMN)
        row_real(row, columns.v_errors, &errors);
    return MAX(errors, SELECTION.v_bases * ERROR_RATES.copying);
}

/* Reads differ in quality, so their errors are geometric in number, as their mutations are:
 *
 *     P(j errors) ~ a^j,    P(k mutations) = u if k = 0, else (1 - u) (1 - b) b^(k - 1).
 *
 * Given m = j + k, that makes P(j) ~ (a / b)^j times u for j = m, or (1 - u) (1 - b) / b. */
double prior_error_share(double expected_errors, int64_t mismatches)
{
    const double u = SELECTION.unmutated_share, b = 1 - 1 / SELECTION.mean_mutations;
    const double mutated = (1 - u) * (1 - b) / b, m = (double)mismatches;
    double r = MIN(expected_errors / ((1 + expected_errors) * b), 0.99);
    double last = __builtin_powi(r, (int)mismatches), over = 1 / (1 - r);
    double powers = (1 - last) * over, moments = (r * powers - m * last) * over; /* for j < m */
    return (mutated * moments + u * m * last) / ((mutated * powers + u * last) * m);
}

/* Each estimate weighs by the inverse of its variance. The prior one may be off by its own size, as
 * libraries differ severalfold. A prior that the score far exceeds, as in reads of poor quality, is
 * taken to be as far off as it seems. */
ErrorShare group_error_share(double prior, double score, double mutations)
{
    double of_score = SELECTION.score_variance / mutations +
                      SELECTION.hot_spot_misfit * SELECTION.hot_spot_misfit;
    double excess = MAX(score - prior, 0);
    double of_prior = MAX(prior * prior, excess * excess - of_score);
    double trust = of_prior / (of_prior + of_score);
    return (ErrorShare){MAX(0, MIN(prior + trust * (score - prior), 1)), sqrt(trust * of_score)};
}

/* A share f of errors moves the estimate by f (s - sigma), where s is their own sigma. In terms of
 * the estimate, that is f / (1 - f) times its distance from s; twice the result covers it. */
double sigma_error_from_reads(ErrorShare share, double sigma)
{
    double f = MIN(hypot(share.mean, share.spread), SELECTION.most_errors);
    return f / (1 - f) * hypot(SELECTION.sigma_of_errors, sigma / 2);
}
