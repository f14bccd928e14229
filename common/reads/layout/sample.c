#include "reads/layout/sample.h"

#include "base/dict.h"
#include "base/hash.h"
#include "base/threads.h"
#include "seq/bases.h"

/* Sizes, which bound the time and memory. So many repeats fix a share of them to 0.03. */
enum { MOST_REPEATS = 300, BATCH = 256 };

typedef struct {
    CalledBases read;
    Str index;
    bool usable, reverse;
    uint64_t keys[3]; /* hashes of each two thirds of its junction, so that one has no read error */
    SampledEnd ends[LAYOUT_ENDS];
} PreviewedRead;

typedef struct {
    const ReadColumns *columns;
    int index;
    PreviewedRead batch[BATCH];
    size_t count;
    Arena text;
    Workspace *workspaces[MAX_THREADS];
    Dict keys;
    VEC(uint32_t) first_reads; /* by key */
    ReadSample sample;
} Sampler;

static void load_end(SampledEnd *end, CalledBases read, bool from_right)
{
    *end = (SampledEnd){0};
    size_t length = read.bases.len, count = MIN(length, SAMPLED_BASES);
    memset(end->quality, usual_quality(), count);
    if (from_right) {
        turn_read(slice_read(read, length - count, length), end->bases, end->quality);
    } else {
        memcpy(end->bases, read.bases.at, count);
        memcpy(end->quality, read.quality.at, MIN(read.quality.len, count));
    }
}

/* Lays a gene along the end, from `start` on, and turned over if the end is the C end. */
static void lay_gene(SampledEnd *end, Str gene, int start, bool turned)
{
    for (int i = MAX(-start, 0); i < (int)gene.len && start + i < SAMPLED_BASES; i++)
        end->germline[start + i] =
            (char)(turned ? base_complement(gene.at[gene.len - 1 - (size_t)i]) : gene.at[i]);
}

static void describe_v_end(const Rearrangement *found, SampledEnd *end)
{
    end->gene_start = path_locate(&found->v.path, found->v.target->start);
    end->known_start = path_read_start(&found->v.path);
    end->junction_start = found->junction_start;
    lay_gene(end, found->v.target->allele->bases, end->gene_start, false);
}

static void describe_c_end(const Rearrangement *found, SampledEnd *end)
{
    int length = found->read->len;
    end->gene_start = length - 1 - path_locate(&found->j.path, found->j.target->end - 1);
    end->known_start = length - path_read_end(&found->j.path);
    end->junction_start = length - found->junction_end;
    if (found->c.calls.len) {
        Str gene = found->c.calls.at[0]->bases;
        end->known_start =
            length - path_last(&found->c.path)->end - path_last(&found->c.path)->diagonal;
        lay_gene(end, gene, length - (int)gene.len - path_last(&found->c.path)->diagonal, true);
    }
    lay_gene(end, found->j.target->allele->bases, end->gene_start, true);
}

static void describe_read(void *context, size_t item, size_t worker)
{
    Sampler *sampler = context;
    PreviewedRead *seen = &sampler->batch[item];
    Str bases = seen->read.bases;
    const Rearrangement *found = find_rearrangement(&sampler->workspaces[worker], bases);
    /* A read with IMGT gaps, or too long for an amplicon, is not as it was sequenced. */
    seen->usable = !found->failure && str_find(bases, '.') == bases.len &&
                   str_find(bases, '-') == bases.len && bases.len < READ_WINDOW;
    if (!seen->usable)
        return;
    seen->reverse = found->reverse;
    load_end(&seen->ends[END_V], seen->read, found->reverse);
    load_end(&seen->ends[END_C], seen->read, !found->reverse);
    load_end(&seen->ends[END_INDEX], (CalledBases){seen->index, STR("")}, false);
    describe_v_end(found, &seen->ends[END_V]);
    describe_c_end(found, &seen->ends[END_C]);
    Str junction = rearrangement_junction(found);
    for (size_t third = 0; third < 3; third++)
        seen->keys[third] = hash_combine(
            hash_bytes(str_slice(junction, 0, third * junction.len / 3)),
            hash_bytes(str_slice(junction, (third + 1) * junction.len / 3, junction.len)));
}

static void add_read(Sampler *sampler, const PreviewedRead *seen)
{
    ReadSample *sample = &sampler->sample;
    uint32_t first = (uint32_t)sample->ends[END_V].len;
    for (size_t i = 0; i < COUNT_OF(seen->keys); i++) {
        uint32_t key =
            dict_add(&sampler->keys, (Str){(const char *)&seen->keys[i], sizeof *seen->keys});
        first = key < sampler->first_reads.len ? sampler->first_reads.at[key] : first;
    }
    while (sampler->first_reads.len < sampler->keys.keys.len)
        vec_push(&sampler->first_reads, first);
    bool repeat = first < sample->ends[END_V].len;
    if (repeat && sample->repeated.len == MOST_REPEATS)
        return;
    if (repeat)
        vec_push(&sample->repeated, first);
    else
        sample->reversed += seen->reverse;
    for (size_t end = 0; end < (sampler->index == NO_COLUMN ? END_INDEX : LAYOUT_ENDS); end++)
        vec_push(repeat ? &sample->repeats[end] : &sample->ends[end], seen->ends[end]);
}

static void add_batch(Sampler *sampler)
{
    parallel_for(sampler->count, describe_read, sampler);
    for (size_t i = 0; i < sampler->count; i++)
        if (sampler->batch[i].usable && sampler->sample.ends[END_V].len < READS.sample_molecules)
            add_read(sampler, &sampler->batch[i]);
    sampler->count = 0;
    arena_reset(&sampler->text);
}

static bool see_read(void *context, const Row *row)
{
    Sampler *sampler = context;
    ReadSample *sample = &sampler->sample;
    if (row_text(row, sampler->columns->failure).len == 0) {
        PreviewedRead *seen = &sampler->batch[sampler->count++];
        seen->read = keep_read(&sampler->text, read_of_row(sampler->columns, row));
        seen->index = str_keep(&sampler->text, row_text(row, sampler->index));
    }
    if (sampler->count == BATCH)
        add_batch(sampler);
    return ++sample->rows < READS.sample_rows && sample->ends[END_V].len < READS.sample_molecules;
}

ReadSample sample_reads(Table *table, const ReadColumns *columns, int index)
{
    Sampler *sampler = xcalloc(1, sizeof *sampler);
    sampler->columns = columns;
    sampler->index = index;
    table_preview(table, see_read, sampler);
    add_batch(sampler);
    ReadSample sample = sampler->sample;
    sample.with_quality = columns->quality != NO_COLUMN;
    for (size_t i = 0; i < thread_count(); i++)
        if (sampler->workspaces[i])
            workspace_free(sampler->workspaces[i]);
    arena_free(&sampler->text);
    dict_free(&sampler->keys);
    vec_free(&sampler->first_reads);
    free(sampler);
    return sample;
}

void read_sample_free(ReadSample *sample)
{
    for (size_t end = 0; end < LAYOUT_ENDS; end++) {
        vec_free(&sample->ends[end]);
        vec_free(&sample->repeats[end]);
    }
    vec_free(&sample->repeated);
}

uint64_t sampled_word(const SampledEnd *end, int column, int length)
{
    uint64_t word = 0;
    for (int i = 0; i < length; i++) {
        unsigned code = base_code(sampled_base(end, column + i));
        if (code == BASE_OTHER)
            return NO_WORD;
        word = word << 2 | code;
    }
    return word;
}

OligoMatch sampled_match(const SampledEnd *end, const Oligo *oligos, size_t count, size_t stagger)
{
    size_t cursor = (size_t)end->cursor;
    if (cursor + stagger > SAMPLED_BASES)
        return (OligoMatch){0};
    return KERNEL_CALL(oligos_find)(oligos, count, end->bases + cursor, 0, stagger);
}

double share_found(const SampledEnds *reads, const Oligos *oligos, size_t stagger)
{
    size_t found = 0;
    for (size_t i = 0; i < reads->len; i++)
        found += sampled_match(&reads->at[i], oligos->at, oligos->len, stagger).oligo != NULL;
    return (double)found / (double)MAX(reads->len, 1);
}
