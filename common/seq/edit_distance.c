#include "seq/edit_distance.h"

#include "seq/bases.h"
#include "seq/edit_band_kernel.h"

enum { SETS = 16, SHORT_TEXT = 1024 };

struct EditBatch {
    const Str *patterns;
    size_t count;
    EditWords *matches;
    long rows;
};

EditBatch *edit_batch_new(const Str *patterns, size_t count)
{
    size_t longest = 0;
    for (size_t lane = 0; lane < count; lane++)
        longest = MAX(longest, patterns[lane].len);
    /* The first and the last row lie wholly outside the patterns. */
    size_t rows = longest + EDIT_BAND + 1;
    EditWords *matches = xcalloc_aligned(SETS * rows, sizeof *matches);
    for (unsigned set = 1; set < SETS; set++)
        for (size_t lane = 0; lane < count; lane++) {
            uint32_t window = 0;
            for (size_t row = 1; row < rows; row++) {
                bool match =
                    row <= patterns[lane].len && base_set(patterns[lane].at[row - 1]) & set;
                window = window >> 1 | (uint32_t)match << (EDIT_BAND - 1);
                matches[set * rows + row].lane[lane] = window;
            }
        }
    EditBatch *batch = xmalloc(1, sizeof *batch);
    *batch = (EditBatch){patterns, count, matches, (long)rows};
    return batch;
}

void edit_batch_free(EditBatch *batch)
{
    free(batch->matches);
    free(batch);
}

void edit_batch_distances(const EditBatch *batch, Str text, uint32_t distances[EDIT_LANES])
{
    size_t words = (size_t)(batch->rows - 2) / EDIT_BAND;
    EditColumn on_stack[SHORT_TEXT / EDIT_BAND] __attribute__((aligned(64)));
    EditColumn *column = words <= COUNT_OF(on_stack) ? on_stack : xmalloc(words, sizeof *column);
    KERNEL_CALL(edit_table_run)(&(EditBand){batch->matches, batch->rows}, text, column, words);
    for (size_t lane = 0; lane < batch->count; lane++) {
        long distance = (long)text.len;
        for (size_t row = 0; row < batch->patterns[lane].len; row += EDIT_BAND) {
            size_t unused = EDIT_BAND - MIN(batch->patterns[lane].len - row, EDIT_BAND);
            distance += __builtin_popcount(column[row / EDIT_BAND].up.lane[lane] << unused) -
                        __builtin_popcount(column[row / EDIT_BAND].down.lane[lane] << unused);
        }
        distances[lane] = (uint32_t)distance;
    }
    if (column != on_stack)
        free(column);
}

void edit_batch_bounds(const EditBatch *batch, Str text, uint32_t bounds[EDIT_LANES])
{
    /* The band lies midway between the table's corners. */
    long middle = (long)batch->patterns[batch->count / 2].len - (long)text.len;
    long low = (middle + (middle > 0)) / 2 - EDIT_BAND / 2;
    long high = low + EDIT_BAND - 1;
    EditBand band = {batch->matches, batch->rows, low};
    for (size_t lane = 0; lane < batch->count; lane++) {
        long last = (long)batch->patterns[lane].len - (long)text.len;
        if (last >= low && last <= high)
            band.followed.lane[lane] = 1U << (last - low);
    }
    /* Between very unequal lengths the band's bound is too loose to be worth its time. */
    EditWords free_steps = {0};
    if (labs(middle) < EDIT_BAND)
        KERNEL_CALL(edit_band_run)(&band, text, &free_steps);

    for (size_t lane = 0; lane < batch->count; lane++) {
        Str pattern = batch->patterns[lane];
        long last = (long)pattern.len - (long)text.len, bound = (long)MAX(pattern.len, text.len);
        long missed = labs(last); /* the least that a path outside the band can cost */
        if (band.followed.lane[lane]) {
            bound = MIN(bound, labs(last) + (long)text.len - (long)free_steps.lane[lane]);
            missed = MAX(missed, MIN(2 * (high + 1) - last, last - 2 * (low - 1)));
        }
        if (bound > missed && missed <= EDIT_BOUND_EXACT) {
            edit_batch_distances(batch, text, bounds);
            return;
        }
        bounds[lane] = (uint32_t)bound;
    }
}
