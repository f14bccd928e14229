/* drefine's inner loops, each for several hits or CDR3s side by side. */
#ifndef IGSIEVE_DGENE_REFINE_REFINE_KERNEL_H
#define IGSIEVE_DGENE_REFINE_REFINE_KERNEL_H

#include "base/kernel.h"
#include "dgene/refine/mixture.h"

#include <gsl/gsl_rng.h>

enum { HIT_LANES = 8, STOP_LANES = 16, FLANK_LANES = 64 };

typedef double ByLane[HIT_LANES];

/* The forward-backward algorithm over the stretches of a gene that a hit may use. With e(k) the
 * weight of the CDR3's base at column k, and l(k) and r(k) those of all that lies outside a stretch
 * that starts or ends there:
 *
 *     forward   F(k) = l(k) + F(k - 1) e(k - 1)        outside[LEFT]
 *     backward  B(k) = r(k) + B(k + 1) e(k + 1)        outside[RIGHT]
 *     weight         = usage x sum over k of F(k) e(k) r(k)
 *
 * The stretches through column k weigh F(k) e(k) B(k). One column's weights fit a float; their
 * products along a long gene do not. */
typedef struct {
    _Alignas(64) ByLane outside[2][MAX_WIDTH];
    ByLane weight;                       /* of the hit; only this has the gene's scale */
    Cell cell[MAX_WIDTH][HIT_LANES];     /* the CDR3's */
    float emitted[MAX_WIDTH][HIT_LANES]; /* e */
    float stop[2][MAX_WIDTH][HIT_LANES]; /* l and r */
} Trellis;

/* Weighs the first of `count` hits, which must be at least 1, and prefetches the next. */
KERNEL_DECLARE(void, forward_backward,
               (Trellis * trellis, const Gene *gene, const Cell *cells, const Hit *hits,
                size_t count));

/* A gene's `skipped` and `seen` at one column, still to be summed over the lanes. */
typedef struct {
    float stops[2][HIT_LANES], seen[4][HIT_LANES];
} ColumnCounts;

/* Adds each lane's stretches to the counts of each column, times that lane's factor. */
KERNEL_DECLARE(void, add_expected_counts,
               (const Trellis *trellis, int width, const double *factors, ColumnCounts *counts));

/* The lane that holds hit `i`, in a loop over the hits from 0. */
static inline size_t trellis_lane(Trellis *trellis, const Gene *gene, const DMixture *mixture,
                                  const Hits *hits, size_t i)
{
    const Cell *cells = mixture->sample.cells;
    if (i % HIT_LANES == 0)
        WIDE_KERNEL_CALL(forward_backward)(trellis, gene, cells, hits->at + i, hits->len - i);
    return i % HIT_LANES;
}

/* The weight of the stretches that stop at a column, counted from the side on which they stop. */
static inline double weight_stopping(const Trellis *trellis, const Gene *gene, size_t lane,
                                     Side side, int skipped)
{
    int column = column_from(gene, side, skipped);
    return gene->scale * trellis->stop[side][column][lane] * trellis->emitted[column][lane] *
           trellis->outside[opposite(side)][column][lane];
}

/* Draws from its posterior the number of the CDR3's bases on one side of the stretch. */
static inline int draw_outside(const Trellis *trellis, const Gene *gene, size_t lane,
                               const Hit *hit, Side side, gsl_rng *generator)
{
    double left = gsl_rng_uniform(generator) * trellis->weight[lane];
    int k = hit->skip[side], last = gene->width - 1 - hit->skip[opposite(side)];
    while (k < last && (left -= weight_stopping(trellis, gene, lane, side, k)) > 0)
        k++;
    return hit->offset[side] + k;
}

/* How far CDR3s go on beyond a column of a gene, by "step": the number of columns beyond it. A
 * spare lane has no reach. */
typedef struct {
    int32_t bases[MAX_STEPS][STOP_LANES];
    float reach[MAX_STEPS][STOP_LANES]; /* odds of stopping there, but for its rate and bases */
} StopBlock;

/* Keeps runs of mismatches out of the slow subnormal numbers. */
#define LEAST_EMITTED 1e-15F

/* Writes the odds by block, step and lane: the reach, times the weight of the bases from step 1 on
 * if the gene has `bases` there. */
KERNEL_DECLARE(void, fill_odds,
               (const StopBlock *blocks, size_t n_blocks, const uint8_t *bases, int n_steps,
                float match, float mismatch, float *odds));

/* Sets the expected stops at these rates, and returns the log-likelihood if asked. */
KERNEL_DECLARE(double, expect_stops,
               (const float *odds, size_t n_blocks, const float *rates, int n_steps, double *stops,
                bool with_likelihood));

/* A tree of flanks lists each node before its descendants, the root first. */
typedef struct {
    float stop;          /* the share of all CDR3s whose flank ends here */
    uint8_t depth, base; /* the flank's length, and its last base */
} FlankNode;

typedef struct {
    _Alignas(64) float weights[MAX_FLANK + FLANK_WINDOW][FLANK_LANES]; /* by length and CDR3 */
    int32_t likeliest[FLANK_LANES];                                    /* length */
} FlankBlock;

/* Sums the weights of all flanks of each length, as the start of 1 to FLANK_LANES CDR3s. */
KERNEL_DECLARE(void, weigh_flanks,
               (const FlankNode *nodes, size_t n_nodes, const uint8_t *bases, const Cdr3 *cdr3s,
                size_t count, FlankBlock *block));

/* sums[k] = sum over i < FLANK_WINDOW of openings[i] lengths[k - i], for each k below `count`
 * rounded up to whole HIT_LANES. */
KERNEL_DECLARE(void, convolve_flank,
               (const double *openings, const double *lengths, int count, double *sums));

#endif
