/* Differences from the germline that many clones share, and that are not alleles. */
#ifndef IGSIEVE_GENOTYPE_ARTEFACTS_H
#define IGSIEVE_GENOTYPE_ARTEFACTS_H

#include "genotype/census.h"
#include "genotype/profiles.h"

/* An aligner makes substitutions of an insertion and a deletion that lie close together, and of
 * either near the start of a read; and the junction's bases stand in for a trimmed end. Is the
 * candidate of that shape beside a relative about as near as the allele `parent`, and as rare as
 * such slips are? Its reads begin about column `start`. */
bool is_misalignment(const Census *census, const Candidate *candidate, uint32_t parent,
                     size_t start);

/* A primer writes its own bases over the start of many genes' reads. So many alleles that differ
 * only in their reads' first columns are likelier to show one than to be real. */
enum { PRIMER_COLUMNS = 27, PRIMER_ALLELES = 3 };

/* The column where a primer ends, if the profiles show one; otherwise 0. */
size_t find_primer(const Panel *panel, Profiles profiles);

/* Tells the user, unless `end` is 0. `advice` comes before the option that does the same. */
void report_primer(size_t end, const char *advice);

bool differs_only_before(const PanelAllele *one, const PanelAllele *other, size_t column);

#endif
