/* Is a row's pair of alignments fit to be compared column by column? IgBLAST's own lack the IMGT
 * gaps, and Cell Ranger's are not even aligned to each other. Letters are upper case. */
#ifndef IGSIEVE_SEQ_GAPPED_H
#define IGSIEVE_SEQ_GAPPED_H

#include "base/buf.h"
#include "seq/gapped_kernel.h"

/* Percent of columns. Unrelated sequences differ at 75, and the most mutated antibodies at 35. */
enum { MAX_ALIGNED_DIFFERENCE = 50 };

typedef enum {
    GAPPED_OK,
    GAPPED_MISSING,    /* one of the two is empty */
    GAPPED_UNNUMBERED, /* the germline's columns are not IMGT's */
    GAPPED_UNALIGNED,  /* the two differ as unrelated sequences do, overall or in a stretch */
    GAPPED_FAULTS
} GappedFault;

/* Does one sequence, read or germline, have IMGT's gaps, with the conserved codons in place? */
bool imgt_gapped(Str sequence);

/* A '-' in the germline stands against an inserted base, which has no IMGT column. If there is any,
 * both become copies in `scratch` without those columns. Their lengths may differ. */
void gapped_drop_insertions(Str *read, Str *germline, Buf *scratch);

/* Judges the V region. Both need READ_SLACK, as a row's fields have. Their lengths may differ. */
GappedFault gapped_check(Str read, Str germline);
/* The same for a caller who has run compare_columns() on at least the V columns that both have. */
GappedFault gapped_check_blocks(Str read, Str germline, const ColumnBlock *blocks);

/* For tally() or fail(); it says what to do. */
const char *gapped_fault_text(GappedFault fault);

#endif
