/* Votes of a read's k-mers for its strand, its V clusters and their diagonals. */
#ifndef IGSIEVE_ALIGN_SEEDS_H
#define IGSIEVE_ALIGN_SEEDS_H

#include "align/v_index.h"

enum { MAX_DIAGONALS = 4, MAX_CANDIDATES = 96 };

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

KERNEL_DECLARE(void, seeds_vote, (const VIndex *index, const Read *read, Seeds *seeds));

/* After weak votes: nominates other candidates if any hit, examined closely, proves to be true. */
KERNEL_DECLARE(void, seeds_rescue,
               (const VIndex *index, const Read *forward, const Read *backward, Seeds *seeds));

static inline void seeds_free(Seeds *seeds)
{
    vec_free(&seeds->hits);
    vec_free(&seeds->earlier);
    vec_free(&seeds->ballots);
}

#endif
