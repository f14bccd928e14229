/* The column-by-column consensus of aligned sequences, as SHazaM's consensusSequence gives it. */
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
} VoteRule;

/* Replaces `consensus` by the columns that more than half of the sequences reach. They
 * need READ_SLACK. */
void vote_columns(const Str *sequences, size_t count, VoteRule rule, Buf *consensus);

#endif
