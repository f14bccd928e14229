/* vdjalign: reads to AIRR rearrangements. */
#include "align/airr.h"
#include "align/stale.h"
#include "io/projection.h"
#include "io/rows.h"

static TextList germline_paths;

static const Option OPTIONS[] = {OPTION_GERMLINE(&germline_paths), {0}};

static const Program PROGRAM = {"vdjalign", "[FILE...]",
                                "annotate reads with their V, D and J genes and junction", OPTIONS};

typedef struct {
    const Aligner *aligner;
    const Projection *projection;
    int sequence;
    size_t width;
    bool with_constant;
    bool numbers_rows; /* AIRR requires a sequence_id, and the input has none */
} Job;

typedef struct {
    Workspace *workspace;
    Str *fields;
} Worker;

static void start(const void *context, void *state)
{
    const Job *job = context;
    *(Worker *)state = (Worker){workspace_new(), xcalloc(job->width, sizeof(Str))};
}

static void annotate(const void *context, void *state, const Row *row, Buf *out)
{
    const Job *job = context;
    Worker *worker = state;
    Str sequence = row_text(row, job->sequence);
    const Rearrangement *found = align_read(job->aligner, worker->workspace, sequence, ALIGN_ALL);
    if (found->failure)
        tally(found->failure);

    Row shown = *row;
    if (found->sequence.len != sequence.len) { /* coordinates count bases, so the gaps must go */
        shown.fields = memcpy(worker->fields, row->fields, job->width * sizeof(Str));
        shown.fields[job->sequence] = found->sequence;
        shown.verbatim = false;
    }
    size_t mark = projection_begin(job->projection, &shown, out);
    if (job->numbers_rows)
        cell_integer(out, (int64_t)row_index(row) + 1);
    airr_cells(found, job->with_constant, out);
    projection_end(job->projection, &shown, out, mark);
}

static void finish(void *context, void *state)
{
    (void)context;
    Worker *worker = state;
    workspace_free(worker->workspace);
    free(worker->fields);
}

int main(int argc, char **argv)
{
    TextList files = options_parse(&PROGRAM, argc, argv);
    Germline *germline = germline_load(germline_paths, "VDJ");
    Aligner *aligner = aligner_new(germline);
    Table *table = table_open(files);
    Job job = {.aligner = aligner,
               .sequence =
                   table_require(table, "sequence", "give FASTA, FASTQ or a table of reads"),
               .width = table_width(table),
               .with_constant = germline_select(germline, 'C', LOCUS_ANY).len > 0,
               .numbers_rows = table_find(table, "sequence_id") == NO_COLUMN};
    const char **columns = airr_columns(job.numbers_rows, job.with_constant);
    Projection *projection =
        projection_new(table, columns, job.with_constant ? is_stale_with_constant : is_stale);
    job.projection = projection;

    Output *output = output_open();
    projection_header(projection, output_text(output));
    rows_run(table, &(RowJob){&job, sizeof(Worker), start, annotate, .finish = finish}, output);
    output_close(output);

    projection_free(projection);
    free(columns);
    table_close(table);
    aligner_free(aligner);
    germline_free(germline);
    return 0;
}
