/* Names and numbers an allele that the reads show. */
#ifndef IGSIEVE_GENOTYPE_NOVEL_NAMING_H
#define IGSIEVE_GENOTYPE_NOVEL_NAMING_H

#include "genotype/mixture/mixture.h"
#include "genotype/novel/novel.h"

/* Sets the texts of `novel`, in `arena`, and `needs_alignment`. An allele with a few substitutions
 * is named by them, and any other by its sequence. False if it is not a gene of its segment. */
bool describe_novel(const Mixture *mixture, const MixtureAllele *allele, Arena *arena,
                    NovelAllele *novel);

#endif
