/* A read's V or J: the contenders, and the ways in which the best one's end may have been cut. */
#ifndef IGSIEVE_ALIGN_MATCH_H
#define IGSIEVE_ALIGN_MATCH_H

#include "align/target.h"

typedef VEC(const Allele *) Calls;

#define RIVAL_NATS 1.6f /* a rival is over a fifth as likely as the best */

typedef struct {
    const Target *target;
    const Path *path;        /* over the core */
    const Planes *projected; /* the read along that path */
    float score;
} Contender;

/* Empty when zeroed. */
typedef struct {
    const Target *target; /* NULL if none was found */
    Path path;            /* over the core, until the junction is divided */
    float score;          /* nats, against random bases */
    VEC(Contender) contenders;
} Match;

/* The probability of each loss of bases from a V's or J's end, from -MAX_PALINDROME. */
typedef struct {
    float v[MAX_PALINDROME + MAX_TARGET + 1], j[MAX_PALINDROME + MAX_TARGET + 1];
} Trimming;

void trimming_init(Trimming *trimming);

/* The joined end of a V or J may stop at `count` places. odds[n] is for n bases beyond the core. */
typedef struct {
    int count;
    float odds[MAX_TARGET + MAX_PALINDROME + 1];
} Tail;

/* Fills `tail`, with at most `room` bases, and returns the sum of its odds. A path that does not
 * reach the end of the core has one place to stop. */
float match_tail(const Read *read, const Target *target, const Path *path, int room,
                 const Mutation *mutation, const Trimming *trimming, Tail *tail);

/* Scores the contenders by their cores, tails and priors, and takes the best. A J's tail may reach
 * back to the read's position `limit`, and a V's up to it. */
KERNEL_DECLARE(void, match_choose,
               (const Read *read, int limit, const Mutation *mutation, const Trimming *trimming,
                Match *match));

/* Puts a tie in less doubt, such as a functional allele, in the place of a V's. The path stays. */
KERNEL_DECLARE(void, match_prefer_sound, (const Read *read, Match *match));

/* The match's allele, then those that the read cannot tell from it along match->path. */
KERNEL_DECLARE(void, match_calls, (const Read *read, const Match *match, Calls *calls));

/* Drops the ties that are unlikely whatever the read: those in more doubt than the first, and the
 * rare alleles at the end of a long list. */
void calls_prune(Calls *calls);

/* Adds an allele unless its call is there already. */
void calls_add(Calls *calls, const Allele *allele);

#endif
