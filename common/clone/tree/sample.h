/* A clone as the tree search sees it: its cells or reads, each with its chains side by side in one
 * alignment. Its letters are A, C, G, T, '.' for a gap of IMGT, '-' for a deleted base, and N. */
#ifndef IGSIEVE_CLONE_TREE_SAMPLE_H
#define IGSIEVE_CLONE_TREE_SAMPLE_H

#include "clone/members/members.h"
#include "clone/vote.h"

#define NONE UINT32_MAX

/* A row of the input. */
typedef struct {
    const Member *member;
    Str cells, junction;
    Str sequence; /* as far as its columns are in step with the clone's */
    Insertion insertions[MAX_INSERTIONS];
} SampleRow;

typedef struct {
    Locus locus;
    size_t start, width;    /* its columns in the alignment */
    Str germlines[N_PARTS]; /* the consensus of its rows' two germlines */
    const SampleRow *model; /* its representative */
} SampleChain;

/* A cell, or a row that has none. */
typedef struct Observation {
    const SampleRow **rows; /* by chain; NULL where it has none */
    char *letters;
    uint32_t abundance;
    struct Observation *same; /* the next that sites_find() cannot tell from it */
} Observation;

/* Empty when zeroed, and reused from clone to clone. */
typedef struct {
    SampleChain chains[N_LOCI + 1];
    size_t n_chains, width, n_observations;
    char *germline;
    Observation *observations;

    Arena arena; /* of all that lasts as long as the clone: its sites, trees and names too */
    Dict dict;   /* this and what follows are scratch space, for each stage in turn */
    Buf text;
    MemberText model, member;
    Vote votes[N_PARTS];
} CloneSample;

/* Tallies the rows that do not fit their clone. */
void sample_load(CloneSample *sample, const MemberStore *store, const Clone *clone);
void sample_release(CloneSample *sample);

/* The next run of deleted bases in `letters`, across IMGT's gaps, from *end on. Returns its bases,
 * or 0 if there is none, and sets the columns that it spans. */
uint32_t next_deletion(Str letters, size_t *start, size_t *end);

#endif
