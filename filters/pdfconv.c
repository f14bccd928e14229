#include "base/threads.h"
#include "germline/row_locus.h"
#include "io/groups.h"
#include "io/rows.h"
#include "selection/clones.h"
#include "selection/columns.h"
#include "selection/report.h"
#include "selection/shelf.h"
#include "selection/state.h"

static const char *by, *subjects;
static bool independent, equal, grid;

static const Option OPTIONS[] = {
    OPTION_BY(&by),
    {"independent", .help = "count every row, even members of one clone", .flag = &independent},
    OPTION_SUBJECTS(&subjects),
    OPTION_EQUAL(&equal),
    {"grid", .help = "write each density, a row for each value of sigma", .flag = &grid},
    {0}};

static const Program PROGRAM = {
    "pdfconv", "[FILE...]",
    "Combine sequences, or shards' results, into each group's selection strength.", OPTIONS};

static const char *const SUMMARY_COLUMNS[] = {GROUP_RESULT_COLUMNS, NULL};
static const char *const GRID_COLUMNS[] = {GROUP_GRID_COLUMNS, NULL};

typedef struct {
    GroupColumns by;
    int region, x, n, p, offset, state, subject, clone;
    LocusColumns locus;
} Columns;

static Columns find_columns(Table *table)
{
    static const char *const TRIAL[] = {"x|" STATE_COLUMN, "n|" STATE_COLUMN, "p|" STATE_COLUMN};
    Columns at = {groups_find(table, by),          table_find(table, "region"),
                  table_find(table, "x"),          table_find(table, "n"),
                  table_find(table, "p"),          table_find(table, OFFSET_COLUMN),
                  table_find(table, STATE_COLUMN), find_subject_column(table, subjects),
                  table_find(table, "clone_id"),   find_locus_columns(table)};
    for (size_t i = 0; at.state == NO_COLUMN && i < COUNT_OF(TRIAL); i++)
        table_require(table, TRIAL[i], "pipe the table through mutcount and selpdf first");
    size_t kept = 0;
    for (size_t i = 0; i < at.by.len; i++) {
        int column = at.by.columns[i];
        if (column == at.region)
            continue; /* it always divides the groups */
        for (const char *const *name = grid ? GRID_COLUMNS : SUMMARY_COLUMNS; *name; name++)
            if (str_is(table_name(table, column), *name))
                fail_usage("--by names %s, which pdfconv writes; rename that column", *name);
        at.by.columns[kept++] = column;
    }
    at.by.len = kept;
    return at;
}

/* Returns NULL, or why the row does not count. */
static const char *read_trial(const Row *row, const Columns *at, Trial *trial)
{
    int present = row_integer(row, at->x, &trial->x);
    present += row_integer(row, at->n, &trial->n);
    present += row_real(row, at->p, &trial->p);
    if (present < 3)
        return "x, n or p is empty";
    if (trial->x < 0 || trial->x > trial->n || trial->n > MAX_MUTATIONS || trial->p < 0 ||
        trial->p > 1)
        row_fail(row, "a sequence needs 0 <= x <= n <= %d and 0 <= p <= 1", MAX_MUTATIONS);
    if (row_real(row, at->offset, &trial->offset) && fabs(trial->offset) > MAX_OFFSET)
        row_fail(row, OFFSET_COLUMN " must be from -%d to %d, as selpdf writes it", MAX_OFFSET,
                 MAX_OFFSET);
    return trial_problem(*trial);
}

static void merge_row(Gathering *gathering, const Row *row, const Columns *at, Str key)
{
    Str subject = row_text(row, at->subject);
    const char *problem =
        state_merge(gathering, key, row_text(row, at->state), subjects ? &subject : NULL, subject);
    if (problem)
        row_fail(row, "%s", problem);
}

/* A row as read, on any thread. Its group's key ends at `key_end` of the worker's keys. */
typedef struct {
    const Row *row;
    size_t key_end;
    bool merges, counts;
    Trial trial;
    Str subject, clone;
    Locus locus;
} Entry;

typedef struct {
    VEC(Entry) entries;
    Buf keys;
} Worker;

typedef struct {
    Columns at;
    Gathering gathering;
    Shelf shelf;
    Repeats *clones;
    unsigned long long without_clone;
} Job;

static void read_row(const void *context, void *own, const Row *row, Buf *out)
{
    (void)out;
    const Columns *at = &((const Job *)context)->at;
    Worker *worker = own;
    groups_key(&at->by, row, &worker->keys);
    cell_str(&worker->keys, row_text(row, at->region));
    Entry entry = {row, worker->keys.len, row_text(row, at->state).len || at->x == NO_COLUMN,
                   .subject = row_text(row, at->subject)};
    const char *problem = entry.merges ? NULL : read_trial(row, at, &entry.trial);
    if (problem)
        tally(problem);
    entry.counts = !entry.merges && !problem;
    if (entry.counts && !independent) {
        entry.clone = row_text(row, at->clone);
        entry.locus = row_locus(row, at->locus);
    }
    vec_push(&worker->entries, entry);
}

static void add_entry(Job *job, const Entry *entry, Str key)
{
    if (entry->merges) {
        merge_row(&job->gathering, entry->row, &job->at, key);
        return;
    }
    uint32_t subject = gathering_subject(&job->gathering, key, entry->subject);
    if (entry->counts)
        evidence_add(&job->gathering.subjects.at[subject].evidence, entry->trial);
    job->without_clone += entry->counts && entry->clone.len == 0;
    if (entry->clone.len)
        clones_add(job->clones, entry->row, subject, entry->locus, entry->clone);
}

static void add_entries(void *context, void *own)
{
    Job *job = context;
    Worker *worker = own;
    for (size_t i = 0, start = 0; i < worker->entries.len;
         start = worker->entries.at[i++].key_end) {
        const Entry *entry = &worker->entries.at[i];
        add_entry(job, entry, str_slice(buf_view(&worker->keys), start, entry->key_end));
        shelf_tidy(&job->shelf, &job->gathering);
    }
    worker->entries.len = worker->keys.len = 0;
}

static void release(void *context, void *own)
{
    (void)context;
    Worker *worker = own;
    vec_free(&worker->entries);
    buf_free(&worker->keys);
}

static void gather(Table *table, Job *job)
{
    job->clones = repeats_new();
    RowJob reading = {job, sizeof(Worker), .row = read_row, .commit = add_entries,
                      .finish = release};
    rows_run(table, &reading, NULL);
    clones_check(job->clones, table_file(table));
    if (job->without_clone && !independent)
        notice("took %llu rows with no clone_id as independent; if clones are expanded, run "
               "clonecall and cloneconsensus first",
               job->without_clone);
    repeats_free(job->clones);
    gathering_finish(&job->gathering);
}

enum { BATCH = 512 };

typedef struct {
    const Shelf *shelf;
    const Group *groups;
    Buf text[BATCH];
} Batch;

static void report_group(void *context, size_t item, size_t worker)
{
    (void)worker;
    Batch *batch = context;
    Group group = shelf_fetch(batch->shelf, &batch->groups[item]);
    (grid ? report_grid : report_summary)(&group, equal, &batch->text[item]);
    shelf_release(&group);
}

static void write_groups(const Gathering *gathering, const Shelf *shelf, Output *output)
{
    bool replicated = false;
    for (size_t first = 0; first < gathering->groups.len; first += BATCH) {
        size_t count = MIN(gathering->groups.len - first, (size_t)BATCH);
        Batch batch = {shelf, gathering->groups.at + first};
        parallel_for(count, report_group, &batch);
        for (size_t i = 0; i < count; i++) {
            replicated |= batch.groups[i].n_subjects > 1;
            buf_str(output_text(output), buf_view(&batch.text[i]));
            buf_free(&batch.text[i]);
            output_drain(output);
        }
        progress("groups", first + count, gathering->groups.len);
    }
    if (replicated)
        notice("where a group has several subjects, they are the pooled estimate's replicates");
    else if (equal && gathering->groups.len)
        notice("--equal changed nothing, as no group has several subjects; see --subjects");
}

int main(int argc, char **argv)
{
    Table *table = table_open(options_parse(&PROGRAM, argc, argv));
    Job job = {find_columns(table)};
    Output *output = output_open();
    gather(table, &job);

    groups_header(&job.at.by, table, output_text(output));
    cells_named(output_text(output), grid ? GRID_COLUMNS : SUMMARY_COLUMNS);
    end_row(output_text(output));
    write_groups(&job.gathering, &job.shelf, output);
    output_close(output);

    gathering_free(&job.gathering);
    spool_free(&job.shelf.spool);
    table_close(table);
    return 0;
}
