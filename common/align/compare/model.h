/* What a rearrangement is likely to look like: mutation, trimming and insertion. "Odds" are
 * likelihoods over that of random bases, and scores are their natural logarithms. */
#ifndef IGSIEVE_ALIGN_COMPARE_MODEL_H
#define IGSIEVE_ALIGN_COMPARE_MODEL_H

#include "align/parameters.h"
#include "model/recombination.h"
#include "seq/bases.h"

enum {
    N_CODES = BASE_OTHER + 1,
    MAX_TARGET = 384,    /* bases of a V or J */
    MAX_JUNCTION = 320,  /* bases; cattle reach about 210 */
    LENGTHS_MARGIN = 16, /* zeros, for vectors to overhang into */
    /* A site is a germline base with its mutability in model/targeting.h, as 4 x level + code; or
     * else an ambiguous base. The levels are the powers of the root of 2 from 0.18 to 4. */
    N_LEVELS = 10,
    MEAN_LEVEL = 5,
    SITE_UNKNOWN = 4 * N_LEVELS,
    N_SITES,
    /* Units in a nat that let the cost of a base that is kept, or changed, fit a byte. */
    KEPT_UNITS = 200,
    CHANGED_UNITS = 24
};

/* For reads of one mutation rate. */
typedef struct {
    float rate;
    float match, mismatch; /* scores at an average site */
    int8_t match_units, mismatch_units;
    /* Costs are -log of a chance: by level, that a base is kept or changed; and by 4 x its code +
     * another, that a change gives the other. */
    uint8_t kept_cost[16], changed_cost[16], substitution_cost[16];
    /* By site and the read's base code. */
    float chance[N_SITES][BASE_OTHER];
    float odds[N_SITES][N_CODES]; /* in the junction: against a base of an N region */
} BaseScores;

typedef struct {
    BaseScores mutation[N_RATES];
    float lengths[N_LOCI][2][LENGTHS_MARGIN + MAX_JUNCTION + 1 + LENGTHS_MARGIN];
    /* The probability of each loss of bases from a V's or J's end, from -MAX_PALINDROME. */
    float v_trimming[MAX_PALINDROME + MAX_TARGET + 1], j_trimming[MAX_PALINDROME + MAX_TARGET + 1];
} AlignModel;

void model_init(AlignModel *model); /* which must be zeroed */

/* The probability of each length of such an insertion. */
static inline const float *model_lengths(const AlignModel *model, Locus locus, InsertionKind kind)
{
    return model->lengths[locus][kind] + LENGTHS_MARGIN;
}

/* The index of the rate of a read with so many mismatches among the bases compared. */
int model_rate(int mismatches, int compared);

/* An allele's codes and sites, with MAX_PALINDROME P bases at each end that is joined, and as many
 * unknown ones at an end that is not. */
void model_sites(const Allele *allele, uint8_t *codes, uint8_t *sites);

/* 1 on average. */
static inline float model_mutability(uint8_t site)
{
    int level = site == SITE_UNKNOWN ? MEAN_LEVEL : site / 4;
    return (float)(1 << (level + 1) / 2) / 8 * (level % 2 ? 1 : 1.4142135f);
}

/* In nats, how much less likely such a record is to give a read than a whole, functional one. */
float model_allele_penalty(const Allele *allele);

/* The score of an allele before any read is seen: 0 for a functional *01, else less. */
float model_allele_prior(const Allele *allele);

/* Zeroed bytes that start a cache line. */
static inline void *zeroed_lines(Arena *arena, size_t bytes)
{
    enum { LINE = 64 };
    char *room = arena_alloc(arena, bytes + LINE, 1);
    return memset(room + -(uintptr_t)room % LINE, 0, bytes);
}

#endif
