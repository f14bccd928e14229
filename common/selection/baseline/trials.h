/* A sequence's mutations as a trial of selection in each region, and the trial's posterior
 * (BASELINe; Yaari, Uduman and Kleinstein 2012). Of n mutations x are of the kind under test, where
 * a share p is expected without selection:
 *
 *     pi ~ Beta(x + a(n), n - x + a(n)),    sigma = logit(pi) - logit(p)
 */
#ifndef IGSIEVE_SELECTION_BASELINE_TRIALS_H
#define IGSIEVE_SELECTION_BASELINE_TRIALS_H

#include "selection/allowances.h"
#include "selection/columns.h"
#include "selection/counts/regions.h"
#include "stats/beta.h"

enum { MAX_MUTATIONS = 10000, MAX_OFFSET = 1, MAX_ERROR_SCORE = 16 };

typedef struct {
    int64_t x, n;
    double p;
    /* The rest is for the pooled estimate alone, and is 0 where it is unknown. */
    double offset;           /* what saturation adds to logit(p); at most MAX_OFFSET in size */
    double saturation_error; /* its standard error, which sequences share; likewise */
    double model_error;      /* the same of logit(p) itself; see allowances.h */
    double silent, silent_expected; /* the part of n - x that is in the region, and the model's */
    /* The share of read errors among the mismatches, as expected from their number, and as judged
     * by hot spots. */
    double error_prior, error_score;
} Trial;

/* NULL if the trial gives an estimate; else why not, for tally(). */
static inline const char *trial_problem(const Trial *trial)
{
    const double least = 1e-12; /* any smaller share is rounding */
    if (trial->n == 0)
        return "no mutation to test";
    return trial->p > least && trial->p < 1 - least ? NULL : "the expected share p is 0 or 1";
}

typedef struct {
    Str name;
    int count[COUNTED_EFFECTS], expected[COUNTED_EFFECTS], saturation[COUNTED_EFFECTS];
} RegionColumns;

/* Where a table has mutcount's results. */
typedef struct {
    VEC(RegionColumns) regions;
    int error_score;
    ErrorColumns errors;
} CountColumns;

/* Of the regions named, or else of all. Release `regions` with vec_free(). */
CountColumns find_count_columns(Table *table, TextList names);

typedef struct {
    Weights observed;   /* counts */
    Weights expected;   /* shares */
    Weights saturation; /* the share of each rate that one mutation takes away; 0 if unknown */
} RegionMutations;

typedef struct {
    RegionMutations regions[MAX_REGIONS];
    Weights observed, expected, loss; /* over all regions */
    double error_prior, error_score;  /* as in a Trial */
} SequenceMutations;

/* False if a count or an expected share is empty. */
bool read_mutations(const CountColumns *columns, const Row *row, SequenceMutations *sequence);

typedef enum { TEST_FOCUSED, TEST_LOCAL, TEST_IMBALANCED } SelectionTest;
#define SELECTION_TESTS "focused|local|imbalanced"

/* All but x, n and p are 0 if it has a trial_problem(). */
Trial trial_of(SelectionTest test, const SequenceMutations *sequence, size_t region);

double prior_shape(int64_t n); /* a(n), for n >= 1 */

typedef struct {
    double sigma, lower, upper;
    /* The mass on the far side of zero, with the sign of the selection. */
    double pvalue;
} Summary;

enum { CACHED_MUTATIONS = 128, TRIAL_SLOT_BITS = 14 };

/* One thread's earlier answers. Empty when zeroed. */
typedef struct {
    struct CountSummary {
        Beta beta;
        double mean, lower, upper; /* of logit(pi) */
    } by_counts[CACHED_MUTATIONS * (CACHED_MUTATIONS + 1) / 2];
    /* Reads of one germline share p, and have few values of x and n, so their cells are kept too.
     */
    uint8_t marks[1 << TRIAL_SLOT_BITS]; /* of the trial that last came to each slot */
    struct KeptTrial {
        double p;
        uint16_t x, n;
        uint8_t length;
        char text[83];
    } slots[1 << TRIAL_SLOT_BITS];
} TrialCache;

/* These take a trial that has no trial_problem(). */
Summary posterior_summary(TrialCache *cache, const Trial *trial);
#define TRIAL_COLUMNS "x", "n", "p", BASELINE_COLUMNS, ALLOWANCE_COLUMNS
void trial_cells(TrialCache *cache, const Trial *trial, Buf *out);
Beta posterior_beta(const Trial *trial);
double posterior_density(const Beta *beta, const Trial *trial, double sigma);
double posterior_quantile(const Beta *beta, const Trial *trial, double below);

#endif
