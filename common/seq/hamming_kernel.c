#include "seq/hamming_kernel.h"

#include <simde/x86/avx2.h>

#define DIFFER(a, b) (((((a) ^ (b)) & 3) != 0) + (((a) ^ (b)) > 3))
#define FOUR(a, b) DIFFER(a, b), DIFFER(a, (b) + 1), DIFFER(a, (b) + 2), DIFFER(a, (b) + 3)
#define SIXTEEN(a) FOUR(a, 0), FOUR(a, 4), FOUR(a, 8), FOUR(a, 12)
#define ROW(a) SIXTEEN(a), SIXTEEN(a)
#define ROWS(a) ROW(a), ROW((a) + 1), ROW((a) + 2), ROW((a) + 3)

/* Mismatches between two packed bytes: for each query byte, a table for a byte shuffle. */
static const _Alignas(32) uint8_t MISMATCHES[16 * 32] = {ROWS(0), ROWS(4), ROWS(8), ROWS(12)};

static inline simde__m256i load(const uint8_t *bytes)
{
    return simde_mm256_loadu_si256(bytes);
}

static inline uint64_t lanes_below(simde__m256i distances, const uint8_t *limits, uint8_t least)
{
    simde__m256i limit = simde_mm256_max_epu8(load(limits), simde_mm256_set1_epi8((int8_t)least));
    simde__m256i beyond = simde_mm256_cmpeq_epi8(simde_mm256_min_epu8(distances, limit), limit);
    return ~(uint32_t)simde_mm256_movemask_epi8(beyond);
}

uint64_t KERNEL(hamming_scan)(const HammingPanel *panel, const uint8_t *query, uint8_t query_limit,
                              HammingScan *scan)
{
    size_t width = panel->width;
    for (size_t block = scan->block; block < panel->n_blocks; block++) {
        const uint8_t *bytes = panel->bytes + block * width * HAMMING_LANES;
        simde__m256i low = simde_mm256_setzero_si256(), high = low;
#pragma GCC unroll 2
        for (size_t i = 0; i < width; i++, bytes += HAMMING_LANES) {
            simde__m256i table = load(MISMATCHES + 32 * (size_t)query[i]);
            low = simde_mm256_add_epi8(low, simde_mm256_shuffle_epi8(table, load(bytes)));
            high = simde_mm256_add_epi8(high, simde_mm256_shuffle_epi8(table, load(bytes + 32)));
        }
        const uint8_t *limits = panel->limits + block * HAMMING_LANES;
        uint64_t lanes = lanes_below(low, limits, query_limit) |
                         lanes_below(high, limits + 32, query_limit) << 32;
        if (lanes) {
            simde_mm256_storeu_si256(scan->distances, low);
            simde_mm256_storeu_si256(scan->distances + 32, high);
            scan->block = block;
            return lanes;
        }
    }
    return 0;
}
