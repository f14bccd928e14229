#include "io/projection.h"
#include "io/rows.h"
#include "selection/columns.h"
#include "selection/grid.h"
#include "selection/regions.h"

static int test;
static bool nonproductive, grid;
static const char *wanted_regions;

static const Option OPTIONS[] = {
    {"test", 0, SELECTION_TESTS, "focused", "which mutations are compared", .choice = &test},
    {"regions", 'r', "NAME[,NAME]",
     .help = "the regions of one mutcount run (default: all there are)", .text = &wanted_regions},
    {"nonproductive", .help = "also estimate for rows that are not productive",
     .flag = &nonproductive},
    {"grid", .help = "write each density, a row for each value of sigma", .flag = &grid},
    {0}};

static const Program PROGRAM = {
    "selpdf", "[FILE...]", "Give each sequence's posterior for selection strength in each region.",
    OPTIONS};

static const char *const SUMMARY_COLUMNS[] = {"region",         "x",           "n", "p",
                                              BASELINE_COLUMNS, OFFSET_COLUMN, NULL};
static const char *const GRID_COLUMNS[] = {"region", "sigma", "density", NULL};
static const char ADVICE[] = "pipe the table through mutcount first";

typedef struct {
    Str name;
    int count_r, count_s, expected_r, expected_s, saturation_r, saturation_s;
} RegionColumns;

typedef struct {
    VEC(RegionColumns) regions;
    int productive;
    Projection *projection;
} Job;

typedef struct {
    PosteriorCache cache;
    Mutations observed[MAX_REGIONS], expected[MAX_REGIONS], all_observed, all_expected;
    Mutations losses[MAX_REGIONS], all_losses;
} Worker;

static bool read_pair(const Row *row, int column_r, int column_s, Mutations *pair, Mutations *all)
{
    if (!row_real(row, column_r, &pair->replacement) || !row_real(row, column_s, &pair->silent))
        return false;
    if (pair->replacement < 0 || pair->silent < 0)
        row_fail(row, "a mu_count or mu_expected column is negative; %s", ADVICE);
    all->replacement += pair->replacement;
    all->silent += pair->silent;
    return true;
}

/* Counts from another program have no saturation. */
static Mutations read_losses(const Row *row, const RegionColumns *at, Mutations expected,
                             Mutations *all)
{
    Mutations saturation = {0};
    row_real(row, at->saturation_r, &saturation.replacement);
    row_real(row, at->saturation_s, &saturation.silent);
    Mutations losses = {expected.replacement * saturation.replacement,
                        expected.silent * saturation.silent};
    all->replacement += losses.replacement;
    all->silent += losses.silent;
    return losses;
}

/* Returns NULL, or why the row has no estimate in any region. */
static const char *read_row(const Job *job, Worker *worker, const Row *row)
{
    bool productive = true;
    if (!nonproductive && row_bool(row, job->productive, &productive) && !productive)
        return "not productive (--nonproductive keeps them)";
    worker->all_observed = worker->all_expected = worker->all_losses = (Mutations){0};
    for (size_t i = 0; i < job->regions.len; i++) {
        const RegionColumns *at = &job->regions.at[i];
        Mutations *observed = &worker->observed[i];
        if (!read_pair(row, at->count_r, at->count_s, observed, &worker->all_observed) ||
            !read_pair(row, at->expected_r, at->expected_s, &worker->expected[i],
                       &worker->all_expected))
            return "no mutation counts";
        worker->losses[i] = read_losses(row, at, worker->expected[i], &worker->all_losses);
        if (worker->all_observed.replacement + worker->all_observed.silent > MAX_MUTATIONS ||
            observed->replacement != (int)observed->replacement ||
            observed->silent != (int)observed->silent)
            row_fail(row, "the mu_count columns must be whole numbers, %d in all at most",
                     MAX_MUTATIONS);
    }
    if (worker->all_expected.replacement + worker->all_expected.silent > 1.1)
        row_fail(row, "the mu_expected columns sum to over 1, as when several mutcount runs "
                      "overlap; name one run's regions with --regions");
    return NULL;
}

static void write_summary(Worker *worker, size_t region, Trial trial, Buf *out)
{
    cell_integer(out, trial.x);
    cell_integer(out, trial.n);
    cell_real(out, trial.p);
    cells_summary(out, posterior_summary(&worker->cache, trial));
    double offset = trial_offset((SelectionTest)test, trial, worker->expected[region],
                                 worker->all_expected, worker->losses[region], worker->all_losses);
    cell_digits(out, offset, SATURATION_DIGITS);
}

static void write_grid(const Job *job, const Row *row, Str region, Trial trial, Buf *out)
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
    const char *row_problem = read_row(job, worker, row);
    for (size_t i = 0; i < job->regions.len; i++) {
        Trial trial = {0};
        if (!row_problem)
            trial = trial_of((SelectionTest)test, worker->observed[i], worker->all_observed,
                             worker->expected[i], worker->all_expected);
        const char *problem = row_problem ? row_problem : trial_problem(trial);
        if (grid && !problem) {
            write_grid(job, row, job->regions.at[i].name, trial, out);
            continue;
        }
        size_t mark = projection_begin(job->projection, row, out);
        cell_str(out, job->regions.at[i].name);
        if (problem) {
            tally(problem);
            cells_empty(out, (grid ? COUNT_OF(GRID_COLUMNS) : COUNT_OF(SUMMARY_COLUMNS)) - 2);
        } else {
            write_summary(worker, i, trial, out);
        }
        projection_end(job->projection, row, out, mark);
    }
}

static int find_measure(Table *table, const char *kind, Str region, char effect)
{
    Buf name = {0};
    buf_printf(&name, "mu_%s_" STR_FORMAT "_%c", kind, STR_ARGS(region), effect);
    int column = strcmp(kind, "saturation") == 0 ? table_find(table, buf_cstring(&name))
                                                 : table_require(table, buf_cstring(&name), ADVICE);
    buf_free(&name);
    return column;
}

static void add_region(Job *job, Table *table, Str name)
{
    RegionColumns region = {name,
                            find_measure(table, "count", name, 'r'),
                            find_measure(table, "count", name, 's'),
                            find_measure(table, "expected", name, 'r'),
                            find_measure(table, "expected", name, 's'),
                            find_measure(table, "saturation", name, 'r'),
                            find_measure(table, "saturation", name, 's')};
    for (size_t i = 0; i < job->regions.len; i++)
        if (job->regions.at[i].count_r == region.count_r)
            fail_usage("--regions names " STR_FORMAT " twice", STR_ARGS(name));
    if (job->regions.len == MAX_REGIONS)
        fail_at(table_file(table), 1, "over %d regions; count in fewer", MAX_REGIONS);
    vec_push(&job->regions, region);
}

static void find_regions(Job *job, Table *table)
{
    for (Str rest = str_of(wanted_regions ? wanted_regions : ""), name;
         str_next(&rest, ',', &name);)
        add_region(job, table, str_trim(name));
    for (size_t column = 0; !wanted_regions && column < table_width(table); column++) {
        Str name = table_name(table, (int)column);
        if (str_starts_with(name, "mu_count_") && str_ends_with(name, "_r"))
            add_region(job, table, str_slice(name, strlen("mu_count_"), name.len - strlen("_r")));
    }
    if (job->regions.len == 0)
        add_region(job, table, STR("cdr"));
    if (job->regions.len == 2 && str_is(job->regions.at[0].name, "c") &&
        str_is(job->regions.at[1].name, "g") && !option_given("test")) {
        notice("the regions are those of mutcount --strand-bias, so the test is imbalanced");
        test = TEST_IMBALANCED;
    }
}

int main(int argc, char **argv)
{
    Table *table = table_open(options_parse(&PROGRAM, argc, argv));
    Job job = {.productive = table_find(table, "productive")};
    find_regions(&job, table);
    job.projection = projection_new(table, grid ? GRID_COLUMNS : SUMMARY_COLUMNS, is_sequence_text);

    Output *output = output_open();
    projection_header(job.projection, output_text(output));
    if (grid) {
        /* A row becomes hundreds, so whole chunks' results would not fit in memory. */
        Worker *worker = xcalloc(1, sizeof *worker);
        for (const Row *row; (row = table_next(table)); output_drain(output))
            each_row(&job, worker, row, output_text(output));
        free(worker);
    } else {
        rows_run(table, &(RowJob){&job, sizeof(Worker), .row = each_row}, output);
    }
    output_close(output);

    projection_free(job.projection);
    vec_free(&job.regions);
    table_close(table);
    return 0;
}
