/* Two errors of the pooled estimate that more reads do not average away. */
#ifndef IGSIEVE_SELECTION_ALLOWANCES_H
#define IGSIEVE_SELECTION_ALLOWANCES_H

#include "io/table/table.h"

/* THE TARGETING MODEL'S ERROR is the same for all reads of a V gene, so more reads do not
 * shrink it, but a greater variety of genes does. In each region, gene g's logit(p) is off by
 *
 *     e_g = s (sqrt(L) z_locus + sqrt(F) z_family + sqrt(1 - L - F) z_g),
 *
 * with independent standard normal z, and the shares L and F of selection.h. An estimate's error is
 * the sum of e_g times each gene's share of its mutations. In the difference of two estimates,
 * whatever share of a gene, a family or a locus they have in common cancels.
 *
 * The data check this, since nothing selects silent mutations. If a region has more of them than
 * the model gives it, it may have as many more replacements without any selection. So that side of
 * the interval, and only that side, takes the misfit as its standard error where it is larger. */
enum { MAX_MODEL_ERROR = 4, GENE_SLOT_BITS = 11 };

/* The s above, for mutations with these expected shares of all. It is the standard deviation of
 * ln(tested / others) under a Dirichlet distribution, so a small region has a larger one. */
double gene_model_error(double tested, double others);

/* One thread's keys for the calls that it has met. Empty when zeroed. */
typedef struct {
    uint64_t calls[1 << GENE_SLOT_BITS]; /* hashes of the region and the call */
    uint32_t keys[1 << GENE_SLOT_BITS];
} GeneKeys;

/* Hashes of the region with the locus, of the family and of the gene, from the highest bits down.
 * Posteriors store these, so the function can never change. Rows without a call are one gene. */
uint32_t gene_key(GeneKeys *known, Str region, Str v_call);

typedef struct {
    int64_t key, sum;
} KeySum;

typedef VEC(KeySum) KeySums; /* in the keys' order, each once */

/* The standard error of the first estimate less the second, which may have no genes. Each list has
 * s times the gene's share, by gene_key(), in the unit of the result. */
double model_error_of_difference(const KeySums *first, const KeySums *second);

typedef struct {
    double observed, expected; /* of a group's silent mutations, those in the region */
} SilentCount;

/* About ln(observed / expected), shrunk toward 0 where the count is small. */
double silent_misfit(SilentCount count);

/* How far two groups' misfits differ beyond chance. What they have in common cancels. */
double misfit_of_difference(SilentCount first, SilentCount second);

/* READ ERRORS are counted as mutations, but ignore hot spots and selection alike, and so pull sigma
 * towards a value of their own. That value depends on the enzymes and the sequencer, so it cannot
 * be subtracted. Instead:
 *
 * 1. A row weighs by the share of its mismatches that are expected to be real. A lone mismatch is
 *    likely an error, and fifteen are mostly not.
 * 2. The share of errors that is left in a group is estimated twice, from those expectations and
 *    from how far the mismatches avoid hot spots (the error score of counts/expected.h).
 * 3. The interval widens by as much as that share could move sigma. */
typedef struct {
    int v_errors, subtree_size, clone_size, inferred;
} ErrorColumns;

ErrorColumns find_error_columns(Table *table);

/* How many errors a V region is expected to have, before its mismatches are seen. */
double row_expected_errors(const Row *row, ErrorColumns columns);

/* The expected share of errors among a row's mismatches, of which it has at least one. */
double prior_error_share(double expected_errors, int64_t mismatches);

typedef struct {
    double mean, spread; /* the spread is a standard deviation */
} ErrorShare;

/* From the two estimates, each a weighted mean over that many mutations. */
ErrorShare group_error_share(double prior, double score, double mutations);

/* The standard error that it adds to an estimate of sigma. */
double sigma_error_from_reads(ErrorShare share, double sigma);

#endif
