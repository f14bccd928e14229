#include "stats/fdr.h"

#include "base/mem.h"

#include <math.h>

typedef struct {
    double pvalue;
    size_t index;
} Test;

static int by_pvalue(const void *left, const void *right)
{
    return COMPARE(((const Test *)left)->pvalue, ((const Test *)right)->pvalue);
}

void adjust_fdr(const double *pvalues, size_t count, double *fdr)
{
    Test *tests = xmalloc(count, sizeof *tests);
    size_t n_tests = 0;
    for (size_t i = 0; i < count; i++) {
        if (isnan(pvalues[i]))
            fdr[i] = NAN;
        else
            tests[n_tests++] = (Test){pvalues[i], i};
    }
    sort_items(tests, n_tests, sizeof *tests, by_pvalue);
    double least = 1;
    for (size_t rank = n_tests; rank > 0; rank--) {
        least = fmin(least, tests[rank - 1].pvalue * (double)n_tests / (double)rank);
        fdr[tests[rank - 1].index] = least;
    }
    free(tests);
}
