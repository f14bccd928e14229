/* The joint probabilities that t-SNE tries to keep, over each point's nearest neighbours. */
#ifndef IGSIEVE_STATS_AFFINITIES_H
#define IGSIEVE_STATS_AFFINITIES_H

#include "stats/neighbours.h"

enum { NEIGHBOURS_PER_PERPLEXITY = 3 };

/* Symmetric, and summing to 1. Point i has the edges from starts[i] to starts[i + 1], padded with
 * zeros to a multiple of EDGE_LANES. */
typedef struct {
    size_t *starts;
    VEC(uint32_t) others;
    VEC(float) values;
} Affinities;

/* There are at least two points, ordered as neighbours_find() needs. */
Affinities affinities_find(const float *values, size_t count, size_t dimensions, double perplexity);
void affinities_free(Affinities *affinities);

#endif
