/* Newton's method, kept inside a bracket. */
#ifndef IGSIEVE_STATS_SOLVE_H
#define IGSIEVE_STATS_SOLVE_H

#include <math.h>

typedef struct {
    double value, slope;
} Tangent;

/* Where `function`, negative at `low` and positive at `high`, is within `tolerance` of zero. It is
 * called only strictly between the two, first at `guess`. */
static inline double solve_rising(Tangent (*function)(const void *context, double at),
                                  const void *context, double low, double guess, double high,
                                  double tolerance)
{
    enum { MAX_STEPS = 200, NEWTON_STEPS = 50 };
    double at = guess;
    for (int step = 0; step < MAX_STEPS; step++) {
        Tangent here = function(context, at);
        if (fabs(here.value) <= tolerance)
            break;
        *(here.value < 0 ? &low : &high) = at;
        double next = at - here.value / here.slope;
        if (step >= NEWTON_STEPS || !(next > low && next < high))
            next = (low + high) / 2;
        if (!(next > low && next < high))
            break;
        at = next;
    }
    return at;
}

#endif
