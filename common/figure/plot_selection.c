/* Selection strengths, from pdfconv. */
#include "figure/plot.h"

#include <math.h>

enum { REGION = 1 };
enum { SIGMA, DENSITY, LOWER = DENSITY, UPPER };
enum { MAX_OVERLAID = 8 }; /* the colours that all readers can tell apart */

#define VISIBLE 0.03 /* of a curve's peak */

static bool is_framework(Str region)
{
    return str_equal_nocase(str_slice(region, 0, 2), STR("fw"));
}

static void write_regions(const Sheet *sheet, Buf *script)
{
    Dict capitals = {0};
    Buf name = {0};
    for (size_t i = 0; i < sheet->names[REGION].keys.len; i++) {
        Str region = sheet->names[REGION].keys.at[i];
        name.len = 0;
        for (size_t j = 0; j < region.len; j++)
            buf_char(&name, ascii_upper(region.at[j]));
        dict_add(&capitals, buf_view(&name));
    }
    bool distinct = capitals.keys.len == sheet->names[REGION].keys.len;
    plot_names(script, "Key", distinct ? &capitals : &sheet->names[REGION], MAX_KEYS, "regions");
    buf_free(&name);
    dict_free(&capitals);
}

static bool has_density(const Sheet *sheet, const Mark *mark)
{
    (void)sheet;
    return !isnan(mark->number[SIGMA]) && mark->number[DENSITY] > 0;
}

typedef struct {
    double left, right, peak;
} Extent;

/* Writes the curve that starts at mark `first`, and returns where the next one starts. */
static size_t write_curve(const Sheet *sheet, size_t first, size_t key, Extent *extent, Buf *script)
{
    const Mark *marks = sheet->marks.at;
    size_t last = first;
    double peak = 0;
    for (; last < sheet->marks.len && marks[last].label[GROUP] == marks[first].label[GROUP] &&
           marks[last].label[REGION] == marks[first].label[REGION];
         last++)
        peak = fmax(peak, marks[last].number[DENSITY]);
    double side = is_framework(sheet_name(sheet, &marks[first], REGION)) ? -1 : 1;
    for (size_t i = first; i < last; i++) {
        const double *number = marks[i].number;
        block_row(script, number[SIGMA], side * number[DENSITY], (double)key + 1);
        if (number[DENSITY] >= VISIBLE * peak) {
            extent->left = fmin(extent->left, number[SIGMA]);
            extent->right = fmax(extent->right, number[SIGMA]);
        }
    }
    extent->peak = fmax(extent->peak, peak);
    buf_char(script, '\n');
    return last;
}

/* A few groups share a panel, unless a side has several regions, which then need the colours. */
static bool groups_overlaid(const Sheet *sheet)
{
    size_t sides[2] = {0}, groups = sheet->names[GROUP].keys.len;
    for (size_t i = 0; i < sheet->names[REGION].keys.len; i++)
        sides[is_framework(sheet->names[REGION].keys.at[i])]++;
    return groups > 1 && groups <= MAX_OVERLAID && sides[0] <= 1 && sides[1] <= 1;
}

bool plot_density(Table *table, const PlotOptions *options, Buf *script)
{
    SheetColumns columns = {"make the curves with pdfconv --grid",
                            {[REGION] = "region"},
                            {"sigma", options->published ? "density" : "pooled_density"}};
    GroupColumns groups = sheet_groups(table, options->by, "region");
    Sheet sheet = sheet_read(table, &groups, &columns);
    sheet_keep(&sheet, GROUP, has_density);
    sheet_keep_top(&sheet, GROUP, -1, (size_t)options->top);
    bool overlaid = groups_overlaid(&sheet), drawn = sheet.marks.len > 0;
    plot_names(script, overlaid ? "Key" : "Panel", &sheet.names[GROUP], MAX_PANELS, "groups");
    if (overlaid)
        script_names(script, "Panel", &STR(""), 1);
    else
        write_regions(&sheet, script);

    Extent extent = {0};
    for (size_t i = 0, panel = 1; i < sheet.marks.len; panel++) {
        block_begin(script, "curves", panel);
        while (i < sheet.marks.len && (overlaid || sheet.marks.at[i].label[GROUP] + 1 == panel))
            i = write_curve(&sheet, i, sheet.marks.at[i].label[overlaid ? GROUP : REGION], &extent,
                            script);
        block_end(script);
    }
    script_number(script, "least", extent.left);
    script_number(script, "most", extent.right);
    script_number(script, "peak", extent.peak);
    sheet_free(&sheet);
    return drawn;
}

bool plot_interval(Table *table, const PlotOptions *options, Buf *script)
{
    static const char ADVICE[] = "give the output of pdfconv, or try --published";
    static const SheetColumns COLUMNS[] = {
        {ADVICE, {[REGION] = "region"}, {"pooled_sigma", "pooled_ci_lower", "pooled_ci_upper"}, 1},
        {ADVICE,
         {[REGION] = "region"},
         {"baseline_sigma", "baseline_ci_lower", "baseline_ci_upper"},
         1}};
    GroupColumns groups = sheet_groups(table, options->by, "region");
    Sheet sheet = sheet_read(table, &groups, &COLUMNS[options->published]);
    sheet_keep_top(&sheet, GROUP, -1, (size_t)options->top);
    plot_names(script, "Row", &sheet.names[GROUP], MAX_ROWS, "groups");
    write_regions(&sheet, script);
    double least = 0, most = 0;
    bool drawn = false;
    block_begin(script, "marks", 1);
    for (size_t i = 0; i < sheet.marks.len; i++) {
        const Mark *mark = &sheet.marks.at[i];
        const double *number = mark->number;
        block_row(script, mark->label[GROUP] + 1, mark->label[REGION] + 1, number[SIGMA],
                  number[LOWER], number[UPPER]);
        least = fmin(least, fmin(number[SIGMA], number[LOWER]));
        most = fmax(most, fmax(number[SIGMA], number[UPPER]));
        drawn |= !isnan(number[SIGMA]);
    }
    block_end(script);
    script_number(script, "least", least);
    script_number(script, "most", most);
    sheet_free(&sheet);
    return drawn;
}
