/* The allele tree of ascname, as a circle for each locus. */
#include "figure/kinds/kinds.h"

enum { ALLELE = 1, CLUSTER, FAMILY };
enum { X, HEIGHT, PARENT_X, PARENT_HEIGHT };

#define ARC_STEPS 240.0 /* in a whole turn */

/* Rows of (share of the turn, value) along an arc. */
static void write_arc(double from, double to, double value, Script *script)
{
    int steps = isnan(to) ? -1 : 1 + (int)(fmin(fabs(to - from), 1) * ARC_STEPS);
    for (int step = 0; step <= steps; step++)
        block_row(script, from + (to - from) * step / steps, value);
    block_end_line(script);
}

/* An arc for each run of leaves that share the label. Clusters are named. */
static void write_ring(const Dataset *data, Marks leaves, size_t label, Script *script)
{
    const double inset = 0.12; /* leaves */
    double count = (double)(leaves.end - leaves.at), number = 0;
    block_begin(script, label == CLUSTER ? "clusters" : "families", leaves.at->label[GROUP]);
    for (Marks rest = leaves, run; next_run(&rest, label, label, &run);) {
        double from = ((double)(run.at - leaves.at) + inset) / count;
        double to = ((double)(run.end - leaves.at) - inset) / count;
        write_arc(from, to, ++number, script);
        if (label == CLUSTER) {
            script_add_name(script, "Cluster", "%s", mark_name(data, run.at, CLUSTER).at);
            script_add_number(script, "Cluster_turn", "%.6f",
                              run.at->label[GROUP] + (from + to) / 2);
        }
    }
}

/* Returns how many leaves the tree has. A branch runs inward from a node, then round to its parent.
 */
static double write_locus(const Dataset *data, Marks nodes, Script *script)
{
    MarkList leaves = {0};
    for (const Mark *node = nodes.at; node < nodes.end; node++)
        if (mark_name(data, node, ALLELE).len)
            vec_push(&leaves, *node);
    if (leaves.len == 0 || leaves.len > MAX_ROWS)
        fail("a tree has %zu alleles, and a figure holds 1 to %d", leaves.len, MAX_ROWS);
    double count = (double)leaves.len;
    uint32_t panel = nodes.at->label[GROUP];
    for (size_t i = 0; i < leaves.len; i++) {
        script_add_name(script, "Leaf", "%s", mark_name(data, &leaves.at[i], ALLELE).at);
        script_add_number(script, "Leaf_turn", "%.6f", panel + ((double)i + 0.5) / count);
    }
    block_begin(script, "branches", panel);
    for (const Mark *node = nodes.at; node < nodes.end; node++) {
        double turn = (node->number[X] - 0.5) / count;
        block_row(script, turn, node->number[HEIGHT]);
        write_arc(turn, (node->number[PARENT_X] - 0.5) / count, node->number[PARENT_HEIGHT],
                  script);
    }
    for (size_t label = CLUSTER; label <= FAMILY; label++)
        write_ring(data, (Marks){leaves.at, leaves.at + leaves.len}, label, script);
    vec_free(&leaves);
    return count;
}

void write_dendrogram(Figure *figure, Script *script)
{
    static const DatasetColumns COLUMNS = {"give the output of ascname -f dendrogram",
                                           {[ALLELE] = "allele", "asc", "asc_family"},
                                           {"x", "height", "parent_x", "parent_height"},
                                           .needed = 2};
    table_require(figure->table, "parent_height", COLUMNS.advice);
    Dataset *data = figure_read(figure, figure_groups(figure, "x"), &COLUMNS);
    dataset_sort(data, GROUP, NUMBER(X));
    script_add_names(script, "Panel", &data->names[GROUP], MAX_KEYS, "trees");
    double most_leaves = 0, highest = 0;
    for (Marks rest = data->marks, locus; next_run(&rest, GROUP, GROUP, &locus);)
        most_leaves = fmax(most_leaves, write_locus(data, locus, script));
    for (const Mark *node = data->marks.at; node < data->marks.end; node++)
        highest = fmax(highest, node->number[HEIGHT]);
    script_number(script, "most_leaves", most_leaves);
    script_number(script, "highest", highest);
}
