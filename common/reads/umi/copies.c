/* Copies are nearly equal, so the alignment is greedy: it follows one diagonal until the mismatches
 * grow dense, and then takes the nearest diagonal on which the reads match again. */
#include "reads/umi/copies.h"

#include "seq/unread.h"

#include <math.h>

CopyRead copy_read(CalledBases called, uint32_t count)
{
    CopyRead read = {called, .count = count};
    Str bases = called.bases;
    for (size_t start = 0, end;
         (start += str_find(str_slice(bases, start, bases.len), 'N')) < bases.len; start = end) {
        for (end = start; end < bases.len && bases.at[end] == 'N';)
            end++;
        if (end - start >= UNREAD_RUN) {
            read.unread_start = start;
            read.unread_end = end;
            break;
        }
    }
    return read;
}

/* A place in each read, and where the stretches being aligned end. */
typedef struct {
    const CopyRead *model, *read;
    size_t in_model, in_read, model_end, read_end;
    double score, limit;
    CopyAlignment *alignment;
} CopyWalk;

static size_t bases_left(const CopyWalk *walk, size_t model_skip, size_t read_skip)
{
    size_t in_model = walk->in_model + model_skip, in_read = walk->in_read + read_skip;
    return in_model < walk->model_end && in_read < walk->read_end
               ? MIN(walk->model_end - in_model, walk->read_end - in_read)
               : 0;
}

static size_t differences_ahead(const CopyWalk *walk, size_t model_skip, size_t read_skip,
                                size_t count)
{
    return KERNEL_CALL(count_differences)(
        walk->model->called.bases.at + walk->in_model + model_skip,
        walk->read->called.bases.at + walk->in_read + read_skip, count);
}

static bool end_together(const CopyWalk *walk, size_t model_skip, size_t read_skip)
{
    return walk->model_end - walk->in_model - model_skip ==
           walk->read_end - walk->in_read - read_skip;
}

static bool matches_after(const CopyWalk *walk, size_t model_skip, size_t read_skip)
{
    size_t count = MIN(bases_left(walk, model_skip, read_skip), READS.window);
    size_t least = model_skip + read_skip > READS.end_shift    ? READS.window
                   : end_together(walk, model_skip, read_skip) ? 1
                                                               : READS.end_window;
    return count >= least && differences_ahead(walk, model_skip, read_skip, count) <= count / 8;
}

/* Skips the fewest bases of either read that bring them into step, and returns how many; or 0. */
static size_t shift_into_step(CopyWalk *walk)
{
    for (size_t shift = 1; shift <= READS.furthest_shift; shift++) {
        size_t *place = matches_after(walk, shift, 0)   ? &walk->in_model
                        : matches_after(walk, 0, shift) ? &walk->in_read
                                                        : NULL;
        if (place) {
            *place += shift;
            return shift;
        }
    }
    return 0;
}

static bool is_out_of_step(const CopyWalk *walk)
{
    size_t count = MIN(bases_left(walk, 0, 0), READS.window);
    return differences_ahead(walk, 0, 0, count) >
           (count < READS.window && !end_together(walk, 0, 0) ? 0 : MAX(count / 4, 2));
}

static double error_at(const CopyRead *read, size_t at)
{
    return read->called.quality.len ? error_chance(read->called.quality.at[at])
                                    : ERROR_RATES.without_quality;
}

static bool begin_block(CopyWalk *walk)
{
    CopyAlignment *alignment = walk->alignment;
    if (alignment->n_blocks == MAX_COPY_BLOCKS)
        return false;
    alignment->blocks[alignment->n_blocks++] = (CopyBlock){walk->in_read, walk->in_model};
    return true;
}

static bool align_stretch(CopyWalk *walk)
{
    if (is_out_of_step(walk))
        shift_into_step(walk); /* a different start costs nothing */
    if (!begin_block(walk))
        return false;
    for (size_t next_try = 0; walk->score <= walk->limit;) {
        size_t same = KERNEL_CALL(matching_prefix)(walk->model->called.bases.at + walk->in_model,
                                                   walk->read->called.bases.at + walk->in_read,
                                                   bases_left(walk, 0, 0));
        walk->in_model += same;
        walk->in_read += same;
        CopyBlock *block = &walk->alignment->blocks[walk->alignment->n_blocks - 1];
        block->length = walk->in_read - block->in_read;
        if (bases_left(walk, 0, 0) == 0)
            return true;
        if (walk->in_read >= next_try && is_out_of_step(walk)) {
            size_t shift = shift_into_step(walk);
            next_try = walk->in_read + (shift ? 0 : READS.window / 2);
            if (shift) {
                walk->score += READS.indel_score + (double)shift;
                if (!begin_block(walk))
                    return false;
                continue;
            }
        }
        double errors =
            error_at(walk->model, walk->in_model++) + error_at(walk->read, walk->in_read++);
        walk->score += log1p(READS.relatives_differ / errors);
    }
    return false;
}

static size_t read_before_gap(const CopyRead *read)
{
    return read->unread_end ? read->unread_start : read->called.bases.len;
}

bool align_copy(const CopyRead *model, const CopyRead *read, CopyAlignment *alignment)
{
    size_t model_length = model->called.bases.len, read_length = read->called.bases.len;
    CopyWalk walk = {model,
                     read,
                     0,
                     0,
                     read_before_gap(model),
                     read_before_gap(read),
                     .limit = READS.split_score +
                              READS.relatives_differ * (double)MIN(model_length, read_length),
                     .alignment = alignment};
    alignment->n_blocks = 0;
    if (!align_stretch(&walk))
        return false;
    /* What follows an unread run is lined up from the far end. */
    if (model->unread_end || read->unread_end) {
        size_t after = MIN(model_length - model->unread_end, read_length - read->unread_end);
        walk.in_model = (walk.model_end = model_length) - after;
        walk.in_read = (walk.read_end = read_length) - after;
        if (!align_stretch(&walk))
            return false;
    }
    size_t aligned = 0;
    for (size_t i = 0; i < alignment->n_blocks; i++)
        aligned += alignment->blocks[i].length;
    return 2 * aligned >= MIN(model_length, read_length);
}
