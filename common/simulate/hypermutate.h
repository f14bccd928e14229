/* Somatic hypermutation without selection, under the published S5F models. */
#ifndef IGSIEVE_SIMULATE_HYPERMUTATE_H
#define IGSIEVE_SIMULATE_HYPERMUTATE_H

#include "shm/model.h"
#include "simulate/recombine.h"

typedef struct {
    /* By 5-mer and new base: a 16-bit draw under this gives that base, or an earlier one. */
    uint16_t below[TARGETING_CONTEXTS][4];
} MutationTable;

MutationTable *mutation_table_new(Locus locus); /* release with free() */

/* Substitutes `count` bases of `bases`, a descendant of the rearrangement, that have not changed
 * yet. The anchors keep their residues, and a productive sequence gains no stop codon. */
void hypermutate(const MutationTable *mutations, const NaiveSequence *ancestor, char *bases,
                 size_t count, gsl_rng *random);

#endif
