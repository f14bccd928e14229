/* The characters of a clone's tree: the columns that vary, and its indels. An indel is one site,
 * with A for its absence and C for its presence; the bases that it deletes are missing data. */
#ifndef IGSIEVE_CLONE_TREE_SITES_H
#define IGSIEVE_CLONE_TREE_SITES_H

#include "clone/tree/sample.h"
#include "clone/tree/states.h"
#include "model/targeting.h"

/* The tuned values of the whole search. tree.c gives each with its unit and source. */
typedef struct {
    float indel_rate;
    unsigned indel_drift;
    unsigned max_detour, max_visits, visit_budget;
    unsigned start_budget, max_starts, starts_per_leaf, agreeing_starts, settling_rounds;
} TreeParameters;

extern const TreeParameters TREE;

typedef struct {
    uint32_t chain;
    uint32_t column;       /* in the alignment; for an insertion, its germline position */
    uint32_t indel_length; /* 0 for a column of bases */
    bool inserted;
    /* Of a column: its 5-mer, each base as a site, or as ~code where it does not vary. */
    int32_t *context;
    const Targeting *targeting;
} Site;

/* Observations that are the same at every site. */
typedef struct {
    const uint64_t *states;
    Observation *first, *last;
    uint32_t copies;
} Leaf;

/* All of it lies in the sample's arena. */
typedef struct {
    CloneSample *sample;
    Site *at;
    size_t count, n_columns; /* the columns come before the indels */
    size_t n_words;
    uint64_t least_length; /* of any tree: each base of each site must arise once */
    uint64_t *germline;    /* ANY_BASE where it is not known */
    Leaf *leaves;
    uint32_t n_leaves;
} Sites;

Sites sites_find(CloneSample *sample);

/* -ln(k! r(1) ... r(k)), for the k mutations that make `to` of `from` and their rates. */
double edge_cost(const Sites *sites, const uint64_t *from, const uint64_t *to);

/* Would a sequence with `states`, but for `base` at the site, have a stop codon there? */
bool site_makes_stop(const Sites *sites, size_t site, const uint64_t *states, unsigned base);

#endif
