/* Selection along the V gene: a strength for each IMGT codon.
 *
 * Let O be a codon's replacements in a group, and E the number that the model expects beside the
 * group's silent mutations. Rows weigh as in the pooled estimate (selection.h). Then
 *
 *     O ~ Poisson(E exp(sigma + e)),    e ~ N(0, v),    sigma ~ N(the region's sigma, tau^2).
 *
 * v is the model's own error at the codon (allowances.h), with that from read errors. It is
 * raised until it explains how the silent mutations scatter over the codons. tau is fitted to each
 * group by marginal likelihood. A codon's sigma is its posterior mean, and its p-value is the
 * likelihood ratio's for sigma = 0, which owes nothing to the region. Integrals are Laplace's. */
#ifndef IGSIEVE_SELECTION_POSITIONS_H
#define IGSIEVE_SELECTION_POSITIONS_H

#include "selection/counts/counter.h"
#include "selection/pooled/evidence.h"

enum { V_CODONS = IMGT_FWR3_END / 3 };

/* Weighted sums times MOMENT_UNIT, all whole numbers, so that the rows' order does not matter.
 * Empty when zeroed. */
typedef struct {
    Weights observed[V_CODONS], expected[V_CODONS];
    int64_t mutations, errors_by_prior, errors_by_score;
    KeySums genes; /* their mutations */
} CodonEvidence;

/* Adds a read that was counted with a region for each codon. False if it has no mutation. */
bool codon_evidence_add(CodonEvidence *evidence, const ReadCounts *counting, uint32_t gene,
                        double expected_errors);
void codon_evidence_merge(CodonEvidence *evidence, const CodonEvidence *more);

#define POSITION_COLUMNS                                                                           \
    "position", "region", "replacements", "expected", "region_sigma", "sigma", "lower", "upper",   \
        "pvalue", "fdr"

/* A row for each codon that could mutate, which starts with the cells `group`. */
void write_positions(const CodonEvidence *evidence, Str group, Buf *out);

#endif
