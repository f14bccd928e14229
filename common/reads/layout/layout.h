/* A library's layout: what each end of its reads has before the molecule's own bases, in the order
 * in which a sequencer reads that end. readtrim(1) gives the text form:
 *
 *     strand=reverse v=U12,X0-3,TACGGG c=IGHG:CSGATGGGCCCTTGGTGG/IGHM:GGGTTGGGGCGGATGCAC
 */
#ifndef IGSIEVE_READS_LAYOUT_LAYOUT_H
#define IGSIEVE_READS_LAYOUT_LAYOUT_H

#include "base/buf.h"
#include "base/kernel.h"
#include "reads/reads.h"

enum {
    MAX_PARTS = 24,    /* of one end */
    MAX_REACH = 256,   /* bases from its end that a layout may cut */
    MAX_OLIGO = 64,    /* bases */
    MAX_OLIGOS = 1000, /* in one part */
    ANCHOR_BASES = 6   /* a shorter oligo matches by chance, and proves nothing of a read */
};

typedef struct {
    uint8_t sets[MAX_OLIGO]; /* as base_set() gives them; then zeros */
    size_t length;
    size_t doubtful; /* bases after it that may be the primer's too */
    char name[40];   /* or empty */
} Oligo;

typedef struct {
    const Oligo *oligo; /* NULL if none fits */
    size_t start;
    int score; /* matches, less 3 for each mismatch: ln 4 against ln(4e / 3), at e = 1% */
} OligoMatch;

/* The best of those that start in [first, last] with at most READS.primer_mismatches. Of equals,
 * the earliest in the read and then in the set. `letters` has MAX_OLIGO bytes after `last`; an N
 * among them matches anything, and a zero nothing. */
KERNEL_DECLARE(OligoMatch, oligos_find,
               (const Oligo *oligos, size_t count, const char *letters, size_t first, size_t last));

typedef VEC(Oligo) Oligos;
typedef enum { PART_UMI, PART_SPACER, PART_OLIGOS } LayoutPartKind;

typedef struct {
    LayoutPartKind kind;
    size_t length;   /* of a UMI or spacer; of the longest oligo */
    size_t doubtful; /* the furthest that an oligo's doubtful bases reach beyond that */
    size_t stagger;  /* up to this many more bases come before the oligo */
    size_t shifted;  /* the parts before this one that come after the stagger, and move with it */
    Oligos oligos;   /* one of these */
} LayoutPart;

typedef struct {
    LayoutPart parts[MAX_PARTS];
    size_t n_parts;
} LayoutEnd;

typedef enum { END_V, END_C, END_INDEX, LAYOUT_ENDS } LayoutEndName;
/* Forward reads run from V to C. */
typedef enum { STRAND_FORWARD, STRAND_REVERSE, STRAND_EITHER } LayoutStrand;

/* Zeroed, it changes nothing. */
typedef struct {
    LayoutStrand strand;
    LayoutEnd ends[LAYOUT_ENDS];
} Layout;

/* `primers` is what the word "primers" stands for; it may be empty. Bad text is bad usage. */
void layout_parse(Str text, const Oligos *primers, Layout *layout);
void layout_print(const Layout *layout, Buf *out);
void layout_free(Layout *layout);

/* These return false, and add nothing, if the end would go over a limit. */
bool layout_add_bases(LayoutEnd *end, LayoutPartKind kind, size_t length);
bool layout_add_oligos(LayoutEnd *end, size_t stagger, const Oligo *oligos, size_t count);

size_t layout_reach(const LayoutEnd *end); /* the most bases that it cuts */
size_t end_umi_length(const LayoutEnd *end);
size_t layout_umi_length(const Layout *layout);
bool layout_has_anchor(const LayoutEnd *end);
int layout_anchored_ends(const Layout *layout); /* of the V end and the C end */

static inline bool layout_cuts(const Layout *layout)
{
    return layout->ends[END_V].n_parts || layout->ends[END_C].n_parts;
}

/* False unless `letters` are 1 to MAX_OLIGO IUPAC letters, or I for inosine. */
bool oligo_from_text(Str name, Str letters, Oligo *oligo);
void oligo_letters(const Oligo *oligo, Buf *out);
void oligos_read(const char *path, Oligos *oligos); /* appends those of a FASTA file or table */

/* trim.c: cutting a read by its layout. */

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
