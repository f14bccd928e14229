/* Mutation models: mutability along a gene, and the map of k-mers. */
#include "figure/plot.h"

#include "base/number.h"
#include "seq/imgt.h"

#include <math.h>

enum { BASE = 1 };
enum { POSITION, MUTABILITY, IMGT_POSITION };

static bool has_mutability(const Sheet *sheet, const Mark *mark)
{
    (void)sheet;
    return !isnan(mark->number[POSITION]) && !isnan(mark->number[MUTABILITY]);
}

/* Sets From[number] and To[number] to the positions in IMGT columns (after, end], or else to 0. */
static void write_span(const Mark *sites, size_t count, size_t number, int after, int end,
                       Buf *script)
{
    double from = 0, to = 0;
    for (size_t i = 0; i < count; i++)
        if (sites[i].number[IMGT_POSITION] > after && sites[i].number[IMGT_POSITION] <= end) {
            double position = sites[i].number[POSITION];
            from = to > 0 ? fmin(from, position) : position;
            to = fmax(to, position);
        }
    buf_printf(script, "From[%zu] = %f\nTo[%zu] = %f\n", number, from, number, to);
}

static const char *sequence_column(Table *table)
{
    if (table_find(table, "sequence_id") != NO_COLUMN)
        return "sequence_id";
    return table_find(table, "allele") != NO_COLUMN ? "allele" : NULL;
}

bool plot_mutability(Table *table, const PlotOptions *options, Buf *script)
{
    static const SheetColumns COLUMNS = {"give the output of shmpredict on a FASTA file",
                                         {[BASE] = "?base"},
                                         {"position", "mutability", "?imgt_position"}};
    script_flag(script, "has_bases", table_find(table, "base") != NO_COLUMN);
    GroupColumns groups = groups_find(table, options->by ? options->by : sequence_column(table));
    Sheet sheet = sheet_read(table, &groups, &COLUMNS);
    sheet_keep(&sheet, GROUP, has_mutability);
    sheet_keep_top(&sheet, GROUP, -1, (size_t)options->top);
    sheet_sort_by_position(&sheet);
    plot_names(script, "Panel", &sheet.names[GROUP], MAX_PANELS, "sequences");
    buf_text(script, "array From[2 * Panel_count]\narray To[2 * Panel_count]\n");
    const Mark *sites = sheet.marks.at;
    double start = INFINITY, end = -INFINITY, most = 0;
    for (size_t first = 0, last = 0, panel = 1; first < sheet.marks.len; first = last, panel++) {
        block_begin(script, "sites", panel);
        for (; last < sheet.marks.len && sites[last].label[GROUP] + 1 == panel; last++) {
            const double *number = sites[last].number;
            double key =
                (double)str_find(STR("ACGT"), sheet_name(&sheet, &sites[last], BASE).at[0]);
            block_row(script, number[POSITION], number[MUTABILITY], key + 1);
            start = fmin(start, number[POSITION]);
            end = fmax(end, number[POSITION]);
            most = fmax(most, number[MUTABILITY]);
        }
        block_end(script);
        write_span(sites + first, last - first, 2 * panel - 1, IMGT_FWR1_END, IMGT_CDR1_END,
                   script);
        write_span(sites + first, last - first, 2 * panel, IMGT_FWR2_END, IMGT_CDR2_END, script);
    }
    script_number(script, "start", start);
    script_number(script, "end", end);
    script_number(script, "most", most);
    sheet_free(&sheet);
    return most > 0;
}

enum { COLOUR = 1 };
enum { MAP_X, MAP_Y };
enum { MAX_NUMBERED_CLASSES = 32 };

static bool has_point(const Sheet *sheet, const Mark *mark)
{
    (void)sheet;
    return !isnan(mark->number[MAP_X]) && !isnan(mark->number[MAP_Y]);
}

/* Numbers are shown on a scale, but a few whole ones name classes, such as clusters. */
static bool is_measure(const Dict *values)
{
    bool whole = true;
    for (size_t i = 0; i < values->keys.len; i++) {
        double value = 0;
        if (values->keys.at[i].len && !parse_real(values->keys.at[i], &value))
            return false;
        whole &= value == floor(value);
    }
    return !whole || values->keys.len > MAX_NUMBERED_CLASSES;
}

/* Keeps any one class from covering the others. */
static int by_place(const void *left, const void *right)
{
    const Mark *a = left, *b = right;
    if (a->label[GROUP] != b->label[GROUP])
        return COMPARE(a->label[GROUP], b->label[GROUP]);
    return a->number[MAP_Y] != b->number[MAP_Y] ? COMPARE(a->number[MAP_Y], b->number[MAP_Y])
                                                : COMPARE(a->label[COLOUR], b->label[COLOUR]);
}

bool plot_map(Table *table, const PlotOptions *options, Buf *script)
{
    if (options->colour)
        table_require(table, options->colour, "check --colour");
    SheetColumns columns = {
        "give the output of tsnemap", {[COLOUR] = options->colour}, {"tsne_1", "tsne_2"}};
    GroupColumns groups = groups_find(table, options->by);
    Sheet sheet = sheet_read(table, &groups, &columns);
    sheet_keep(&sheet, GROUP, has_point);
    sheet_keep_top(&sheet, GROUP, -1, (size_t)options->top);
    sort_items(sheet.marks.at, sheet.marks.len, sizeof(Mark), by_place);
    plot_names(script, "Panel", &sheet.names[GROUP], MAX_PANELS, "groups");
    bool measured = is_measure(&sheet.names[COLOUR]), drawn = sheet.marks.len > 0;
    if (options->colour && !measured)
        plot_names(script, "Key", &sheet.names[COLOUR], MAX_KEYS, "colours");
    script_text(script, "Colour", str_of(options->colour ? options->colour : ""));
    script_flag(script, "measured", measured);
    script_number(script, "points", (double)sheet.marks.len);
    double least[] = {NAN, NAN, NAN}, most[] = {NAN, NAN, NAN};
    for (size_t i = 0, panel = 1; i < sheet.marks.len; panel++) {
        block_begin(script, "points", panel);
        for (; i < sheet.marks.len && sheet.marks.at[i].label[GROUP] + 1 == panel; i++) {
            const Mark *mark = &sheet.marks.at[i];
            double values[] = {mark->number[MAP_X], mark->number[MAP_Y], mark->label[COLOUR] + 1};
            if (measured && !parse_real(sheet_name(&sheet, mark, COLOUR), &values[2]))
                values[2] = NAN;
            block_values(script, values, COUNT_OF(values));
            for (size_t j = 0; j < COUNT_OF(values); j++) {
                least[j] = fmin(least[j], values[j]);
                most[j] = fmax(most[j], values[j]);
            }
        }
        block_end(script);
    }
    script_number(script, "middle_x", (least[MAP_X] + most[MAP_X]) / 2);
    script_number(script, "middle_y", (least[MAP_Y] + most[MAP_Y]) / 2);
    script_number(script, "span", fmax(most[MAP_X] - least[MAP_X], most[MAP_Y] - least[MAP_Y]));
    script_number(script, "least", fmin(least[2], 1e300));
    script_number(script, "most", fmax(most[2], -1e300));
    sheet_free(&sheet);
    return drawn;
}
