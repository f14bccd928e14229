/* Points in many dimensions, and the forms of them that fast distances need. */
#ifndef IGSIEVE_STATS_POINTS_H
#define IGSIEVE_STATS_POINTS_H

#include "base/mem.h"

#include <stdbool.h>
#include <stdint.h>

typedef struct {
    size_t count, dimensions;
    double *values; /* point by point */
    double *copies; /* how many items each point stands for */
} Points;

/* Moves each dimension to start at 0, and divides it by its own range or else by the widest.
 * Release with free(). */
float *points_rescaled(const Points *points, bool each_dimension);

enum { POINT_BLOCK = 64 };

/* Blocks of POINT_BLOCK points, each stored dimension by dimension and padded with zeros. Release
 * with free(). */
float *points_in_blocks(const float *values, size_t count, size_t dimensions);

typedef struct {
    float value;
    uint32_t point;
} PointValue;

/* Puts the item of that rank, from 0, in its place, with no greater value before it and no smaller
 * one after. */
void select_rank(PointValue *items, ptrdiff_t count, ptrdiff_t rank);

/* Where a run of points is halved: after a whole number of blocks. */
static inline size_t points_half(size_t count, size_t block)
{
    return count_blocks(count, block) / 2 * block;
}

/* Rearranges `order`, which lists the points, as the leaves of a k-d tree: each run longer than
 * `block` is split at points_half() along the dimension in which it varies most. */
void points_arrange(const float *values, size_t count, size_t dimensions, size_t block,
                    uint32_t *order);

#endif
