/* A cell's sequence: V(D)J recombination with trimming, P and N bases, and somatic hypermutation
 * without selection, under the published S5F models. Offsets are 0-based, without gaps. */
#ifndef IGSIEVE_SIMULATE_CELL_H
#define IGSIEVE_SIMULATE_CELL_H

#include "base/buf.h"
#include "shm/model.h"
#include "simulate/subject.h"

typedef struct {
    const Subject *subject;
    gsl_ran_discrete_t *lengths[LENGTH_KINDS]; /* trimmed from each end, and added at each joint */
    /* By 5-mer and new base: a 16-bit draw under this gives that base, or an earlier one. */
    uint16_t below[TARGETING_CONTEXTS][4];
} LocusModel;

void locus_model_init(LocusModel *model, const Subject *subject, bool mutates); /* once zeroed */
void locus_model_free(LocusModel *model);

typedef struct {
    const CarriedAllele *v, *d, *j; /* `d` may be NULL */
    int chromosome;
    bool productive;
    /* The lengths of the parts, in order. Without a D, np1 joins V to J. */
    size_t v_length, np1_length, d_length, np2_length, j_length;
    size_t junction_start, junction_end;
    Buf bases;
} NaiveSequence;

/* A productive one is in frame and has no stop codon; any other is out of frame. */
void recombine(const LocusModel *model, bool with_d, bool productive, gsl_rng *random,
               NaiveSequence *result);

/* Copies `from`, a descendant of the ancestor, and substitutes about that share of its bases, none
 * of them twice. The anchors keep their residues, and a productive sequence gains no stop codon. */
void hypermutate(const LocusModel *model, const NaiveSequence *ancestor, Str from, double share,
                 gsl_rng *random, Buf *to);

#endif
