#include "base/threads.h"
#include "io/groups.h"
#include "io/output.h"
#include "selection/clones.h"
#include "selection/columns.h"
#include "selection/report.h"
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
    int region, x, n, p, state, subject, clone;
    LocusColumns locus;
} Columns;

static Columns find_columns(Table *table)
{
    static const char *const TRIAL[] = {"x|" STATE_COLUMN, "n|" STATE_COLUMN, "p|" STATE_COLUMN};
    Columns at = {groups_find(table, by),
                  table_find(table, "region"),
                  table_find(table, "x"),
                  table_find(table, "n"),
                  table_find(table, "p"),
                  table_find(table, STATE_COLUMN),
                  find_subject_column(table, subjects),
                  table_find(table, "clone_id"),
                  find_locus_columns(table)};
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

static void gather(Table *table, const Columns *at, Gathering *gathering)
{
    Repeats *clones = repeats_new();
    Buf key = {0};
    unsigned long long without_clone = 0;
    for (const Row *row; (row = table_next(table));) {
        key.len = 0;
        groups_key(&at->by, row, &key);
        cell_str(&key, row_text(row, at->region));
        if (row_text(row, at->state).len || at->x == NO_COLUMN) {
            merge_row(gathering, row, at, buf_view(&key));
            continue;
        }
        uint32_t subject = gathering_subject(gathering, buf_view(&key), row_text(row, at->subject));
        Trial trial = {0};
        const char *problem = read_trial(row, at, &trial);
        if (problem) {
            tally(problem);
            continue;
        }
        evidence_add(&gathering->subjects.at[subject].evidence, trial);
        Str clone = row_text(row, at->clone);
        without_clone += clone.len == 0;
        if (clone.len && !independent)
            clones_add(clones, row, subject, row_locus(row, at->locus), clone);
    }
    clones_check(clones, table_file(table));
    if (without_clone && !independent)
        notice("took %llu rows with no clone_id as independent; if clones are expanded, run "
               "clonecall and cloneconsensus first",
               without_clone);
    repeats_free(clones);
    buf_free(&key);
    gathering_finish(gathering);
}

enum { BATCH = 128 };

typedef struct {
    const Group *groups;
    Buf text[BATCH];
} Batch;

static void report_group(void *context, size_t item, size_t worker)
{
    (void)worker;
    Batch *batch = context;
    (grid ? report_grid : report_summary)(&batch->groups[item], equal, &batch->text[item]);
}

static void write_groups(const Gathering *gathering, Output *output)
{
    bool replicated = false;
    for (size_t first = 0; first < gathering->groups.len; first += BATCH) {
        size_t count = MIN(gathering->groups.len - first, (size_t)BATCH);
        Batch batch = {gathering->groups.at + first};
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
    Columns at = find_columns(table);
    Output *output = output_open();
    Gathering gathering = {0};
    gather(table, &at, &gathering);

    groups_header(&at.by, table, output_text(output));
    cells_named(output_text(output), grid ? GRID_COLUMNS : SUMMARY_COLUMNS);
    end_row(output_text(output));
    write_groups(&gathering, output);
    output_close(output);

    gathering_free(&gathering);
    table_close(table);
    return 0;
}
