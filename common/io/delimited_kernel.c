#include "io/delimited_kernel.h"

#include <simde/x86/avx2.h>

static inline uint64_t bytes_equal(simde__m256i low, simde__m256i high, char byte)
{
    simde__m256i wanted = simde_mm256_set1_epi8(byte);
    return (uint32_t)simde_mm256_movemask_epi8(simde_mm256_cmpeq_epi8(low, wanted)) |
           (uint64_t)(uint32_t)simde_mm256_movemask_epi8(simde_mm256_cmpeq_epi8(high, wanted))
               << 32;
}

void KERNEL(find_delimiters)(Str text, char separator, Delimiters *found)
{
    uint32_t *marks = found->marks, n_marks = 0, n_lines = 0;
    uint64_t quotes = 0;
    for (uint32_t start = 0; start < text.len; start += 64) {
        simde__m256i low = simde_mm256_loadu_si256(text.at + start);
        simde__m256i high = simde_mm256_loadu_si256(text.at + start + 32);
        uint64_t inside = text.len - start < 64 ? (1ULL << (text.len - start)) - 1 : ~0ULL;
        uint64_t newlines = bytes_equal(low, high, '\n') & inside;
        uint64_t all = (bytes_equal(low, high, separator) & inside) | newlines;
        quotes |= bytes_equal(low, high, '"') & inside;
        for (; newlines; newlines &= newlines - 1)
            found->line_ends[n_lines++] =
                n_marks + (uint32_t)__builtin_popcountll(all & (newlines ^ (newlines - 1))) - 1;
        /* Four at a time, overshooting, costs less than a branch for each. */
        uint32_t *mark = marks + n_marks;
        n_marks += (uint32_t)__builtin_popcountll(all);
        do {
            for (int i = 0; i < 4; i++, all &= all - 1)
                *mark++ = start + (uint32_t)__builtin_ctzll(all | 1ULL << 63);
        } while (all);
    }
    found->n_lines = n_lines;
    found->has_quote = quotes != 0;
}
