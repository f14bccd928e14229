/* Cuts a read by its library's layout. */
#ifndef IGSIEVE_READS_LAYOUT_TRIM_H
#define IGSIEVE_READS_LAYOUT_TRIM_H

#include "reads/layout/layout.h"
#include "reads/reads.h"

/* Empty when zeroed; one for each thread. */
typedef struct {
    CalledBases read;      /* from V to C; as it was given, if it failed */
    const char *failure;   /* a fail_reason, or NULL */
    const Oligo *c_primer; /* or NULL */
    Buf umi;               /* the index's part, then the V end's, then the C end's */
    bool without_oligos;   /* though the layout has some to tell its reads by */
    Buf turned;
    Workspace *workspace;
} TrimmedRead;

/* Where an oligo is not found, as many bases are cut as the longest of its set has. A read fails if
 * too little of it is left. If both its ends should have oligos and neither does, it is foreign or
 * its primers are rare: it is kept only if it has a junction. An oligo's doubtful bases stay, with
 * DOUBTFUL_QUALITY, so that nothing counts them as evidence; without qualities they are cut. */
void trim_read(const Layout *layout, CalledBases read, Str index, TrimmedRead *trimmed);
void trimmed_read_free(TrimmedRead *trimmed);

/* For two reads that begin with that end. */
bool have_same_umi(const LayoutEnd *end, Str one, Str other);

#endif
