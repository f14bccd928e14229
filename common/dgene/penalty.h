/* Whether a gene earns its place in the mixture. */
#ifndef IGSIEVE_DGENE_PENALTY_H
#define IGSIEVE_DGENE_PENALTY_H

#include "dgene/mixture.h"

bool gene_is_needed(const Mixture *mixture, size_t gene);

#endif
