/* One sequence and one germline for a clone's chains of one locus. */
#ifndef IGSIEVE_CLONE_CONSENSUS_H
#define IGSIEVE_CLONE_CONSENSUS_H

#include "clone/members/members.h"
#include "clone/vote.h"
#include "selection/counts/counter.h"

/* Empty when zeroed, and reused from clone to clone. */
typedef struct {
    Buf parts[N_PARTS];
    MemberText representative; /* whose other columns describe the clone */
    size_t n_members;          /* those behind the consensus */
    int64_t totals[N_COUNTS];  /* of their counts; negative if none has one */

    MemberText member;
    Vote votes[N_PARTS];
    MutationCounter *counter; /* for the methods that pick a member; made when first needed */
    ReadCounts counting;
} CloneConsensus;

/* Reorders the chain's members, and tallies those that do not fit. */
void consensus_find(const MemberStore *store, CloneChain chain, VoteRule rule,
                    CloneConsensus *result);
void consensus_free(CloneConsensus *result);

#endif
