/* Complete-linkage clustering. */
#ifndef IGSIEVE_STATS_LINKAGE_H
#define IGSIEVE_STATS_LINKAGE_H

#include "stats/tree.h"

/* Distances between `count` items are kept as the upper triangle, row by row. */
static inline size_t pair_count(size_t count)
{
    return count * (count - 1) / 2;
}

static inline size_t pair_index(size_t count, size_t one, size_t other)
{
    size_t row = MIN(one, other), column = MAX(one, other);
    return row * (2 * count - row - 3) / 2 + column - 1;
}

/* Ties are settled as by R's hclust: the pair with the lowest indices merges first. `count` is at
 * least 1, and no distance is negative. */
Dendrogram link_complete(const float *distances, size_t count);

#endif
