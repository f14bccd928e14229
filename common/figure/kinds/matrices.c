/* A small heat map for each subject, with its own rows and columns: the overlap of its samples,
 * and its largest clones in each. */
#include "figure/kinds/kinds.h"

#include "seq/allele.h"

enum { LARGEST_CLONES = 10 };

/* The names that the marks have under the labels `from` to `to`, in order. */
static Dict samples_in(const Dataset *data, Marks panel, size_t from, size_t to)
{
    Dict names = {0};
    for (const Mark *mark = panel.at; mark < panel.end; mark++)
        for (size_t label = from; label <= to; label++)
            dict_add(&names, mark_name(data, mark, label));
    names_sort(&names);
    script_limit(names.keys.len, MAX_ROWS, "samples");
    return names;
}

static void begin_panel(Marks panel, size_t rows, size_t columns, Script *script)
{
    script_add_number(script, "Rows", "%zu", rows);
    script_add_number(script, "Columns", "%zu", columns);
    block_begin(script, "cells", panel.at->label[GROUP]);
}

/* `row` and `column` are from 0. `value` gives the colour, and `shown` is written in the cell. */
static void write_cell(size_t row, size_t column, double value, double shown, Range *positive,
                       Script *script)
{
    block_row(script, (double)column + 1, (double)row + 1, value, shown);
    range_add(positive, value > 0 ? value : NAN);
}

enum { FIRST = 1, SECOND };

static bool is_pair(const Dataset *data, const Mark *mark)
{
    return !str_equal(mark_name(data, mark, FIRST), mark_name(data, mark, SECOND));
}

/* Each pair stands once, below the diagonal. */
void write_overlap(Figure *figure, Script *script)
{
    static const DatasetColumns COLUMNS = {"give the output of cloneoverlap",
                                           {[FIRST] = "group1", "group2"},
                                           {"morisita_horn", "shared"},
                                           SECOND,
                                           .wanted = is_pair};
    Dataset *data = figure_read(figure, figure_groups(figure, "group1"), &COLUMNS);
    script_add_names(script, "Panel", &data->names[GROUP], MAX_PANELS, "groups");
    Range positive = EMPTY_RANGE;
    for (Marks rest = data->marks, panel; next_run(&rest, GROUP, GROUP, &panel);) {
        Dict samples = samples_in(data, panel, FIRST, SECOND);
        for (size_t i = 1; i < samples.keys.len; i++) {
            script_add_name(script, "Row", "%s", samples.keys.at[i].at);
            script_add_name(script, "Column", "%s", samples.keys.at[i - 1].at);
        }
        begin_panel(panel, samples.keys.len - 1, samples.keys.len - 1, script);
        for (const Mark *mark = panel.at; mark < panel.end; mark++) {
            size_t a = dict_find(&samples, mark_name(data, mark, FIRST));
            size_t b = dict_find(&samples, mark_name(data, mark, SECOND));
            write_cell(MAX(a, b) - 1, MIN(a, b), fmax(mark->number[0], 0), mark->number[1],
                       &positive, script);
        }
        dict_free(&samples);
    }
    script_range(script, "", positive);
}

enum { CLONE = 1, SAMPLE, V_CALL, JUNCTION };

static void write_largest(const Dataset *data, Marks panel, Range *positive, Script *script)
{
    Runs clones = largest_runs(panel, CLONE, CLONE, 0, LARGEST_CLONES);
    Dict samples = samples_in(data, panel, SAMPLE, SAMPLE);
    script_add_names(script, "Column", &samples, MAX_ROWS, "samples");
    begin_panel(panel, clones.len, samples.keys.len, script);
    for (size_t row = 0; row < clones.len; row++) {
        const Mark *mark = clones.at[row].at;
        Str gene = allele_gene(call_first(mark_name(data, mark, V_CALL)));
        Str junction = mark_name(data, mark, JUNCTION);
        script_add_name(script, "Row", "%s%s" STR_FORMAT "%s#%s", junction.at,
                        junction.len ? "  " : "", STR_ARGS(gene), gene.len ? "  " : "",
                        mark_name(data, mark, CLONE).at);
        for (; mark < clones.at[row].end; mark++)
            write_cell(row, dict_find(&samples, mark_name(data, mark, SAMPLE)),
                       100 * mark->number[0], 100 * mark->number[0], positive, script);
    }
    dict_free(&samples);
    vec_free(&clones);
}

static bool has_clone(const Dataset *data, const Mark *mark)
{
    return mark_name(data, mark, CLONE).len > 0;
}

void write_clones(Figure *figure, Script *script)
{
    static const DatasetColumns COLUMNS = {
        "give the output of clonediversity --abundance -b sample_id",
        {[CLONE] = "clone_id", "sample|sample_id", "?v_call", "?junction_aa"},
        {"frequency|p"},
        SAMPLE,
        .needed = 1,
        .wanted = has_clone};
    GroupColumns groups = figure_groups(figure, "rank|clone_id");
    groups_drop(&groups, figure->table, COLUMNS.labels[SAMPLE]);
    groups_drop(&groups, figure->table, "clone_id");
    Dataset *data = figure_read(figure, groups, &COLUMNS);
    script_add_names(script, "Panel", &data->names[GROUP], MAX_PANELS, "groups");
    Range positive = EMPTY_RANGE;
    for (Marks rest = data->marks, panel; next_run(&rest, GROUP, GROUP, &panel);)
        write_largest(data, panel, &positive, script);
    script_range(script, "", positive);
}
