/* Distances from a point to a block of points_in_blocks(). Lanes never mix, so every CPU gives the
 * same bits. */
#ifndef IGSIEVE_STATS_POINTS_KERNEL_H
#define IGSIEVE_STATS_POINTS_KERNEL_H

#include "base/kernel.h"
#include "stats/points.h"

/* Writes POINT_BLOCK distances: squared Euclidean ones, or else Manhattan's. */
KERNEL_DECLARE(void, block_distances,
               (const float *point, size_t dimensions, const float *block, bool squared,
                float *distances));

/* How a point stands to the present medoids. */
typedef struct {
    float nearest, second; /* distances; infinite if there is no such medoid */
    uint32_t medoid;       /* the nearest one's number */
} Standing;

/* For each candidate of a block, adds to `joined` a point's cost if it became a further medoid,
 * and to row m of `removal`, unless that is NULL, what dropping medoid m would then add. */
KERNEL_DECLARE(void, block_swap_costs,
               (const float *distances, const Standing *standing, double weight, double *joined,
                double *removal));

#endif
