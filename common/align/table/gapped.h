/* The IMGT-gapped alignment of a read and its germline. */
#ifndef IGSIEVE_ALIGN_TABLE_GAPPED_H
#define IGSIEVE_ALIGN_TABLE_GAPPED_H

#include "align/aligner.h"
#include "align/search/index.h"

enum { MAX_GAPPED = MAX_V_COLUMNS + MAX_JUNCTION + MAX_J_BASES };

typedef struct {
    int start, end;
} AlignedRange;

/* A rearrangement beside its germline, in IMGT's columns. The read has dots before its first base,
 * N for what is not evidence and '-' for deletions, and loses its insertions; the germline has N
 * over N and P bases. */
typedef struct {
    int len;              /* 0 without a V */
    AlignedRange v, d, j; /* columns; all 0 for one that is missing */
    char sequence[MAX_GAPPED + READ_SLACK], germline[MAX_GAPPED + READ_SLACK];
} GappedRead;

void gapped_build(GappedRead *gapped, const Rearrangement *found);

#endif
