/* Looks among each allele's reads for substitutions that too many clones share. */
#ifndef IGSIEVE_GENOTYPE_PROPOSALS_H
#define IGSIEVE_GENOTYPE_PROPOSALS_H

#include "genotype/errors.h"

typedef VEC(Suggestion) Suggestions;

/* Appends the sequences that are worth a full test. `reads` are fitted, and of one locus. */
void propose_alleles(const Panel *panel, const ErrorModel *model, ReadList reads, bool in_parallel,
                     Suggestions *suggestions);

#endif
