/* Single linkage that stops short of chaining unrelated junctions.
 *
 * Among relatives, each further mismatch allowed joins fewer pairs than the one before. Where a
 * bucket is crowded, as short junctions are in a deep repertoire, chance links join whole clones
 * and the pairs gained rise instead. The radius steps down until they no longer do. */
#ifndef IGSIEVE_CLONE_CROWDING_H
#define IGSIEVE_CLONE_CROWDING_H

#include "seq/hamming.h"

/* As hamming_link() on the set's `count` junctions, but may lower `*radius`, to 1 at the least.
 * `by_nearest` counts the junctions by the mismatches to their nearest neighbour, up to
 * HAMMING_FAR; NULL takes the bucket as crowded. */
uint32_t *link_without_chaining(HammingSet *set, size_t count, const uint32_t *by_nearest,
                                unsigned *radius);

#endif
