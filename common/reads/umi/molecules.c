#include "reads/umi/molecules.h"

#include "base/dict.h"
#include "base/sort.h"
#include "base/threads.h"
#include "io/table/rows.h"
#include "io/table/writers.h"
#include "reads/umi/families.h"
#include "seq/bases.h"

#include <stdatomic.h>

enum { SHARD_BITS = 9, SHARDS = 1 << SHARD_BITS, FIRST_SHARDS = SHARDS / 16, WRITE_STEP = 256 };

typedef struct {
    uint64_t offset;
    size_t bytes;
} SpilledRun;

/* The records of the reads that one thread took. */
typedef struct {
    size_t room, held; /* bytes */
    char *recent;      /* those that are held, as they came */
    Spool spool;
    struct {
        VEC(SpilledRun) runs;
        VEC(Str) recent;
    } at[SHARDS];
    Buf line, group;
    uint64_t rows, without_umi, spilled;
} UmiShards;

typedef struct {
    const MoleculeSettings *settings;
    ReadColumns input;
    int umi, count, duplicates;
    Projection *projection;
    LineColumns line;

    VEC(UmiShards) shards; /* by thread */
    size_t next_shard, end_shard;
    ShardFamilies *work;
    UmiFamilies families;
    uint32_t *parents;
    Bins children; /* by parent */
    MoleculeCounts counts;
    atomic_uint_fast64_t too_few;
} MoleculeRun;

/* An N stands for A, and so is at most one error. The + or - of a dual UMI is passed over. */
static PackedUmi pack_umi(Str umi, Str group)
{
    PackedUmi packed = {.group = group.len ? (uint32_t)hash_bytes(group) : 0};
    for (size_t i = 0; i < umi.len; i++) {
        unsigned code = ascii_upper(umi.at[i]) == 'N' ? BASE_A : base_code(umi.at[i]);
        if (umi.at[i] == '+' || umi.at[i] == '-')
            continue;
        if (code == BASE_OTHER || packed.length == MAX_PACKED_UMI)
            return (PackedUmi){hash_bytes(umi), packed.group, 0};
        packed.bases |= (uint64_t)code << 2 * packed.length++;
    }
    return packed;
}

static void append_recent(UmiShards *shards, size_t number, Buf *records)
{
    for (size_t i = 0; i < shards->at[number].recent.len; i++)
        buf_str(records, shards->at[number].recent.at[i]);
    vec_free(&shards->at[number].recent);
}

static void spill(UmiShards *shards)
{
    Buf run = {0};
    for (size_t i = 0; i < SHARDS; i++, run.len = 0) {
        append_recent(shards, i, &run);
        if (run.len)
            vec_push(&shards->at[i].runs,
                     (SpilledRun){spool_add(&shards->spool, buf_view(&run)), run.len});
    }
    buf_free(&run);
    shards->spilled += shards->held;
    shards->held = 0;
}

static void add_record(UmiShards *shards, UmiRecord record, size_t memory)
{
    size_t bytes = sizeof record + record.line_bytes;
    if (shards->held + bytes > shards->room) {
        spill(shards);
        if (bytes > shards->room) {
            /* One block, for its huge pages. The system gives it only as it is used. */
            free(shards->recent);
            shards->room = MAX(memory, bytes);
            shards->recent = xmalloc_aligned(shards->room, 1);
        }
    }
    char *kept = shards->recent + shards->held;
    memcpy(kept, &record, sizeof record);
    memcpy(kept + sizeof record, shards->line.at, record.line_bytes);
    vec_push(&shards->at[umi_hash(record.umi) >> (64 - SHARD_BITS)].recent, (Str){kept, bytes});
    shards->held += bytes;
}

static uint32_t reads_of_row(const MoleculeRun *run, const Row *row)
{
    int64_t count = 1;
    if (!row_integer(row, run->count, &count))
        row_integer(row, run->duplicates, &count);
    return (uint32_t)MIN(MAX(count, 1), UINT32_MAX);
}

static void write_line(const MoleculeRun *run, const Row *row, uint32_t count, Buf *out)
{
    size_t mark = projection_begin(run->projection, row, out);
    if (run->umi == NO_COLUMN)
        end_cell(out);
    if (run->count == NO_COLUMN)
        cell_integer(out, count);
    projection_end(run->projection, row, out, mark);
}

static void shard_row(const void *context, void *worker, const Row *row, Buf *out)
{
    const MoleculeRun *run = context;
    UmiShards *shards = worker;
    if (row_text(row, run->input.failure).len)
        return;
    shards->rows++;
    Str umi = row_text(row, run->umi);
    uint32_t count = reads_of_row(run, row);
    if (umi.len == 0 || read_of_row(&run->input, row).bases.len == 0) {
        shards->without_umi++;
        write_line(run, row, count, out);
        return;
    }
    shards->group.len = 0;
    groups_key(&run->settings->groups, row, &shards->group);
    shards->line.len = 0;
    write_line(run, row, count, &shards->line);
    add_record(shards,
               (UmiRecord){pack_umi(umi, buf_view(&shards->group)), count,
                           (uint32_t)shards->line.len, row_index(row)},
               run->settings->memory / thread_count());
}

static void keep_shards(void *context, void *worker)
{
    MoleculeRun *run = context;
    UmiShards *shards = worker;
    run->counts.rows_in += shards->rows;
    run->counts.without_umi += shards->without_umi;
    run->counts.spilled_bytes += shards->spilled;
    buf_free(&shards->line);
    buf_free(&shards->group);
    vec_push(&run->shards, *shards);
}

static bool take_shard(void *context, size_t worker)
{
    MoleculeRun *run = context;
    run->work[worker].number = run->next_shard;
    if (run->next_shard == run->end_shard)
        return false;
    run->next_shard++;
    return true;
}

static void divide_shard(void *context, size_t worker)
{
    MoleculeRun *run = context;
    size_t number = run->work[worker].number;
    Buf *records = &run->work[worker].records;
    records->len = 0;
    for (UmiShards *shards = run->shards.at; shards < run->shards.at + run->shards.len; shards++) {
        const SpilledRun *runs = shards->at[number].runs.at;
        for (size_t i = 0; i < shards->at[number].runs.len; records->len += runs[i++].bytes)
            spool_fetch(&shards->spool, runs[i].offset, runs[i].bytes,
                        buf_room(records, runs[i].bytes));
        vec_free(&shards->at[number].runs);
        append_recent(shards, number, records);
    }
    families_find(&run->line, &run->work[worker]);
}

static void store_families(void *context, size_t worker)
{
    MoleculeRun *run = context;
    families_append(&run->families, &run->work[worker]);
}

/* In parallel, because the system takes a while to drop a large file. */
static void release_shards(void *context, size_t number, size_t worker)
{
    (void)worker;
    UmiShards *shards = &((MoleculeRun *)context)->shards.at[number];
    free(shards->recent);
    spool_free(&shards->spool);
}

static void find_all_families(MoleculeRun *run)
{
    static const Stage STAGES[] = {{divide_shard, false}, {store_families, true}};
    run->work = xcalloc_aligned(thread_count(), sizeof *run->work);
    run->end_shard = FIRST_SHARDS;
    pipeline_run(take_shard, STAGES, COUNT_OF(STAGES), run);
    /* Aligning costs four times all the rest, and gains nothing if the mates lie far apart.
     */
    uint64_t unread = 0, closed = 0;
    for (size_t i = 0; i < thread_count(); i++) {
        unread += run->work[i].unread;
        closed += run->work[i].closed;
    }
    for (size_t i = 0; i < thread_count(); i++)
        run->work[i].keeps_unread = unread > READS.alignments_per_closing * (closed + 1);
    run->end_shard = SHARDS;
    pipeline_run(take_shard, STAGES, COUNT_OF(STAGES), run);
    for (ShardFamilies *work = run->work; work < run->work + thread_count(); work++) {
        run->counts.shared_umis += work->shared_umis;
        run->counts.chimeric_rows += work->chimeric_rows;
        shard_families_free(work);
    }
    free(run->work);
    parallel_for(run->shards.len, release_shards, run);
    vec_free(&run->shards);
}

static void write_molecules(void *context, size_t first, size_t end, Buf *out)
{
    MoleculeRun *run = context;
    const UmiFamily *all = run->families.all.at;
    Buf text = {0}, joined = {0};
    VEC(CopyRead) reads = {0};
    ConsensusWork consensus = {0};
    Str lines = families_fetch(&run->families, first, end, &text), line;
    for (size_t i = first; str_next(&lines, '\n', &line); i++) {
        if (run->parents[i] != NO_FAMILY)
            continue;
        const uint32_t *children = run->children.items + run->children.starts[i];
        uint64_t count = all[i].count;
        joined.len = reads.len = 0;
        for (size_t j = 0; j < run->children.starts[i + 1] - run->children.starts[i]; j++) {
            families_fetch(&run->families, children[j], children[j] + 1, &joined);
            count += all[children[j]].count;
        }
        if (count < run->settings->min_count) {
            atomic_fetch_add(&run->too_few, 1);
        } else if (joined.len == 0) {
            buf_str(out, (Str){line.at, line.len + 1});
        } else {
            vec_push(&reads, read_of_line(&run->line, line, all[i].count));
            for (Str rest = buf_view(&joined), child; str_next(&rest, '\n', &child);)
                vec_push(&reads, read_of_line(&run->line, child, all[*children++].count));
            write_molecule(&run->line, line, consensus_call(&consensus, reads.at, reads.len), count,
                           out);
        }
    }
    buf_free(&text);
    buf_free(&joined);
    vec_free(&reads);
    consensus_work_free(&consensus);
}

static bool is_fail_reason(Str name)
{
    return str_is(name, "fail_reason");
}

/* A line has the input's columns but fail_reason, and then a umi and a count if it had none. */
static void plan_columns(Table *table, MoleculeRun *run)
{
    run->input = read_columns_find(table);
    run->umi = table_find(table, "umi");
    run->count = table_find(table, "consensus_count");
    run->duplicates = table_find(table, "duplicate_count");
    const char *added[] = {"umi", run->count == NO_COLUMN ? "consensus_count" : NULL, NULL};
    int dropped = run->input.failure;
    if (dropped != NO_COLUMN && !is_fail_reason(table_name(table, dropped)))
        dropped = NO_COLUMN;
    run->projection = projection_new(table, added + (run->umi != NO_COLUMN),
                                     dropped != NO_COLUMN ? is_fail_reason : NULL);
    run->line = (LineColumns){run->input.sequence,
                              run->count == NO_COLUMN ? (int)table_width(table) : run->count,
                              run->input.quality, run->duplicates};
    int *places[] = {&run->line.sequence, &run->line.count, &run->line.quality,
                     &run->line.duplicates};
    for (size_t i = 0; dropped != NO_COLUMN && i < COUNT_OF(places); i++)
        *places[i] -= *places[i] > dropped;
}

MoleculeCounts molecules_write(Table *table, const MoleculeSettings *settings)
{
    MoleculeRun run = {settings};
    plan_columns(table, &run);
    Output *output = output_open();
    projection_header(run.projection, output_text(output));

    rows_run(table, &(RowJob){&run, sizeof(UmiShards), .row = shard_row, .finish = keep_shards},
             output);
    find_all_families(&run);
    size_t count = run.families.all.len;
    run.parents = find_parents(&run.line, &run.families);
    run.children = counting_sort(run.parents, count, count);
    write_items(output, count, WRITE_STEP, write_molecules, &run);
    output_close(output);

    run.counts.too_few = run.too_few;
    run.counts.joined_umis = run.children.starts[count];
    run.counts.molecules = count - run.counts.joined_umis - run.counts.too_few;
    projection_free(run.projection);
    vec_free(&run.families.all);
    spool_free(&run.families.lines);
    free(run.parents);
    bins_free(&run.children);
    return run.counts;
}
