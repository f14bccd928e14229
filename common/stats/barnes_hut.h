/* A k-d tree over places in the plane, in which far points act as one body (Barnes and Hut 1986).
 * The points of a leaf share one list of bodies, which suits vector code. */
#ifndef IGSIEVE_STATS_BARNES_HUT_H
#define IGSIEVE_STATS_BARNES_HUT_H

#include "base/mem.h"
#include "stats/tsne_kernel.h"

typedef struct {
    size_t count, n_leaves;
    uint32_t *order; /* leaf i holds the LEAF_POINTS points from order[i * LEAF_POINTS] */
    Body *points;    /* in that order, padded with bodies of no mass */
    struct Cell *cells, **leaves;
} PlaneTree;

typedef VEC(Body) BodyList;

PlaneTree plane_tree_new(size_t count);
void plane_tree_free(PlaneTree *tree);

/* Follows the places. Sums stay as accurate without `rearrange`, but slow down as leaves spread. */
void plane_tree_update(PlaneTree *tree, const Place *places, bool rearrange);

/* The sums over all points, each point's own included. */
void plane_tree_repel(const PlaneTree *tree, size_t leaf, BodyList *scratch, Repulsion *sums);

#endif
