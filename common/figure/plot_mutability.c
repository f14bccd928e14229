/* Mutability along a gene: a bar for each base. */
#include "figure/plot.h"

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
