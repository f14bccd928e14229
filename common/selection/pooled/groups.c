#include "selection/pooled/groups.h"

#include "io/table/rows.h"
#include "io/table/writers.h"
#include "selection/baseline/baseline.h"
#include "selection/pooled/clones.h"
#include "selection/pooled/pooled.h"

static const char *const ALLOWANCES[] = {ALLOWANCE_COLUMNS};

typedef struct {
    const GroupRules *rules;
    int x, n, p, posterior, v_call, allowances[COUNT_OF(ALLOWANCES)];
    CloneCheck clones;
    GroupSet set;
} GroupReading;

/* Returns NULL, or why the row does not count. */
static const char *read_trial(const Row *row, const GroupReading *at, Trial *trial)
{
    *trial = (Trial){0};
    int present = row_integer(row, at->x, &trial->x);
    present += row_integer(row, at->n, &trial->n);
    present += row_real(row, at->p, &trial->p);
    if (present < 3)
        return "x, n or p is empty";
    if (trial->x < 0 || trial->x > trial->n || trial->n > MAX_MUTATIONS || trial->p < 0 ||
        trial->p > 1)
        row_fail(row, "a sequence needs 0 <= x <= n <= %d and 0 <= p <= 1", MAX_MUTATIONS);
    static const int RANGES[][2] = {{-MAX_OFFSET, MAX_OFFSET},
                                    {0, MAX_OFFSET},
                                    {0, MAX_MODEL_ERROR},
                                    {0, MAX_MUTATIONS},
                                    {0, MAX_MUTATIONS},
                                    {0, 1},
                                    {-MAX_ERROR_SCORE, MAX_ERROR_SCORE}};
    double *values[] = {&trial->offset,     &trial->saturation_error, &trial->model_error,
                        &trial->silent,     &trial->silent_expected,  &trial->error_prior,
                        &trial->error_score};
#pragma GCC unroll 8 /* so that each column's branches are foreseen apart */
    for (size_t i = 0; i < COUNT_OF(ALLOWANCES); i++)
        if (row_places(row, at->allowances[i], values[i]) &&
            (*values[i] < RANGES[i][0] || *values[i] > RANGES[i][1]))
            row_fail(row, "%s must be from %d to %d, as selpdf writes it", ALLOWANCES[i],
                     RANGES[i][0], RANGES[i][1]);
    if (MAX(trial->silent, trial->silent_expected) > (double)trial->n)
        row_fail(row, "silent and silent_expected must be parts of n, as selpdf writes them");
    return trial_problem(trial);
}

/* A row as read, on any thread. Its group's key ends at `key_end` of the worker's keys. */
typedef struct {
    const Row *row;
    size_t key_end;
    bool is_posterior, counts;
    uint32_t gene, subject;
    Trial trial;
} TrialRow;

typedef struct {
    VEC(TrialRow) rows;
    Buf keys;
    GeneKeys genes;
} TrialBatch;

static void read_row(const void *context, void *own, const Row *row, Buf *out)
{
    (void)out;
    const GroupReading *job = context;
    TrialBatch *worker = own;
    Str region = row_text(row, job->rules->region);
    groups_key(&job->rules->by, row, &worker->keys);
    cell_str(&worker->keys, region);
    vec_reserve(&worker->rows, worker->rows.len + 1);
    TrialRow *read = &worker->rows.at[worker->rows.len++];
    read->row = row;
    read->key_end = worker->keys.len;
    read->is_posterior = row_text(row, job->posterior).len || job->x == NO_COLUMN;
    const char *problem = read->is_posterior ? NULL : read_trial(row, job, &read->trial);
    if (problem)
        tally(problem);
    read->counts = !read->is_posterior && !problem;
    if (read->counts)
        read->gene = gene_key(&worker->genes, region, row_text(row, job->v_call));
}

/* A stored posterior is merged at once. */
static void find_subject(GroupReading *job, TrialRow *read, Str key)
{
    Str name = row_text(read->row, job->rules->subject);
    if (!read->is_posterior) {
        read->subject = group_set_subject(&job->set, key, name);
        return;
    }
    const char *problem = posterior_merge(&job->set, key, row_text(read->row, job->posterior),
                                          job->rules->rename ? &name : NULL, name);
    if (problem)
        row_fail(read->row, "%s", problem);
}

/* The subjects are found first, so that with thousands their evidence can be fetched ahead. */
static void commit(void *context, void *own)
{
    enum { AHEAD = 4, CACHED_SUBJECTS = 64 };
    GroupReading *job = context;
    TrialBatch *worker = own;
    TrialRow *rows = worker->rows.at;
    size_t count = worker->rows.len;
    for (size_t i = 0, start = 0; i < count; start = rows[i++].key_end)
        find_subject(job, &rows[i], str_slice(buf_view(&worker->keys), start, rows[i].key_end));
    SubjectEvidence *subjects = job->set.subjects.at;
    for (size_t i = 0; i < count; i++) {
        if (job->set.subjects.len > CACHED_SUBJECTS && i + AHEAD < count && rows[i + AHEAD].counts)
            evidence_prefetch(&subjects[rows[i + AHEAD].subject].evidence);
        if (!rows[i].counts)
            continue;
        GroupEvidence *evidence = &subjects[rows[i].subject].evidence;
        Replicate replicate = evidence_add_trial(evidence, &rows[i].trial, rows[i].gene);
        if (!clone_check_add(&job->clones, rows[i].row, rows[i].subject, &replicate))
            evidence_add_replicate(evidence, &replicate);
    }
    group_set_spill(&job->set, count);
    worker->rows.len = worker->keys.len = 0;
}

static void finish(void *context, void *own)
{
    (void)context;
    TrialBatch *worker = own;
    vec_free(&worker->rows);
    buf_free(&worker->keys);
}

GroupSet read_groups(Table *table, const GroupRules *rules)
{
    static const char *const TRIAL[] = {"x|" POSTERIOR_COLUMN, "n|" POSTERIOR_COLUMN,
                                        "p|" POSTERIOR_COLUMN};
    GroupReading job = {rules,
                        table_find(table, "x"),
                        table_find(table, "n"),
                        table_find(table, "p"),
                        table_find(table, POSTERIOR_COLUMN),
                        table_find(table, "v_call"),
                        .clones = clone_check_new(table, rules->independent)};
    for (size_t i = 0; i < COUNT_OF(ALLOWANCES); i++)
        job.allowances[i] = table_find(table, ALLOWANCES[i]);
    for (size_t i = 0; job.posterior == NO_COLUMN && i < COUNT_OF(TRIAL); i++)
        table_require(table, TRIAL[i], "pipe the table through mutcount and selpdf first");
    rows_run(table, &(RowJob){&job, sizeof(TrialBatch), .row = read_row, .commit = commit, finish},
             NULL);
    clone_check_finish(&job.clones, table_file(table), &job.set);
    group_set_finish(&job.set);
    return job.set;
}

enum { SUMMARY_CELLS = 4 };

static const char NO_SEQUENCES[] = "no sequence of the group has an estimate";
static const double INTERVALS_DRAWN = 2.2; /* half-intervals on each side: 4.3 standard errors */

static void cells_summary(Buf *out, Summary summary)
{
    cell_real(out, summary.sigma);
    cell_real(out, summary.lower);
    cell_real(out, summary.upper);
    cell_real(out, summary.pvalue);
}

bool write_group_summary(const SelectionGroup *group, bool equal, Buf *out)
{
    Pooled pooled = {.model_error = NAN, .read_errors = NAN};
    buf_str(out, group->key);
    int64_t sequences = 0;
    for (size_t i = 0; i < group->n_subjects; i++)
        sequences += group->subjects[i].evidence.sequences;
    cell_integer(out, sequences);
    cell_integer(out, (int64_t)group->n_subjects);
    if (group->n_subjects == 0) {
        tally(NO_SEQUENCES);
        cells_empty(out, 2 * SUMMARY_CELLS + 1);
    } else {
        double log_pvalue = 0;
        cells_summary(out, baseline_summary(group, equal, &log_pvalue));
        cell_digits(out, log_pvalue / M_LN10, LOGARITHM_DIGITS);
        pooled = pooled_summary(group);
        cells_summary(out, (Summary){pooled.estimate.sigma, pooled.lower, pooled.upper,
                                     exp(pooled.log_pvalue)});
    }
    posterior_write(group, out);
    end_cell(out);
    cell_digits(out, pooled.model_error, ALLOWANCE_DIGITS);
    cell_digits(out, pooled.read_errors, ALLOWANCE_DIGITS);
    end_row(out);
    return pooled.read_errors > 0.5; /* most */
}

void write_group_grid(const SelectionGroup *group, bool equal, Buf *out)
{
    if (group->n_subjects == 0) {
        tally(NO_SEQUENCES);
        return;
    }
    Distribution baseline = baseline_distribution(group, NULL, equal, NULL);
    Pooled pooled = pooled_summary(group);
    double centre = pooled.estimate.sigma;
    double critical = student_critical(OUTSIDE_INTERVAL, pooled.estimate.freedom);
    double low = fmin(distribution_quantile(&baseline, OUTSIDE_GRID),
                      centre + INTERVALS_DRAWN * (pooled.lower - centre));
    double high = fmax(distribution_quantile(&baseline, 1 - OUTSIDE_GRID),
                       centre + INTERVALS_DRAWN * (pooled.upper - centre));
    Grid grid = grid_covering(low, high, fmin(baseline.spread, sqrt(pooled.estimate.variance)));
    for (int64_t point = grid.first; point <= grid.last; point++) {
        double sigma = (double)point * grid.step;
        buf_str(out, group->key);
        cell_digits(out, sigma, GRID_DIGITS);
        cell_real(out, distribution_density(&baseline, sigma));
        cell_real(out, pooled_density(&pooled, critical, sigma));
        end_row(out);
    }
    distribution_free(&baseline);
}

Str group_stratum(const SelectionGroup *group)
{
    const char *tab = memrchr(group->key.at, '\t', group->key.len - 1);
    return (Str){group->key.at, tab ? (size_t)(tab + 1 - group->key.at) : 0};
}

static void warn_of_read_errors(const GroupSet *set, const bool *mostly_errors)
{
    enum { MOST_NAMED = 4 };
    Buf names = {0};
    Str last = {0};
    size_t count = 0;
    for (size_t i = 0; i < set->groups.len; i++) {
        Str name = group_stratum(&set->groups.at[i]);
        if (!mostly_errors[i] || (count && str_equal(name, last)))
            continue;
        last = name;
        if (count++ >= MOST_NAMED)
            continue;
        buf_text(&names, count > 1 ? "; " : "");
        buf_text(&names, name.len ? "" : "these reads");
        for (size_t k = 0; k + 1 < name.len; k++)
            buf_str(&names, name.at[k] == '\t' ? STR(", ") : str_slice(name, k, k + 1));
    }
    if (count > MOST_NAMED)
        buf_printf(&names, " and %zu more", count - MOST_NAMED);
    if (count)
        warning("read_errors",
                "%s: most mismatches look like read errors, as in naive cells or with a germline "
                "set that does not fit; selection cannot be judged there, and the pooled intervals "
                "are wide",
                buf_cstring(&names));
    buf_free(&names);
}

typedef struct {
    const GroupSet *set;
    bool equal, grid;
    bool *mostly_errors; /* by group */
} GroupWriting;

static void write_some(void *context, size_t first, size_t end, Buf *out)
{
    const GroupWriting *job = context;
    for (size_t i = first; i < end; i++) {
        const SelectionGroup *group = &job->set->groups.at[i];
        for (size_t k = 0; k < group->n_subjects; k++)
            group_set_fetch(job->set, &group->subjects[k]);
        if (job->grid)
            write_group_grid(group, job->equal, out);
        else
            job->mostly_errors[i] = write_group_summary(group, job->equal, out);
        for (size_t k = 0; k < group->n_subjects; k++)
            evidence_free(&group->subjects[k].evidence);
    }
}

void write_groups(const GroupSet *set, bool equal, bool grid, Output *output)
{
    enum { GROUPS_PER_BATCH = 32 };
    GroupWriting job = {set, equal, grid, xcalloc(set->groups.len + 1, sizeof(bool))};
    write_items(output, set->groups.len, GROUPS_PER_BATCH, write_some, &job);
    warn_of_read_errors(set, job.mostly_errors);
    free(job.mostly_errors);
}
