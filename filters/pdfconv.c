#include "selection/pooled/groups.h"

static const char *by, *subjects;
static bool independent, equal, grid;

static const Option OPTIONS[] = {
    OPTION_BY(&by),
    OPTION_INDEPENDENT(&independent),
    OPTION_SUBJECTS(&subjects),
    OPTION_EQUAL(&equal),
    {"grid", .help = "write each density, a row for each value of sigma", .flag = &grid},
    {0}};

static const Program PROGRAM = {
    "pdfconv", "[FILE...]",
    "Combine sequences, or shards' results, into each group's selection strength.", OPTIONS};

static const char *const SUMMARY_COLUMNS[] = {GROUP_RESULT_COLUMNS, NULL};
static const char *const GRID_COLUMNS[] = {GROUP_GRID_COLUMNS, NULL};

/* Without the region, which always divides the groups. */
static GroupColumns find_groups(Table *table, int region)
{
    GroupColumns named = groups_find(table, by), kept = {0};
    for (size_t i = 0; i < named.len; i++) {
        int column = named.columns[i];
        if (column == region)
            continue;
        for (const char *const *name = grid ? GRID_COLUMNS : SUMMARY_COLUMNS; *name; name++)
            if (str_is(table_name(table, column), *name))
                fail_usage("--by names %s, which pdfconv writes; rename that column", *name);
        kept.columns[kept.len++] = column;
    }
    return kept;
}

int main(int argc, char **argv)
{
    Table *table = table_open(options_parse(&PROGRAM, argc, argv));
    int region = table_find(table, "region");
    GroupRules rules = {find_groups(table, region), region, find_subject_column(table, subjects),
                        .rename = subjects != NULL, .independent = independent};
    Output *output = output_open();
    GroupSet set = read_groups(table, &rules);

    groups_header(&rules.by, table, output_text(output));
    cells_named(output_text(output), grid ? GRID_COLUMNS : SUMMARY_COLUMNS);
    end_row(output_text(output));
    write_groups(&set, equal, grid, output);
    if (set.most_subjects > 1)
        notice("where a group has several subjects, they are the pooled estimate's replicates");
    else if (equal && set.groups.len)
        notice("--equal changed nothing, as no group has several subjects; see --subjects");
    output_close(output);

    group_set_free(&set);

    table_close(table);
    return 0;
}
