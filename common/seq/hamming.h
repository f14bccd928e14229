/* Neighbours by Hamming distance among distinct sequences of one length.
 *
 * Two sequences within r mismatches agree on one of any r + 1 disjoint parts. A large set is cut
 * into parts of equal information, so that shared flanks do no harm, and only sequences that agree
 * on a part are searched further, in the same way. Small sets are compared in full.
 */
#ifndef IGSIEVE_SEQ_HAMMING_H
#define IGSIEVE_SEQ_HAMMING_H

#include "base/str.h"

#include <stdint.h>

enum { HAMMING_MAX_LENGTH = 255, HAMMING_FAR = 255 };

typedef struct HammingSet HammingSet;

/* The sequences hold only A, C, G and T, have one length of 1 to HAMMING_MAX_LENGTH, and are
 * copied. Results are indexed as they are. One thread at a time may use a set. */
HammingSet *hamming_new(const Str *sequences, size_t count);
void hamming_free(HammingSet *set);

/* Single linkage: for each sequence, the first one that steps of at most `radius` mismatches lead
 * to. Release with free(). */
uint32_t *hamming_link(HammingSet *set, unsigned radius);

/* The same, sooner, given the result `wider` for a radius no smaller. */
uint32_t *hamming_relink(HammingSet *set, const uint32_t *wider, unsigned radius);

/* For each of the first `n_queries` sequences, the mismatches to its nearest other in the whole
 * set, or HAMMING_FAR if none is within `radius`. A large radius costs n_queries x count. */
void hamming_nearest(HammingSet *set, size_t n_queries, unsigned radius, uint8_t *nearest);

#endif
