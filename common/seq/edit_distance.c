#include "seq/edit_distance.h"

#include "seq/bases.h"
#include "seq/edit_band_kernel.h"

enum { SETS = 16, WORD_BITS = 64, SHORT_TEXT = 1024 };

/* Takes up to 64 rows of the table across all columns. steps[column] is the horizontal difference
 * in the row above them on entry, and in their last row on return. */
static void advance_rows(Str rows, Str text, int *steps)
{
    uint64_t has_base[4] = {0}, matches[SETS] = {0};
    for (size_t i = 0; i < rows.len; i++)
        for (unsigned base = 0; base < 4; base++)
            has_base[base] |= (uint64_t)(base_set(rows.at[i]) >> base & 1) << i;
    for (unsigned set = 1; set < SETS; set++)
        matches[set] = matches[set & (set - 1)] | has_base[__builtin_ctz(set)];

    uint64_t up = UINT64_MAX, down = 0;
    for (size_t column = 0; column < text.len; column++) {
        uint64_t rose = steps[column] > 0, fell = steps[column] < 0;
        uint64_t match = matches[base_set(text.at[column])] | fell;
        uint64_t level = (((match & up) + up) ^ up) | match | down;
        uint64_t right_up = down | ~(level | up), right_down = level & up;
        steps[column] =
            (int)(right_up >> (rows.len - 1) & 1) - (int)(right_down >> (rows.len - 1) & 1);
        right_up = right_up << 1 | rose;
        down = right_up & level;
        up = (right_down << 1 | fell) | ~(right_up | level);
    }
}

size_t edit_distance(Str one, Str other)
{
    int on_stack[SHORT_TEXT];
    int *steps = other.len <= SHORT_TEXT ? on_stack : xmalloc(other.len, sizeof *steps);
    for (size_t column = 0; column < other.len; column++)
        steps[column] = 1;
    for (size_t row = 0; row < one.len; row += WORD_BITS)
        advance_rows((Str){one.at + row, MIN(one.len - row, WORD_BITS)}, other, steps);
    long distance = (long)one.len;
    for (size_t column = 0; column < other.len; column++)
        distance += steps[column];
    if (steps != on_stack)
        free(steps);
    return (size_t)distance;
}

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
