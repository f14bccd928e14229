#include "selection/intake.h"

#include "germline/row_locus.h"
#include "io/rows.h"
#include "selection/clones.h"
#include "selection/columns.h"
#include "selection/state.h"

typedef struct {
    int x, n, p, offset, error, state, clone;
    LocusColumns locus;
} Columns;

static Columns find_columns(Table *table, bool independent)
{
    static const char *const TRIAL[] = {"x|" STATE_COLUMN, "n|" STATE_COLUMN, "p|" STATE_COLUMN};
    Columns at = {.x = table_find(table, "x"),
                  .n = table_find(table, "n"),
                  .p = table_find(table, "p"),
                  .offset = table_find(table, OFFSET_COLUMN),
                  .error = table_find(table, ERROR_COLUMN),
                  .state = table_find(table, STATE_COLUMN),
                  .clone = independent ? NO_COLUMN : table_find(table, "clone_id")};
    if (at.clone != NO_COLUMN)
        at.locus = find_locus_columns(table);
    for (size_t i = 0; at.state == NO_COLUMN && i < COUNT_OF(TRIAL); i++)
        table_require(table, TRIAL[i], "pipe the table through mutcount and selpdf first");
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
    if (row_real(row, at->error, &trial->error) && (trial->error < 0 || trial->error > MAX_OFFSET))
        row_fail(row, ERROR_COLUMN " must be from 0 to %d, as selpdf writes it", MAX_OFFSET);
    return trial_problem(*trial);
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
    const IntakeRules *rules;
    Columns at;
    Gathering *gathering;
    Shelf *shelf;
    Repeats *clones;
    unsigned long long without_clone;
} Job;

static void read_row(const void *context, void *own, const Row *row, Buf *out)
{
    (void)out;
    const Job *job = context;
    const Columns *at = &job->at;
    Worker *worker = own;
    groups_key(&job->rules->by, row, &worker->keys);
    cell_str(&worker->keys, row_text(row, job->rules->region));
    Entry entry = {row, worker->keys.len, row_text(row, at->state).len || at->x == NO_COLUMN,
                   .subject = row_text(row, job->rules->subject)};
    const char *problem = entry.merges ? NULL : read_trial(row, at, &entry.trial);
    if (problem)
        tally(problem);
    entry.counts = !entry.merges && !problem;
    if (entry.counts)
        entry.clone = row_text(row, at->clone);
    if (entry.clone.len)
        entry.locus = row_locus(row, at->locus);
    vec_push(&worker->entries, entry);
}

static void add_entry(Job *job, const Entry *entry, Str key)
{
    if (entry->merges) {
        const char *problem =
            state_merge(job->gathering, key, row_text(entry->row, job->at.state),
                        job->rules->rename ? &entry->subject : NULL, entry->subject);
        if (problem)
            row_fail(entry->row, "%s", problem);
        return;
    }
    uint32_t subject = gathering_subject(job->gathering, key, entry->subject);
    if (entry->counts)
        evidence_add(&job->gathering->subjects.at[subject].evidence, entry->trial);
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
        shelf_tidy(job->shelf, job->gathering);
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

void intake_table(Table *table, const IntakeRules *rules, Gathering *gathering, Shelf *shelf)
{
    Job job = {rules, find_columns(table, rules->independent), gathering, shelf, repeats_new()};
    RowJob reading = {&job, sizeof(Worker), .row = read_row, .commit = add_entries,
                      .finish = release};
    rows_run(table, &reading, NULL);
    clones_check(job.clones, table_file(table));
    if (job.without_clone && !rules->independent)
        notice("took %llu rows with no clone_id as independent; if clones are expanded, run "
               "clonecall and cloneconsensus first",
               job.without_clone);
    repeats_free(job.clones);
    gathering_finish(gathering);
}
