#include "align/compare/path.h"

static void cut_both(AlignPath *path, int start, int end, int read_start, int read_end)
{
    int kept = 0;
    for (int i = 0; i < path->n_blocks; i++) {
        PathBlock block = path->blocks[i];
        block.start = MAX(block.start, MAX(start, read_start - block.diagonal));
        block.end = MIN(block.end, MIN(end, read_end - block.diagonal));
        if (block.start < block.end)
            path->blocks[kept++] = block;
    }
    path->n_blocks = kept;
}

void path_cut(AlignPath *path, int start, int end, const EncodedRead *read)
{
    cut_both(path, start, end, 0, read->len);
}

void path_cut_read(AlignPath *path, int start, int end)
{
    cut_both(path, 0, MAX_TARGET, start, end);
}

int path_locate(const AlignPath *path, int position)
{
    int i = 0;
    while (i + 1 < path->n_blocks && position >= path->blocks[i].end)
        i++;
    const PathBlock *block = &path->blocks[i];
    return (i ? MAX(position, block->start) : position) + block->diagonal;
}

/* In nats. */
static float path_penalty(const AlignPath *path, const AlignTarget *target, const EncodedRead *read,
                          int free_start)
{
    int units = 0;
    for (int i = 1; i < path->n_blocks; i++)
        units +=
            MIN(ALIGN.gap.usual.open + ALIGN.gap.usual.extend * abs(path->blocks[i].diagonal -
                                                                    path->blocks[i - 1].diagonal),
                ALIGN.gap.any_length.open);
    if (path->blocks[0].start > target->core_start && path_read_start(path) > free_start)
        units += ALIGN.gap.clip;
    if (path_last(path)->end < target->core_end && path_read_end(path) < read->len)
        units += ALIGN.gap.clip;
    return (float)units / UNITS_PER_NAT;
}

static void drop_first(AlignPath *path)
{
    memmove(path->blocks, path->blocks + 1, (size_t)--path->n_blocks * sizeof *path->blocks);
}

static int mismatches_in(PathBlock block, const AlignTarget *target, const EncodedRead *read)
{
    int mismatches = 0;
    for (int at = block.start; at < block.end; at++) {
        uint8_t ours = read_codes(read)[at + block.diagonal], theirs = target->codes[at];
        mismatches += ours != theirs && (ours | theirs) < BASE_OTHER;
    }
    return mismatches;
}

/* Whether the block is too little to show a gap beside it: matches less mismatches are counted. */
static bool is_short(PathBlock block, const AlignTarget *target, const EncodedRead *read)
{
    return block.end - block.start - 2 * mismatches_in(block, target, read) < ALIGN.gap.least_flank;
}

/* A changed codon is shown as substitutions, and anything worse is clipped. */
static void straighten_start(PathBlock *block, const AlignTarget *target, const EncodedRead *read)
{
    PathBlock before = {MAX(target->start, -block->diagonal), block->start, block->diagonal};
    if (mismatches_in(before, target, read) <= 3)
        block->start = before.start;
}

/* N bases may repeat the V's tail, so a gap within a Cys that needs none is the junction's. */
static void straighten_cys(AlignPath *path, const AlignTarget *target, const EncodedRead *read)
{
    if (path->n_blocks < 2)
        return;
    PathBlock *before = &path->blocks[path->n_blocks - 2];
    PathBlock cys = {target->core_end - 3, target->core_end, before->diagonal};
    if (before->end >= cys.start && !mismatches_in(cys, target, read)) {
        before->end = MAX(before->end, cys.end);
        path->n_blocks--;
    }
}

/* The ends of a gene are changed far more often than its middle: by primers, by cloning, and where
 * the leader is spliced on. A gap that lets a few such bases match by chance would shift the frame.
 */
void path_settle_ends(AlignPath *path, const AlignTarget *target, const EncodedRead *read)
{
    path_cut(path, target->start, target->end, read);
    int n_blocks = path->n_blocks;
    bool is_v = target->allele->segment == 'V';
    while (is_v && path->n_blocks > 1 && is_short(path->blocks[0], target, read))
        drop_first(path);
    if (path->n_blocks < n_blocks)
        straighten_start(path->blocks, target, read);
    if (is_v)
        straighten_cys(path, target, read);
    /* A gap near the Cys has the junction beyond it. */
    while (path->n_blocks > 1 && is_short(*path_last(path), target, read) &&
           (!is_v || path_read_end(path) == read->len))
        path->n_blocks--;
    if (path->n_blocks < n_blocks)
        path->penalty = path_penalty(path, target, read, 0);
}

void path_forget_primer(AlignPath *path, const AlignTarget *target, const EncodedRead *read,
                        int primer_end)
{
    int start = path_read_start(path);
    if (start > primer_end || !primer_end)
        return;
    while (path->n_blocks > 1 && path->blocks[0].end + path->blocks[0].diagonal <= primer_end)
        drop_first(path);
    PathBlock *first = path->blocks;
    first->start = MAX(start - first->diagonal, target->start);
    path->penalty = path_penalty(path, target, read, primer_end);
}
