/* The tuned values of the tree search. tree.c gives each with its unit and source. */
#ifndef IGSIEVE_CLONE_TREE_PARAMETERS_H
#define IGSIEVE_CLONE_TREE_PARAMETERS_H

typedef struct {
    float indel_rate;
    unsigned indel_drift;
    unsigned max_detour, max_visits, visit_budget;
    unsigned start_budget, max_starts, starts_per_leaf, agreeing_starts, settling_rounds;
} TreeParameters;

extern const TreeParameters TREE;

#endif
