/* Consensus CDR3s, so that the mutated members of a lineage count as one recombination. */
#ifndef IGSIEVE_DGENE_CONSENSUS_H
#define IGSIEVE_DGENE_CONSENSUS_H

#include "base/dict.h"

/* Groups CDR3s of one length by steps of at most `mismatches` (3 in Bhardwaj et al. 2020). Those
 * that hold anything but A, C, G and T are tallied and left out.
 *
 * Calls `write` for each consensus, with the number of CDR3s behind it, by length and then in
 * alphabetical order. */
void consensus_cdr3s(const Dict *cdr3s, unsigned mismatches,
                     void (*write)(void *context, Str junction, size_t size), void *context);

#endif
