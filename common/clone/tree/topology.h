/* A tree under search. Each distinct sequence is a leaf, and every node has a base at every site. A
 * leaf whose edge has no mutation shows that its parent was observed. topology.c keeps the links
 * and counts, and ancestors.c the bases. */
#ifndef IGSIEVE_CLONE_TREE_TOPOLOGY_H
#define IGSIEVE_CLONE_TREE_TOPOLOGY_H

#include "clone/tree/sites.h"

#include <gsl/gsl_sf_gamma.h>
#include <math.h>

typedef struct {
    uint32_t parent;         /* NONE for the root, and for a node that is not in the tree */
    uint32_t child;          /* the first */
    uint32_t next, previous; /* its siblings, the last being the first's previous */
    uint32_t length;         /* mutations on its edge */
    uint32_t offspring;      /* its observed copies and mutated children */
    uint32_t size;           /* leaves at or below it */
    bool set_back;           /* as topology_set_back() left it */
} TreeNode;

/* A node's arrays of states. */
typedef enum {
    STATE_BASES,  /* one at each site */
    STATE_BEST,   /* the bases with which its subtree is shortest */
    STATE_SECOND, /* those with which it is one mutation longer */
    STATE_BELOW,  /* all that the subtree has, and perhaps some that it had */
    N_STATES
} StateKind;

/* Nodes below `root` are the leaves, numbered as in Sites. It lies in the sample's arena. */
typedef struct {
    const Sites *sites;
    size_t n_words;
    uint32_t root, capacity;
    TreeNode *nodes;
    uint64_t *states;
    uint32_t unused;         /* the first of a list of nodes, linked by `next` */
    uint32_t *order, n_used; /* the nodes, parents first, as ancestors_infer() left them */
} Topology;

static inline uint64_t *states_of(const Topology *tree, uint32_t node, StateKind kind)
{
    return tree->states + ((size_t)node * N_STATES + kind) * tree->n_words;
}

/* What a node adds to its parent's offspring, with so many mutations between them. */
static inline uint32_t offspring_given(const TreeNode *node, uint32_t length)
{
    return length ? 1 : node->offspring;
}

#define COST_ROUNDING 1e-4 /* costs that differ by less are equal */

/* Beside edge_cost(), -ln of the factors of the likelihood in tree.c: that of a genotype with so
 * many offspring, and that of `length` mutations that `size` leaves inherit. */
static inline double offspring_cost(uint32_t offspring)
{
    return offspring < 2 ? 0 : -gsl_sf_lnfact(offspring);
}

static inline double clade_cost(uint32_t length, double size)
{
    return length && size > 1 ? length * log(size) : 0;
}

Topology topology_new(const Sites *sites);
void topology_start(Topology *tree); /* leaves it with the root, and no leaf attached */

/* A new node with these bases, which stay fixed until the ancestors are next inferred. */
uint32_t topology_add(Topology *tree, const uint64_t *bases);
void topology_attach(Topology *tree, uint32_t node, uint32_t parent);
void topology_detach(Topology *tree, uint32_t node);
void topology_measure(Topology *tree, uint32_t node); /* after its parent or their bases change */

/* Puts a leaf after its siblings if it has no mutation, and otherwise before them. Nothing is
 * placed on such leaves, and ragged reads give a node very many, so a search stops at the first. */
void topology_set_back(Topology *tree, uint32_t node);

/* Removes an inner node, and gives its children to its parent. */
void topology_dissolve(Topology *tree, uint32_t node);

/* Sets every node's states and the order, removes the inner nodes that have no mutation or one
 * child, and returns the tree's length. Among equally short choices a node keeps its bases. */
uint64_t ancestors_infer(Topology *tree);

/* After a node has got another parent: gives it and its subtree the bases that suit that one. */
void ancestors_follow_parent(Topology *tree, uint32_t node);

/* A cell with a stop codon leaves no descendants. So where another choice of an ancestor's base is
 * as short and has none, takes that. ancestors_infer() must come first. */
void ancestors_avoid_stops(Topology *tree);

/* The base that a node takes at each site: its parent's if that is among the best; else its own if
 * that is, or is its parent's and second best. */
static inline uint64_t choose_bases(uint64_t parent, uint64_t own, uint64_t best, uint64_t second)
{
    uint64_t allowed = best | (parent & second);
    return or_else(or_else(parent & best, own & allowed),
                   or_else(parent & second, first_bases(best)));
}

#endif
