/* The exact distribution of a weighted sum of logarithms of independent gamma variables, by
 * inverting its characteristic function. The logit of a Beta(a, b) variable is one such sum,
 * ln Gamma_a - ln Gamma_b. The cost is set by the distinct terms, not by their counts. */
#ifndef IGSIEVE_STATS_LOG_GAMMA_SUM_H
#define IGSIEVE_STATS_LOG_GAMMA_SUM_H

#include "base/mem.h"
#include "stats/log_gamma_kernel.h"

#include <complex.h>

/* Empty when zeroed. It needs weights of both signs. */
typedef struct {
    VEC(LogGammaTerm) terms;
    double offset;
} LogGammaSum;

typedef struct {
    double mean;
    double spread; /* the standard deviation, to 2% */
    double step;
    /* The centred characteristic function at (k + 1/2) step, for as long as it is not negligible.
     */
    VEC(double complex) samples;
} Distribution;

Distribution distribution_of(const LogGammaSum *sum);
void distribution_free(Distribution *distribution);

/* The absolute error of a mass, and of a density times the spread, is about 1e-8 in the bulk. */
double distribution_density(const Distribution *distribution, double at);
double distribution_quantile(const Distribution *distribution, double below);

/* The lesser of the masses below and above zero, with a small relative error however far out. */
typedef struct {
    double log_mass;
    int side; /* -1 if it is the mass below zero, else 1 */
} ZeroTail;

ZeroTail distribution_zero_tail(const Distribution *distribution, const LogGammaSum *sum);

#endif
