/* A read's V or J: the scored alleles, and the ways in which the best one's end may have been cut.
 */
#ifndef IGSIEVE_ALIGN_COMPARE_MATCH_H
#define IGSIEVE_ALIGN_COMPARE_MATCH_H

#include "align/compare/path.h"

typedef VEC(const Allele *) CallList;

typedef struct {
    const AlignTarget *target;
    const AlignPath *path; /* over the core */
    float score;
} ScoredAllele;

/* Empty when zeroed. */
typedef struct {
    const AlignTarget *target; /* NULL if none was found */
    AlignPath path;            /* over the core, until the junction is divided */
    float score;               /* nats, against random bases */
    VEC(ScoredAllele) alleles;
} GeneMatch;

/* The joined end of a V or J may stop at `count` places. odds[n] is for n bases beyond the core. */
typedef struct {
    int count, shortest; /* junction.c leaves out those before the shortest */
    float odds[MAX_TARGET + MAX_PALINDROME + 1];
} GeneTail;

/* Fills `tail`, with at most `room` bases, and returns the sum of its odds. A path that does not
 * reach the end of the core has one place to stop. */
KERNEL_DECLARE(float, match_tail,
               (const EncodedRead *read, const AlignTarget *target, const AlignPath *path, int room,
                const AlignModel *model, int rate, GeneTail *tail));

/* Scores the scored alleles by their cores, tails and priors, and takes the best. A J's tail may
 * reach back to the read's position `limit`, and a V's up to it. */
KERNEL_DECLARE(void, match_choose,
               (const EncodedRead *read, int limit, const AlignModel *model, int rate,
                GeneMatch *match));

/* The match's allele, then those that the read cannot tell from it along match->path. A V's gives
 * way to a functional tie, and its unlikely ties are listed only with `all_ties`. */
KERNEL_DECLARE(void, match_calls,
               (const EncodedRead *read, GeneMatch *match, bool all_ties, CallList *calls));

/* Adds an allele unless its call is there already. */
static inline void calls_add(CallList *calls, const Allele *allele)
{
    for (size_t i = 0; i < calls->len; i++)
        if (str_equal(calls->at[i]->call, allele->call))
            return;
    vec_push(calls, allele);
}

#endif
