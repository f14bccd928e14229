#include "io/table/rows.h"

#include "base/threads.h"
#include "io/table/reader/table_chunks.h"

typedef struct {
    _Alignas(64) Chunk chunk; /* threads do not share a cache line */
    void *worker;             /* made when the lane first gets a chunk */
    Buf text, scratch;
    Str packed;
} RowLane;

typedef struct {
    Table *table;
    const RowJob *job;
    Output *output;
    RowLane *lanes;
} RowRun;

static bool fetch(void *context, size_t lane)
{
    RowRun *run = context;
    return table_fill(run->table, &run->lanes[lane].chunk);
}

static void split(void *context, size_t lane)
{
    RowRun *run = context;
    table_split(run->table, &run->lanes[lane].chunk);
}

static void number(void *context, size_t lane)
{
    RowRun *run = context;
    table_number(run->table, &run->lanes[lane].chunk);
}

static void work(void *context, size_t lane_number)
{
    const RowRun *run = context;
    const RowJob *job = run->job;
    RowLane *lane = &run->lanes[lane_number];
    if (!lane->worker) {
        lane->worker = xcalloc_aligned(1, job->worker_size);
        if (job->start)
            job->start(job->context, lane->worker);
    }
    const Row *rows = lane->chunk.rows.at;
    size_t count = lane->chunk.rows.len;
    Buf *out = &lane->text;
    out->len = 0;
    if (job->batch && count)
        job->batch(job->context, lane->worker, rows, count, out);
    for (size_t i = 0; i < count && (job->row || job->projection); i++) {
        size_t mark = job->projection ? projection_begin(job->projection, &rows[i], out) : 0;
        if (job->row)
            job->row(job->context, lane->worker, &rows[i], out);
        if (job->projection)
            projection_end(job->projection, &rows[i], out, mark);
    }
    if (run->output)
        lane->packed = output_pack(run->output, buf_view(out), &lane->scratch);
}

static void commit(void *context, size_t lane_number)
{
    const RowRun *run = context;
    const RowLane *lane = &run->lanes[lane_number];
    if (run->job->commit)
        run->job->commit(run->job->context, lane->worker);
    chunk_report_problem(&lane->chunk);
    if (run->output)
        output_write_packed(run->output, lane->packed);
}

void rows_run(Table *table, const RowJob *job, Output *output)
{
    static const Stage STAGES[] = {{split, false}, {number, true}, {work, false}, {commit, true}};
    RowRun run = {table, job, output, xcalloc_aligned(thread_count(), sizeof(RowLane))};
    pipeline_run(fetch, STAGES, COUNT_OF(STAGES), &run);
    for (RowLane *lane = run.lanes; lane < run.lanes + thread_count(); lane++) {
        if (lane->worker && job->finish)
            job->finish(job->context, lane->worker);
        free(lane->worker);
        chunk_free(&lane->chunk);
        buf_free(&lane->text);
        buf_free(&lane->scratch);
    }
    free(run.lanes);
}

void rows_extend(Table *table, const char *const *added, const RowJob *job)
{
    Projection *projection = projection_new(table, added, NULL);
    Output *output = output_open();
    projection_header(projection, output_text(output));
    RowJob copying = *job;
    copying.projection = projection;
    rows_run(table, &copying, output);
    output_close(output);
    projection_free(projection);
}
