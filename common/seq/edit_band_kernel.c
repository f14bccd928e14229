#include "seq/edit_band_kernel.h"

#include "seq/bases.h"

typedef uint32_t Words __attribute__((vector_size(32), aligned(4), may_alias));
enum { VECTORS = sizeof(EditWords) / sizeof(Words) };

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
            Words level = (((matches[v] & up[v]) + up[v]) ^ up[v]) | matches[v] | down[v];
            Words right_up = down[v] | ~(level | up[v]), right_down = level & up[v];
            steps[v] -= (Words)((level & followed[v]) == followed[v]);
            down[v] = (level >> 1) & right_up;
            up[v] = right_down | ~((level >> 1) | right_up);
        }
    }
    memcpy(free_steps, steps, sizeof steps);
}
