/* What pdfconv and pdftest do with groups: read their evidence, and write their results. */
#ifndef IGSIEVE_SELECTION_POOLED_GROUPS_H
#define IGSIEVE_SELECTION_POOLED_GROUPS_H

#include "io/stream/output.h"
#include "io/table/groups.h"
#include "selection/pooled/evidence.h"

typedef struct {
    GroupColumns by; /* a group's key is these cells, and then the region */
    int region, subject;
    bool rename;      /* a stored posterior's subjects all take the row's */
    bool independent; /* a clone may be repeated */
} GroupRules;

/* Reads a whole table, whose rows are sequences' trials or groups' stored posteriors. */
GroupSet read_groups(Table *table, const GroupRules *rules);

/* Each writes whole rows that start with the group's key. The first has GROUP_RESULT_COLUMNS, and
 * is true if most of the group's mismatches seem to be read errors. */
#define GROUP_GRID_COLUMNS "region", "sigma", "density", "pooled_density"
bool write_group_summary(const SelectionGroup *group, bool equal, Buf *out);
void write_group_grid(const SelectionGroup *group, bool equal, Buf *out);

/* The one or the other for every group, whose evidence it frees. */
void write_groups(const GroupSet *set, bool equal, bool grid, Output *output);

typedef struct {
    const char *by;      /* what names the groups, for a message */
    const char *control; /* the name of the group to compare all others with, or NULL */
    bool baseline;       /* BASELINe's posteriors, not the pooled estimates */
    bool equal;          /* as for baseline_distribution() */
    bool one_sided;
} PairRules;

/* Compares groups two at a time (pairs.c). A group's key is the cells of its stratum, and then its
 * name; only groups of one stratum are compared. Stops the program if there are groups and no pair.
 */
#define PAIR_COLUMNS "region", "group1", "group2", "difference", "pvalue", "log10_p", "fdr"
void write_pairs(const GroupSet *set, PairRules rules, Output *output);

/* A group's key without its last cell. */
Str group_stratum(const SelectionGroup *group);

#endif
