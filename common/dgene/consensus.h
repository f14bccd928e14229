/* Consensus CDR3s, so that the mutated members of a lineage count as one recombination. */
#ifndef IGSIEVE_DGENE_CONSENSUS_H
#define IGSIEVE_DGENE_CONSENSUS_H

#include "base/dict.h"

typedef struct {
    Dict junctions;
    VEC(uint32_t) sizes; /* the distinct CDR3s behind each */
} ConsensusCdr3s;

/* Groups CDR3s of one length by steps of at most `mismatches` (3 in Bhardwaj et al. 2020). Those
 * that hold anything but A, C, G and T are tallied and left out. */
ConsensusCdr3s consensus_cdr3s(const Dict *cdr3s, unsigned mismatches);
void consensus_cdr3s_free(ConsensusCdr3s *consensus);

#endif
