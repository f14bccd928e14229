/* Puts a leaf or a subtree where it adds the fewest mutations, and among such places where the tree
 * is likeliest: on a node, or on an edge with which it shares mutations. */
#ifndef IGSIEVE_CLONE_TREE_PLACEMENT_KERNEL_H
#define IGSIEVE_CLONE_TREE_PLACEMENT_KERNEL_H

#include "base/kernel.h"
#include "clone/tree/topology.h"

typedef struct {
    uint32_t node;
    bool on_edge; /* above the node, and not on it */
} TreePlace;

/* A node whose children are yet to be visited. */
typedef struct {
    uint32_t distance; /* mutations from it to the subtree that is being placed */
    uint32_t nearest;  /* the least distance on the way from the root */
    uint32_t next;     /* with the same detour */
} OpenNode;

/* Scratch space. */
typedef struct {
    uint64_t *bases;      /* of two nodes */
    TreePlace *best;      /* room for two to each node */
    OpenNode *open;       /* by node */
    uint32_t *first_open; /* by detour */
    uint64_t visits; /* nodes looked at so far, as a measure of time that any machine agrees on */
    bool at_random;  /* ties in length are settled so, and not by the likelihood */
} Placer;

/* Takes the subtree from its place, if it has one. */
KERNEL_DECLARE(void, place_subtree, (Placer * placer, Topology *tree, uint32_t node));

#endif
