/* ln Gamma along a vertical line of the complex plane. GSL gives one point at a time, and
 * thousands of groups need millions of points. */
#ifndef IGSIEVE_STATS_LOG_GAMMA_KERNEL_H
#define IGSIEVE_STATS_LOG_GAMMA_KERNEL_H

#include "base/kernel.h"

#include <stddef.h>

enum { LINE_POINTS = 16 };

typedef struct {
    double real[LINE_POINTS], imaginary[LINE_POINTS];
} LinePoints;

typedef struct {
    double shape, weight;
    double count; /* independent copies: a whole number */
} LogGammaTerm;

/* The points z = tilt + it, at t = first + k step for each point k. Both are positive. */
typedef struct {
    double tilt, first, step;
} Line;

/* The sum of count x (ln Gamma(shape + weight z) - ln Gamma(shape + weight tilt)) over the terms.
 * Each shape + weight tilt is positive. Phases are right modulo 2 pi. */
KERNEL_DECLARE(void, sum_log_gamma,
               (const LogGammaTerm *terms, size_t count, Line line, LinePoints *sum));

/* Its derivative at z = tilt: the sum of count x weight x digamma(shape + weight tilt). */
KERNEL_DECLARE(double, sum_digamma, (const LogGammaTerm *terms, size_t count, double tilt));

#endif
