#include "io/table/rows.h"
#include "selection/baseline/trials.h"
#include "shm/model.h"

static int test;
static RowChoice choice;
static bool exact_model, exact_reads, grid;
static const char *wanted_regions;

static const Option OPTIONS[] = {
    {"test", 0, SELECTION_TESTS, "focused", "which mutations are compared", .choice = &test},
    {"regions", 'r', "NAME[,NAME]",
     .help = "the regions of one mutcount run (default: all there are)", .text = &wanted_regions},
    OPTION_NONPRODUCTIVE(&choice),
    OPTION_OUT_OF_FRAME(&choice),
    {"exact-model", .help = "make no allowance for the targeting model's error",
     .flag = &exact_model},
    {"exact-reads", .help = "make no allowance for read errors", .flag = &exact_reads},
    {"grid", .help = "write each density, a row for each value of sigma", .flag = &grid},
    {0}};

static const Program PROGRAM = {
    "selpdf", "[FILE...]", "Give each sequence's posterior for selection strength in each region.",
    OPTIONS};

static const char *const SUMMARY_COLUMNS[] = {"region", TRIAL_COLUMNS, NULL};
static const char *const GRID_COLUMNS[] = {"region", "sigma", "density", NULL};

enum { GRID_CHUNK_BYTES = 2048, FEW_REGIONS = 7 };

typedef struct {
    CountColumns counts;
    Projection *projection;
} Job;

typedef struct {
    TrialCache cache;
    SequenceMutations sequence;
} Worker;

/* Returns NULL, or why the row has no estimate in any region. */
static const char *read_row(const Job *job, const Row *row, SequenceMutations *sequence)
{
    const char *problem = row_left_out(&choice, row);
    if (!problem && !read_mutations(&job->counts, row, sequence))
        problem = "no mutation counts";
    if (exact_reads)
        sequence->error_prior = sequence->error_score = 0;
    return problem;
}

static void write_grid(const Job *job, const Row *row, Str region, const Trial *trial, Buf *out)
{
    Beta beta = posterior_beta(trial);
    Grid points = grid_covering(posterior_quantile(&beta, trial, OUTSIDE_GRID),
                                posterior_quantile(&beta, trial, 1 - OUTSIDE_GRID),
                                sqrt(1 / beta.a + 1 / beta.b));
    for (int64_t point = points.first; point <= points.last; point++) {
        size_t mark = projection_begin(job->projection, row, out);
        cell_str(out, region);
        cell_digits(out, (double)point * points.step, GRID_DIGITS);
        cell_real(out, posterior_density(&beta, trial, (double)point * points.step));
        projection_end(job->projection, row, out, mark);
    }
}

static void each_row(const void *context, void *own, const Row *row, Buf *out)
{
    const Job *job = context;
    Worker *worker = own;
    const char *row_problem = read_row(job, row, &worker->sequence);
    for (size_t i = 0; i < job->counts.regions.len; i++) {
        Trial trial =
            row_problem ? (Trial){0} : trial_of((SelectionTest)test, &worker->sequence, i);
        trial.model_error = exact_model ? 0 : trial.model_error;
        const char *problem = row_problem ? row_problem : trial_problem(&trial);
        if (grid && !problem) {
            write_grid(job, row, job->counts.regions.at[i].name, &trial, out);
            continue;
        }
        size_t mark = projection_begin(job->projection, row, out);
        cell_str(out, job->counts.regions.at[i].name);
        if (problem) {
            tally(problem);
            cells_empty(out, (grid ? COUNT_OF(GRID_COLUMNS) : COUNT_OF(SUMMARY_COLUMNS)) - 2);
        } else {
            trial_cells(&worker->cache, &trial, out);
        }
        projection_end(job->projection, row, out, mark);
    }
}

static void choose_test(const Job *job)
{
    if (job->counts.regions.len == 2 && str_is(job->counts.regions.at[0].name, "c") &&
        str_is(job->counts.regions.at[1].name, "g") && !option_given("test")) {
        notice("the regions are those of mutcount --strand-bias, so the test is imbalanced");
        test = TEST_IMBALANCED;
    }
}

/* What only selpdf has a use for, and long text. */
static bool is_spent(Str name)
{
    return str_starts_with(name, "mu_saturation_") || str_is(name, ERROR_SCORE_COLUMN) ||
           str_is(name, SHM_MODEL_COLUMN) || is_sequence_text(name);
}

static bool is_counts_or_text(Str name)
{
    return str_starts_with(name, "mu_") || is_spent(name);
}

int main(int argc, char **argv)
{
    Table *table = table_open(options_parse(&PROGRAM, argc, argv));
    Job job = {find_count_columns(table, option_names("regions", wanted_regions))};
    row_choice_find(&choice, table);
    choose_test(&job);
    /* Each region's row would repeat the counts of all, and the output grow as their square. */
    job.projection =
        projection_new(table, grid ? GRID_COLUMNS : SUMMARY_COLUMNS,
                       job.counts.regions.len > FEW_REGIONS ? is_counts_or_text : is_spent);

    Output *output = output_open();
    projection_header(job.projection, output_text(output));
    if (grid) /* a row becomes hundreds */
        table_limit_chunks(table, GRID_CHUNK_BYTES);
    rows_run(table, &(RowJob){&job, sizeof(Worker), .row = each_row}, output);
    output_close(output);

    projection_free(job.projection);
    vec_free(&job.counts.regions);
    table_close(table);
    return 0;
}
