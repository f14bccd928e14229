#include "io/table/point_rows.h"

#include "base/dict.h"
#include "base/threads.h"
#include "io/table/groups.h"

typedef struct {
    uint32_t group, number;
    size_t dimensions;
    const char *values; /* doubles, which may not be aligned */
    uint64_t first_row, copies;
} Point;

typedef struct {
    const PointJob *job;
    GroupColumns by;
    VEC(int) columns;
    size_t n_added;
    Dict groups, distinct; /* a point's key is its values and its group's number */
    VEC(uint32_t) of_row;  /* the point's number, or DICT_ABSENT */
    VEC(Point) points;     /* by number, until they are sorted */
    VEC(size_t) sizes;     /* the points in each group */
    VEC(size_t) small;     /* the small groups' first ranks */
    uint32_t *rank;        /* where each number went in the sort */
    char *results;         /* by rank */
} PointRun;

static void use_column(PointRun *run, int column)
{
    for (size_t i = 0; i < run->columns.len; i++)
        if (run->columns.at[i] == column)
            return;
    vec_push(&run->columns, column);
}

static bool use_prefix(PointRun *run, Table *table, Str prefix)
{
    bool found = false;
    for (int column = 0; column < (int)table_width(table); column++) {
        Str name = table_name(table, column);
        if (str_equal_nocase(str_slice(name, 0, prefix.len), prefix)) {
            use_column(run, column);
            found = true;
        }
    }
    return found;
}

static void use_named(PointRun *run, Table *table)
{
    TextList names = option_names("columns", run->job->columns);
    for (size_t i = 0; i < names.len; i++) {
        Str name = str_of(names.at[i]);
        if (!str_ends_with(name, "*") || !use_prefix(run, table, str_slice(name, 0, name.len - 1)))
            use_column(run, table_require(table, name.at, "check --columns"));
    }
}

/* Takes the columns in which most filled cells are numbers, so that a mistyped number is reported
 * and does not make its column text. */
static void use_numeric(PointRun *run, Table *table)
{
    size_t width = table_width(table), rows = 0;
    int64_t *votes = xcalloc(width, sizeof *votes);
    for (const Row *row; (row = table_next(table)); rows++) {
        double value;
        for (size_t i = 0; i < width; i++)
            if (row->fields[i].len)
                votes[i] += parse_real(row->fields[i], &value) ? 1 : -1;
    }
    table_rewind(table);
    for (size_t i = 0; i < run->by.len; i++)
        votes[run->by.columns[i]] = 0;
    Buf names = {0};
    for (int column = 0; column < (int)width; column++) {
        Str name = table_name(table, column);
        for (const char *const *added = run->job->added; *added; added++)
            votes[column] *= !str_equal_nocase(name, str_of(*added));
        if (votes[column] > 0) {
            use_column(run, column);
            buf_printf(&names, "%s%s", names.len ? "," : "", name.at);
        }
    }
    free(votes);
    if (rows && !run->columns.len)
        fail_at(table_file(table), 0, "no column holds numbers; shmexplain --encodings makes some");
    if (rows)
        notice("using the columns %s; choose others with --columns", buf_cstring(&names));
    buf_free(&names);
}

static bool read_values(const PointRun *run, const Row *row, Buf *key)
{
    bool complete = true;
    for (size_t i = 0; i < run->columns.len; i++) {
        double value = 0;
        complete &= row_real(row, run->columns.at[i], &value);
        value += 0.0; /* -0 is 0 */
        buf_str(key, (Str){(const char *)&value, sizeof value});
    }
    return complete;
}

static uint32_t add_point(PointRun *run, const Row *row, Buf *key)
{
    key->len = 0;
    groups_key(&run->by, row, key);
    uint32_t group = dict_add(&run->groups, buf_view(key));
    if (group == run->sizes.len)
        vec_push(&run->sizes, 0);
    key->len = 0;
    if (!read_values(run, row, key)) {
        tally("a value is missing");
        return DICT_ABSENT;
    }
    buf_str(key, (Str){(const char *)&group, sizeof group});
    uint32_t number = dict_add(&run->distinct, buf_view(key));
    if (number == run->points.len) {
        if (++run->sizes.at[group] > run->job->max_points)
            row_fail(
                row,
                "more than %zu distinct rows in a group; take a sample, or divide them with -b",
                run->job->max_points);
        vec_push(&run->points, (Point){group, number, run->columns.len,
                                       run->distinct.keys.at[number].at, row_index(row)});
    }
    run->points.at[number].copies++;
    return number;
}

static int compare_points(const void *one, const void *other)
{
    const Point *a = one, *b = other;
    int order = COMPARE(a->group, b->group);
    for (size_t i = 0; !order && i < a->dimensions; i++) {
        double x, y;
        memcpy(&x, a->values + i * sizeof x, sizeof x);
        memcpy(&y, b->values + i * sizeof y, sizeof y);
        order = COMPARE(x, y);
    }
    return order;
}

/* A group of fewer points than this gets one thread, beside other such groups. */
enum { LARGE_GROUP = 2048 };

static void solve_group(const PointRun *run, size_t first)
{
    size_t width = run->columns.len, count = run->sizes.at[run->points.at[first].group];
    Points points = {count, width, xmalloc(count * width, sizeof(double)),
                     xmalloc(count, sizeof(double))};
    for (size_t i = 0; i < count; i++) {
        const Point *point = &run->points.at[first + i];
        memcpy(points.values + i * width, point->values, width * sizeof(double));
        points.copies[i] = (double)point->copies;
        run->rank[point->number] = (uint32_t)(first + i);
    }
    run->job->solve(&points, run->results + first * run->job->result_size);
    free(points.values);
    free(points.copies);
}

static void solve_small_group(void *context, size_t item, size_t worker)
{
    (void)worker;
    const PointRun *run = context;
    solve_group(run, run->small.at[item]);
}

static void solve_groups(PointRun *run)
{
    sort_items(run->points.at, run->points.len, sizeof(Point), compare_points);
    run->rank = xmalloc(run->points.len, sizeof *run->rank);
    run->results = xcalloc(run->points.len, run->job->result_size);
    for (size_t first = 0, count; first < run->points.len; first += count) {
        count = run->sizes.at[run->points.at[first].group];
        if (count < LARGE_GROUP)
            vec_push(&run->small, first);
        else
            solve_group(run, first);
    }
    parallel_for(run->small.len, solve_small_group, run);
    vec_free(&run->small);
}

static void write_row(const void *context, void *worker, const Row *row, Buf *out)
{
    (void)worker;
    const PointRun *run = context;
    if (row_index(row) >= run->of_row.len)
        row_fail(row, "the file grew while it was being read; run again when it is complete");
    uint32_t number = run->of_row.at[row_index(row)];
    if (number == DICT_ABSENT) {
        cells_empty(out, run->n_added);
        return;
    }
    uint32_t rank = run->rank[number];
    run->job->cells(run->results + rank * run->job->result_size,
                    run->points.at[rank].first_row == row_index(row), out);
}

void point_rows_run(TextList paths, const PointJob *job)
{
    Table *table = table_open_twice(paths);
    table_use_all(table);
    PointRun run = {job, groups_find(table, job->by)};
    while (job->added[run.n_added])
        run.n_added++;
    if (job->columns)
        use_named(&run, table);
    else if (!use_prefix(&run, table, STR("enc_")))
        use_numeric(&run, table);

    Buf key = {0};
    for (const Row *row; (row = table_next(table));) {
        uint32_t number = add_point(&run, row, &key);
        vec_push(&run.of_row, number);
    }
    buf_free(&key);
    if (run.of_row.len && !run.points.len)
        fail_at(table_file(table), 0,
                "every row lacks a value; choose other columns with --columns");
    solve_groups(&run);
    table_rewind(table);
    rows_extend(table, job->added, &(RowJob){&run, .row = write_row});

    table_close(table);
    dict_free(&run.groups);
    dict_free(&run.distinct);
    vec_free(&run.columns);
    vec_free(&run.of_row);
    vec_free(&run.points);
    vec_free(&run.sizes);
    free(run.rank);
    free(run.results);
}
