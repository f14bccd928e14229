#include "seq/kmers_kernel.h"

#include "seq/lanes.h"

enum { VECTOR = 32 };

bool KERNEL(encode_kmers)(const char *text, size_t size, unsigned k, uint32_t kmers[KMER_BLOCK])
{
    /* The four letters differ in their low four bits. */
    const simde__m256i codes = simde_mm256_broadcastsi128_si256(
        simde_mm_setr_epi8(0, 0, 0, 1, 3, 0, 0, 2, 0, 0, 0, 0, 0, 0, 0, 0));
    const simde__m256i letters = simde_mm256_broadcastsi128_si256(
        simde_mm_setr_epi8('A', 'C', 'G', 'T', 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0));
    simde__m256i strays = simde_mm256_setzero_si256();

    /* First a byte for the four bases at each position. */
    uint8_t fours[KMER_BLOCK + KMER_SLACK];
    for (size_t i = 0; i < size + VECTOR; i += VECTOR) {
        simde__m256i own = simde_mm256_shuffle_epi8(codes, lanes_at(text + i)), four = own;
        strays |= simde_mm256_shuffle_epi8(letters, own) ^ lanes_at(text + i);
        for (size_t next = i + 1; next < i + 4; next++)
            four = simde_mm256_slli_epi16(four, 2) |
                   simde_mm256_shuffle_epi8(codes, lanes_at(text + next));
        simde_mm256_storeu_si256(fours + i, four);
    }
    /* Then three such bytes for each k-mer, eight k-mers at a time. */
    const simde__m256i pick = simde_mm256_setr_epi8(
        8, 4, 0, -1, 9, 5, 1, -1, 10, 6, 2, -1, 11, 7, 3, -1, /* positions 0 to 3 */
        12, 8, 4, -1, 13, 9, 5, -1, 14, 10, 6, -1, 15, 11, 7, -1);
    const simde__m256i spare_bits = simde_mm256_set1_epi32((int)(24 - 2 * k));
    for (size_t i = 0; i < size; i += 8) {
        simde__m256i near = simde_mm256_broadcastsi128_si256(simde_mm_loadu_si128(fours + i));
        simde_mm256_storeu_si256(
            kmers + i, simde_mm256_srlv_epi32(simde_mm256_shuffle_epi8(near, pick), spare_bits));
    }
    return simde_mm256_movemask_epi8(simde_mm256_cmpeq_epi8(strays, simde_mm256_setzero_si256())) ==
           -1;
}
