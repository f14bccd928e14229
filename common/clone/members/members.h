/* The members of each clone, for the methods that take a clone at a time. A table's rows are read
 * once and put aside (store.c), sorted by clone_id, and divided into what can be one clone
 * (divide.c). Memory holds only where each row waits in $TMPDIR. */
#ifndef IGSIEVE_CLONE_MEMBERS_MEMBERS_H
#define IGSIEVE_CLONE_MEMBERS_MEMBERS_H

#include "clone/cells.h"
#include "io/stream/output.h"
#include "model/clone_ids.h"

typedef enum { COUNT_DUPLICATE, COUNT_CONSENSUS, COUNT_UMI, N_COUNTS } CountKind;

typedef struct {
    CloneSignature signature;
    uint64_t cell;            /* as row_cell() gives */
    const char *stored;       /* its text as it was put aside, if that is at hand */
    uint32_t row;             /* its number among the rows that were kept */
    uint32_t hash;            /* of its content, to settle ties whatever the rows' order */
    int32_t counts[N_COUNTS]; /* negative for a null */
    uint16_t samples[N_SAMPLE_COLUMNS]; /* a hash of each column that names its sample */
    bool productive;
    bool in_step; /* with its germline after FWR3 */
} Member;

/* How well the row is supported: its UMIs, or else its duplicates, or else 1. */
static inline uint32_t member_support(const Member *member)
{
    int32_t count = member->counts[member->counts[COUNT_UMI] > 0 ? COUNT_UMI : COUNT_DUPLICATE];
    return (uint32_t)MAX(count, 1);
}

/* The rows of a clone that have one locus. The first represents them: it is productive if any is,
 * and the best supported of those with the commonest V gene and junction length. */
typedef struct {
    Member *members;
    size_t count;
    Locus locus;
} CloneChain;

typedef struct {
    CloneChain chains[N_LOCI + 1]; /* by locus; several only where cells pair them */
    size_t n_chains;
    Str group; /* its cells, each with a tab */
    Str id;    /* its clone_id, with _2, _3 and so on for the later clones that had the same */
    bool second_chain; /* it is only the unproductive second light chain of the clone before it */
} Clone;

typedef enum { PART_SEQUENCE, PART_JUNCTION, PART_GERMLINE, PART_D_MASK, N_PARTS } MemberPart;

/* An insertion of whole codons in the V. The alignments have no columns for it. */
typedef struct {
    uint16_t position, length; /* in bases, of the germline and the read; length 0 for none */
} Insertion;

enum { MAX_INSERTIONS = 2 };

/* A member's text. Empty when zeroed, and reused from member to member. */
typedef struct {
    Str parts[N_PARTS]; /* with READ_SLACK; any but the sequence may be empty */
    Str cells;          /* of the columns that were kept, each with a tab */
    Insertion insertions[MAX_INSERTIONS];
    Buf stored, expanded[N_PARTS];
} MemberText;

static inline Str text_germline(const MemberText *text)
{
    return text->parts[text->parts[PART_D_MASK].len ? PART_D_MASK : PART_GERMLINE];
}

typedef struct {
    const char *by;            /* as -b gives it */
    bool (*drop)(Str name);    /* columns whose cells are not needed again */
    bool for_trees;            /* find insertions, and take alignments without IMGT's gaps */
    bool first_row_represents; /* as in SHazaM */
} MemberSettings;

typedef struct MemberStore MemberStore;

/* Tallies the rows that it leaves out, and fails if their alignments leave none. */
MemberStore *members_read(Table *table, const MemberSettings *settings);
void members_free(MemberStore *store);

void member_load(const MemberStore *store, const Member *member, MemberText *text);
void member_text_free(MemberText *text);

/* A row of the table's width, for a projection, from a member's `cells`. It is built in `fields`,
 * which the caller may then change. Dropped columns are empty. */
Row member_row(const MemberStore *store, Str cells, Str *fields);

/* False, with a tally, if the member's germline is not of the representative's gene or a sister.
 * Otherwise cuts its parts after FWR3 if it is out of step there, where columns have no numbers. */
bool member_fit(MemberText *member, const MemberText *representative);

typedef struct {
    const void *context;
    size_t worker_size; /* that many zeroed bytes for each thread */
    /* In parallel. What `out` gets is written in the order of group, subject and clone_id. */
    void (*write)(const void *context, void *worker, const Clone *clone, Buf *out);
    void (*finish)(void *worker);
    size_t skip; /* bytes to drop from the start of all that is written, such as a first comma */
} CloneJob;

/* Once for a store. */
void members_write(MemberStore *store, const CloneJob *job, Output *output);

#endif
