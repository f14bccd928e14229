/* The two sums of t-SNE's gradient, with w = 1 / (1 + squared distance). Sums have the same order
 * on every CPU. */
#ifndef IGSIEVE_STATS_TSNE_KERNEL_H
#define IGSIEVE_STATS_TSNE_KERNEL_H

#include "base/kernel.h"

#include <stdint.h>
#include <string.h>

enum { EDGE_LANES = 8, LEAF_POINTS = 16 };

typedef struct {
    float x, y;
} Place;

/* Large maps wait on memory for their edges, so each is one word. Its low bits are the other point,
 * and the rest are the middle bits of its affinity, a float from LEAST_AFFINITY to 1: five of the
 * exponent and eight of the mantissa. */
enum { EDGE_POINTS = 1 << 19, AFFINITY_SHIFT = 4, AFFINITY_HIGH_BITS = 3 << 28 };
#define LEAST_AFFINITY 0x1p-31F

static inline uint32_t edge_of(uint32_t point, float affinity)
{
    uint32_t bits = 0;
    memcpy(&bits, &affinity, sizeof bits);
    return (((bits << AFFINITY_SHIFT) + EDGE_POINTS / 2) & -EDGE_POINTS) | point;
}

/* The sum of affinity * w * (from - other) over `count` edges, a multiple of EDGE_LANES. */
KERNEL_DECLARE(Place, tsne_attraction,
               (Place from, const Place *places, const uint32_t *edges, size_t count));

typedef struct {
    Place place;
    float mass;
} Body;

typedef struct {
    float x[LEAF_POINTS], y[LEAF_POINTS]; /* sums of mass * w^2 * (point - body) */
    float weight[LEAF_POINTS];            /* sums of mass * w */
} Repulsion;

/* What the `count` listed bodies do to each of LEAF_POINTS points. */
KERNEL_DECLARE(void, tsne_repulsion,
               (const Body *points, const Body *bodies, const uint32_t *listed, size_t count,
                Repulsion *sums));

#endif
