#include "seq/strand_kernel.h"

#include "seq/bases.h"
#include "seq/lanes.h"

/* Where the length is no multiple of LANES, the last block overlaps the one before it. */

void KERNEL(turn_bases)(Str text, char *out)
{
    uint32_t plain = text.len >= LANES ? UINT32_MAX : 0;
    for (size_t done = 0; done < text.len && plain == UINT32_MAX; done += LANES) {
        size_t at = MIN(done, text.len - LANES);
        Lanes letters = lanes_before(text.at + text.len - at);
        plain = lanes_bits(lanes_equal(letters, lanes_lookup("-A-CT--G------N-", letters)));
        simde_mm256_storeu_si256(out + at, lanes_lookup("-T-GA--C------N-", letters));
    }
    /* A short text, or one with more than upper-case A, C, G, T and N. */
    for (size_t i = 0; plain != UINT32_MAX && i < text.len; i++)
        out[i] = base_complement(text.at[text.len - 1 - i]);
}

void KERNEL(turn_text)(Str text, char *out)
{
    for (size_t i = 0; text.len < LANES && i < text.len; i++)
        out[i] = text.at[text.len - 1 - i];
    for (size_t done = 0; text.len >= LANES && done < text.len; done += LANES) {
        size_t at = MIN(done, text.len - LANES);
        simde_mm256_storeu_si256(out + at, lanes_before(text.at + text.len - at));
    }
}
