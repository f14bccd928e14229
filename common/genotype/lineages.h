/* A clone's reads share their mutations, so together they are one witness to an allele. This finds
 * the clones well enough for that, in linear time; joining too much only makes the tests cautious.
 */
#ifndef IGSIEVE_GENOTYPE_LINEAGES_H
#define IGSIEVE_GENOTYPE_LINEAGES_H

#include "genotype/reads.h"

/* Sets weight, representative and least_mutated, and puts the reads in an order that does not
 * depend on the input's, so that sums over them do not either. */
void lineages_weigh(ReadList reads, bool has_ids);

#endif
