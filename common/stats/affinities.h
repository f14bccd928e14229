/* Each point's nearest neighbours by Euclidean distance (neighbours.c), and the joint probabilities
 * over them that t-SNE tries to keep. The points must be in the order of points_arrange() with
 * POINT_BLOCK, and be at least two. */
#ifndef IGSIEVE_STATS_AFFINITIES_H
#define IGSIEVE_STATS_AFFINITIES_H

#include "stats/points.h"

/* A search reads the blocks with the nearest centres, so it is exact up to 96 * 64 points. */
enum { PROBED_BLOCKS = 96, MAX_NEIGHBOURS = 1500 };
enum { NEIGHBOURS_PER_PERPLEXITY = 3 }; /* van der Maaten 2014 */

/* Returns `k` neighbours for each point, with their squared distances and in no order; `k` is below
 * `count`. Release with free(). */
PointValue *neighbours_find(const float *values, size_t count, size_t dimensions, size_t k);

/* Symmetric, and summing to the number of points. Release both arrays with free(). */
typedef struct {
    uint32_t *edges; /* as stats/tsne_kernel.h packs them */
    size_t *starts;  /* of each point's, which are padded to a multiple of EDGE_LANES */
} Affinities;

Affinities affinities_find(const float *values, size_t count, size_t dimensions, double perplexity);

#endif
