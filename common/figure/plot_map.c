/* The map of tsnemap: a point for each row. */
#include "figure/plot.h"

#include "base/number.h"

#include <math.h>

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
