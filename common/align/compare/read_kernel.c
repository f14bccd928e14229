#include "align/compare/read.h"

#include "align/parameters.h"
#include "model/errors.h"

#include <simde/x86/avx2.h>

static void store_half(uint64_t *plane, int at, simde__m256i top_bits)
{
    uint32_t bits = (uint32_t)simde_mm256_movemask_epi8(top_bits);
    memcpy((char *)plane + (READ_MARGIN + at) / 8, &bits, sizeof bits);
}

bool KERNEL(read_load)(EncodedRead *read, Str letters)
{
    /* A, C, G, T and N differ in their low four bits, which index these. */
    const simde__m256i letter_of = simde_mm256_broadcastsi128_si256(
        simde_mm_setr_epi8(-1, 'A', 0, 'C', 'T', 0, 0, 'G', 0, 0, 0, 0, 0, 0, 'N', 0));
    const simde__m256i code_of = simde_mm256_broadcastsi128_si256(
        simde_mm_setr_epi8(4, BASE_A, 4, BASE_C, BASE_T, 4, 4, BASE_G, 4, 4, 4, 4, 4, 4, 4, 4));
    const simde__m256i other = simde_mm256_set1_epi8(BASE_OTHER);
    static const int8_t LANES[32] = {0,  1,  2,  3,  4,  5,  6,  7,  8,  9,  10,
                                     11, 12, 13, 14, 15, 16, 17, 18, 19, 20, 21,
                                     22, 23, 24, 25, 26, 27, 28, 29, 30, 31};
    int len = (int)letters.len, stale = MAX(len, read->len);
    simde__m256i odd = simde_mm256_setzero_si256();
    for (int at = 0; at < stale; at += 32) {
        simde__m256i codes = other;
        if (at < len) {
            simde__m256i text = simde_mm256_loadu_si256(letters.at + at);
            simde__m256i inside = simde_mm256_cmpgt_epi8(
                simde_mm256_set1_epi8((int8_t)MIN(len - at, 32)), simde_mm256_loadu_si256(LANES));
            simde__m256i plain =
                simde_mm256_cmpeq_epi8(text, simde_mm256_shuffle_epi8(letter_of, text));
            odd = simde_mm256_or_si256(odd, simde_mm256_andnot_si256(plain, inside));
            codes = simde_mm256_blendv_epi8(other, simde_mm256_shuffle_epi8(code_of, text),
                                            simde_mm256_and_si256(plain, inside));
        }
        simde_mm256_storeu_si256(read->padded_codes + READ_MARGIN + at, codes);
        simde_mm256_storeu_si256(read->padded_evidence + READ_MARGIN + at, codes);
        store_half(read->low, at, simde_mm256_slli_epi16(codes, 7));
        store_half(read->high, at, simde_mm256_slli_epi16(codes, 6));
        store_half(read->known, at, simde_mm256_cmpgt_epi8(other, codes));
        store_half(read->trusted, at, simde_mm256_cmpgt_epi8(other, codes));
    }
    read->letters = letters.at;
    read->len = len;
    return simde_mm256_movemask_epi8(odd) == 0;
}

void KERNEL(read_load_quality)(EncodedRead *read, const char *restrict quality, bool reverse,
                               char *restrict copy)
{
    int len = read->len;
    if (reverse)
        for (int at = 0; at < len; at++)
            copy[at] = quality[len - 1 - at];
    else
        memcpy(copy, quality, (size_t)len);
    const simde__m256i poor =
        simde_mm256_set1_epi8((int8_t)(PHRED_OFFSET + ALIGN.least_quality - 1));
    const simde__m256i other = simde_mm256_set1_epi8(BASE_OTHER);
    for (int at = 0; at < len; at += 32) {
        simde__m256i good = simde_mm256_cmpgt_epi8(simde_mm256_loadu_si256(copy + at), poor);
        simde__m256i codes =
            simde_mm256_blendv_epi8(other, simde_mm256_loadu_si256(read_codes(read) + at), good);
        simde_mm256_storeu_si256(read->padded_evidence + READ_MARGIN + at, codes);
        store_half(read->trusted, at, simde_mm256_cmpgt_epi8(other, codes));
    }
}
