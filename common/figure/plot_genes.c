/* Figures with a row for each gene or allele: usage, frequencies and D positions. */
#include "figure/plot.h"

#include <math.h>

enum { NAME = 1 };

static const char *level_of(Table *table)
{
    static const char *const LEVELS[][2] = {
        {"allele", "Allele"}, {"asc_allele", "Allele"}, {"gene", "Gene"}, {"asc", "Cluster"}};
    for (size_t i = 0; i < COUNT_OF(LEVELS); i++)
        if (table_find(table, LEVELS[i][0]) != NO_COLUMN)
            return LEVELS[i][1];
    return "Family";
}

bool plot_usage(Table *table, const PlotOptions *options, Buf *script)
{
    static const SheetColumns COLUMNS = {"give the output of geneusage",
                                         {[NAME] = "allele|asc_allele|gene|asc|family|asc_family"},
                                         {"frequency|seq_freq"},
                                         NAME};
    GroupColumns groups = sheet_groups(table, options->by, "locus|gene");
    script_text(script, "Level", str_of(level_of(table)));
    Sheet sheet = sheet_read(table, &groups, &COLUMNS);
    sheet_keep_top(&sheet, NAME, 0, (size_t)options->top);
    plot_names(script, "Row", &sheet.names[NAME], MAX_ROWS, "genes");
    plot_names(script, "Column", &sheet.names[GROUP], MAX_ROWS, "groups");
    double most = 0;
    block_begin(script, "marks", 1);
    for (size_t i = 0; i < sheet.marks.len; i++) {
        const Mark *mark = &sheet.marks.at[i];
        block_row(script, mark->label[GROUP] + 1, mark->label[NAME] + 1, mark->number[0]);
        most = fmax(most, mark->number[0]);
    }
    block_end(script);
    script_number(script, "most", most);
    sheet_free(&sheet);
    return most > 0;
}

enum { VERDICT = 2 };
enum { FREQUENCY, THRESHOLD };

static bool has_frequency(const Sheet *sheet, const Mark *mark)
{
    (void)sheet;
    return mark->number[FREQUENCY] > 0;
}

static int by_allele(const void *left, const void *right)
{
    const Mark *a = left, *b = right;
    return a->label[NAME] != b->label[NAME] ? COMPARE(a->label[NAME], b->label[NAME])
                                            : COMPARE(a->label[GROUP], b->label[GROUP]);
}

bool plot_threshold(Table *table, const PlotOptions *options, Buf *script)
{
    static const SheetColumns COLUMNS = {"give the output of genocall",
                                         {[NAME] = "allele", "in_genotype"},
                                         {"frequency", "threshold"},
                                         NAME};
    GroupColumns groups = sheet_groups(table, options->by, "locus|gene");
    Sheet sheet = sheet_read(table, &groups, &COLUMNS);
    sheet_keep(&sheet, NAME, has_frequency);
    sheet_keep_top(&sheet, NAME, FREQUENCY, (size_t)options->top);
    sort_items(sheet.marks.at, sheet.marks.len, sizeof(Mark), by_allele);
    plot_names(script, "Row", &sheet.names[NAME], MAX_ROWS, "alleles");
    script_number(script, "subjects", (double)sheet.names[GROUP].keys.len);
    double least = 1, most = 0;
    block_begin(script, "marks", 1);
    for (size_t i = 0; i < sheet.marks.len; i++) {
        const Mark *mark = &sheet.marks.at[i];
        Str verdict = sheet_name(&sheet, mark, VERDICT);
        double key = verdict.len == 0 ? 3 : ascii_upper(verdict.at[0]) == 'T' ? 1 : 2;
        bool repeated = i && mark[-1].label[NAME] == mark->label[NAME] &&
                        mark[-1].number[THRESHOLD] == mark->number[THRESHOLD];
        double threshold = mark->number[THRESHOLD] > 0 && !repeated ? mark->number[THRESHOLD] : NAN;
        double place = (mark->label[GROUP] + 0.5) / (double)sheet.names[GROUP].keys.len;
        block_row(script, mark->label[NAME] + 1, key, mark->number[FREQUENCY], threshold, place);
        least = fmin(least, fmin(mark->number[FREQUENCY], threshold));
        most = fmax(most, fmax(mark->number[FREQUENCY], threshold));
    }
    block_end(script);
    script_number(script, "least", least);
    script_number(script, "most", most);
    sheet_free(&sheet);
    return most > 0;
}

enum { NEAREST = 2 };
enum { POSITION, COUNT };

static bool has_position(const Sheet *sheet, const Mark *mark)
{
    (void)sheet;
    return !isnan(mark->number[POSITION]);
}

static int by_position(const void *left, const void *right)
{
    const Mark *a = left, *b = right;
    if (a->label[GROUP] != b->label[GROUP])
        return COMPARE(a->label[GROUP], b->label[GROUP]);
    return a->number[POSITION] != b->number[POSITION]
               ? COMPARE(a->number[POSITION], b->number[POSITION])
               : memcmp(a->label, b->label, sizeof a->label);
}

bool plot_dposition(Table *table, const PlotOptions *options, Buf *script)
{
    static const SheetColumns COLUMNS = {"give the output of dmerge or drefine",
                                         {[NAME] = "sequence_id", "?nearest_allele"},
                                         {"relative_position", "?count"},
                                         NAME};
    GroupColumns groups = sheet_groups(table, options->by, "sequence_id");
    Sheet sheet = sheet_read(table, &groups, &COLUMNS);
    sheet_keep(&sheet, NAME, has_position);
    sheet_keep_top(&sheet, NAME, COUNT, (size_t)options->top);
    sort_items(sheet.marks.at, sheet.marks.len, sizeof(Mark), by_position);
    Dict rows = {0};
    Buf name = {0};
    double most = 1;
    block_begin(script, "marks", 1);
    for (size_t i = 0; i < sheet.marks.len; i++) {
        const Mark *mark = &sheet.marks.at[i];
        Str group = sheet_name(&sheet, mark, GROUP), nearest = sheet_name(&sheet, mark, NEAREST);
        name.len = 0;
        buf_printf(&name, "%s%s%s", group.at, group.len ? ": " : "",
                   sheet_name(&sheet, mark, NAME).at);
        if (nearest.len)
            buf_printf(&name, " (%s)", nearest.at);
        block_row(script, dict_add(&rows, buf_view(&name)) + 1, mark->number[POSITION],
                  fmax(mark->number[COUNT], 0));
        most = fmax(most, mark->number[COUNT]);
    }
    block_end(script);
    plot_names(script, "Row", &rows, MAX_ROWS, "genes");
    script_number(script, "most", most);
    bool drawn = sheet.marks.len > 0;
    buf_free(&name);
    dict_free(&rows);
    sheet_free(&sheet);
    return drawn;
}
