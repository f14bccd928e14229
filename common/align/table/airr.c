#include "align/table/airr.h"

#include "align/table/gapped.h"
#include "io/table/cells.h"
#include "io/table/projection.h"
#include "seq/codons.h"
#include "seq/imgt.h"

/* What the groups of cells are made from. */
typedef struct {
    const AirrRow *described;
    const Rearrangement *found;
    GappedRead gapped;
} AirrSource;

/* Cells are many and short, so they are written through a pointer, into room that airr_cells() has
 * made. Each of these functions returns the place after what it wrote. */

/* A number that is not negative, and the letter after it. */
static inline char *put_count(char *out, int64_t value, char after)
{
    out = write_count(out, (uint64_t)value);
    *out = after;
    return out + 1;
}

/* A cell of text that has READ_SLACK after it. */
static inline char *put_text(char *out, Str text)
{
    memcpy(out, text.at, READ_SLACK);
    for (size_t done = READ_SLACK; done < text.len; done += READ_SLACK)
        memcpy(out + done, text.at + done, READ_SLACK);
    out[text.len] = '\t';
    return out + text.len + 1;
}

static char *put_word(char *out, const char *word)
{
    out = stpcpy(out, word);
    *out = '\t';
    return out + 1;
}

static char *put_empty(char *out, size_t count)
{
    return (char *)memset(out, '\t', count) + count;
}

static char *put_bool(char *out, bool known, bool value)
{
    *out = value ? 'T' : 'F';
    return put_empty(out + known, 1);
}

static Str letters(const Rearrangement *found, int start, int end)
{
    return (Str){found->read->letters + start, (size_t)(end - start)};
}

static char *put_calls(char *out, const CallList *calls)
{
    for (size_t i = 0; i < calls->len; i++) {
        out = put_text(out, calls->at[i]->call);
        out[-1] = ',';
    }
    return put_empty(out - (calls->len > 0), 1);
}

static char *cells_calls(const AirrSource *source, char *out)
{
    const Rearrangement *found = source->found;
    const AlignTarget *last = found->j.target ? found->j.target : found->v.target;
    out = put_bool(out, true, found->reverse);
    out = put_word(out, locus_name(last->allele->locus));
    out = put_calls(out, &found->v_calls);
    out = put_calls(out, &found->d.calls);
    return put_calls(out, &found->j_calls);
}

/* TAA, TAG or TGA among the whole codons of [start, end). */
static bool has_stop(const EncodedRead *read, const uint64_t *counted, int start, int end)
{
    const uint64_t every_third = 0x1249249249249249; /* 21 codons */
    for (int at = start; at + 3 <= end; at += 60) {
        uint64_t known = read_bits(counted, at), low = read_bits(read->low, at);
        uint64_t high = read_bits(read->high, at);
        uint64_t a = known & ~low & ~high, g = known & ~low & high, t = known & low & high;
        uint64_t stops = t & ((a >> 1 & (a | g) >> 2) | (g >> 1 & a >> 2));
        if (stops & every_third & (((uint64_t)1 << MIN(end - at - 2, 60)) - 1))
            return true;
    }
    return false;
}

static bool shifts_frame(const AlignPath *path)
{
    return (path_last(path)->diagonal - path->blocks[0].diagonal) % 3 != 0;
}

static char *cells_function(const AirrSource *source, char *out)
{
    const Rearrangement *found = source->found;
    const GeneMatch *v = &found->v, *j = &found->j;
    if (!v->target)
        return put_empty(out, 5);
    const PathBlock *first = v->path.blocks;
    int phase = (first->start - v->target->start - v->target->allele->frame + 3) % 3;
    int end = path_read_end(j->target && !found->junction_unread ? &j->path : &v->path);
    int start = path_read_start(&v->path) + (3 - phase) % 3;
    /* A masked base makes no stop codon, except in the junction, which is shown as it was read. */
    const EncodedRead *read = found->read;
    int cys = found->junction_start + ((start - found->junction_start) % 3 + 3) % 3;
    bool stop = has_stop(read, read->trusted, start, end) ||
                has_stop(read, read->known, cys, found->junction_end);
    bool shifted = shifts_frame(&v->path), in_frame = rearrangement_junction(found).len % 3 == 0;
    out = put_bool(out, !found->failure,
                   in_frame && !stop && !shifted && !found->failure && !shifts_frame(&j->path));
    out = put_bool(out, true, stop);
    out = put_bool(out, !found->failure, in_frame);
    out = put_bool(out, true, shifted);
    /* The J's last base belongs to a codon of the constant region. */
    return put_bool(out, true,
                    j->target && first->start == v->target->start &&
                        !is_gap(v->target->allele->gapped.at[0]) &&
                        path_last(&j->path)->end >= j->target->end - 1);
}

static char *cells_junction(const AirrSource *source, char *out)
{
    if (source->found->failure)
        return put_empty(out, 4);
    Str junction = rearrangement_junction(source->found);
    char *amino_acids = put_text(out, junction);
    size_t count = translate(junction, amino_acids);
    out = put_empty(amino_acids + count, 1);
    out = put_count(out, (int64_t)junction.len, '\t');
    return put_empty(mempcpy(out, amino_acids + 1, count - 2), 1);
}

/* 1-based and closed, from 0-based and half-open. */
static inline char *put_range(char *out, int64_t start, int64_t end)
{
    return put_count(put_count(out, start + 1, '\t'), end, '\t');
}

static char *cells_alignment(const AirrSource *source, char *out)
{
    const GappedRead *gapped = &source->gapped;
    out = put_text(out, (Str){gapped->sequence, (size_t)gapped->len});
    char *masked = put_text(out, (Str){gapped->germline, (size_t)gapped->len});
    out = put_text(masked, (Str){gapped->germline, (size_t)gapped->len});
    memset(masked + gapped->d.start, 'N', (size_t)(gapped->d.end - gapped->d.start));
    const AlignedRange *spans[] = {&gapped->v, &gapped->d, &gapped->j};
    for (size_t i = 0; i < COUNT_OF(spans); i++)
        out = spans[i]->end ? put_range(out, spans[i]->start, spans[i]->end) : put_empty(out, 2);
    return out;
}

static inline char *put_operation(char *out, int64_t count, char operation)
{
    char *after = put_count(out, MAX(count, 0), operation);
    return count > 0 ? after : out;
}

/* A fraction from 0 to 1, to four decimals; 1 has none. */
static char *put_fraction(char *out, double value)
{
    if (!isnan(value))
        out = write_fixed(out, value, 4) - (value >= 0.99995 ? strlen(".0000") : 0);
    return put_empty(out, 1);
}

static double identity_of(MismatchCount counts, const AlignPath *path)
{
    int columns = counts.compared;
    for (int i = 1; i < path->n_blocks; i++)
        columns += abs(path->blocks[i].diagonal - path->blocks[i - 1].diagonal);
    return counts.compared ? (double)(counts.compared - counts.mismatches) / columns : NAN;
}

double airr_identity(const EncodedRead *read, const GeneMatch *match)
{
    return identity_of(KERNEL_CALL(path_mismatches)(read, match->target, &match->path),
                       &match->path);
}

/* A segment's cells but for its range in the germline. The path's positions are `origin` above
 * those of the allele's bases. */
static char *put_segment(char *out, const Rearrangement *found, const Allele *allele,
                         const AlignPath *path, int origin, double identity)
{
    const PathBlock *first = path->blocks, *last = path_last(path);
    int64_t start = found->offset + path_read_start(path),
            end = found->offset + path_read_end(path);
    out = put_operation(out, start, 'S');
    out = put_operation(out, first->start - origin, 'N');
    for (const PathBlock *block = first; block <= last; block++) {
        if (block > first) {
            int deleted = block->start - block[-1].end;
            out = put_operation(out, deleted, 'D');
            out = put_operation(out, deleted + block->diagonal - block[-1].diagonal, 'I');
        }
        out = put_operation(out, block->end - block->start, 'M');
    }
    out = put_operation(out, (int64_t)found->sequence.len - end, 'S');
    out = put_operation(out, (int64_t)allele->bases.len - (last->end - origin), 'N');
    return put_range(put_fraction(put_empty(out, 1), identity), start, end);
}

/* A V is counted in IMGT columns from the first, as in Change-O, whose tools rely on it. */
static char *cells_v(const AirrSource *source, char *out)
{
    const GeneMatch *v = &source->found->v;
    if (!v->target)
        return put_empty(out, 6);
    out = put_segment(out, source->found, v->target->allele, &v->path, v->target->start,
                      source->described->v_identity);
    return put_range(out, 0, source->gapped.v.end);
}

static char *put_path(char *out, const Rearrangement *found, const Allele *allele,
                      const AlignPath *path, double identity)
{
    out = put_segment(out, found, allele, path, 0, identity);
    return put_range(out, path->blocks[0].start, path_last(path)->end);
}

static char *cells_d(const AirrSource *source, char *out)
{
    const DMatch *d = &source->found->d;
    if (!d->calls.len)
        return put_empty(out, 6);
    AlignPath path;
    path_set_straight(&path, d->block);
    return put_path(out, source->found, d->calls.at[0], &path, identity_of(d->counts, &path));
}

static char *cells_j(const AirrSource *source, char *out)
{
    const GeneMatch *j = &source->found->j;
    if (!j->target)
        return put_empty(out, 6);
    return put_path(out, source->found, j->target->allele, &j->path,
                    airr_identity(source->found->read, j));
}

static char *cells_constant(const AirrSource *source, char *out)
{
    const CMatch *c = &source->found->c;
    if (!c->calls.len)
        return put_empty(out, 7);
    out = put_calls(out, &c->calls);
    return put_path(out, source->found, c->calls.at[0], &c->path, identity_of(c->counts, &c->path));
}

static char *put_bits(char *out, const GeneMatch *match)
{
    return put_empty(match->target ? write_fixed(out, match->score / M_LN2, 0) : out, 1);
}

static char *cells_scores(const AirrSource *source, char *out)
{
    const Rearrangement *found = source->found;
    out = put_bits(put_bits(out, &found->v), &found->j);
    return put_fraction(out, found->d.calls.len ? found->d.probability : NAN);
}

static char *put_insertion(char *out, const Rearrangement *found, int start, int end)
{
    return put_count(put_text(out, letters(found, start, end)), end - start, '\t');
}

static char *cells_insertions(const AirrSource *source, char *out)
{
    const Rearrangement *found = source->found;
    if (!found->j.target || found->junction_unread || (!found->v.target && !found->d.calls.len))
        return put_empty(out, 4);
    const PathBlock *d = &found->d.block;
    int j_start = path_read_start(&found->j.path), d_start = j_start, d_end = j_start;
    if (found->d.calls.len) {
        d_start = d->start + d->diagonal;
        d_end = d->end + d->diagonal;
    }
    out = found->v.target ? put_insertion(out, found, path_read_end(&found->v.path), d_start)
                          : put_empty(out, 2);
    return put_insertion(out, found, d_end, j_start);
}

static char *put_region(char *out, const Rearrangement *found, int start, int end)
{
    if (start >= end)
        return put_empty(out, 3);
    return put_range(put_text(out, letters(found, start, end)), found->offset + start,
                     found->offset + end);
}

static char *cells_regions(const AirrSource *source, char *out)
{
    const Rearrangement *found = source->found;
    const GeneMatch *v = &found->v, *j = &found->j;
    int start = v->target ? path_read_start(&v->path) : 0;
    for (size_t i = 0; i < IMGT_V_REGIONS; i++) {
        int end = start;
        if (v->target) {
            int position = IMGT_REGION_ENDS[i] == IMGT_FWR3_END
                               ? v->target->core_end
                               : target_position(v->target, IMGT_REGION_ENDS[i]);
            end = MAX(start, MIN(path_locate(&v->path, position), path_read_end(&v->path)));
        }
        if (IMGT_REGION_ENDS[i] == IMGT_FWR3_END && !found->failure)
            end = found->junction_start + 3;
        out = put_region(out, found, start, end);
        start = end;
    }
    out = put_region(out, found, found->junction_start + 3, found->junction_end - 3);
    if (!j->target || j->target->anchor == NO_ANCHOR)
        return put_empty(out, 3);
    return put_region(out, found, MAX(path_locate(&j->path, j->target->anchor), 0),
                      path_read_end(&j->path));
}

static char *cell_failure(const AirrSource *source, char *out)
{
    return put_word(out, source->found->failure ? source->found->failure : "");
}

static char *cells_isotype(const AirrSource *source, char *out)
{
    Isotype isotype = source->described->isotype;
    char name[] = {'I', 'G', 'H', isotype.letter};
    out = put_empty(mempcpy(out, name, isotype.letter ? sizeof name : 0), 1);
    out = mempcpy(out, name, isotype.subclass.len ? sizeof name : 0);
    for (size_t i = 0; i < isotype.subclass.len; i++)
        *out++ = ascii_upper(isotype.subclass.at[i]);
    return put_empty(out, 1);
}

static char *cell_chimeric(const AirrSource *source, char *out)
{
    return put_bool(out, source->found->v.target, source->described->chimeric);
}

/* After v_errors, which airr_cells() writes. */
static char *cells_evidence(const AirrSource *source, char *out)
{
    out = put_count(out, source->found->primer_lengths[END_5], '\t');
    out = put_count(out, source->found->primer_lengths[END_3], '\t');
    return put_word(out, locus_name(source->found->second_locus));
}

#define SEGMENT_COLUMNS(x)                                                                         \
    x "_cigar", x "_identity", x "_sequence_start", x "_sequence_end", x "_germline_start",        \
        x "_germline_end"
#define REGION_COLUMNS(x) x, x "_start", x "_end"
#define NAMES(...)                                                                                 \
    (const char *const[]){__VA_ARGS__}, sizeof(const char *[]){__VA_ARGS__} / sizeof(char *)

static const struct {
    char *(*write)(const AirrSource *source, char *out);
    const char *const *names;
    size_t count;
    bool without_genes; /* has cells for a read with neither a V nor a J */
} GROUPS[N_AIRR_GROUPS] = {
    [AIRR_CALLS] = {cells_calls, NAMES("rev_comp", "locus", "v_call", "d_call", "j_call")},
    [AIRR_FUNCTION] = {cells_function, NAMES("productive", "stop_codon", "vj_in_frame",
                                             "v_frameshift", "complete_vdj")},
    [AIRR_JUNCTION] = {cells_junction,
                       NAMES("junction", "junction_aa", "junction_length", "cdr3_aa")},
    [AIRR_ALIGNMENT] = {cells_alignment,
                        NAMES("sequence_alignment", "germline_alignment",
                              "germline_alignment_d_mask", "v_alignment_start", "v_alignment_end",
                              "d_alignment_start", "d_alignment_end", "j_alignment_start",
                              "j_alignment_end")},
    [AIRR_V] = {cells_v, NAMES(SEGMENT_COLUMNS("v"))},
    [AIRR_D] = {cells_d, NAMES(SEGMENT_COLUMNS("d"))},
    [AIRR_J] = {cells_j, NAMES(SEGMENT_COLUMNS("j"))},
    [AIRR_SCORES] = {cells_scores, NAMES("v_score", "j_score", "d_probability")},
    [AIRR_INSERTIONS] = {cells_insertions, NAMES("np1", "np1_length", "np2", "np2_length")},
    [AIRR_REGIONS] = {cells_regions,
                      NAMES(REGION_COLUMNS("fwr1"), REGION_COLUMNS("cdr1"), REGION_COLUMNS("fwr2"),
                            REGION_COLUMNS("cdr2"), REGION_COLUMNS("fwr3"), REGION_COLUMNS("cdr3"),
                            REGION_COLUMNS("fwr4"))},
    [AIRR_FAILURE] = {cell_failure, NAMES("fail_reason"), true},
    [AIRR_CONSTANT] = {cells_constant, NAMES("c_call", SEGMENT_COLUMNS("c"))},
    [AIRR_ISOTYPE] = {cells_isotype, NAMES("isotype", "subclass"), true},
    [AIRR_CHIMERIC] = {cell_chimeric, NAMES("chimeric")},
    [AIRR_EVIDENCE] = {cells_evidence,
                       NAMES("v_errors", "v_primer_length", "j_primer_length", "second_locus")}};

void airr_layout_init(AirrLayout *layout, Table *table, bool with_constant, const char *chosen)
{
    *layout = (AirrLayout){0};
    for (AirrGroup group = 0; group < N_AIRR_GROUPS; group++) {
        const char *const *names = GROUPS[group].names;
        bool wanted = !chosen;
        for (size_t i = 0; i < GROUPS[group].count && !wanted; i++)
            wanted = is_chosen(chosen, names[i]);
        if (!wanted || (group == AIRR_CONSTANT && !with_constant && !chosen))
            continue;
        layout->groups |= 1u << group;
        for (size_t i = 0; i < GROUPS[group].count; i++) {
            vec_push(&layout->names, names[i]);
            vec_push(&layout->old_columns, table_find(table, names[i]));
        }
    }
}

void airr_layout_free(AirrLayout *layout)
{
    vec_free(&layout->names);
    vec_free(&layout->old_columns);
}

/* No group of cells is longer. */
static size_t most_bytes(const AirrRow *described)
{
    const Rearrangement *found = described->found;
    const CallList *lists[] = {&found->v_calls, &found->d.calls, &found->j_calls, &found->c.calls};
    size_t bytes = 2 * READ_WINDOW + described->isotype.subclass.len;
    for (size_t list = 0; list < COUNT_OF(lists); list++)
        for (size_t i = 0; i < lists[list]->len; i++)
            bytes += lists[list]->at[i]->call.len + 1;
    return bytes;
}

void airr_cells(const AirrLayout *layout, const AirrRow *described, Buf *out)
{
    AirrSource source; /* not zeroed, since it is large */
    source.described = described;
    source.found = described->found;
    if (airr_writes(layout, AIRR_ALIGNMENT) || airr_writes(layout, AIRR_V))
        gapped_build(&source.gapped, source.found);
    bool has_genes = source.found->v.target || source.found->j.target;
    size_t room = most_bytes(described);
    const int *old = layout->old_columns.at;
    for (AirrGroup group = 0; group < N_AIRR_GROUPS; group++) {
        if (!airr_writes(layout, group))
            continue;
        if (group == AIRR_CONSTANT && described->keeps_constant) {
            for (size_t i = 0; i < GROUPS[group].count; i++)
                cell_str(out, row_text(described->row, old[i]));
        } else if (has_genes || GROUPS[group].without_genes) {
            if (group == AIRR_EVIDENCE)
                cell_digits(out, described->v_errors, 4);
            char *end = GROUPS[group].write(&source, buf_room(out, room));
            out->len = (size_t)(end - out->at);
        } else {
            cells_empty(out, GROUPS[group].count);
        }
        old += GROUPS[group].count;
    }
}

void airr_old_cells(const AirrLayout *layout, const Row *row, const char *reason, Buf *out)
{
    for (size_t i = 0; i < layout->names.len; i++)
        cell_str(out, layout->names.at[i] == GROUPS[AIRR_FAILURE].names[0]
                          ? str_of(reason)
                          : row_text(row, layout->old_columns.at[i]));
}
