#include "stats/fdr.h"

#include "base/mem.h"
#include "base/sort.h"
#include "base/threads.h"

#include <math.h>
#include <string.h>

/* Millions of tests are dealt into buckets by p-value, and threads sort a bucket each. A positive
 * double's first 16 bits rise with it, and are 0x3ff0 at 1. */
enum { BUCKETS = 0x3ff1 };

typedef struct {
    double pvalue;
    size_t index;
} RankedTest;

typedef struct {
    const double *pvalues;
    Bins bins;
    RankedTest *ranked;
} PvalueBuckets;

static int by_pvalue(const void *left, const void *right)
{
    return COMPARE(((const RankedTest *)left)->pvalue, ((const RankedTest *)right)->pvalue);
}

static void sort_bucket(void *context, size_t bucket, size_t worker)
{
    (void)worker;
    const PvalueBuckets *buckets = context;
    const uint32_t *items = buckets->bins.items, *starts = buckets->bins.starts + bucket;
    for (size_t i = starts[0]; i < starts[1]; i++)
        buckets->ranked[i] = (RankedTest){buckets->pvalues[items[i]], items[i]};
    sort_items(buckets->ranked + *starts, starts[1] - *starts, sizeof(RankedTest), by_pvalue);
}

void adjust_fdr(const double *pvalues, size_t count, double *fdr)
{
    uint32_t *keys = xmalloc(count, sizeof *keys);
    for (size_t i = 0; i < count; i++) {
        uint64_t bits = 0;
        memcpy(&bits, &pvalues[i], sizeof bits);
        keys[i] = isnan(pvalues[i]) ? BUCKETS : pvalues[i] > 0 ? MIN(bits >> 48, BUCKETS - 1) : 0;
        fdr[i] = NAN;
    }
    PvalueBuckets buckets = {pvalues, counting_sort(keys, count, BUCKETS),
                             xmalloc_aligned(count, sizeof(RankedTest))};
    parallel_for(BUCKETS, sort_bucket, &buckets);
    double least = 1, n_tests = buckets.bins.starts[BUCKETS];
    for (size_t rank = buckets.bins.starts[BUCKETS]; rank > 0; rank--) {
        least = MIN(least, buckets.ranked[rank - 1].pvalue * n_tests / (double)rank);
        fdr[buckets.ranked[rank - 1].index] = least;
    }
    free(keys);
    bins_free(&buckets.bins);
    free(buckets.ranked);
}
