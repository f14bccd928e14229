#include "io/table/reader/delimited_kernel.h"

#if KERNEL_VECTOR_BYTES == 64
#include <immintrin.h>

/* A bit for each of 64 bytes that equals `byte`. */
static inline uint64_t places_of(const char *text, char byte)
{
    return _mm512_cmpeq_epi8_mask(_mm512_loadu_si512(text), _mm512_set1_epi8(byte));
}

/* Writes `start` plus the place of each bit, and may overshoot. */
static inline void list_places(uint64_t bits, uint32_t start, uint32_t *list)
{
    const __m512i places = _mm512_set_epi64(
        0x3f3e3d3c3b3a3938, 0x3736353433323130, 0x2f2e2d2c2b2a2928, 0x2726252423222120,
        0x1f1e1d1c1b1a1918, 0x1716151413121110, 0x0f0e0d0c0b0a0908, 0x0706050403020100);
    __m512i found = _mm512_mask_compress_epi8(places, bits, places);
    int left = __builtin_popcountll(bits);
    do {
        __m512i wide = _mm512_cvtepu8_epi32(_mm512_castsi512_si128(found));
        _mm512_storeu_si512(list, _mm512_add_epi32(wide, _mm512_set1_epi32((int)start)));
        found = _mm512_alignr_epi32(found, found, 4);
        list += 16;
    } while ((left -= 16) > 0);
}
#else
#include <simde/x86/avx2.h>

static inline uint64_t places_of(const char *text, char byte)
{
    simde__m256i wanted = simde_mm256_set1_epi8(byte);
    simde__m256i low = simde_mm256_cmpeq_epi8(simde_mm256_loadu_si256(text), wanted);
    simde__m256i high = simde_mm256_cmpeq_epi8(simde_mm256_loadu_si256(text + 32), wanted);
    return (uint32_t)simde_mm256_movemask_epi8(low) |
           (uint64_t)(uint32_t)simde_mm256_movemask_epi8(high) << 32;
}

static inline bool any_at_most(const char *text, char byte)
{
    simde__m256i least =
        simde_mm256_min_epu8(simde_mm256_loadu_si256(text), simde_mm256_loadu_si256(text + 32));
    return simde_mm256_movemask_epi8(
        simde_mm256_cmpeq_epi8(simde_mm256_min_epu8(least, simde_mm256_set1_epi8(byte)), least));
}

/* Four at a time, overshooting, costs less than a branch for each. The list is volatile lest the
 * compiler pack them into a vector, which is slower. */
static inline void list_places(uint64_t bits, uint32_t start, volatile uint32_t *list)
{
    do {
        for (int i = 0; i < 4; i++, bits &= bits - 1)
            *list++ = start + (uint32_t)__builtin_ctzll(bits | 1ULL << 63);
    } while (bits);
}
#endif

void KERNEL(find_delimiters)(Str text, char separator, Delimiters *found)
{
    uint32_t *marks = found->marks, *line_ends = found->line_ends, n_marks = 0, n_lines = 0;
    uint64_t oddities = 0;
    for (size_t start = 0; start < text.len; start += 64) {
        const char *block = text.at + start;
#if KERNEL_VECTOR_BYTES < 64
        /* Most of a repertoire's bytes are sequence, with nothing as low as a separator or quote.
         * With AVX-512 this branch would cost more than it saves. */
        if (!any_at_most(block, (char)MAX(separator, '"')))
            continue;
#endif
        uint64_t inside = text.len - start < 64 ? (1ULL << (text.len - start)) - 1 : ~0ULL;
        uint64_t newlines = places_of(block, '\n') & inside;
        uint64_t all = (places_of(block, separator) & inside) | newlines;
        oddities |= (places_of(block, '"') | places_of(block, 0)) & inside;
        for (; newlines; newlines &= newlines - 1)
            line_ends[n_lines++] =
                n_marks + (uint32_t)__builtin_popcountll(all & (newlines ^ (newlines - 1))) - 1;
        list_places(all, (uint32_t)start, marks + n_marks);
        n_marks += (uint32_t)__builtin_popcountll(all);
    }
    found->n_lines = n_lines;
    found->has_quote_or_nul = oddities != 0;
}
