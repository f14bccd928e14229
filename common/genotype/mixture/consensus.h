/* The likeliest allele behind some clones. */
#ifndef IGSIEVE_GENOTYPE_MIXTURE_CONSENSUS_H
#define IGSIEVE_GENOTYPE_MIXTURE_CONSENSUS_H

#include "genotype/mixture/mutation.h"

/* The body keeps the bases of `guess` unless the clones outvote them. What lies before position
 * `from`, what the clones do not cover,
 * or is too often trimmed to tell, is that of the nearest known allele, the result's `reference`.
 * If nothing tells the two apart, the result is a copy of that known allele, without its clones. */
MixtureAllele consensus_of(const Mixture *mixture, const MutationModel *model, CloneList clones,
                           const MixtureAllele *guess, unsigned from);

/* The same for a sequence of PACKED_BASES letters, with a known allele that is near it. */
MixtureAllele allele_near(const Mixture *mixture, const char *letters, uint32_t reference,
                          uint32_t origin);

/* How many of the last bases at a gene's joined end are trimmed too often to show a new allele. */
unsigned untold_bases(const Mixture *mixture);

#endif
