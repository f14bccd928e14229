#include "seq/edit_band_kernel.h"

#include "seq/bases.h"

#include <simde/x86/avx2.h>

typedef uint32_t Words __attribute__((vector_size(32), aligned(4), may_alias));
enum { VECTORS = sizeof(EditWords) / sizeof(Words) };

/* Spelt out, since compilers turn the plain form into chains with more steps. */
static inline Words and_not(Words kept, Words cleared)
{
    return (Words)simde_mm256_andnot_si256((simde__m256i)cleared, (simde__m256i)kept);
}

void KERNEL(edit_band_run)(const EditBand *band, Str text, EditWords *free_steps)
{
    /* Rows above the pattern's start continue the table as |row| + column. */
    long above = MAX(-band->low, 0);
    uint32_t rising = above >= EDIT_BAND ? 0 : UINT32_MAX << above;
    const Words *followed = (const Words *)&band->followed, zero = {0};
    Words up[VECTORS], down[VECTORS], steps[VECTORS];
    for (int v = 0; v < VECTORS; v++) {
        up[v] = zero + rising;
        down[v] = ~up[v];
        steps[v] = zero;
    }
    for (size_t column = 0; column < text.len; column++) {
        long row = MIN(MAX((long)column + band->low + EDIT_BAND, 0), band->rows - 1);
        const Words *matches =
            (const Words *)&band->matches[base_set(text.at[column]) * band->rows + row];
#pragma GCC unroll 2
        for (int v = 0; v < VECTORS; v++) {
            Words level = (((matches[v] & up[v]) + up[v]) ^ up[v]) | (matches[v] | down[v]);
            Words no_right_up = and_not(level | up[v], down[v]), right_down = level & up[v];
            steps[v] -= (Words)((level & followed[v]) == followed[v]);
            down[v] = and_not(level >> 1, no_right_up);
            up[v] = right_down | and_not(no_right_up, level >> 1);
        }
    }
    memcpy(free_steps, steps, sizeof steps);
}

void KERNEL(edit_table_run)(const EditBand *band, Str text, EditColumn *column, size_t words)
{
    for (size_t word = 0; word < words; word++) {
        memset(&column[word].up, 0xff, sizeof(EditWords));
        memset(&column[word].down, 0, sizeof(EditWords));
    }
    for (size_t i = 0; i < text.len; i++) {
        const EditWords *matches = band->matches + base_set(text.at[i]) * band->rows + EDIT_BAND;
        Words no_rise[VECTORS] = {0}, fell[VECTORS] = {0};
        for (size_t word = 0; word < words; word++) {
            Words *ups = (Words *)&column[word].up, *downs = (Words *)&column[word].down;
#pragma GCC unroll 2
            for (int v = 0; v < VECTORS; v++) {
                Words up = ups[v], down = downs[v];
                Words match = ((const Words *)&matches[word * EDIT_BAND])[v] | fell[v];
                Words level = (((match & up) + up) ^ up) | match | down;
                Words no_right_up = and_not(level | up, down), right_down = level & up;
                Words shifted = no_right_up << 1 | no_rise[v];
                downs[v] = and_not(level, shifted);
                ups[v] = (right_down << 1 | fell[v]) | and_not(shifted, level);
                no_rise[v] = no_right_up >> (EDIT_BAND - 1);
                fell[v] = right_down >> (EDIT_BAND - 1);
            }
        }
    }
}
