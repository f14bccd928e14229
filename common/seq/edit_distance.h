/* Levenshtein distance between ungapped nucleotide sequences, by bit vectors (Myers 1999; Hyyrö
 * 2003 for the band). Letters match when their IUPAC sets overlap. */
#ifndef IGSIEVE_SEQ_EDIT_DISTANCE_H
#define IGSIEVE_SEQ_EDIT_DISTANCE_H

#include "base/str.h"

#include <stdint.h>

/* A batch compares up to EDIT_LANES patterns with each text at once. It is fastest when they have
 * about the same length. */
enum { EDIT_LANES = 16, EDIT_BOUND_EXACT = 24 };

typedef struct EditBatch EditBatch;

EditBatch *edit_batch_new(const Str *patterns, size_t count); /* they must outlive the batch */
void edit_batch_free(EditBatch *batch);

void edit_batch_distances(const EditBatch *batch, Str text, uint32_t distances[EDIT_LANES]);
/* Much faster, from a band of diagonals: an upper bound for each pattern, which is the distance
 * if that is at most EDIT_BOUND_EXACT. */
void edit_batch_bounds(const EditBatch *batch, Str text, uint32_t bounds[EDIT_LANES]);

#endif
