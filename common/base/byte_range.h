/* Tests all the bytes of a short text at once. */
#ifndef IGSIEVE_BASE_BYTE_RANGE_H
#define IGSIEVE_BASE_BYTE_RANGE_H

#include "base/str.h"

#include <simde/x86/sse2.h>

/* Sixteen bytes less `lowest`, which takes those below it round to the top. */
static inline simde__m128i bytes_above(const char *text, char lowest)
{
    return simde_mm_sub_epi8(simde_mm_loadu_si128(text), simde_mm_set1_epi8(lowest));
}

/* A bit for each of sixteen bytes that is over `span`. */
static inline unsigned bytes_over(simde__m128i bytes, int span)
{
    return (unsigned)simde_mm_movemask_epi8(
        simde_mm_adds_epu8(bytes, simde_mm_set1_epi8((char)(INT8_MAX - span))));
}

/* A bit for each of sixteen bytes that is `byte`. */
static inline unsigned bytes_equal(const char *text, char byte)
{
    return (unsigned)simde_mm_movemask_epi8(
        simde_mm_cmpeq_epi8(simde_mm_loadu_si128(text), simde_mm_set1_epi8(byte)));
}

#ifdef KERNEL_BUILD_AVX512
#include <immintrin.h>

/* As below, in a kernel's widest build. */
static inline bool all_within(Str text, char lowest, char highest)
{
    __m512i low = _mm512_set1_epi8(lowest), span = _mm512_set1_epi8((char)(highest - lowest));
    if (text.len <= 16) {
        __m128i bytes = _mm_sub_epi8(_mm_loadu_epi8(text.at), _mm512_castsi512_si128(low));
        return !_bzhi_u32(_mm_cmpgt_epu8_mask(bytes, _mm512_castsi512_si128(span)),
                          (unsigned)text.len);
    }
    __m512i most = _mm512_setzero_si512();
    for (; text.len > 64; text = (Str){text.at + 64, text.len - 64})
        most = _mm512_max_epu8(most, _mm512_sub_epi8(_mm512_loadu_si512(text.at), low));
    most = _mm512_mask_max_epu8(most, _bzhi_u64(~0ULL, text.len), most,
                                _mm512_sub_epi8(_mm512_loadu_si512(text.at), low));
    return !_mm512_cmpgt_epu8_mask(most, span);
}
#else
/* Are all the bytes from `lowest` to `highest`, both ASCII? Reads up to 16 past the end (see
 * READ_SLACK). Sixteen bytes are one instruction on every CPU that we build for, so this needs no
 * kernel. Longer texts are covered by loads that overlap, which saves branches. */
static inline bool all_within(Str text, char lowest, char highest)
{
    enum { VECTOR = 16, STEP = 4 * VECTOR };
    simde__m128i most = bytes_above(text.at, lowest);
    if (text.len <= VECTOR)
        return !(bytes_over(most, highest - lowest) & ((1U << text.len) - 1));
    size_t start = VECTOR, last = text.len - VECTOR;
    for (; start + STEP < text.len; start += STEP) {
        const char *at = text.at + start;
        simde__m128i first_half =
            simde_mm_max_epu8(bytes_above(at, lowest), bytes_above(at + 16, lowest));
        simde__m128i second_half =
            simde_mm_max_epu8(bytes_above(at + 32, lowest), bytes_above(at + 48, lowest));
        most = simde_mm_max_epu8(most, simde_mm_max_epu8(first_half, second_half));
    }
    for (size_t i = 0; i < STEP; i += VECTOR)
        most = simde_mm_max_epu8(most, bytes_above(text.at + MIN(start + i, last), lowest));
    return !bytes_over(most, highest - lowest);
}
#endif

#endif
