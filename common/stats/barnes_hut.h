/* A k-d tree over places in the plane, in which far points act as one body (Barnes and Hut 1986).
 * The points of a leaf share one list of bodies, which suits vector code. */
#ifndef IGSIEVE_STATS_BARNES_HUT_H
#define IGSIEVE_STATS_BARNES_HUT_H

#include "base/mem.h"
#include "stats/tsne_kernel.h"

typedef struct {
    size_t count, n_leaves;
    uint32_t *order; /* leaf i holds the LEAF_POINTS points from order[i * LEAF_POINTS] */
    Body *bodies;    /* the points in that order, padded with no mass; and then each cell as one */
    struct PlaneCell *cells, **leaves;
    VEC(uint32_t) *lists; /* by leaf: the bodies that act on it */
} PlaneTree;

PlaneTree plane_tree_new(size_t count);
void plane_tree_free(PlaneTree *tree);

/* Follows the places. Sums stay as accurate without `rearrange`, but slow down as leaves spread. */
void plane_tree_update(PlaneTree *tree, const Place *places, bool rearrange);

/* The sums over all points, each point's own included. Without `relist` it takes the same bodies as
 * last time, at their present places; that needs a tree that has not been rearranged since. */
void plane_tree_repel(const PlaneTree *tree, size_t leaf, bool relist, Repulsion *sums);

#endif
