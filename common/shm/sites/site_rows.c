#include "shm/sites/site_rows.h"

#include "seq/gapped.h"
#include "shm/sites/site_table.h"

#include <stdio.h>

/* Bytes of input. A sequence becomes a hundred times as much output. */
enum { SEQUENCE_CHUNK = 2048 };

typedef struct {
    const SiteJob *job;
    int kmer, imgt_position, sequence; /* either `kmer` or `sequence` is NO_COLUMN */
    size_t n_added;
    const Projection *projection;
    uint64_t narrow;
} SiteRun;

/* An output row that waits for its batch. */
typedef struct {
    const Row *row;
    ShmSite site;
    size_t position; /* 1-based in a sequence */
    bool usable;
} PendingSite;

typedef struct {
    ShmScratch scratch;
    Buf lines;
    PendingSite pending[SITE_BATCH];
    size_t n_pending;
    VEC(ShmSite) sites;
    uint64_t narrow;
} SiteBatch;

static void write_place(const PendingSite *pending, int width, Buf *out)
{
    char letters[SHM_CONTEXT];
    shm_site_letters(&pending->site, width, letters);
    cell_integer(out, (int64_t)pending->position);
    if (pending->site.imgt_position)
        buf_integer(out, pending->site.imgt_position);
    end_cell(out);
    cell_str(out, (Str){letters + width / 2, 1});
    cell_str(out, (Str){letters, (size_t)width});
}

static void flush(const SiteRun *run, SiteBatch *worker, Buf *out)
{
    const SiteJob *job = run->job;
    ShmSite sites[SITE_BATCH];
    size_t count = 0;
    for (size_t i = 0; i < worker->n_pending; i++)
        if (worker->pending[i].usable)
            sites[count++] = worker->pending[i].site;
    worker->lines.len = 0;
    if (count)
        job->lines(job->context, &worker->scratch, sites, count, &worker->lines);
    Str lines = buf_view(&worker->lines), line;
    for (const PendingSite *pending = worker->pending;
         pending < worker->pending + worker->n_pending; pending++) {
        size_t mark = projection_begin(run->projection, pending->row, out);
        if (run->sequence != NO_COLUMN)
            write_place(pending, job->width, out);
        if (pending->usable && str_next(&lines, '\n', &line))
            cell_str(out, line);
        else
            cells_empty(out, run->n_added);
        projection_end(run->projection, pending->row, out, mark);
    }
    worker->n_pending = 0;
}

static void add_pending(const SiteRun *run, SiteBatch *worker, PendingSite pending, Buf *out)
{
    worker->pending[worker->n_pending++] = pending;
    if (worker->n_pending == SITE_BATCH)
        flush(run, worker, out);
}

static void take_kmer(const SiteRun *run, SiteBatch *worker, const Row *row, Buf *out)
{
    Str kmer = row_text(row, run->kmer);
    const char *fault = site_kmer_fault(kmer);
    PendingSite pending = {row, .usable = !fault};
    int64_t imgt_position = 0;
    row_integer(row, run->imgt_position, &imgt_position);
    if (fault)
        tally(fault);
    else
        pending.site = shm_site_of_kmer(kmer, imgt_position);
    worker->narrow += !fault && kmer.len < (size_t)run->job->width;
    add_pending(run, worker, pending, out);
}

static void take_sequence(const SiteRun *run, SiteBatch *worker, const Row *row, Buf *out)
{
    Str sequence = row_text(row, run->sequence);
    if (sequence.len > MAX_SEQUENCE_BASES)
        row_fail(row, "the sequence is longer than %d bases; cut it into pieces",
                 MAX_SEQUENCE_BASES);
    for (size_t i = 0; i < sequence.len; i++) {
        if (!base_set(sequence.at[i]) && !is_gap(sequence.at[i])) {
            tally("the sequence holds a character that is not a base");
            return;
        }
    }
    vec_reserve(&worker->sites, sequence.len);
    size_t count = shm_sites_of_sequence(sequence, imgt_gapped(sequence), worker->sites.at);
    if (count == 0)
        tally("the sequence is empty");
    for (size_t i = 0; i < count; i++) {
        ShmSite site = worker->sites.at[i];
        bool usable = site.bases[SHM_FLANK] != BASE_OTHER;
        if (!usable)
            tally("the centre base is unknown");
        add_pending(run, worker, (PendingSite){row, site, i + 1, usable}, out);
    }
}

static void take_rows(const void *context, void *own, const Row *rows, size_t count, Buf *out)
{
    const SiteRun *run = context;
    for (size_t i = 0; i < count; i++)
        (run->sequence == NO_COLUMN ? take_kmer : take_sequence)(run, own, &rows[i], out);
    flush(run, own, out);
}

static void finish(void *context, void *own)
{
    SiteRun *run = context;
    SiteBatch *worker = own;
    run->narrow += worker->narrow;
    shm_scratch_free(&worker->scratch);
    buf_free(&worker->lines);
    vec_free(&worker->sites);
}

/* Each base's row repeats only what names its sequence. */
static bool is_not_a_name(Str column)
{
    return !str_is(column, "sequence_id") && !str_is(column, "allele") && !str_is(column, "v_call");
}

void site_rows_run(TextList paths, const SiteJob *job)
{
    Table *table = table_open(paths);
    SiteRun run = {job, job->sequence_column ? NO_COLUMN : site_kmer_column(table), NO_COLUMN,
                   NO_COLUMN};
    VEC(const char *) added = {0};
    char kmer_name[16];
    snprintf(kmer_name, sizeof kmer_name, "kmer%d", job->width);
    if (run.kmer == NO_COLUMN) {
        run.sequence =
            table_require(table, job->sequence_column ? job->sequence_column : "sequence",
                          "give sequences, or k-mers in a column named kmer or kmer21");
        const char *const place[] = {"position", "imgt_position", "base", kmer_name};
        for (size_t i = 0; i < COUNT_OF(place); i++)
            vec_push(&added, place[i]);
    } else {
        run.imgt_position = table_find(table, "imgt_position");
    }
    for (; job->added[run.n_added]; run.n_added++)
        vec_push(&added, job->added[run.n_added]);
    vec_push(&added, NULL);

    Projection *projection =
        projection_new(table, added.at, run.kmer == NO_COLUMN ? is_not_a_name : NULL);
    run.projection = projection;
    if (run.sequence != NO_COLUMN || job->chunk_bytes)
        table_limit_chunks(table, run.sequence != NO_COLUMN ? SEQUENCE_CHUNK : job->chunk_bytes);
    Output *output = output_open();
    projection_header(projection, output_text(output));
    rows_run(table, &(RowJob){&run, sizeof(SiteBatch), .batch = take_rows, .finish = finish},
             output);
    output_close(output);
    if (run.narrow)
        notice("%llu k-mers are shorter than the model's %d bases; the rest count as unknown",
               (unsigned long long)run.narrow, job->width);
    projection_free(projection);
    vec_free(&added);
    table_close(table);
}
