#include "selection/pooled/groups.h"

enum { METHOD_POOLED, METHOD_BASELINE };

static const char *by, *within, *subjects;
static int method;
static PairRules rules;

static const Option OPTIONS[] = {
    {"by", 'b', "COL[,COL]", .help = "columns whose values are compared (required)", .text = &by},
    {"method", 0, "pooled|baseline", "pooled", "the estimate to compare", .choice = &method},
    {"control", 0, "GROUP", .help = "compare each group with this one only",
     .text = &rules.control},
    {"within", 0, "COL[,COL]", .help = "compare separately for each value of these columns",
     .text = &within},
    {"subjects", 0, "COL",
     .help = "the column of replicates, or none (default: as pdfconv had them)", .text = &subjects},
    OPTION_EQUAL(&rules.equal),
    {"one-sided", .help = "halve each p-value, as SHazaM does", .flag = &rules.one_sided},
    {0}};

static const Program PROGRAM = {"pdftest", "[FILE...]",
                                "Test whether groups differ in selection strength.", OPTIONS};

/* Whatever else pdfconv grouped by tells a group's replicates apart. */
static GroupColumns other_columns(Table *table, const GroupColumns *compared,
                                  const GroupColumns *strata)
{
    static const char *const RESULTS[] = {GROUP_RESULT_COLUMNS};
    GroupColumns others = {0};
    for (int column = 0; column < (int)table_width(table) && others.len < MAX_GROUP_COLUMNS;
         column++) {
        bool used = groups_have(compared, column) || groups_have(strata, column);
        for (size_t i = 0; i < COUNT_OF(RESULTS); i++)
            used |= str_is(table_name(table, column), RESULTS[i]);
        if (!used)
            others.columns[others.len++] = table_find(table, table_name(table, column).at);
    }
    return others;
}

static void gather(Table *table, const GroupColumns *strata, GroupSet *set)
{
    int posterior = table_require(table, POSTERIOR_COLUMN, "pipe the table through pdfconv first");
    int region = table_find(table, "region"), subject = find_subject_column(table, subjects);
    GroupColumns compared = groups_find(table, by), replicates = {{subject}, 1};
    if (subject == NO_COLUMN && !subjects)
        replicates = other_columns(table, &compared, strata);
    Buf key = {0}, name = {0};
    for (const Row *row; (row = table_next(table));) {
        key.len = name.len = 0;
        groups_key(strata, row, &key);
        cell_str(&key, groups_have(&compared, region) ? STR("") : row_text(row, region));
        for (size_t i = 0; i < compared.len; i++) {
            buf_str(&key, row_text(row, compared.columns[i]));
            buf_char(&key, i + 1 < compared.len ? ',' : '\t');
        }
        groups_key(&replicates, row, &name);
        Str label = {name.at, name.len - (name.len > 0)};
        const char *problem = posterior_merge(set, buf_view(&key), row_text(row, posterior),
                                              subjects ? &label : NULL, label);
        if (problem)
            row_fail(row, "%s", problem);
    }
    buf_free(&key);
    buf_free(&name);
    group_set_finish(set);
}

int main(int argc, char **argv)
{
    TextList files = options_parse(&PROGRAM, argc, argv);
    if (!by)
        fail_usage("--by must name the column to compare; try 'pdftest --help'");
    Table *table = table_open(files);
    GroupColumns strata = groups_of_option(table, within, "within");
    Output *output = output_open();
    rules.baseline = method == METHOD_BASELINE;
    rules.by = by;
    GroupSet set = {0};
    gather(table, &strata, &set);
    groups_header(&strata, table, output_text(output));
    cells_named(output_text(output), (const char *const[]){PAIR_COLUMNS, NULL});
    end_row(output_text(output));
    write_pairs(&set, rules, output);
    output_close(output);
    group_set_free(&set);
    table_close(table);
    return 0;
}
