/* What counts as evidence of biology. It is decided once, by vdjalign, and carried in the table:
 *
 * - A base that is not evidence (primer, poor quality, unread) is N in sequence_alignment. Every
 *   method takes N as missing data: neither a match nor a mutation.
 * - A read that joins two V genes has `chimeric` T, and the methods leave it out.
 *
 * An ancestor that clonetree inferred has `inferred` T. It ends an edge, but it is not a read.
 */
#ifndef IGSIEVE_MODEL_EVIDENCE_H
#define IGSIEVE_MODEL_EVIDENCE_H

#include "io/table/table.h"

enum { LEAST_QUALITY = 20 }; /* Phred score of a base that is evidence, as in pRESTO's FilterSeq */

static inline int find_chimeric_column(Table *table)
{
    return table_find(table, "chimeric");
}

/* The reason to give tally() for a row that is left out. */
#define CHIMERIC_READ "a chimera of two V genes"

static inline bool row_is_chimeric(const Row *row, int column)
{
    bool chimeric = false;
    return column != NO_COLUMN && row_bool(row, column, &chimeric) && chimeric;
}

/* For what counts reads. */
typedef struct {
    int chimeric, inferred;
} EvidenceColumns;

static inline EvidenceColumns find_evidence_columns(Table *table)
{
    return (EvidenceColumns){find_chimeric_column(table), table_find(table, "inferred")};
}

/* The reason to give tally(), or NULL for a true read. */
static inline const char *why_no_read(const Row *row, EvidenceColumns columns)
{
    bool inferred = false;
    if (columns.inferred != NO_COLUMN && row_bool(row, columns.inferred, &inferred) && inferred)
        return "an inferred ancestor";
    return row_is_chimeric(row, columns.chimeric) ? CHIMERIC_READ : NULL;
}

#endif
