/* A clone's finished tree: every observation is a node, and may be an ancestor. */
#ifndef IGSIEVE_CLONE_TREE_LINEAGE_H
#define IGSIEVE_CLONE_TREE_LINEAGE_H

#include "clone/tree/topology.h"

typedef struct {
    const Observation *observation; /* NULL for the germline and for an inferred ancestor */
    uint32_t parent;
    uint32_t size; /* observations at or below it */
    bool has_mutated_child;
    const uint64_t *bases;
    char *letters; /* of the whole alignment; N where neither it nor a descendant was read */
} LineageNode;

/* Node 0 is the germline. The nodes are in preorder, and lie in the sample's arena. */
typedef struct {
    CloneSample *sample;
    const Site *sites;
    size_t n_words;
    LineageNode *nodes;
    uint32_t count;
} Lineage;

Lineage lineage_of(const Topology *tree); /* which fills in the sample's letters */

/* The substitutions and indels on a node's edge, in one chain, or in all if `chain` is NONE. */
unsigned lineage_mutations(const Lineage *lineage, uint32_t node, size_t chain);

/* A node's alignment and junction in one chain. */
Str lineage_sequence(const Lineage *lineage, uint32_t node, size_t chain);
Str lineage_junction(const Lineage *lineage, uint32_t node, size_t chain);

#endif
