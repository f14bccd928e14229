#include "stats/mann_whitney.h"

#include "base/mem.h"

#include <gsl/gsl_sf_erf.h>
#include <math.h>

enum { EXACT_BELOW = 50 };

static int compare_observations(const void *one, const void *other)
{
    const RankedValue *a = one, *b = other;
    if (a->value != b->value)
        return COMPARE(a->value, b->value);
    if (a->cluster != b->cluster)
        return COMPARE(a->cluster, b->cluster);
    return a->first != b->first ? COMPARE(a->first, b->first) : COMPARE(a->copies, b->copies);
}

/* P(U >= u). The greatest of i + j values is in the first sample with chance i / (i + j), and then
 * adds j to U. Row i holds the distribution for the present j. */
static double exact_tail(size_t m, size_t n, size_t u)
{
    size_t stride = m * n + 1;
    double *chances = xcalloc((m + 1) * stride, sizeof *chances), tail = 0;
    for (size_t i = 0; i <= m; i++)
        chances[i * stride] = 1;
    for (size_t j = 1; j <= n; j++) {
        for (size_t i = 1; i <= m; i++) {
            double *row = chances + i * stride, *fewer = row - stride;
            double share = (double)i / (double)(i + j);
            for (size_t total = 0; total <= i * j; total++)
                row[total] = (1 - share) * row[total] + (total >= j ? share * fewer[total - j] : 0);
        }
    }
    for (size_t total = u; total < stride; total++)
        tail += chances[m * stride + total];
    free(chances);
    return MIN(tail, 1);
}

/* U less its mean is the sum of each observation's centred rank times its centred membership. This
 * is the variance of that sum by clusters over that by observations (Kish's design effect), and
 * at least 1. The observations are sorted, and the samples' sizes are `m` and `n`. */
static double design_effect(const RankedValue *observations, size_t count, double m, double n)
{
    size_t n_clusters = 1;
    for (size_t i = 0; i < count; i++)
        n_clusters = MAX(n_clusters, observations[i].cluster + 1U);
    double *sums = xcalloc(n_clusters, sizeof *sums), below = 0, alone = 0, together = 0;
    for (size_t first = 0, end = 0; first < count; first = end) {
        double tied = 0;
        while (end < count && observations[end].value == observations[first].value)
            tied += observations[end++].copies;
        for (const RankedValue *at = observations + first; at < observations + end; at++) {
            double term = (below + (tied - m - n) / 2) * (at->first ? n : -m);
            alone += at->copies * term * term;
            together += at->cluster ? 0 : at->copies * term * term;
            sums[at->cluster] += at->copies * term;
        }
        below += tied;
    }
    for (size_t cluster = 1; cluster < n_clusters; cluster++)
        together += sums[cluster] * sums[cluster];
    free(sums);
    return together > alone * (1 + 1e-9) ? together / alone : 1;
}

RankTest mann_whitney(RankedValue *observations, size_t count)
{
    sort_items(observations, count, sizeof *observations, compare_observations);
    RankTest test = {0};
    double ties = 0;
    for (size_t i = 0; i < count;) {
        double value = observations[i].value, tied[2] = {0};
        for (; i < count && observations[i].value == value; i++)
            tied[!observations[i].first] += observations[i].copies;
        test.u += tied[0] * (test.sizes[1] + tied[1] / 2);
        ties += pow(tied[0] + tied[1], 3) - (tied[0] + tied[1]);
        for (int side = 0; side < 2; side++) {
            test.sizes[side] += tied[side];
            test.means[side] += tied[side] * value;
        }
    }
    double m = test.sizes[0], n = test.sizes[1], all = m + n;
    double widening = design_effect(observations, count, m, n);
    test.means[0] /= m;
    test.means[1] /= n;
    if (m == 0 || n == 0) {
        test.u = test.log_pvalue = NAN;
    } else if (ties == 0 && widening == 1 && m < EXACT_BELOW && n < EXACT_BELOW) {
        test.log_pvalue = log(exact_tail((size_t)m, (size_t)n, (size_t)test.u));
    } else if (observations[0].value < observations[count - 1].value) {
        double variance = widening * m * n / 12 * (all + 1 - ties / (all * (all - 1)));
        double z = (test.u - m * n / 2 - 0.5) / sqrt(variance);
        test.log_pvalue = fmin(0, gsl_sf_log_erfc(z / M_SQRT2) - M_LN2);
    }
    return test;
}
