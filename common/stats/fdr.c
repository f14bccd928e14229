#include "stats/fdr.h"

#include "base/mem.h"
#include "base/threads.h"

#include <math.h>
#include <stdint.h>
#include <string.h>

typedef struct {
    double pvalue;
    size_t index;
} Test;

static int by_pvalue(const void *left, const void *right)
{
    return COMPARE(((const Test *)left)->pvalue, ((const Test *)right)->pvalue);
}

/* A positive double's first 16 bits rise with it, and are 0x3ff0 at 1. */
enum { BUCKETS = 0x3ff1 };

static size_t bucket_of(double pvalue)
{
    uint64_t bits = 0;
    memcpy(&bits, &pvalue, sizeof bits);
    return pvalue > 0 ? MIN(bits >> 48, BUCKETS - 1) : 0;
}

typedef struct {
    Test *tests;
    size_t starts[BUCKETS + 1];
} Buckets;

static void sort_bucket(void *context, size_t bucket, size_t worker)
{
    (void)worker;
    const Buckets *buckets = context;
    size_t start = buckets->starts[bucket];
    sort_items(buckets->tests + start, buckets->starts[bucket + 1] - start, sizeof(Test),
               by_pvalue);
}

/* Millions of tests are dealt into buckets, which threads sort. Returns how many are not NaN. */
static size_t sort_tests(const double *pvalues, size_t count, Test *tests)
{
    Buckets buckets = {tests};
    for (size_t i = 0; i < count; i++)
        buckets.starts[bucket_of(pvalues[i])] += !isnan(pvalues[i]);
    for (size_t bucket = 1; bucket <= BUCKETS; bucket++)
        buckets.starts[bucket] += buckets.starts[bucket - 1];
    for (size_t i = 0; i < count; i++)
        if (!isnan(pvalues[i]))
            tests[--buckets.starts[bucket_of(pvalues[i])]] = (Test){pvalues[i], i};
    parallel_for(BUCKETS, sort_bucket, &buckets);
    return buckets.starts[BUCKETS];
}

void adjust_fdr(const double *pvalues, size_t count, double *fdr)
{
    Test *tests = xmalloc_aligned(count, sizeof *tests);
    size_t n_tests = sort_tests(pvalues, count, tests);
    for (size_t i = 0; i < count; i++)
        fdr[i] = NAN;
    double least = 1;
    for (size_t rank = n_tests; rank > 0; rank--) {
        least = fmin(least, tests[rank - 1].pvalue * (double)n_tests / (double)rank);
        fdr[tests[rank - 1].index] = least;
    }
    free(tests);
}
