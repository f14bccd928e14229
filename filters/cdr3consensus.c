#include "base/threads.h"
#include "dgene/cdr3/consensus.h"
#include "io/table/groups.h"
#include "io/table/rows.h"

static int64_t mismatches;

static const Option OPTIONS[] = {{"mismatches", 0, "N", "3",
                                  "mismatches between neighbours in a group", 0, 20,
                                  .integer = &mismatches},
                                 {0}};

static const Program PROGRAM = {"cdr3consensus", "[FILE...]",
                                "Write one consensus for each group of similar CDR3s.", OPTIONS};

typedef struct {
    Buf of_length[MAX_CDR3 + 1]; /* its CDR3s end to end, and later its rows of output */
} SubjectCdr3s;

typedef struct {
    Cdr3Columns columns;
    Dict names;
    VEC(SubjectCdr3s) subjects; /* by the names' numbers */
    uint32_t current;
} Job;

typedef struct {
    Str subject, cdr3;
} Pending;

typedef VEC(Pending) PendingList;

static void read_cdr3(const void *context, void *worker, const Row *row, Buf *out)
{
    (void)out;
    Cdr3Columns columns = ((const Job *)context)->columns;
    vec_push((PendingList *)worker,
             (Pending){row_text(row, columns.subject), cdr3_evidence(row, columns)});
}

static void file_cdr3s(void *context, void *worker)
{
    Job *job = context;
    PendingList *pending = worker;
    for (size_t i = 0; i < pending->len; i++) {
        Pending row = pending->at[i];
        if (i == 0 || !str_equal(row.subject, pending->at[i - 1].subject))
            job->current = dict_add(&job->names, row.subject);
        if (job->current == job->subjects.len)
            vec_push(&job->subjects, (SubjectCdr3s){0});
        buf_str(&job->subjects.at[job->current].of_length[row.cdr3.len], row.cdr3);
    }
    pending->len = 0;
}

static void release(void *context, void *worker)
{
    (void)context;
    vec_free((PendingList *)worker);
}

typedef struct {
    const Job *job;
    Buf rows;
} Writing;

static void write_consensus(void *context, Str junction, size_t size)
{
    const Job *job = ((Writing *)context)->job;
    Buf *out = &((Writing *)context)->rows;
    if (job->columns.subject != NO_COLUMN)
        cell_str(out, job->names.keys.at[job->current]);
    cell_str(out, junction);
    cell_integer(out, (int64_t)size);
    end_row(out);
}

static void group_length(void *context, size_t length, size_t worker)
{
    (void)worker;
    const Job *job = context;
    Buf *cdr3s = &job->subjects.at[job->current].of_length[length];
    Writing writing = {job};
    consensus_cdr3s(buf_view(cdr3s), length, (unsigned)mismatches, write_consensus, &writing);
    buf_free(cdr3s);
    *cdr3s = writing.rows;
}

int main(int argc, char **argv)
{
    Table *table = table_open(options_parse(&PROGRAM, argc, argv));
    Job job = {find_cdr3_columns(table)};
    RowJob reading = {&job, sizeof(PendingList), .row = read_cdr3, .commit = file_cdr3s,
                      .finish = release};
    rows_run(table, &reading, NULL);

    Output *output = output_open();
    Buf *out = output_text(output);
    GroupColumns subject = groups_within_subjects(table, NULL);
    groups_header(&subject, table, out);
    buf_text(out, "junction\tsize\n");
    uint32_t *order = dict_sorted(&job.names);
    for (size_t i = 0; i < job.subjects.len; i++) {
        job.current = order[i];
        parallel_for(MAX_CDR3 + 1, group_length, &job);
        for (size_t length = 0; length <= MAX_CDR3; length++) {
            buf_str(out, buf_view(&job.subjects.at[job.current].of_length[length]));
            buf_free(&job.subjects.at[job.current].of_length[length]);
            output_drain(output);
        }
    }
    output_close(output);
    free(order);
    vec_free(&job.subjects);
    dict_free(&job.names);
    table_close(table);
    return 0;
}
