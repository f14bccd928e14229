/* Tukey's honestly significant difference, in the Tukey-Kramer form for unequal groups. */
#ifndef IGSIEVE_STATS_TUKEY_H
#define IGSIEVE_STATS_TUKEY_H

#include <stddef.h>

/* P(Q > q) for the studentised range of `means` (2 or more) means. */
double studentised_range_tail(double q, size_t means, double degrees);

/* Empty when zeroed. */
typedef struct {
    size_t count;
    double mean, squares; /* of the deviations from the mean */
} Moments;

void moments_add(Moments *moments, double value);

typedef struct {
    size_t groups;
    double degrees, variance; /* within the groups, pooled */
    double critical;          /* the range that 5% of null experiments exceed */
} Tukey;

typedef struct {
    double difference, lower, upper, pvalue; /* second less first; its 95% family-wise interval */
} TukeyContrast;

/* At least two groups, and more values than groups. */
Tukey tukey_fit(const Moments *groups, size_t count);
/* With no variance within the groups, all but the difference is NaN. */
TukeyContrast tukey_contrast(const Tukey *fit, Moments first, Moments second);

#endif
