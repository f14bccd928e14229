/* The tree of a hierarchical clustering. */
#ifndef IGSIEVE_STATS_TREE_H
#define IGSIEVE_STATS_TREE_H

#include "base/buf.h"

#include <stdint.h>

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

/* Each of the two clusters is known by its lowest item. */
typedef struct {
    uint32_t kept, gone;
    float height;
} Merge;

/* From leaves - 1 merges, the lowest first. As in R's hclust, the older node goes left. */
Dendrogram dendrogram_of_merges(const Merge *merges, size_t leaves);
void dendrogram_free(Dendrogram *tree);

static inline uint32_t dendrogram_root(const Dendrogram *tree)
{
    return (uint32_t)(2 * tree->leaves - 2);
}

/* Keeps the merges at or below `height`, and numbers each item's cluster from 0, left to right.
 * Returns the number of clusters. */
size_t dendrogram_cut(const Dendrogram *tree, double height, uint32_t *cluster);

/* Newick reads a bare underscore as a blank, but its common readers keep it, and they differ over
 * quotes. So only labels that need quotes get them. */
void newick_label(Str label, Buf *out);

/* Appends one line of Newick, in which the path between two leaves is as long as their merge is
 * high. */
void dendrogram_newick(const Dendrogram *tree, const Str *labels, Buf *out);

#endif
