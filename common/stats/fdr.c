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

/* Millions of tests are dealt into buckets by p-value, and threads take a bucket each. */
typedef struct {
    Test *tests;
    double *fdr;
    size_t starts[BUCKETS + 1];
    double least[BUCKETS + 1]; /* p n / rank: in the bucket, and then from the bucket on */
} Buckets;

static double scaled(const Buckets *buckets, size_t rank)
{
    return buckets->tests[rank - 1].pvalue * (double)buckets->starts[BUCKETS] / (double)rank;
}

static void sort_bucket(void *context, size_t bucket, size_t worker)
{
    (void)worker;
    Buckets *buckets = context;
    size_t start = buckets->starts[bucket], end = buckets->starts[bucket + 1];
    sort_items(buckets->tests + start, end - start, sizeof(Test), by_pvalue);
    double least = 1;
    for (size_t rank = end; rank > start; rank--)
        least = MIN(least, scaled(buckets, rank));
    buckets->least[bucket] = least;
}

static void adjust_bucket(void *context, size_t bucket, size_t worker)
{
    (void)worker;
    const Buckets *buckets = context;
    double least = buckets->least[bucket + 1];
    for (size_t rank = buckets->starts[bucket + 1]; rank > buckets->starts[bucket]; rank--) {
        least = MIN(least, scaled(buckets, rank));
        buckets->fdr[buckets->tests[rank - 1].index] = least;
    }
}

static void deal(Buckets *buckets, const double *pvalues, size_t count)
{
    for (size_t i = 0; i < count; i++)
        buckets->starts[bucket_of(pvalues[i])] += !isnan(pvalues[i]);
    for (size_t bucket = 1; bucket <= BUCKETS; bucket++)
        buckets->starts[bucket] += buckets->starts[bucket - 1];
    for (size_t i = 0; i < count; i++) {
        if (isnan(pvalues[i]))
            buckets->fdr[i] = NAN;
        else
            buckets->tests[--buckets->starts[bucket_of(pvalues[i])]] = (Test){pvalues[i], i};
    }
}

void adjust_fdr(const double *pvalues, size_t count, double *fdr)
{
    Buckets *buckets = xcalloc(1, sizeof *buckets);
    buckets->tests = xmalloc_aligned(count, sizeof(Test));
    buckets->fdr = fdr;
    deal(buckets, pvalues, count);
    parallel_for(BUCKETS, sort_bucket, buckets);
    buckets->least[BUCKETS] = 1;
    for (size_t bucket = BUCKETS; bucket-- > 0;)
        buckets->least[bucket] = MIN(buckets->least[bucket], buckets->least[bucket + 1]);
    parallel_for(BUCKETS, adjust_bucket, buckets);
    free(buckets->tests);
    free(buckets);
}
