/* ln Gamma along a vertical line of the complex plane. GSL gives one point at a time, and
 * thousands of groups need millions of points. */
#ifndef IGSIEVE_STATS_LOG_GAMMA_KERNEL_H
#define IGSIEVE_STATS_LOG_GAMMA_KERNEL_H

#include "base/kernel.h"

enum { LINE_POINTS = 16 };

typedef struct {
    double real[LINE_POINTS], imaginary[LINE_POINTS];
} LinePoints;

/* Adds count x (ln Gamma(shape + iy) - ln Gamma(shape)) at y = first + k step, for each point k.
 * `shape` is positive. Phases are right modulo 2 pi, so `count` must be a whole number. */
KERNEL_DECLARE(void, add_log_gamma,
               (double shape, double count, double first, double step, LinePoints *sum));

#endif
