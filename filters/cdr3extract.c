#include "align/aligner.h"
#include "io/table/columns.h"
#include "io/table/groups.h"
#include "io/table/rows.h"
#include "model/evidence.h"

static TextList germline_paths;
static const char *kept_columns;

static const Option OPTIONS[] = {
    OPTION_GERMLINE(&germline_paths),
    {"keep", 0, "COL[,COL]", .text = &kept_columns, .help = "further input columns to write"},
    {0}};

static const Program PROGRAM = {"cdr3extract", "[FILE...]",
                                "Write the junctions of an annotated table or of raw reads.",
                                OPTIONS};

typedef struct {
    Aligner *aligner; /* NULL if every file has junctions */
    int id, locus, junction, sequence;
    GroupColumns kept;
} Job;

static void start(const void *context, void *state)
{
    const Job *job = context;
    *(Workspace **)state = job->aligner ? workspace_new() : NULL;
}

static void extract(const void *context, void *state, const Row *row, Buf *out)
{
    const Job *job = context;
    Str locus = row_text(row, job->locus), junction = row_text(row, job->junction);
    const char *failure = junction.len ? NULL : "no junction";
    if (failure && job->aligner) {
        const Rearrangement *found = align_read(job->aligner, *(Workspace **)state,
                                                row_text(row, job->sequence), ALIGN_JUNCTION);
        failure = found->failure;
        junction = rearrangement_junction(found);
        locus = failure ? STR("") : str_of(locus_name(found->j.target->allele->locus));
    }
    if (failure)
        tally(failure);
    if (job->id == NO_COLUMN)
        cell_integer(out, (int64_t)row_index(row) + 1);
    else
        cell_str(out, row_text(row, job->id));
    cell_str(out, locus);
    cell_str(out, junction);
    groups_key(&job->kept, row, out);
    end_row(out);
}

static void finish(void *context, void *state)
{
    const Job *job = context;
    if (job->aligner)
        workspace_free(*(Workspace **)state);
}

/* The columns of --keep, less those that are written anyway. Then those without which later filters
 * would pool people or count chimeras. */
static GroupColumns find_kept(Table *table, const Job *job)
{
    GroupColumns named = groups_of_option(table, kept_columns, "keep"), kept = {0};
    for (const int *column = named.columns; column < named.columns + named.len; column++)
        if (*column != job->id && *column != job->locus && *column != job->junction)
            kept.columns[kept.len++] = *column;
    const int needed[] = {table_find_subject(table), find_chimeric_column(table)};
    for (size_t i = 0; i < COUNT_OF(needed); i++) {
        if (needed[i] == NO_COLUMN || groups_have(&kept, needed[i]))
            continue;
        if (kept.len == MAX_GROUP_COLUMNS)
            fail_usage("--keep takes up to %d column names, the subject's and chimeric among them",
                       MAX_GROUP_COLUMNS);
        kept.columns[kept.len++] = needed[i];
    }
    return kept;
}

int main(int argc, char **argv)
{
    Table *table = table_open(options_parse(&PROGRAM, argc, argv));
    Job job = {.id = table_find(table, "sequence_id"),
               .locus = table_find(table, "locus"),
               .junction = table_find(table, "junction"),
               .sequence = table_require(table, "junction|sequence",
                                         "give annotated tables, or reads as FASTA or FASTQ")};
    job.kept = find_kept(table, &job);
    Germline *germline = NULL;
    if (job.sequence != job.junction) {
        germline = germline_load(germline_paths, "VJ");
        job.aligner = aligner_new(germline);
    } else if (germline_paths.len) {
        notice("the input has a junction column, so -g is not used; vdjalign annotates anew");
    }

    Output *output = output_open();
    Buf *header = output_text(output);
    cells_named(header, (const char *[]){"sequence_id", "locus", "junction", NULL});
    groups_header(&job.kept, table, header);
    end_row(header);
    rows_run(table, &(RowJob){&job, sizeof(Workspace *), start, extract, .finish = finish}, output);
    output_close(output);

    if (germline) {
        aligner_free(job.aligner);
        germline_free(germline);
    }
    table_close(table);
    return 0;
}
