/* Figures with a row for each gene or allele: usage, frequencies and D positions. */
#include "figure/kinds/kinds.h"

enum { NAME = 1 };
enum { FEWEST_FOR_OUTLIERS = 10 }; /* cells of a heat map */

static const char *level_of(Table *table)
{
    static const char *const LEVELS[][2] = {
        {"allele", "Allele"}, {"asc_allele", "Allele"}, {"gene", "Gene"}, {"asc", "Cluster"}};
    for (size_t i = 0; i < COUNT_OF(LEVELS); i++)
        if (table_find(table, LEVELS[i][0]) != NO_COLUMN)
            return LEVELS[i][1];
    return "Family";
}

/* The frequency that gets the darkest colour: the greatest, unless a few stand so far above the
 * rest that they would leave those pale. Reorders the marks. */
static double top_of_scale(Dataset *data)
{
    const double bulk = 0.95, far_above = 1.5;
    dataset_sort(data, NUMBER(0), GROUP);
    size_t last = (size_t)(data->marks.end - data->marks.at) - 1;
    double most = data->marks.at[last].number[0];
    double usual = data->marks.at[(size_t)(bulk * (double)last)].number[0];
    return last >= FEWEST_FOR_OUTLIERS && usual > 0 && most > far_above * usual ? usual : most;
}

void write_usage(Figure *figure, Script *script)
{
    static const DatasetColumns COLUMNS = {
        "give the output of geneusage",
        {[NAME] = "allele|asc_allele|gene|asc|family|asc_family"},
        {"frequency|seq_freq"},
        NAME,
        .top_label = NAME};
    script_text(script, "Level", level_of(figure->table));
    script_text(script, "Unit", figure->options.unit);
    Dataset *data = figure_read(figure, figure_groups(figure, "locus|gene"), &COLUMNS);
    script_add_names(script, "Row", &data->names[NAME], MAX_ROWS, "genes");
    script_add_names(script, "Column", &data->names[GROUP], MAX_ROWS, "groups");
    block_begin(script, "marks", 0);
    for (const Mark *mark = data->marks.at; mark < data->marks.end; mark++)
        block_row(script, mark->label[GROUP] + 1, mark->label[NAME] + 1, mark->number[0]);
    script_range(script, "", block_range(script, 3, 3));
    if (marks_sum(data->marks, 0) > 0)
        script_number(script, "top", top_of_scale(data));
    else
        data->marks.end = data->marks.at;
}

enum { VERDICT = 2 };
enum { FREQUENCY, THRESHOLD };

void write_threshold(Figure *figure, Script *script)
{
    static const DatasetColumns COLUMNS = {
        "give the output of genocall", {[NAME] = "allele", "in_genotype"},
        {"frequency", "threshold"},    NAME,
        .positive = NUMBER(FREQUENCY), .top_label = NAME};
    Dataset *data = figure_read(figure, figure_groups(figure, "locus|gene"), &COLUMNS);
    dataset_sort(data, NAME, GROUP);
    script_add_names(script, "Row", &data->names[NAME], MAX_ROWS, "alleles");
    double subjects = (double)data->names[GROUP].keys.len;
    block_begin(script, "marks", 0);
    for (Marks rest = data->marks, allele; next_run(&rest, NAME, NAME, &allele);)
        for (const Mark *mark = allele.at; mark < allele.end; mark++) {
            Str verdict = mark_name(data, mark, VERDICT);
            double key = verdict.len == 0 ? 3 : ascii_upper(verdict.at[0]) == 'T' ? 1 : 2;
            double threshold = mark->number[THRESHOLD];
            bool repeated = mark > allele.at && mark[-1].number[THRESHOLD] == threshold;
            block_row(script, mark->label[NAME] + 1, key, mark->number[FREQUENCY],
                      threshold > 0 && !repeated ? threshold : NAN,
                      (mark->label[GROUP] + 0.5) / subjects);
        }
    script_number(script, "subjects", subjects);
    script_range(script, "", block_range(script, 3, 4));
}

enum { NEAREST = 2 };
enum { POSITION, COUNT };

void write_dposition(Figure *figure, Script *script)
{
    static const DatasetColumns COLUMNS = {"give the output of dmerge or drefine",
                                           {[NAME] = "sequence_id", "?nearest_allele"},
                                           {"relative_position", "?count"},
                                           NAME,
                                           .needed = 1,
                                           .top_label = NAME,
                                           .top_number = COUNT};
    Dataset *data = figure_read(figure, figure_groups(figure, "sequence_id"), &COLUMNS);
    dataset_sort(data, GROUP, NUMBER(POSITION));
    script_limit((size_t)(data->marks.end - data->marks.at), MAX_ROWS, "genes");
    block_begin(script, "marks", 0);
    for (const Mark *mark = data->marks.at; mark < data->marks.end; mark++) {
        Str group = mark_name(data, mark, GROUP), nearest = mark_name(data, mark, NEAREST);
        script_add_name(script, "Row", nearest.len ? "%s%s%s (%s)" : "%s%s%s%s", group.at,
                        group.len ? ": " : "", mark_name(data, mark, NAME).at, nearest.at);
        block_row(script, (double)(mark - data->marks.at) + 1, mark->number[POSITION],
                  fmax(mark->number[COUNT], 0));
    }
    script_number(script, "most", fmax(block_range(script, 3, 3).most, 1));
}
