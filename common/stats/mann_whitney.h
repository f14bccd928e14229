/* The one-sided Mann-Whitney test, as R's wilcox.test(x, y, alternative = "greater"): exact if both
 * samples are under 50 and nothing is tied, else normal with corrections for ties and continuity.
 * Observations that share a cluster are not independent, and widen the variance to match. */
#ifndef IGSIEVE_STATS_MANN_WHITNEY_H
#define IGSIEVE_STATS_MANN_WHITNEY_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

typedef struct {
    double value, copies;
    bool first;       /* in the sample that is expected to be greater */
    uint16_t cluster; /* 0 for none: then each copy stands alone */
} RankedValue;

typedef struct {
    double sizes[2], means[2];
    double u;          /* pairs in which the first sample is greater; a tie is half */
    double log_pvalue; /* natural */
} RankTest;

/* Sorts the observations. `u` and `log_pvalue` are NaN if a sample is empty. */
RankTest mann_whitney(RankedValue *observations, size_t count);

#endif
