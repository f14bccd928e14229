/* t-SNE in two dimensions (van der Maaten and Hinton 2008; with a tree, van der Maaten 2014). */
#ifndef IGSIEVE_STATS_TSNE_H
#define IGSIEVE_STATS_TSNE_H

#include "stats/affinities.h"
#include "stats/tsne_kernel.h"

enum { MAX_TSNE_POINTS = 500000, MAX_PERPLEXITY = MAX_NEIGHBOURS / NEIGHBOURS_PER_PERPLEXITY };
_Static_assert((int)MAX_TSNE_POINTS <= EDGE_POINTS, "an edge must hold any point");

typedef struct {
    double perplexity;  /* from 1 to MAX_PERPLEXITY; lowered if the points are too few for it */
    int64_t iterations; /* the first third exaggerates the affinities */
    int64_t seed;
    bool scale; /* give every dimension the same range */
} TsneRecipe;

/* The greatest perplexity that `count` points allow. */
static inline double tsne_perplexity_limit(size_t count)
{
    return MAX(1, ((double)count - 1) / NEIGHBOURS_PER_PERPLEXITY);
}

/* A place for each point, centred on 0. Copies carry no weight. */
void tsne_embed(const Points *points, const TsneRecipe *recipe, Place *places);

#endif
