/* Distances from points to a block of points_in_blocks(). Lanes never mix, so every CPU gives the
 * same bits. */
#ifndef IGSIEVE_STATS_POINTS_KERNEL_H
#define IGSIEVE_STATS_POINTS_KERNEL_H

#include "base/kernel.h"
#include "stats/points.h"

/* Each writes POINT_BLOCK distances for each of the `count` points. */
KERNEL_DECLARE(void, block_manhattan,
               (const float *points, size_t count, size_t dimensions, const float *block,
                float *distances));
KERNEL_DECLARE(void, block_squared_euclidean,
               (const float *points, size_t count, size_t dimensions, const float *block,
                float *distances));

/* How a point stands to the present medoids. */
typedef struct {
    float nearest, second; /* distances; infinite if there is no such medoid */
    uint32_t medoid;       /* the nearest one's number */
} Standing;

/* For each candidate of a block, adds to `joined` the points' cost if it became a further medoid,
 * and to row m of `removal`, unless that is NULL, what dropping medoid m would then add. */
KERNEL_DECLARE(void, block_swap_costs,
               (const float *distances, const Standing *standings, const double *copies,
                size_t count, double *joined, double *removal));

#endif
