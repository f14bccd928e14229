/* The two sums of t-SNE's gradient, with w = 1 / (1 + squared distance). Sums have the same order
 * on every CPU. */
#ifndef IGSIEVE_STATS_TSNE_KERNEL_H
#define IGSIEVE_STATS_TSNE_KERNEL_H

#include "base/kernel.h"

#include <stddef.h>
#include <stdint.h>

enum { EDGE_LANES = 8, LEAF_POINTS = 16 };

typedef struct {
    float x, y;
} Place;

/* The sum of affinity * w * (from - other) over `count` edges, a multiple of EDGE_LANES. */
KERNEL_DECLARE(Place, tsne_attraction,
               (Place from, const Place *places, const uint32_t *others, const float *affinities,
                size_t count));

typedef struct {
    Place place;
    float mass;
} Body;

typedef struct {
    float x[LEAF_POINTS], y[LEAF_POINTS]; /* sums of mass * w^2 * (point - body) */
    float weight[LEAF_POINTS];            /* sums of mass * w */
} Repulsion;

/* What the bodies do to each of LEAF_POINTS points. */
KERNEL_DECLARE(void, tsne_repulsion,
               (const Body *points, const Body *bodies, size_t count, Repulsion *sums));

#endif
