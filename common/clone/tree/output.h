/* A lineage as rows of a table (rows.c), as Newick, or as the AIRR schema's Clone (formats.c). */
#ifndef IGSIEVE_CLONE_TREE_OUTPUT_H
#define IGSIEVE_CLONE_TREE_OUTPUT_H

#include "clone/columns.h"
#include "clone/tree/lineage.h"

/* The columns that describe the rearrangement, and so hold for every ancestor. */
enum { INHERITED_V_CALL, INHERITED_D_CALL, INHERITED_J_CALL, N_INHERITED = 6 };

typedef struct {
    CloneColumns columns;     /* release with projection_free() */
    const MemberStore *store; /* set once the table has been read */
    int sequence_id, repertoire_id, inherited[N_INHERITED];
} TreeOutput;

TreeOutput tree_output_new(Table *table);

/* A node in one chain. */
typedef struct NodeRow {
    const SampleRow *row;         /* its own, or NULL */
    Row cells;                    /* of that */
    const struct NodeRow *source; /* the best with a row, at or below it; if NULL, it is left out */
    Str name;                     /* unique in the tree */
    Str *agreed;                  /* for rows.c: the cells that all rows at or below it share */
} NodeRow;

/* By node. The names last until the next call. */
NodeRow *find_node_rows(const TreeOutput *output, const Clone *clone, const Lineage *lineage,
                        size_t chain);

typedef void TreeWriter(const TreeOutput *output, const Clone *clone, const Lineage *lineage,
                        Buf *out);

TreeWriter write_tree_rows, write_newick;
TreeWriter write_airr_clone; /* each object follows a comma */

#endif
