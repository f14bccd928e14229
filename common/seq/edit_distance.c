#include "seq/edit_distance.h"

#include "seq/bases.h"
#include "seq/edit_band_kernel.h"

enum { SETS = 16 };

struct EditBatch {
    size_t count;
    long lengths[EDIT_LANES], shortest, longest;
    EditWords *matches;
    long rows;
    VEC(EditStrip) strips;
};

static void match_base(EditBatch *batch, const Str *patterns, unsigned set)
{
    for (size_t lane = 0; lane < batch->count; lane++) {
        uint32_t window = 0;
        for (long row = 1; row < batch->rows; row++) {
            bool match = row <= batch->lengths[lane] && base_set(patterns[lane].at[row - 1]) & set;
            window = window >> 1 | (uint32_t)match << (EDIT_STRIP - 1);
            batch->matches[set * batch->rows + row].lane[lane] = window;
        }
    }
}

static void match_either(EditBatch *batch, unsigned one, unsigned other)
{
    EditWords *matches = batch->matches;
    for (long row = 0, rows = batch->rows; row < rows; row++)
        for (size_t lane = 0; lane < EDIT_LANES; lane++)
            matches[(one | other) * rows + row].lane[lane] =
                matches[one * rows + row].lane[lane] | matches[other * rows + row].lane[lane];
}

EditBatch *edit_batch_new(const Str *patterns, size_t count)
{
    EditBatch *batch = xmalloc(1, sizeof *batch);
    *batch = (EditBatch){count, .shortest = (long)patterns[0].len};
    for (size_t lane = 0; lane < count; lane++) {
        batch->lengths[lane] = (long)patterns[lane].len;
        batch->shortest = MIN(batch->shortest, batch->lengths[lane]);
        batch->longest = MAX(batch->longest, batch->lengths[lane]);
    }
    /* The first and the last row lie wholly outside the patterns. */
    batch->rows = batch->longest + EDIT_STRIP + 1;
    batch->matches = xcalloc_aligned(SETS * (size_t)batch->rows, sizeof(EditWords));
    for (unsigned set = 1; set < SETS; set++) {
        unsigned rest = set & (set - 1);
        if (rest)
            match_either(batch, rest, set ^ rest);
        else
            match_base(batch, patterns, set);
    }
    return batch;
}

void edit_batch_free(EditBatch *batch)
{
    free(batch->matches);
    vec_free(&batch->strips);
    free(batch);
}

void edit_batch_bounds(EditBatch *batch, Str text, size_t limit, uint32_t bounds[EDIT_LANES])
{
    /* A path from diagonal 0 through d to the last cell's costs at least |d| + |last - d| (Ukkonen
     * 1985). The band holds both ends, however far apart. */
    long least = batch->shortest - (long)text.len, most = batch->longest - (long)text.len;
    long reach = (long)MIN(limit, (size_t)batch->longest + text.len);
    long low = MIN(MIN(least, 0), (least - reach) / 2),
         high = MAX(MAX(most, 0), (most + reach) / 2);
    size_t n_strips = count_blocks((size_t)(high - low + 1), EDIT_STRIP);
    low -= ((long)n_strips * EDIT_STRIP - (high - low + 1)) / 2;

    vec_reserve(&batch->strips, n_strips);
    memset(batch->strips.at, 0, n_strips * sizeof(EditStrip));
    for (size_t lane = 0; lane < batch->count; lane++) {
        size_t place = (size_t)(batch->lengths[lane] - (long)text.len - low);
        batch->strips.at[place / EDIT_STRIP].followed.lane[lane] = 1U << place % EDIT_STRIP;
    }
    EditWords edits;
    EditBand band = {batch->matches, batch->rows, low, batch->strips.at, n_strips};
    KERNEL_CALL(edit_band_run)(&band, text, &edits);
    for (size_t lane = 0; lane < batch->count; lane++)
        bounds[lane] = (uint32_t)labs(batch->lengths[lane] - (long)text.len) + edits.lane[lane];
}
