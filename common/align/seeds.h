/* Votes of a read's k-mers for its strand, its V clusters and their diagonals. */
#ifndef IGSIEVE_ALIGN_SEEDS_H
#define IGSIEVE_ALIGN_SEEDS_H

#include "align/v_index.h"

enum { MAX_DIAGONALS = 4, MAX_CANDIDATES = 96, SPARSE_STEP = 7, ENOUGH_VOTES = 12 };

typedef struct {
    const Cluster *cluster;
    int n_diagonals;
    int diagonals[MAX_DIAGONALS]; /* on the strand chosen; the one with most votes first */
} Candidate;

typedef struct {
    uint32_t votes;
    uint32_t latest; /* 1 + its last hit, or 0 */
} Ballot;

/* Empty when zeroed. */
typedef struct {
    int votes; /* of the leading cluster, as if every k-mer had been looked up */
    bool weak; /* too few to trust */
    bool reverse;
    int n_candidates;
    Candidate candidates[MAX_CANDIDATES]; /* the leader first */

    VEC(Hit) hits;
    VEC(uint32_t) earlier; /* by hit: 1 + the one before for its cluster and strand, or 0 */
    VEC(Ballot) ballots;   /* by cluster and strand */
} Seeds;

/* Most reads are settled by one k-mer in so many. While the votes are weak, halve the step. */
static inline int seeds_first_step(const Read *read)
{
    return read->len >= 2 * SPARSE_STEP * ENOUGH_VOTES ? SPARSE_STEP : 1;
}

/* Looks up every step-th k-mer. Weak votes at a step above 1 nominate only their leader. */
KERNEL_DECLARE(void, seeds_vote, (const VIndex *index, const Read *read, int step, Seeds *seeds));

/* After weak votes: if a whole candidate fits all along `read`, which is on its strand, nominates
 * the clusters that fit best there. A partial one would put the others in the wrong place. */
KERNEL_DECLARE(bool, seeds_follow_leader, (const VIndex *index, const Read *read, Seeds *seeds));

/* After that fails at step 1: nominates other candidates if any hit, examined closely, proves to be
 * true. */
KERNEL_DECLARE(void, seeds_rescue,
               (const VIndex *index, const Read *forward, const Read *backward, Seeds *seeds));

static inline void seeds_free(Seeds *seeds)
{
    vec_free(&seeds->hits);
    vec_free(&seeds->earlier);
    vec_free(&seeds->ballots);
}

#endif
