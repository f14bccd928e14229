#include "reads/layout/trim.h"

#include "seq/bases.h"

/* An indel in what comes before a primer moves it by up to SLIP bases. Only a primer this long is
 * looked for there. */
enum { SLIP = 2, SLIPPING_PRIMER = 12 };

enum { QUICKLY_TURNED = 32 }; /* bases; fewer do not fill a vector */

typedef struct {
    size_t length;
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
    if (!match.oligo && part->length >= SLIPPING_PRIMER)
        match = KERNEL_CALL(oligos_find)(set->at, set->len, letters, start - MIN(start, SLIP),
                                         start + part->stagger + SLIP);
    return match;
}

static void cut_end(const LayoutEnd *end, Str bases, bool from_right, EndCut *cut)
{
    char letters[MAX_REACH + MAX_PARTS * SLIP + MAX_OLIGO + 1];
    size_t reach = end->n_parts ? MAX(layout_reach(end) + end->n_parts * SLIP, QUICKLY_TURNED) : 0;
    size_t count = MIN(bases.len, reach);
    memset(letters + count, 0, reach - count + MAX_OLIGO);
    if (from_right)
        reverse_complement(str_slice(bases, bases.len - count, bases.len), letters);
    else if (count)
        memcpy(letters, bases.at, count);

    size_t starts[MAX_PARTS];
    cut->length = cut->umi_length = 0;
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

static int cut_ends(const Layout *layout, Str bases, bool reverse, EndCut cuts[2])
{
    cut_end(&layout->ends[END_V], bases, reverse, &cuts[END_V]);
    cut_end(&layout->ends[END_C], bases, !reverse, &cuts[END_C]);
    return cuts[END_V].score + cuts[END_C].score;
}

static CalledBases slice_read(CalledBases read, size_t start, size_t end)
{
    return (CalledBases){str_slice(read.bases, start, end), str_slice(read.quality, start, end)};
}

static CalledBases turn_read(CalledBases read, Buf *room)
{
    char *bases = buf_room(room, read.bases.len + read.quality.len),
         *quality = bases + read.bases.len;
    reverse_complement(read.bases, bases);
    reverse_text(read.quality, quality);
    return (CalledBases){{bases, read.bases.len}, {quality, read.quality.len}};
}

/* NULL unless the read has a junction. */
static const Rearrangement *find_genes(const Aligner *aligner, Str bases, TrimmedRead *trimmed)
{
    if (!aligner)
        return NULL;
    if (!trimmed->workspace)
        trimmed->workspace = workspace_new();
    const Rearrangement *found = align_read(aligner, trimmed->workspace, bases, ALIGN_JUNCTION);
    return found->failure ? NULL : found;
}

void trim_read(const Layout *layout, const Aligner *aligner, CalledBases read, Str index,
               TrimmedRead *trimmed)
{
    *trimmed = (TrimmedRead){read, .umi = trimmed->umi, .turned = trimmed->turned,
                             .workspace = trimmed->workspace};
    trimmed->umi.len = 0;
    EndCut strands[2][2], in_index;
    bool reverse = layout->strand == STRAND_REVERSE;
    int score = cut_ends(layout, read.bases, reverse, strands[reverse]);
    int anchors = layout_has_anchor(&layout->ends[END_V]) + layout_has_anchor(&layout->ends[END_C]);
    if (layout->strand == STRAND_EITHER || (anchors == 2 && score == 0)) {
        int other = cut_ends(layout, read.bases, !reverse, strands[!reverse]);
        reverse ^= other > score;
        trimmed->without_oligos = score == 0 && other == 0;
    }
    if (trimmed->without_oligos) {
        const Rearrangement *found = find_genes(aligner, read.bases, trimmed);
        if (!found) {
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
    size_t length = read.bases.len;
    trimmed->read =
        reverse ? turn_read(slice_read(read, c->length, length - v->length), &trimmed->turned)
                : slice_read(read, v->length, length - c->length);
}

void trimmed_read_free(TrimmedRead *trimmed)
{
    buf_free(&trimmed->umi);
    buf_free(&trimmed->turned);
    if (trimmed->workspace)
        workspace_free(trimmed->workspace);
}
