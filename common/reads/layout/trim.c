#include "reads/layout/layout.h"

#include "seq/bases.h"
#include "seq/lanes.h"

typedef struct {
    size_t length, doubtful;
    int score; /* of the anchors that were found */
    const Oligo *last;
    size_t umi_length;
    char umi[MAX_REACH];
} EndCut;

static OligoMatch find_part(const LayoutPart *part, const char *letters, size_t start)
{
    const Oligos *set = &part->oligos;
    OligoMatch match =
        KERNEL_CALL(oligos_find)(set->at, set->len, letters, start, start + part->stagger);
    if (!match.oligo && part->length >= READS.least_adapter)
        match = KERNEL_CALL(oligos_find)(set->at, set->len, letters, start - MIN(start, READS.slip),
                                         start + part->stagger + READS.slip);
    return match;
}

static void cut_end(const LayoutEnd *end, Str bases, bool from_right, EndCut *cut)
{
    char letters[2 * MAX_REACH + MAX_OLIGO]; /* with room for every part to slip */
    /* reverse_complement() is fast from one whole vector on. */
    size_t reach = end->n_parts ? MAX(layout_reach(end) + end->n_parts * READS.slip, LANES) : 0;
    size_t count = MIN(bases.len, reach);
    memset(letters + count, 0, reach - count + MAX_OLIGO);
    if (from_right)
        reverse_complement(str_slice(bases, bases.len - count, bases.len), letters);
    else if (count)
        memcpy(letters, bases.at, count);

    size_t starts[MAX_PARTS];
    cut->length = cut->doubtful = cut->umi_length = 0;
    cut->score = 0;
    cut->last = NULL;
    for (size_t i = 0; i < end->n_parts; i++) {
        const LayoutPart *part = &end->parts[i];
        starts[i] = cut->length;
        OligoMatch match = {0};
        if (part->kind == PART_OLIGOS)
            match = find_part(part, letters, cut->length);
        for (size_t moved = i - part->shifted; moved < i && match.start > cut->length; moved++)
            starts[moved] += match.start - cut->length;
        cut->last = match.oligo;
        cut->doubtful = match.oligo ? match.oligo->doubtful : part->doubtful;
        cut->length = match.oligo ? match.start + match.oligo->length
                                  : cut->length + part->stagger + part->length;
        if (match.oligo && match.oligo->length >= ANCHOR_BASES)
            cut->score += match.score;
    }
    for (size_t i = 0; i < end->n_parts; i++) {
        const LayoutPart *part = &end->parts[i];
        if (part->kind == PART_UMI && starts[i] + part->length <= count) {
            memcpy(cut->umi + cut->umi_length, letters + starts[i], part->length);
            cut->umi_length += part->length;
        }
    }
}

bool have_same_umi(const LayoutEnd *end, Str one, Str other)
{
    EndCut a, b;
    cut_end(end, one, false, &a);
    cut_end(end, other, false, &b);
    return str_equal((Str){a.umi, a.umi_length}, (Str){b.umi, b.umi_length});
}

static int cut_ends(const Layout *layout, CalledBases read, bool reverse, EndCut cuts[2])
{
    cut_end(&layout->ends[END_V], read.bases, reverse, &cuts[END_V]);
    cut_end(&layout->ends[END_C], read.bases, !reverse, &cuts[END_C]);
    for (EndCut *cut = cuts; !read.quality.len && cut < cuts + 2; cut++)
        cut->length += cut->doubtful;
    return cuts[END_V].score + cuts[END_C].score;
}

/* What lies between the cuts, from V to C. */
static CalledBases between_cuts(CalledBases read, const EndCut *v, const EndCut *c, bool reverse,
                                Buf *room)
{
    read = slice_read(read, (reverse ? c : v)->length, read.bases.len - (reverse ? v : c)->length);
    size_t length = read.quality.len;
    char *quality = buf_room(room, length + read.bases.len);
    if (reverse)
        read = turn_read(read, quality + length, quality);
    else if (length && v->doubtful + c->doubtful)
        read.quality.at = memcpy(quality, read.quality.at, length);
    memset(quality, DOUBTFUL_QUALITY, MIN(v->doubtful, length));
    memset(quality + length - MIN(c->doubtful, length), DOUBTFUL_QUALITY, MIN(c->doubtful, length));
    return read;
}

void trim_read(const Layout *layout, CalledBases read, Str index, TrimmedRead *trimmed)
{
    *trimmed = (TrimmedRead){read, .umi = trimmed->umi, .turned = trimmed->turned,
                             .workspace = trimmed->workspace};
    trimmed->umi.len = 0;
    EndCut strands[2][2], in_index;
    bool reverse = layout->strand == STRAND_REVERSE;
    int score = cut_ends(layout, read, reverse, strands[reverse]);
    if (layout->strand == STRAND_EITHER || (score == 0 && layout_anchored_ends(layout) == 2)) {
        int other = cut_ends(layout, read, !reverse, strands[!reverse]);
        reverse ^= other > score;
        trimmed->without_oligos = score == 0 && other == 0;
    }
    if (trimmed->without_oligos) {
        const Rearrangement *found = find_rearrangement(&trimmed->workspace, read.bases);
        if (found->failure) {
            trimmed->failure = "none of the library's primers, and no junction";
            return;
        }
        reverse = found->reverse;
    }
    const EndCut *v = &strands[reverse][END_V], *c = &strands[reverse][END_C];
    if (layout_cuts(layout) && v->length + c->length + READS.least_insert > read.bases.len) {
        trimmed->failure = "hardly a base between the primers";
        return;
    }
    cut_end(&layout->ends[END_INDEX], index, false, &in_index);
    buf_str(&trimmed->umi, (Str){in_index.umi, in_index.umi_length});
    buf_str(&trimmed->umi, (Str){v->umi, v->umi_length});
    buf_str(&trimmed->umi, (Str){c->umi, c->umi_length});
    trimmed->c_primer = c->last;
    trimmed->read = between_cuts(read, v, c, reverse, &trimmed->turned);
}

void trimmed_read_free(TrimmedRead *trimmed)
{
    buf_free(&trimmed->umi);
    buf_free(&trimmed->turned);
    if (trimmed->workspace)
        workspace_free(trimmed->workspace);
}
