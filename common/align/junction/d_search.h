/* Weighs every D allele between a V and a J, over all its trimmings and places at once.
 *
 * Away from a gene's ends each further base lost costs the same factor. So the probability of
 * keeping bases s to e, trimmed(s) x trimmed(len - 1 - e), is a constant times a product of one
 * factor for each base kept. A base's "step" is that factor times its odds against an N base. */
#ifndef IGSIEVE_ALIGN_JUNCTION_D_SEARCH_H
#define IGSIEVE_ALIGN_JUNCTION_D_SEARCH_H

#include "align/compare/model.h"
#include "base/kernel.h"

enum {
    D_LANES = 16,     /* alleles side by side, in the forward algorithm */
    D_DIAGONALS = 32, /* of one allele side by side, in the Viterbi algorithm */
    D_UNITS = 32,     /* in a bit, in that algorithm */
    D_IMPOSSIBLE = -8000,
    MAX_D_ROWS = MAX_D_BASES + 2 * MAX_PALINDROME
};

/* A D allele with MAX_PALINDROME more bases on each side. */
typedef struct {
    const Allele *allele;
    int len;
    int most_rows; /* the greatest `len` of its gene and all later ones */
    int gene;
    double prior;
    /* Its steps in units, by rate, the read's base code and row, with D_DIAGONALS impossible rows
     * between the codes and at the ends. */
    const int16_t *units;
    uint64_t places[N_CODES]; /* of each base among the allele's first 64 */
} DTarget;

typedef float DLanes[D_LANES];

/* One locus's alleles, gene by gene. A bundle is D_LANES of them side by side, a row to a base,
 * with their last rows level. */
typedef struct {
    DTarget *targets;
    int n_targets, n_genes, n_rows;
    int *first_target; /* by gene, and one more */
    double *weights;   /* by target: its prior, times the constant of its trimming */
    int *end_row;      /* by bundle */
    DLanes *steps;     /* by rate, the read's base code and row */
} DPanel;

/* A float's bits are its logarithm, to within a twentieth of a bit. */
static inline int16_t d_units(float odds)
{
    uint32_t bits;
    memcpy(&bits, &odds, sizeof bits);
    return (int16_t)((bits / ((1 << 23) / D_UNITS)) - 127 * D_UNITS + 2);
}

void d_panel_build(DPanel *panel, AlleleList alleles, const AlignModel *model, Arena *arena);

/* The bases that V and J may leave, and for each boundary from 0 to len the odds of all before it
 * if the D starts there, and of all after it if the D ends there. Both have D_LANES zeros after
 * that. */
typedef struct {
    const uint8_t *codes;
    int len, rate;
    const float *before, *after;
} DQuery;

/* The forward algorithm: the odds of the read with each target, less its weight. `odds` holds whole
 * bundles. A match of over 50 bases or so overflows, to infinity or NaN. */
KERNEL_DECLARE(void, d_forward, (const DPanel *panel, const DQuery *query, float *odds));

/* The target's [start, end) lie at the query's [start + diagonal, end + diagonal). */
typedef struct {
    int start, end, diagonal;
    int units; /* the log of the odds, less the target's weight */
} DPlace;

/* The Viterbi algorithm: the likeliest single trimming and place. */
KERNEL_DECLARE(DPlace, d_viterbi, (const DPanel *panel, int target, const DQuery *query));

/* A convolution: filled[t] is the sum over n from `first` to `end` - 1 of odds[n] lengths[t - n],
 * for t from `from` to `len`. `lengths` has D_LANES zeros before it, and both it and `filled` as
 * many to spare. */
KERNEL_DECLARE(void, convolve_lengths,
               (const float *odds, int first, int end, const float *lengths, int from, int len,
                float *filled));

#endif
