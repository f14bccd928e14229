/* Where two aligned texts differ, whatever their letters. */
#ifndef IGSIEVE_CLONE_DIFFERENCES_H
#define IGSIEVE_CLONE_DIFFERENCES_H

#include "seq/gapped_kernel.h"

#include <simde/x86/sse2.h>

/* A bit for each of the BLOCK_COLUMNS columns from `start` that differs and is below `end`. Both
 * texts need READ_SLACK. */
static inline uint64_t differing_columns(const char *one, const char *other, size_t start,
                                         size_t end)
{
    uint64_t same = 0;
    for (size_t i = 0; i < BLOCK_COLUMNS; i += 16) {
        simde__m128i equal = simde_mm_cmpeq_epi8(simde_mm_loadu_si128(one + start + i),
                                                 simde_mm_loadu_si128(other + start + i));
        same |= (uint64_t)(uint16_t)simde_mm_movemask_epi8(equal) << i;
    }
    return end - start < BLOCK_COLUMNS ? ~same & ((1ULL << (end - start)) - 1) : ~same;
}

/* A text as its differences from a model of the same length: for each block of columns, a word of
 * bits and then the letters that differ. Both return the end of that form. All three texts need
 * READ_SLACK, which unpacking may overwrite. */
KERNEL_DECLARE(char *, pack_differences, (Str text, const char *model, char *packed));
KERNEL_DECLARE(const char *, unpack_differences, (const char *packed, Str model, char *text));

#endif
