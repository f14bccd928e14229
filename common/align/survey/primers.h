/* Where a library's primers lie on the genes. They write their own bases over the start of a V or
 * the end of a J, so those bases are not evidence. */
#ifndef IGSIEVE_ALIGN_SURVEY_PRIMERS_H
#define IGSIEVE_ALIGN_SURVEY_PRIMERS_H

#include "align/survey/differences.h"

/* The ends of two ranges of columns, as in differences.h. A read that reaches into the first has
 * the primer, and is masked through the second. */
typedef struct {
    uint16_t shown, masked;
} PrimerColumns;

/* None when zeroed. */
typedef struct {
    VEC(PrimerColumns) v_columns; /* by cluster and framework */
    PrimerColumns j_columns[N_LOCI];
} Primers;

/* Whether any gene's reads end in a difference that a primer would make. */
bool primers_hinted(const CloneDifferences *differences);

/* `fitting` is false if the reads are of another species than the genes. */
void primers_learn(Primers *primers, const CloneDifferences *differences, const GeneIndex *index,
                   bool fitting);

/* The bases from the sequence's start, or up to its end, that are primer or lie outside it.
 * `offset` and `end` are the sequence's bounds, as distances back and forth from the window's
 * start. */
int64_t v_primer_length(const Primers *primers, const GeneMatch *v, int64_t offset);
int64_t j_primer_length(const Primers *primers, const GeneMatch *j, int64_t end);

#endif
