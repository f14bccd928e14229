/* A curve for each group and locus: diversity profiles, rank abundance and CDR3 lengths. */
#include "figure/kinds/kinds.h"

enum { LOCUS = 1, COLOUR };
enum { X, Y, LOWER, UPPER };
enum { MAX_OWN_PANELS = 30 };    /* groups; more are thin lines that show the cohort's spread */
enum { RANKS_IN_A_DECADE = 40 }; /* as many as a logarithmic axis can show */
enum { MAX_CDR3_LENGTH = 200 };  /* amino acids */

static Dataset *read_curves(Figure *figure, const char *first, DatasetColumns columns)
{
    columns.labels[LOCUS] = "?locus";
    columns.labels[COLOUR] = figure->options.colour;
    columns.key = COLOUR;
    columns.positioned = true;
    GroupColumns groups = figure_groups(figure, first);
    groups_drop(&groups, figure->table, "locus");
    return figure_read(figure, groups, &columns);
}

static void write_panel(Marks panel, size_t key, Script *script)
{
    double peak = 1;
    for (Marks curve; next_run(&panel, GROUP, COLOUR, &curve); block_end_line(script))
        for (const Mark *mark = curve.at; mark < curve.end; mark++) {
            const double *number = mark->number;
            block_row(script, number[X], number[Y],
                      isnan(number[LOWER]) ? number[Y] : number[LOWER],
                      isnan(number[UPPER]) ? number[Y] : number[UPPER], mark->label[key] + 1);
            peak = fmax(peak, number[Y]);
        }
    script_add_number(script, "Peak", "%f", peak);
}

/* Each locus has a panel, and the groups have the colours. Where the colours would not suffice,
 * the two change places. */
static void write_curves(Figure *figure, Script *script)
{
    Dataset *data = &figure->data;
    size_t groups = data->names[GROUP].keys.len;
    bool few = groups <= GROUP_COLOURS, coloured = figure->options.colour;
    size_t panels = !coloured && !few && groups <= MAX_OWN_PANELS ? GROUP : LOCUS;
    size_t key = coloured ? COLOUR : few ? GROUP : LOCUS;
    script_add_names(script, "Panel", &data->names[panels], MAX_PANELS, "panels");
    if (key != panels && names_tell(&data->names[key]))
        script_add_key(script, "Key", &data->names[key], "colours");
    script_flag(script, "by_locus", panels == LOCUS);
    script_flag(script, "crowded", panels == LOCUS && !few);
    script_number(script, "groups", (double)groups);
    dataset_sort(data, panels, GROUP);
    for (Marks rest = data->marks, panel; next_run(&rest, panels, panels, &panel);) {
        block_begin(script, "curves", panel.at->label[panels]);
        write_panel(panel, key, script);
    }
    script_range(script, "x_", block_range(script, 1, 1));
    script_range(script, "y_",
                 (Range){block_range(script, 2, 2).least, block_range(script, 2, 4).most});
}

void write_diversity(Figure *figure, Script *script)
{
    DatasetColumns columns = {"give the output of clonediversity",
                              .numbers = {"q", "d", "?d_lower", "?d_upper"}, .needed = 2,
                              .positive = NUMBER(Y)};
    read_curves(figure, "q", columns);
    write_curves(figure, script);
}

static double rank_step(const Mark *mark)
{
    return floor(RANKS_IN_A_DECADE * log10(mark->number[X]));
}

/* Of a curve's ranks in one step along the logarithmic axis, the first and the last are drawn. */
void write_abundance(Figure *figure, Script *script)
{
    DatasetColumns columns = {"give the output of clonediversity --abundance",
                              .numbers = {"rank", "p", "?p_lower", "?p_upper"}, .needed = 2,
                              .positive = NUMBER(Y)};
    Dataset *data = read_curves(figure, "rank|clone_id", columns);
    MarkList kept = {0};
    for (Marks rest = data->marks, curve; next_run(&rest, GROUP, COLOUR, &curve);)
        for (const Mark *mark = curve.at; mark < curve.end; mark++)
            if (mark->number[X] >= 1 && (mark == curve.at || mark + 1 == curve.end ||
                                         rank_step(mark - 1) != rank_step(mark + 1)))
                vec_push(&kept, *mark);
    dataset_replace(data, kept);
    write_curves(figure, script);
}

/* Adds a curve's percentage at every length, from one below its shortest to one above its longest.
 * A junction has two codons more than its CDR3. */
static void add_shares(Marks curve, bool junctions, MarkList *shares)
{
    double counts[MAX_CDR3_LENGTH + 2] = {0}, total = 0;
    size_t shortest = MAX_CDR3_LENGTH, longest = 0;
    for (const Mark *mark = curve.at; mark < curve.end; mark++) {
        double length = junctions ? mark->number[X] / 3 - 2 : mark->number[X];
        if (length != floor(length) || length < 1 || length > MAX_CDR3_LENGTH)
            continue;
        counts[(size_t)length] += mark->number[COUNT_OF_ROWS];
        total += mark->number[COUNT_OF_ROWS];
        shortest = MIN(shortest, (size_t)length);
        longest = MAX(longest, (size_t)length);
    }
    Mark share = *curve.at;
    for (size_t length = shortest - 1; total > 0 && length <= longest + 1; length++) {
        share.number[X] = (double)length;
        share.number[Y] = 100 * counts[length] / total;
        vec_push(shares, share);
    }
}

void write_length(Figure *figure, Script *script)
{
    bool summed = table_find(figure->table, "length") != NO_COLUMN &&
                  table_find(figure->table, "count") != NO_COLUMN;
    DatasetColumns columns = {"give annotated reads, or the columns length and count",
                              .numbers = {summed ? "length" : "junction_length"}, .needed = 1,
                              .counted = true};
    Dataset *data = read_curves(figure, summed ? "length" : NULL, columns);
    MarkList shares = {0};
    for (Marks rest = data->marks, curve; next_run(&rest, GROUP, COLOUR, &curve);)
        add_shares(curve, !summed, &shares);
    dataset_replace(data, shares);
    write_curves(figure, script);
}
