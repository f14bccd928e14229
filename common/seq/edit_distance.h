/* Levenshtein distance between ungapped nucleotide sequences, by bit vectors along a band of
 * diagonals (Myers 1999; Hyyrö 2003). Letters match when their IUPAC sets overlap. */
#ifndef IGSIEVE_SEQ_EDIT_DISTANCE_H
#define IGSIEVE_SEQ_EDIT_DISTANCE_H

#include "base/str.h"

#include <stdint.h>

/* A batch, which is one thread's, compares up to EDIT_LANES patterns with each text at once. It is
 * fastest when they have about the same length. */
enum { EDIT_LANES = 16 };

typedef struct EditBatch EditBatch;

EditBatch *edit_batch_new(const Str *patterns, size_t count);
void edit_batch_free(EditBatch *batch);

/* An upper bound for each pattern, which is the distance if that is at most `limit`. The time goes
 * with the limit, in steps of 32. */
void edit_batch_bounds(EditBatch *batch, Str text, size_t limit, uint32_t bounds[EDIT_LANES]);

#endif
