#include "base/report.h"
#include "io/dialect/schema.h"
#include "io/table/row_counts.h"
#include "io/table/rows.h"
#include "io/table/view.h"
#include "seq/bases.h"

static TextList settings, conditions;
static const char *picked, *join_path, *join_on;
static bool fasta, no_header, counting;

static const Option OPTIONS[] = {
    {"set", 's', "COL=VALUE", .help = "give every row this value; may be repeated",
     .list = &settings},
    {"join", 0, "TABLE", .help = "add the columns of this table's matching row",
     .text = &join_path},
    {"on", 0, "COL[,COL]", .help = "columns that --join matches (default: the id that both have)",
     .text = &join_on},
    {"where", 0, "COL=VALUE",
     .help = "keep only these rows, or with != the others; may be repeated", .list = &conditions},
    {"columns", 'c', "COL[,COL]", .help = "write only these columns, in this order",
     .text = &picked},
    {"count", .help = "write each distinct row of --columns once, with its count",
     .flag = &counting},
    {"fasta", .help = "write FASTA, with any --columns as |KEY=value fields", .flag = &fasta},
    {"no-header", .help = "leave out the header, for sort and join", .flag = &no_header},
    {0}};

static const Program PROGRAM = {"airrcat", "[FILE...]",
                                "Join tables, FASTA and FASTQ into one clean AIRR table.", OPTIONS};

typedef struct {
    uint64_t n_kept, n_joined;
} Worker;

typedef struct {
    View view;
    VEC(ViewColumn) chosen; /* by --columns */
    Projection *projection; /* if none are */
    ViewColumn id;          /* these two for FASTA */
    int sequence;
    Worker total;
} Job;

static void put_fasta(const Job *job, const ViewRow *shown, Buf *out)
{
    buf_char(out, '>');
    view_put(&job->view, &job->id, shown, out);
    for (size_t i = 0; i < job->chosen.len; i++) {
        buf_char(out, '|');
        buf_str(out, job->chosen.at[i].name);
        buf_char(out, '=');
        view_put(&job->view, &job->chosen.at[i], shown, out);
    }
    buf_char(out, '\n');
    Str bases = row_text(shown->row, job->sequence);
    out->len += remove_gaps(bases, buf_room(out, bases.len));
    buf_char(out, '\n');
}

static void put_row(const void *context, void *own, const Row *row, Buf *out)
{
    const Job *job = context;
    Worker *worker = own;
    ViewRow shown;
    if (!view_take(&job->view, row, &shown, out))
        return;
    worker->n_kept++;
    worker->n_joined += shown.joined != NULL;
    if (fasta) {
        put_fasta(job, &shown, out);
    } else if (job->projection) {
        size_t mark = projection_begin(job->projection, row, out);
        view_cells(&job->view, job->view.made.at, job->view.made.len, &shown, out);
        projection_end(job->projection, row, out, mark);
    } else {
        view_cells(&job->view, job->chosen.at, job->chosen.len, &shown, out);
        end_row(out);
    }
}

static void add_up(void *context, void *own)
{
    Worker *total = &((Job *)context)->total, *worker = own;
    total->n_kept += worker->n_kept;
    total->n_joined += worker->n_joined;
}

static void plan(Job *job, Table *table)
{
    View *view = &job->view;
    for (size_t i = 0; i < settings.len; i++)
        view_set(view, str_of(settings.at[i]));
    if (join_path)
        view_join(view, join_path, join_on);
    if (table_find(table, "v_call") != NO_COLUMN || table_find(table, "j_call") != NO_COLUMN)
        for (const char *const *name = AIRR_REQUIRED; *name; name++)
            view_require(view, *name);
    for (size_t i = 0; i < conditions.len; i++)
        view_where(view, str_of(conditions.at[i]));
    TextList names = option_names("columns", picked);
    for (size_t i = 0; i < names.len; i++)
        vec_push(&job->chosen, view_column(view, names.at[i], "check --columns"));
    if (fasta) {
        view_require(view, "sequence_id");
        job->id = view_column(view, "sequence_id", "");
        job->sequence =
            table_require(table, "sequence|sequence_alignment|junction", "FASTA needs sequences");
    } else if (!picked) {
        const char **added = xcalloc(view->made.len + 1, sizeof *added);
        for (size_t i = 0; i < view->made.len; i++)
            added[i] = view->made.at[i].name.at;
        job->projection = projection_new(table, added, NULL);
        free(added);
    }
}

static void put_header(const Job *job, Buf *out)
{
    if (job->projection) {
        projection_header(job->projection, out);
        return;
    }
    for (size_t i = 0; i < job->chosen.len; i++)
        cell_str(out, job->chosen.at[i].name);
    if (counting)
        cell_text(out, "count");
    end_row(out);
}

static int64_t cells_to_count(const void *context, const Row *row, Buf *out)
{
    const Job *job = context;
    ViewRow shown;
    if (!view_take(&job->view, row, &shown, out))
        return ROW_LEFT_OUT;
    view_cells(&job->view, job->chosen.at, job->chosen.len, &shown, out);
    return shown.joined != NULL;
}

static void put_counts(Job *job, Table *table, Output *output)
{
    RowCounts counts =
        row_counts_read(table, &(RowCounting){&(GroupColumns){.len = 0}, cells_to_count, job});
    for (size_t i = 0; i < counts.counts.len; i++) {
        const RowCount *count = &counts.counts.at[i];
        job->total.n_kept += (uint64_t)count->rows;
        job->total.n_joined += (uint64_t)count->weight;
        buf_str(output_text(output), count->cells);
        cell_integer(output_text(output), count->rows);
        end_row(output_text(output));
        output_drain(output);
    }
    row_counts_free(&counts);
}

int main(int argc, char **argv)
{
    TextList paths = options_parse(&PROGRAM, argc, argv);
    if (counting && (!picked || fasta))
        fail_usage("--count needs --columns, and does not go with --fasta");
    if (join_on && !join_path)
        fail_usage("--on needs --join");
    Table *table = table_open(paths);
    Job job = {.view.table = table};
    plan(&job, table);

    Output *output = output_open();
    if (!fasta && !no_header)
        put_header(&job, output_text(output));
    if (counting)
        put_counts(&job, table, output);
    else
        rows_run(table, &(RowJob){&job, sizeof(Worker), .row = put_row, .finish = add_up}, output);
    output_close(output);

    report_count("rows_kept", NO_GROUP, job.total.n_kept);
    if (join_path)
        report_count("joined", NO_GROUP, job.total.n_joined);
    if (join_path && job.total.n_kept && !job.total.n_joined)
        warning("nothing_joined", "no row matches one of %s; check that the ids are spelt alike",
                join_path);
    if (job.projection)
        projection_free(job.projection);
    vec_free(&job.chosen);
    view_free(&job.view);
    table_close(table);
    return 0;
}
