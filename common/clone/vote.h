/* The column-by-column consensus of aligned sequences, which are counted one at a time. */
#ifndef IGSIEVE_CLONE_VOTE_H
#define IGSIEVE_CLONE_VOTE_H

#include "base/buf.h"

typedef enum {
    MOST_COMMON,
    THRESHOLDED_FREQUENCY,
    CATCH_ALL,
    MOST_MUTATED, /* these two pick a member, and hold no vote */
    LEAST_MUTATED
} ConsensusMethod;

typedef struct {
    ConsensusMethod method;
    double min_frequency; /* for THRESHOLDED_FREQUENCY */
    /* As SHazaM's consensusSequence: N and the gaps of IMGT vote as bases do, and ties go in the
     * order A, T, G, C, N, dot, dash. Otherwise they are missing data. */
    bool published;
} VoteRule;

/* Only the columns in which a sequence differs from the first are counted. Empty when zeroed. */
typedef struct {
    Buf model; /* the first sequence, and beyond its end the next to reach there */
    VEC(uint64_t) disputed;
    VEC(struct ColumnVotes) columns; /* zero but where disputed */
    VEC(uint8_t) ambiguous;          /* by column: the bases of its IUPAC letters, N aside */
    VEC(uint16_t) lengths;
    bool ragged; /* the lengths differ */
} Vote;

void vote_clear(Vote *vote);
void vote_add(Vote *vote, Str sequence); /* it needs READ_SLACK; an empty one is not counted */

/* Replaces `consensus` by the columns that more than half of the sequences reach. Unless the rule
 * is the published one, a tie goes to the letter of `germline`, or else of the first sequence. It
 * changes the counts, so call it once for each vote. */
void vote_result(Vote *vote, VoteRule rule, Str germline, Buf *consensus);
void vote_free(Vote *vote);

#endif
