#include "seq/gapped_kernel.h"

#include <simde/x86/avx2.h>

static inline uint64_t equal_bits(simde__m256i a, simde__m256i b)
{
    return (uint32_t)simde_mm256_movemask_epi8(simde_mm256_cmpeq_epi8(a, b));
}

static inline uint64_t letter_bits(simde__m256i letters, char letter)
{
    return equal_bits(letters, simde_mm256_set1_epi8(letter));
}

/* A, C, G and T differ in their low four bits, so one lookup gives the only letter each can be. */
static inline uint64_t base_bits(simde__m256i letters)
{
    static const char BY_LOW_BITS[] = "-A-CT--G-----.--"
                                      "-A-CT--G-----.--";
    return equal_bits(letters,
                      simde_mm256_shuffle_epi8(simde_mm256_loadu_si256(BY_LOW_BITS), letters));
}

void KERNEL(compare_columns)(const char *read, const char *germline, size_t columns,
                             ColumnBlock *blocks)
{
    for (size_t start = 0; start < columns; start += BLOCK_COLUMNS) {
        uint64_t same = 0, read_base = 0, germline_base = 0, blank = 0;
        for (size_t half = 0; half < BLOCK_COLUMNS; half += 32) {
            simde__m256i ours = simde_mm256_loadu_si256(read + start + half);
            simde__m256i theirs = simde_mm256_loadu_si256(germline + start + half);
            same |= equal_bits(ours, theirs) << half;
            read_base |= base_bits(ours) << half;
            germline_base |= base_bits(theirs) << half;
            blank |= (letter_bits(ours, 'N') | letter_bits(ours, '.') | letter_bits(theirs, 'N'))
                     << half;
        }
        uint64_t inside = columns - start < BLOCK_COLUMNS ? (1ULL << (columns - start)) - 1 : ~0ULL;
        uint64_t both = read_base & germline_base & inside;
        *blocks++ = (ColumnBlock){.differ = ~same & inside,
                                  .read_base = read_base & inside,
                                  .germline_base = germline_base & inside,
                                  .blank = blank & inside,
                                  .compared = (uint32_t)__builtin_popcountll(both),
                                  .mismatches = (uint32_t)__builtin_popcountll(both & ~same)};
    }
}
