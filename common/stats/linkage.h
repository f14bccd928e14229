/* Complete-linkage clustering (linkage.c), and its tree (dendrogram.c). */
#ifndef IGSIEVE_STATS_LINKAGE_H
#define IGSIEVE_STATS_LINKAGE_H

#include "base/buf.h"

#include <stdint.h>

/* Distances between `count` items are kept as the upper triangle, row by row. */
static inline size_t pair_count(size_t count)
{
    return count * (count - 1) / 2;
}

static inline size_t pair_index(size_t count, size_t one, size_t other)
{
    size_t row = MIN(one, other), column = MAX(one, other);
    return row * (2 * count - row - 3) / 2 + column - 1;
}

typedef struct {
    uint32_t left, right, parent; /* a leaf has no children; the root is its own parent */
    uint32_t first, size;         /* its leaves are order[first .. first + size) */
    float height;
} DendrogramNode;

typedef struct {
    size_t leaves;
    DendrogramNode *nodes; /* the items, then the merges from the lowest to the root */
    uint32_t *order;       /* the items from left to right */
} Dendrogram;

/* Ties are settled as by R's hclust: the pair with the lowest indices merges first. `count` is at
 * least 1, and no distance is negative. */
Dendrogram link_complete(const float *distances, size_t count);

void dendrogram_free(Dendrogram *tree);

static inline uint32_t dendrogram_root(const Dendrogram *tree)
{
    return (uint32_t)(2 * tree->leaves - 2);
}

/* Keeps the merges at or below `height`, and numbers each item's cluster from 0, left to right.
 * Returns the number of clusters. */
size_t dendrogram_cut(const Dendrogram *tree, double height, uint32_t *cluster);

/* Appends one line of Newick, in which the path between two leaves is as long as their merge is
 * high. */
void dendrogram_newick(const Dendrogram *tree, const Str *labels, Buf *out);

#endif
