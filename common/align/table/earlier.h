/* What a table already says of a read, and that the read alone may no longer tell: masks, errors
 * and chimeras from an earlier run, and isotypes from another program or from a primer. */
#ifndef IGSIEVE_ALIGN_TABLE_EARLIER_H
#define IGSIEVE_ALIGN_TABLE_EARLIER_H

#include "align/aligner.h"
#include "base/buf.h"
#include "io/table/table.h"

typedef struct {
    int alignment, reverse, v_start, v_cigar, v_identity, v_errors, chimeric;
    int primer_lengths[N_ENDS];
    int c_call, isotype, subclass, c_primer;
} EarlierColumns;

EarlierColumns find_earlier_columns(Table *table);

/* Qualities that mask the bases of `sequence` that are N in the old alignment; empty if none is. */
Str earlier_masks(const EarlierColumns *columns, const Row *row, Str sequence, Buf *room);

/* A chimera stays one, unless the new allele fits the read better than the old. */
bool stays_chimeric(const EarlierColumns *columns, const Row *row, double v_identity);

/* Whether a new V(D)J alignment outdates a column that was derived from an old one. */
bool is_stale(Str column);

/* The same, when the constant gene is called anew as well. */
bool is_stale_with_constant(Str column);

/* A heavy chain's class and subclass. Unknown when zeroed. */
typedef struct {
    char letter;  /* of the class: M, D, G, A or E */
    Str subclass; /* what follows it in the gene's name, as the 1 of IGHG1; may be empty */
} Isotype;

/* From the read's constant bases, with what the table's names or primer add to that. */
Isotype best_isotype(const EarlierColumns *columns, const Row *row, const CMatch *match,
                     AlleleList constant_genes);

#endif
