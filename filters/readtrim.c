#include "io/table/rows.h"
#include "reads/layout/learn.h"

static const char *layout_text;
static TextList primer_paths, germline_paths;

static const Option OPTIONS[] = {
    {"layout", 0, "TEXT", .text = &layout_text,
     .help = "the library's layout (default: learn it from the reads)"},
    {"primers", 0, "FASTA", .list = &primer_paths,
     .help = "the library's primers; may be repeated"},
    OPTION_GERMLINE(&germline_paths),
    {0}};

static const Program PROGRAM = {"readtrim", "[FILE...]",
                                "Take UMIs, adapters and primers off reads.", OPTIONS};

typedef struct {
    uint64_t rows, failed, unfit;
} TrimCounts;

typedef struct {
    Layout layout;
    ReadColumns columns;
    int index, umi;
    bool names_primer;
    const Projection *projection;
    size_t width;
    TrimCounts counts;
} Job;

typedef struct {
    TrimmedRead trimmed;
    VEC(Str) fields;
    TrimCounts counts;
} Worker;

static void trim_row(const void *context, void *state, const Row *row, Buf *out)
{
    const Job *job = context;
    Worker *worker = state;
    TrimmedRead *trimmed = &worker->trimmed;
    Str failure = row_text(row, job->columns.failure);
    Row shown = *row;
    trimmed->umi.len = 0;
    trimmed->c_primer = NULL;
    if (failure.len == 0) {
        trim_read(&job->layout, read_of_row(&job->columns, row), row_text(row, job->index),
                  trimmed);
        worker->counts.rows++;
        worker->counts.unfit += trimmed->failure || trimmed->without_oligos;
        if (trimmed->failure) {
            tally(trimmed->failure);
            failure = str_of(trimmed->failure);
            worker->counts.failed++;
        }
        vec_reserve(&worker->fields, job->width);
        shown.fields = memcpy(worker->fields.at, row->fields, job->width * sizeof(Str));
        shown.fields[job->columns.sequence] = trimmed->read.bases;
        if (job->columns.quality != NO_COLUMN)
            shown.fields[job->columns.quality] = trimmed->read.quality;
        shown.verbatim = false;
    }
    size_t mark = projection_begin(job->projection, &shown, out);
    if (layout_cuts(&job->layout))
        cell_str(out, failure);
    buf_str(out, row_text(row, job->umi));
    cell_str(out, buf_view(&trimmed->umi));
    if (job->names_primer) {
        if (trimmed->c_primer && *trimmed->c_primer->name)
            buf_text(out, trimmed->c_primer->name);
        else if (trimmed->c_primer)
            oligo_letters(trimmed->c_primer, out);
        end_cell(out);
    }
    projection_end(job->projection, &shown, out, mark);
}

static void finish(void *context, void *state)
{
    Job *job = context;
    Worker *worker = state;
    job->counts.rows += worker->counts.rows;
    job->counts.failed += worker->counts.failed;
    job->counts.unfit += worker->counts.unfit;
    trimmed_read_free(&worker->trimmed);
    vec_free(&worker->fields);
}

/* Reads that are not known to be raw may be clean, so doubt about them is only a notice. */
static void report_doubt(LayoutDoubt doubt, const ReadSample *sample, bool raw)
{
#define FEW_READS                                                                                  \
    "cannot tell the layout from %zu different rearrangements; if the reads have a UMI or "        \
    "primers, give --layout"
#define V_END_UNSURE                                                                               \
    "cannot tell whether the reads start with V primers, so none is cut; if they do, give "        \
    "--primers"
    size_t count = sample->ends[END_V].len;
    if (doubt == LAYOUT_FEW_READS && sample->rows && raw)
        warning("layout_unknown", FEW_READS, count);
    else if (doubt == LAYOUT_FEW_READS && sample->rows)
        notice(FEW_READS, count);
    else if (doubt == LAYOUT_NO_STRAND)
        warning("layout_unknown", "cannot tell each read's strand, as no primer or adapter was "
                                  "found, so nothing is cut; give --primers");
    else if (doubt == LAYOUT_V_END_UNSURE && raw)
        warning("v_primers_unknown", V_END_UNSURE);
    else if (doubt == LAYOUT_V_END_UNSURE)
        notice(V_END_UNSURE);
}

static void learn(Table *table, Job *job)
{
    PrimerFile *files = xcalloc(primer_paths.len + 1, sizeof *files);
    for (size_t i = 0; i < primer_paths.len; i++)
        oligos_read(primer_paths.at[i], &files[i].oligos);
    /* Of the tables without calls, only pairmerge's has a fail_reason and no c_primer. */
    bool from_pairs =
        job->columns.failure != NO_COLUMN && table_find(table, "c_primer") == NO_COLUMN;
    ReadSample sample = sample_reads(table, &job->columns, job->index);
    LayoutDoubt doubt = layout_learn(&sample, from_pairs, files, primer_paths.len, &job->layout);
    report_doubt(doubt, &sample, from_pairs || layout_cuts(&job->layout));
    for (size_t i = 0; i < primer_paths.len; i++) {
        if (!files[i].found && sample.rows)
            warning("primers_not_found", "the reads do not start or end with the primers of %s",
                    primer_paths.at[i]);
        vec_free(&files[i].oligos);
    }
    free(files);
    read_sample_free(&sample);
}

static void take_layout(Job *job)
{
    Oligos primers = {0};
    for (size_t i = 0; i < primer_paths.len; i++)
        oligos_read(primer_paths.at[i], &primers);
    layout_parse(str_of(layout_text), &primers, &job->layout);
    vec_free(&primers);
}

static bool is_index(Str name)
{
    return str_is(name, "index");
}

static void trim_table(Table *table, Job *job)
{
    bool reads_index = job->layout.ends[END_INDEX].n_parts > 0;
    if (reads_index)
        table_require(table, "index", "give pairmerge the index reads with --index");
    job->names_primer = layout_has_anchor(&job->layout.ends[END_C]);
    const char *added[] = {"fail_reason", "umi", job->names_primer ? "c_primer" : NULL, NULL};
    Projection *projection =
        projection_new(table, added + !layout_cuts(&job->layout), reads_index ? is_index : NULL);
    job->projection = projection;
    Output *output = output_open();
    projection_header(projection, output_text(output));
    rows_run(table, &(RowJob){job, sizeof(Worker), .row = trim_row, .finish = finish}, output);
    output_close(output);
    projection_free(projection);
}

static void report_layout(const Layout *layout)
{
    Buf text = {0};
    layout_print(layout, &text);
    report_row("finding", "layout", NO_GROUP, buf_cstring(&text));
    report_count("umi_length", NO_GROUP, layout_umi_length(layout));
    if (!layout_text && text.len + 100 < MAX_MESSAGE)
        notice("layout: %s", buf_cstring(&text));
    else if (!layout_text)
        notice("the layout has too many primers to show here; --report writes it");
    buf_free(&text);
}

int main(int argc, char **argv)
{
    TextList files = options_parse(&PROGRAM, argc, argv);
    Job job = {0};
    if (layout_text)
        take_layout(&job);
    Table *table = table_open(files);
    job.columns = read_columns_find(table);
    job.index = table_find(table, "index");
    job.umi = table_find(table, "umi");
    job.width = table_width(table);
    table_use_all(table);
    use_germline(germline_paths);
    if (!layout_text)
        learn(table, &job);
    trim_table(table, &job);

    report_layout(&job.layout);
    report_rows(job.counts.rows, job.counts.rows - job.counts.failed);
    if (2 * job.counts.unfit > job.counts.rows)
        warning("layout_misfit", "most reads do not fit the layout; trim each library on its own");
    layout_free(&job.layout);
    table_close(table);
    return 0;
}
