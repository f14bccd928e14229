/* Selection strengths, from pdfconv and selsites. */
#include "figure/kinds/kinds.h"

enum { REGION = 1, COLOUR };
enum { SIGMA, DENSITY, LOWER = DENSITY, UPPER };
enum { MAX_OVERLAID = 8 }; /* curves in one panel, on each side of the axis */

#define VISIBLE 0.03 /* of a curve's peak */
/* A 95% interval wider than this, as of naive cells, says next to nothing. It runs off the axis, so
 * that the others can be read. */
#define VAGUE_WIDTH 3.0
#define VAGUE_PEAK (3.92 / VAGUE_WIDTH / sqrt(2 * M_PI)) /* of such a normal curve */
#define SIGNIFICANT 0.05 /* the false discovery rate of the codons that stand out */

static bool is_framework(Str region)
{
    return str_equal_nocase(str_slice(region, 0, 2), STR("fw"));
}

static void write_regions(const Dataset *data, const char *as, Script *script)
{
    Dict capitals = {0};
    Buf name = {0};
    for (size_t i = 0; i < data->names[REGION].keys.len; i++) {
        Str region = data->names[REGION].keys.at[i];
        name.len = 0;
        for (size_t j = 0; j < region.len; j++)
            buf_char(&name, ascii_upper(region.at[j]));
        dict_add(&capitals, buf_view(&name));
    }
    bool distinct = capitals.keys.len == data->names[REGION].keys.len;
    script_add_key(script, as, distinct ? &capitals : &data->names[REGION], "regions");
    buf_free(&name);
    dict_free(&capitals);
}

/* Adds where the curve can be seen to seen[0], or to seen[1] if it is vague. Returns its peak. */
static double write_curve(const Dataset *data, Marks curve, size_t key, Range *seen, Script *script)
{
    double peak = 0, side = is_framework(mark_name(data, curve.at, REGION)) ? -1 : 1;
    for (const Mark *mark = curve.at; mark < curve.end; mark++)
        peak = fmax(peak, mark->number[DENSITY]);
    for (const Mark *mark = curve.at; mark < curve.end; mark++) {
        block_row(script, mark->number[SIGMA], side * mark->number[DENSITY], mark->label[key] + 1);
        if (mark->number[DENSITY] >= VISIBLE * peak)
            range_add(&seen[peak < VAGUE_PEAK], mark->number[SIGMA]);
    }
    block_end_line(script);
    return peak;
}

/* A few groups share a panel, unless a side has several regions, which then need the colours. */
static bool groups_overlaid(const Dataset *data)
{
    size_t sides[2] = {0}, groups = data->names[GROUP].keys.len;
    for (size_t i = 0; i < data->names[REGION].keys.len; i++)
        sides[is_framework(data->names[REGION].keys.at[i])]++;
    return groups > 1 && groups <= MAX_OVERLAID && sides[0] <= 1 && sides[1] <= 1;
}

void write_density(Figure *figure, Script *script)
{
    DatasetColumns columns = {"make the curves with pdfconv --grid",
                              {[REGION] = "region"},
                              {"sigma", figure->options.published ? "density" : "pooled_density"},
                              .needed = 1,
                              .positive = NUMBER(DENSITY)};
    Dataset *data = figure_read(figure, figure_groups(figure, "region"), &columns);
    bool overlaid = groups_overlaid(data);
    if (overlaid) {
        script_add_name(script, "Panel", "%s", "");
        script_add_key(script, "Key", &data->names[GROUP], "groups");
    } else {
        script_add_names(script, "Panel", &data->names[GROUP], MAX_PANELS, "groups");
        write_regions(data, "Key", script);
    }
    Range seen[2] = {0};
    double peak = 0;
    for (Marks rest = data->marks, group; next_run(&rest, GROUP, GROUP, &group);) {
        if (!overlaid || group.at == data->marks.at)
            block_begin(script, "curves", group.at->label[GROUP]);
        for (Marks curve; next_run(&group, REGION, REGION, &curve);)
            peak = fmax(peak, write_curve(data, curve, overlaid ? GROUP : REGION, seen, script));
    }
    script_range(script, "", seen[peak < VAGUE_PEAK]);
    script_number(script, "peak", peak);
}

/* The regions have the colours. With --colour, each region has a facet instead. */
void write_interval(Figure *figure, Script *script)
{
    static const char *const NUMBERS[][3] = {
        {"pooled_sigma", "pooled_ci_lower", "pooled_ci_upper"},
        {"baseline_sigma", "baseline_ci_lower", "baseline_ci_upper"}};
    const char *colour = figure->options.colour;
    DatasetColumns columns = {"give the output of pdfconv, or try --published",
                              {[REGION] = "region", colour},
                              .key = COLOUR};
    memcpy(columns.numbers, NUMBERS[figure->options.published], sizeof *NUMBERS);
    GroupColumns groups = figure_groups(figure, "region");
    groups_drop(&groups, figure->table, colour);
    Dataset *data = figure_read(figure, groups, &columns);
    script_add_names(script, "Row", &data->names[GROUP], MAX_ROWS, "groups");
    write_regions(data, colour ? "Facet" : "Key", script);
    if (colour)
        script_add_key(script, "Key", &data->names[COLOUR], "colours");
    Range ranges[2] = {0}; /* of the sure intervals, and of the vague */
    size_t estimates[2] = {0};
    block_begin(script, "marks", 0);
    for (const Mark *mark = data->marks.at; mark < data->marks.end; mark++) {
        const double *number = mark->number;
        bool vague = number[UPPER] - number[LOWER] > VAGUE_WIDTH;
        block_row(script, mark->label[GROUP] + 1, mark->label[colour ? COLOUR : REGION] + 1,
                  number[SIGMA], number[LOWER], number[UPPER], colour ? mark->label[REGION] + 1 : 1,
                  vague);
        for (size_t j = SIGMA; j <= UPPER; j++)
            range_add(&ranges[vague], number[j]);
        estimates[vague] += !isnan(number[SIGMA]);
    }
    script_range(script, "", ranges[estimates[0] == 0]);
    if (estimates[0] + estimates[1] == 0)
        data->marks.end = data->marks.at;
}

void write_position(Figure *figure, Script *script)
{
    enum { CODON, ESTIMATE, LOWEST, HIGHEST, FDR, REGION_SIGMA };
    static const DatasetColumns COLUMNS = {
        "give the output of selsites",
        {[REGION] = "region"},
        {"position", "sigma", "lower|ci_lower", "upper|ci_upper", "fdr", "?region_sigma"},
        .positioned = true,
        .needed = 2};
    Dataset *data = figure_read(figure, figure_groups(figure, "position"), &COLUMNS);
    script_add_names(script, "Panel", &data->names[GROUP], MAX_PANELS, "groups");
    for (Marks rest = data->marks, panel; next_run(&rest, GROUP, GROUP, &panel);) {
        block_begin(script, "codons", panel.at->label[GROUP]);
        for (const Mark *mark = panel.at; mark < panel.end; mark++) {
            const double *number = mark->number;
            block_row(script, number[CODON], number[ESTIMATE], number[LOWEST], number[HIGHEST],
                      number[FDR] < SIGNIFICANT, number[REGION_SIGMA],
                      is_framework(mark_name(data, mark, REGION)));
        }
    }
    Range sigmas = block_range(script, 2, 4);
    range_add(&sigmas, 0);
    script_range(script, "", sigmas);
    script_range(script, "x_", block_range(script, 1, 1));
}
