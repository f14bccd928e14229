/* Annotates reads with their V, D, J and constant genes. aligner.c describes the method.
 *
 *     Aligner *aligner = aligner_new(germline);            shared by the threads
 *     Workspace *workspace = workspace_new();              one for each
 *     const Rearrangement *found = align_read(aligner, workspace, sequence, ALIGN_ALL);
 */
#ifndef IGSIEVE_ALIGN_ALIGNER_H
#define IGSIEVE_ALIGN_ALIGNER_H

#include "align/junction/junction.h"

typedef struct Aligner Aligner;
typedef struct Workspace Workspace;
typedef struct Primers Primers; /* in survey/survey.h */

/* The constant gene. Empty when zeroed. */
typedef struct {
    CallList calls; /* the best and its ties, or none */
    AlignPath path; /* along the first call's bases */
    MismatchCount counts;
} CMatch;

/* Another V allele that explains one end of a read, and the mismatches that it saves there. */
typedef struct {
    const AlignTarget *target;
    GeneSide end;
    int gain;
} Crossover;

/* Positions are in `read`, which is a window of a long sequence and on the genes' strand. A V's
 * allele may be a completed copy of a partial record, with the same name and index. */
typedef struct {
    const char *failure;   /* why there is no junction, or NULL */
    Str sequence, quality; /* as given, less any gaps, and with unread stretches resized */
    bool reverse;
    const EncodedRead *read;
    int64_t offset; /* of the window, on that strand */
    GeneMatch v, j;
    int rate; /* of mutation, as a step of ALIGN.rate */
    CallList v_calls, j_calls;
    DMatch d;
    CMatch c;
    int junction_start, junction_end;
    bool junction_unread;
    Locus second_locus; /* of another V in the sequence, or LOCUS_ANY */

    int64_t primer_lengths[N_ENDS]; /* bases at each end of that strand */
    float v_errors;                 /* expected among the trusted bases; NAN without qualities */
    bool mostly_masked;             /* too little of the V is trusted to choose its allele by */
    bool chimeric;
    Crossover crossover; /* if it is */
} Rearrangement;

extern const char AMINO_ACID_SEQUENCE[]; /* one of the failures */

typedef enum {
    ALIGN_JUNCTION, /* stops once the V, the J and the junction are found */
    ALIGN_ALL,
    ALIGN_ALL_TIES /* lists even the unlikely V alleles that fit as well */
} AlignDepth;

/* Whether the germline set has the genes of the library that a read is from. */
typedef enum { FIT_UNKNOWN, FIT_GOOD, FIT_POOR } SetFit;

/* Each Str has READ_SLACK after it. All but the sequence may be left out. */
typedef struct {
    Str sequence;
    Str quality;                    /* a letter for each base, without gaps */
    const Primers *primers;         /* of the library */
    int64_t primer_lengths[N_ENDS]; /* as found before; no less is masked now */
    bool sure_calls;                /* a T-cell read that is far from its V gets none */
    const SetFit *fits;             /* by locus; without them no chimeras are looked for */
} AlignQuery;

Aligner *aligner_new(const Germline *germline); /* which must outlive it */
void aligner_free(Aligner *aligner);
Workspace *workspace_new(void);
void workspace_free(Workspace *workspace);

/* The result lasts until either the query's text or the workspace changes. */
const Rearrangement *align_query(const Aligner *aligner, Workspace *workspace,
                                 const AlignQuery *query, AlignDepth depth);

static inline const Rearrangement *align_read(const Aligner *aligner, Workspace *workspace,
                                              Str sequence, AlignDepth depth)
{
    return align_query(aligner, workspace, &(AlignQuery){sequence}, depth);
}

static inline Str rearrangement_junction(const Rearrangement *found)
{
    return (Str){found->read->letters + found->junction_start,
                 (size_t)(found->junction_end - found->junction_start)};
}

#endif
