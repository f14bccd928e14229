/* Counts mismatches between one packed sequence and 64 others at a time. */
#ifndef IGSIEVE_SEQ_HAMMING_KERNEL_H
#define IGSIEVE_SEQ_HAMMING_KERNEL_H

#include "base/kernel.h"

#include <stddef.h>
#include <stdint.h>

enum { HAMMING_LANES = 64 };

/* A packed byte holds two base codes, in bits 0-1 and 2-3. Target t is lane t % 64 of block t / 64,
 * and its byte i is bytes[(block * width + i) * 64 + lane]. */
typedef struct {
    uint8_t *bytes;
    uint8_t *limits; /* by target; 0 in unused lanes */
    size_t width, n_blocks;
    size_t head; /* up to `width`: bytes that most likely rule a whole block out */
} HammingPanel;

/* Makes the items the panel's targets. Each has (width + 7) / 8 of the words. */
KERNEL_DECLARE(void, hamming_transpose,
               (HammingPanel * panel, const uint64_t *words, const uint32_t *items, size_t count));

typedef struct {
    size_t block;
    uint8_t distances[HAMMING_LANES];
} HammingScan;

/* Advances scan->block to the first block, from itself on, in which a target's distance is below
 * its own limit or the query's. Returns those lanes as bits, or 0 at the end of the panel. */
KERNEL_DECLARE(uint64_t, hamming_scan,
               (const HammingPanel *panel, const uint8_t *query, uint8_t query_limit,
                HammingScan *scan));

#endif
