/* A rearrangement as the cells of an AIRR table. */
#ifndef IGSIEVE_ALIGN_TABLE_AIRR_H
#define IGSIEVE_ALIGN_TABLE_AIRR_H

#include "align/table/earlier.h"

/* Columns that are made together, in the table's order. */
typedef enum {
    AIRR_CALLS,
    AIRR_FUNCTION,
    AIRR_JUNCTION,
    AIRR_ALIGNMENT,
    AIRR_V,
    AIRR_D,
    AIRR_J,
    AIRR_SCORES,
    AIRR_INSERTIONS,
    AIRR_REGIONS,
    AIRR_FAILURE,
    AIRR_CONSTANT,
    AIRR_ISOTYPE,
    AIRR_CHIMERIC,
    AIRR_EVIDENCE,
    N_AIRR_GROUPS
} AirrGroup;

typedef struct {
    unsigned groups; /* bits 1 << AirrGroup */
    VEC(const char *) names;
    VEC(int) old_columns; /* the input's, for each name */
} AirrLayout;

/* With `chosen`, a list as projection_chosen() takes, only the groups that have one of its columns.
 */
void airr_layout_init(AirrLayout *layout, Table *table, bool with_constant, const char *chosen);
void airr_layout_free(AirrLayout *layout);

static inline bool airr_writes(const AirrLayout *layout, AirrGroup group)
{
    return layout->groups >> group & 1;
}

/* A rearrangement, with what its row adds to it. */
typedef struct {
    const Rearrangement *found;
    const Row *row;
    double v_identity, v_errors; /* NAN if unknown */
    bool chimeric;
    bool keeps_constant; /* the row's own c_call stays, with its columns */
    Isotype isotype;
} AirrRow;

/* Matches over matches, mismatches and gaps, among the trusted bases; NAN if there are none. */
double airr_identity(const EncodedRead *read, const GeneMatch *match);

void airr_cells(const AirrLayout *layout, const AirrRow *described, Buf *out);

/* The cells that the row has already, with this fail_reason. */
void airr_old_cells(const AirrLayout *layout, const Row *row, const char *reason, Buf *out);

#endif
