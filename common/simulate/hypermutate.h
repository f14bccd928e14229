/* Somatic hypermutation that favours AID's and polymerase eta's hotspots. */
#ifndef IGSIEVE_SIMULATE_HYPERMUTATE_H
#define IGSIEVE_SIMULATE_HYPERMUTATE_H

#include "simulate/recombine.h"

/* Substitutes `count` bases of `bases`, a descendant of the rearrangement, that have not changed
 * yet. The anchors keep their residues, and a productive sequence gains no stop codon. */
void hypermutate(const Rearrangement *ancestor, char *bases, size_t count, gsl_rng *random);

#endif
