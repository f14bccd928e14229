/* Each point's nearest neighbours, by Euclidean distance. */
#ifndef IGSIEVE_STATS_NEIGHBOURS_H
#define IGSIEVE_STATS_NEIGHBOURS_H

#include "stats/points.h"

/* A search reads the blocks with the nearest centres, so it is exact up to 96 * 64 points. */
enum { PROBED_BLOCKS = 96, MAX_NEIGHBOURS = 1500 };

/* The points must be in the order of points_arrange() with POINT_BLOCK, and `k` below `count`.
 * Returns `k` neighbours for each point, with their squared distances and in no order; release with
 * free(). */
PointValue *neighbours_find(const float *values, size_t count, size_t dimensions, size_t k);

#endif
