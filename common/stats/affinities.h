/* The joint probabilities that t-SNE tries to keep, over each point's nearest neighbours. */
#ifndef IGSIEVE_STATS_AFFINITIES_H
#define IGSIEVE_STATS_AFFINITIES_H

#include "stats/neighbours.h"

enum { NEIGHBOURS_PER_PERPLEXITY = 3 };

/* A point's edges, padded with zeros to a multiple of EDGE_LANES. */
typedef struct {
    uint32_t *others;
    float *values;
    size_t count;
} Edges;

/* Symmetric, and summing to 1. */
typedef struct {
    Edges *of_point;
    Arena *arenas; /* one for each thread */
} Affinities;

/* There are at least two points, ordered as neighbours_find() needs. */
Affinities affinities_find(const float *values, size_t count, size_t dimensions, double perplexity);
void affinities_free(Affinities *affinities);

#endif
