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

typedef struct {
    Words followed[VECTORS], up[VECTORS], down[VECTORS];
} Strip;

static inline __attribute__((always_inline)) void
run_strips(const EditBand *band, Strip *restrict strips, size_t n_strips, Str text, EditWords *rise)
{
    for (size_t i = 0; i < n_strips; i++) {
        /* Rows above the pattern's start continue the table as |row| + column. */
        long above = MAX(-band->low - (long)i * EDIT_STRIP, 0);
        for (int v = 0; v < VECTORS; v++) {
            strips[i].up[v] = (Words){0} + (above >= EDIT_STRIP ? 0 : UINT32_MAX << above);
            strips[i].down[v] = ~strips[i].up[v];
        }
    }
    Words rises[VECTORS] = {0};
    for (size_t column = 0; column < text.len; column++) {
        const EditWords *rows = band->matches + base_set(text.at[column]) * band->rows;
        long first = (long)column + band->low + EDIT_STRIP;
        /* Of the strip before, which is finished once this one's first bit is known. */
        Words level[VECTORS] = {0}, no_right_up[VECTORS] = {0}, right_down[VECTORS] = {0};
        Words stays[VECTORS] = {0};
#pragma GCC unroll 2
        for (size_t i = 0; i <= n_strips; i++) {
            long row = MIN(MAX(first + (long)i * EDIT_STRIP, 0), band->rows - 1);
#pragma GCC unroll 2
            for (int v = 0; v < VECTORS; v++) {
                Words up = {0}, down = {0}, next = {0};
                if (i < n_strips) {
                    Words match =
                        ((const Words *)&rows[row])[v] | right_down[v] >> (EDIT_STRIP - 1);
                    up = strips[i].up[v];
                    down = strips[i].down[v];
                    next = (((match & up) + up) ^ up) | (match | down);
                    stays[v] |= next & strips[i].followed[v];
                }
                if (i > 0) {
                    Words moved = level[v] >> 1 | next << (EDIT_STRIP - 1);
                    strips[i - 1].down[v] = and_not(moved, no_right_up[v]);
                    strips[i - 1].up[v] = right_down[v] | and_not(no_right_up[v], moved);
                }
                level[v] = next;
                no_right_up[v] = and_not(next | up, down);
                right_down[v] = next & up;
            }
        }
        for (int v = 0; v < VECTORS; v++)
            rises[v] -= (Words)(stays[v] == 0);
    }
    memcpy(rise, rises, sizeof rises);
}

void KERNEL(edit_band_run)(const EditBand *band, Str text, EditWords *rise)
{
    /* A single strip stays in registers. */
    if (band->n_strips == 1) {
        Strip strip;
        memcpy(&strip, band->strips, sizeof strip);
        run_strips(band, &strip, 1, text, rise);
    } else {
        run_strips(band, (Strip *)band->strips, band->n_strips, text, rise);
    }
}
