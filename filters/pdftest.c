#include "base/threads.h"
#include "io/groups.h"
#include "io/output.h"
#include "selection/columns.h"
#include "selection/pooled.h"
#include "selection/state.h"
#include "stats/fdr.h"

enum { METHOD_POOLED, METHOD_BASELINE };
enum { MAX_PAIRS = 20000000 };

static const char *by, *within, *control, *subjects;
static int method;
static bool one_sided, equal;

static const Option OPTIONS[] = {
    {"by", 'b', "COL[,COL]", .help = "columns whose values are compared (required)", .text = &by},
    {"method", 0, "pooled|baseline", "pooled", "the estimate to compare", .choice = &method},
    {"control", 0, "GROUP", .help = "compare each group with this one only", .text = &control},
    {"within", 0, "COL[,COL]", .help = "compare separately for each value of these columns",
     .text = &within},
    {"subjects", 0, "COL",
     .help = "the column of replicates, or none (default: as pdfconv had them)", .text = &subjects},
    OPTION_EQUAL(&equal),
    {"one-sided", .help = "halve each p-value, as SHazaM does", .flag = &one_sided},
    {0}};

static const Program PROGRAM = {"pdftest", "[FILE...]",
                                "Test whether groups differ in selection strength.", OPTIONS};

typedef struct {
    uint32_t first, second;
    Comparison result;
} Pair;

typedef struct {
    Gathering gathering;  /* a key is the --within cells, the region, and the group's name */
    Estimate **estimates; /* by group */
    VEC(Pair) pairs;
} Tests;

static bool among(const GroupColumns *columns, int column)
{
    for (size_t i = 0; i < columns->len; i++)
        if (columns->columns[i] == column)
            return true;
    return false;
}

/* Whatever else pdfconv grouped by tells a group's replicates apart. */
static GroupColumns other_columns(Table *table, const GroupColumns *compared,
                                  const GroupColumns *strata)
{
    static const char *const RESULTS[] = {GROUP_RESULT_COLUMNS};
    GroupColumns others = {0};
    for (int column = 0; column < (int)table_width(table) && others.len < MAX_GROUP_COLUMNS;
         column++) {
        bool used = among(compared, column) || among(strata, column);
        for (size_t i = 0; i < COUNT_OF(RESULTS); i++)
            used |= str_is(table_name(table, column), RESULTS[i]);
        if (!used)
            others.columns[others.len++] = table_find(table, table_name(table, column).at);
    }
    return others;
}

static void gather(Table *table, const GroupColumns *strata, Gathering *gathering)
{
    int state = table_require(table, STATE_COLUMN, "pipe the table through pdfconv first");
    int region = table_find(table, "region"), subject = find_subject_column(table, subjects);
    GroupColumns compared = groups_find(table, by), replicates = {{subject}, 1};
    if (subject == NO_COLUMN && !subjects)
        replicates = other_columns(table, &compared, strata);
    Buf key = {0}, name = {0};
    for (const Row *row; (row = table_next(table));) {
        key.len = name.len = 0;
        groups_key(strata, row, &key);
        cell_str(&key, among(&compared, region) ? STR("") : row_text(row, region));
        for (size_t i = 0; i < compared.len; i++) {
            buf_str(&key, row_text(row, compared.columns[i]));
            buf_char(&key, i + 1 < compared.len ? ',' : '\t');
        }
        groups_key(&replicates, row, &name);
        Str label = {name.at, name.len - (name.len > 0)};
        const char *problem = state_merge(gathering, buf_view(&key), row_text(row, state),
                                          subjects ? &label : NULL, label);
        if (problem)
            row_fail(row, "%s", problem);
    }
    buf_free(&key);
    buf_free(&name);
    gathering_finish(gathering);
}

static Str stratum_of(const Group *group)
{
    const char *tab = memrchr(group->key.at, '\t', group->key.len - 1);
    return (Str){group->key.at, (size_t)(tab + 1 - group->key.at)};
}

static Str name_of(const Group *group)
{
    return str_slice(group->key, stratum_of(group).len, group->key.len - 1);
}

static void list_pairs(Tests *tests)
{
    const Group *groups = tests->gathering.groups.at;
    size_t count = tests->gathering.groups.len, unpaired = 0;
    for (uint32_t start = 0, end = 0; start < count; start = end) {
        while (end < count && str_equal(stratum_of(&groups[end]), stratum_of(&groups[start])))
            end++;
        size_t before = tests->pairs.len;
        for (uint32_t second = start; control && second < end; second++)
            for (uint32_t first = start; first < end && str_is(name_of(&groups[second]), control);
                 first++)
                if (first != second)
                    vec_push(&tests->pairs, (Pair){first, second});
        if (!control &&
            tests->pairs.len + (size_t)(end - start) * (end - start - 1) / 2 > MAX_PAIRS)
            fail("over %d pairs of groups; use --control or --within", MAX_PAIRS);
        for (uint32_t first = start; !control && first < end; first++)
            for (uint32_t second = first + 1; second < end; second++)
                vec_push(&tests->pairs, (Pair){first, second});
        unpaired += tests->pairs.len == before ? end - start : 0;
    }
    if (count && tests->pairs.len == 0 && control)
        fail("no group is called %s, or it is alone in its region; check --control", control);
    if (count && tests->pairs.len == 0)
        fail_too_few("%s has one value in each region, so there is nothing to compare", by);
    if (unpaired)
        notice("groups left out, with no %s in their region and stratum: %zu",
               control ? "control" : "other group", unpaired);
}

static void compare_pair(void *context, size_t item, size_t worker)
{
    (void)worker;
    Tests *tests = context;
    Pair *pair = &tests->pairs.at[item];
    const Group *first = &tests->gathering.groups.at[pair->first];
    const Group *second = &tests->gathering.groups.at[pair->second];
    if (first->n_subjects == 0 || second->n_subjects == 0) {
        tally("a group has no sequence with an estimate");
        pair->result = (Comparison){NAN, NAN};
    } else if (method == METHOD_BASELINE) {
        pair->result = baseline_compare(first, second, equal);
    } else {
        pair->result = pooled_compare(first, tests->estimates[pair->first], second,
                                      tests->estimates[pair->second]);
    }
    pair->result.log_pvalue -= one_sided ? M_LN2 : 0;
}

static void compare_pairs(Tests *tests)
{
    size_t count = tests->gathering.groups.len, most_subjects = 0;
    tests->estimates = xcalloc(count, sizeof *tests->estimates);
    for (size_t i = 0; i < count; i++) {
        tests->estimates[i] = pooled_subjects(&tests->gathering.groups.at[i]);
        most_subjects = MAX(most_subjects, tests->gathering.groups.at[i].n_subjects);
    }
    parallel_for(tests->pairs.len, compare_pair, tests);
    for (size_t i = 0; i < count; i++)
        free(tests->estimates[i]);
    free(tests->estimates);
    if (most_subjects > 1)
        notice(method == METHOD_POOLED ? "took each group's subjects or rows (up to %zu) as its "
                                         "replicates; see --subjects and --within"
                                       : "groups have up to %zu subjects, whose differences only "
                                         "--method pooled allows for",
               most_subjects);
}

static void write_pairs(const Tests *tests, Output *output)
{
    size_t count = tests->pairs.len;
    double *pvalues = xcalloc(count, sizeof *pvalues), *fdr = xcalloc(count, sizeof *fdr);
    for (size_t i = 0; i < count; i++)
        pvalues[i] = exp(tests->pairs.at[i].result.log_pvalue);
    adjust_fdr(pvalues, count, fdr);
    Buf *out = output_text(output);
    cells_named(out, (const char *const[]){"region", "group1", "group2", "difference", "pvalue",
                                           "log10_p", "fdr", NULL});
    end_row(out);
    for (size_t i = 0; i < count; i++) {
        const Pair *pair = &tests->pairs.at[i];
        buf_str(out, tests->gathering.groups.at[pair->first].key);
        cell_str(out, name_of(&tests->gathering.groups.at[pair->second]));
        cell_real(out, pair->result.difference);
        cell_real(out, pvalues[i]);
        cell_digits(out, pair->result.log_pvalue / M_LN10, LOGARITHM_DIGITS);
        cell_real(out, fdr[i]);
        end_row(out);
        output_drain(output);
    }
    free(fdr);
    free(pvalues);
}

int main(int argc, char **argv)
{
    TextList files = options_parse(&PROGRAM, argc, argv);
    if (!by)
        fail_usage("--by must name the column to compare; try 'pdftest --help'");
    Table *table = table_open(files);
    GroupColumns strata = groups_of_option(table, within, "within");
    Output *output = output_open();
    Tests tests = {0};
    gather(table, &strata, &tests.gathering);
    list_pairs(&tests);
    compare_pairs(&tests);
    groups_header(&strata, table, output_text(output));
    write_pairs(&tests, output);
    output_close(output);

    vec_free(&tests.pairs);
    gathering_free(&tests.gathering);
    table_close(table);
    return 0;
}
