/* A V or J allele made ready for comparison.
 *
 * Positions are 0-based and ranges half-open. A V allele that lacks its first bases starts above
 * 0, so that the alleles of a cluster share their positions. */
#ifndef IGSIEVE_ALIGN_COMPARE_TARGET_H
#define IGSIEVE_ALIGN_COMPARE_TARGET_H

#include "align/compare/model.h"
#include "align/compare/read.h"

enum { TARGET_WORDS = MAX_TARGET / 64 };

typedef enum { END_5, END_3, N_ENDS } GeneSide;

typedef struct {
    uint64_t low[TARGET_WORDS], high[TARGET_WORDS], known[TARGET_WORDS];
} BitPlanes;

/* Positions [start, end) of the target lie beside the read's [start + diagonal, end + diagonal). */
typedef struct {
    int start, end, diagonal;
} PathBlock;

typedef struct {
    BitPlanes planes;
    const Allele *allele;
    int start, end;
    int anchor;               /* or NO_ANCHOR; may lie beyond the end of a partial V */
    int core_start, core_end; /* the part that trimming spares: V up to Cys, J from Trp or Phe */
    float prior, penalty;
    int cluster;   /* a V's, in its index */
    uint64_t tail; /* a hash of the sites beyond the core, and of where they lie */
    /* By position, with MAX_PALINDROME more bases at the end that is joined. */
    const uint8_t *codes, *sites; /* a vector may overhang the sites */
    /* The runs of bases between IMGT gaps, each with its column less its position. */
    const PathBlock *runs;
    int n_runs;
} AlignTarget;

/* The allele's first base goes at `start`, and its last must come before MAX_TARGET. */
void target_init(AlignTarget *target, const Allele *allele, int start, Arena *arena);

/* The target's position at an IMGT column of its allele. */
static inline int target_position(const AlignTarget *target, int column)
{
    int position = target->start;
    for (const PathBlock *run = target->runs; run < target->runs + target->n_runs; run++)
        position += MIN(MAX(column - run->diagonal, run->start), run->end) - run->start;
    return position;
}

#endif
