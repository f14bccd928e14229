#include "seq/hamming_kernel.h"

#include "seq/lanes.h"

#include <string.h>

#define DIFFER(a, b) (((((a) ^ (b)) & 3) != 0) + (((a) ^ (b)) > 3))
#define FOUR(a, b) DIFFER(a, b), DIFFER(a, (b) + 1), DIFFER(a, (b) + 2), DIFFER(a, (b) + 3)
#define SIXTEEN(a) FOUR(a, 0), FOUR(a, 4), FOUR(a, 8), FOUR(a, 12)
#define ROW(a) SIXTEEN(a), SIXTEEN(a)
#define ROWS(a) ROW(a), ROW((a) + 1), ROW((a) + 2), ROW((a) + 3)

/* Mismatches between two packed bytes: for each query byte, a table for a byte shuffle. */
static const _Alignas(32) uint8_t MISMATCHES[16 * 32] = {ROWS(0), ROWS(4), ROWS(8), ROWS(12)};

/* Eight rows of 16 bytes from 16 words, each step interleaving two halves. */
static inline void transpose(simde__m128i rows[8])
{
    for (int step = 0; step < 4; step++) {
        simde__m128i mixed[8];
#pragma GCC unroll 4
        for (size_t i = 0; i < 4; i++) {
            mixed[2 * i] = simde_mm_unpacklo_epi8(rows[i], rows[i + 4]);
            mixed[2 * i + 1] = simde_mm_unpackhi_epi8(rows[i], rows[i + 4]);
        }
        memcpy(rows, mixed, sizeof mixed);
    }
}

void KERNEL(hamming_transpose)(HammingPanel *panel, const uint64_t *words, const uint32_t *items,
                               size_t count)
{
    size_t width = panel->width, n_words = (width + 7) / 8;
    for (size_t first = 0; first < count; first += 16) {
        size_t lane = first % HAMMING_LANES;
        uint8_t *to = panel->bytes + (first - lane) * width + lane;
        const uint64_t *from[16];
        for (size_t i = 0; i < 16; i++)
            from[i] = words + n_words * items[first + i < count ? first + i : first];
        for (size_t word = 0; word < n_words; word++) {
            simde__m128i rows[8];
#pragma GCC unroll 8
            for (size_t i = 0; i < 8; i++)
                rows[i] =
                    simde_mm_set_epi64x((int64_t)from[2 * i + 1][word], (int64_t)from[2 * i][word]);
            transpose(rows);
            for (size_t i = 0; i < 8 && 8 * word + i < width; i++)
                simde_mm_storeu_si128(to + (8 * word + i) * HAMMING_LANES, rows[i]);
        }
    }
}

static inline uint64_t lanes_below(simde__m256i distances, const uint8_t *limits, uint8_t least)
{
    simde__m256i limit =
        simde_mm256_max_epu8(lanes_at(limits), simde_mm256_set1_epi8((int8_t)least));
    simde__m256i beyond = simde_mm256_cmpeq_epi8(simde_mm256_min_epu8(distances, limit), limit);
    return ~(uint32_t)simde_mm256_movemask_epi8(beyond);
}

static inline void add_mismatches(const uint8_t *bytes, const uint8_t *query, size_t start,
                                  size_t end, simde__m256i *low, simde__m256i *high)
{
#pragma GCC unroll 2
    for (size_t i = start; i < end; i++) {
        const uint8_t *row = bytes + i * HAMMING_LANES;
        simde__m256i table = lanes_at(MISMATCHES + 32 * (size_t)query[i]);
        *low = simde_mm256_add_epi8(*low, simde_mm256_shuffle_epi8(table, lanes_at(row)));
        *high = simde_mm256_add_epi8(*high, simde_mm256_shuffle_epi8(table, lanes_at(row + 32)));
    }
}

uint64_t KERNEL(hamming_scan)(const HammingPanel *panel, const uint8_t *query, uint8_t query_limit,
                              HammingScan *scan)
{
    size_t width = panel->width, head = panel->head;
    for (size_t block = scan->block; block < panel->n_blocks; block++) {
        const uint8_t *bytes = panel->bytes + block * width * HAMMING_LANES;
        const uint8_t *limits = panel->limits + block * HAMMING_LANES;
        simde__m256i low = simde_mm256_setzero_si256(), high = low;
        add_mismatches(bytes, query, 0, head, &low, &high);
        if (!(lanes_below(low, limits, query_limit) | lanes_below(high, limits + 32, query_limit)))
            continue;
        add_mismatches(bytes, query, head, width, &low, &high);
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
