/* How a sample's reads are spread over isotypes, mutation loads and distances to a neighbour. Each
 * figure takes the reads, or a table that counts them. */
#include "figure/kinds/kinds.h"

enum { ISOTYPE = 1, LOCUS };

/* Light chains have no isotype, and are not among the heavy chains that lack one. */
static bool may_have_isotype(const Dataset *data, const Mark *mark)
{
    Str locus = mark_name(data, mark, LOCUS);
    return mark->number[COUNT_OF_ROWS] != 0 && (locus.len == 0 || str_is(locus, "IGH"));
}

void write_isotype(Figure *figure, Script *script)
{
    const char *column = figure->options.colour ? figure->options.colour : "isotype";
    bool isotypes = strcmp(column, "isotype") == 0 || strcmp(column, "subclass") == 0;
    DatasetColumns columns = {"annotate the reads with vdjalign first, or give --colour",
                              {[ISOTYPE] = column, isotypes ? "?locus" : NULL},
                              .wanted = may_have_isotype,
                              .counted = true};
    bool summed = table_find(figure->table, "count") != NO_COLUMN;
    GroupColumns groups = figure_groups(figure, summed ? column : NULL);
    groups_drop(&groups, figure->table, column);
    Dataset *data = figure_read(figure, groups, &columns);
    script_add_names(script, "Row", &data->names[GROUP], MAX_ROWS, "groups");
    script_add_key(script, "Key", &data->names[ISOTYPE], "colours");
    block_begin(script, "marks", 0);
    for (Marks rest = data->marks, bar; next_run(&rest, GROUP, GROUP, &bar);) {
        double total = marks_sum(bar, COUNT_OF_ROWS), before = 0;
        for (const Mark *mark = bar.at; mark < bar.end; mark++) {
            double share = 100 * mark->number[COUNT_OF_ROWS] / total;
            block_row(script, mark->label[GROUP] + 1, mark->label[ISOTYPE] + 1, before, share,
                      mark + 1 == bar.end ? total : NAN);
            before += share;
        }
    }
}

/* The ends of a box's whiskers, its edges, and its middle. */
static const double QUANTILES[] = {0.05, 0.25, 0.5, 0.75, 0.95};

/* From counted identities, a mark with the quantiles of 1 - identity. IgBLAST writes an identity as
 * a percentage, and the AIRR standard as a share. */
static Mark box_of(Marks identities)
{
    Mark box = *identities.at;
    double total = marks_sum(identities, COUNT_OF_ROWS), passed = 0;
    size_t next = 0;
    for (const Mark *mark = identities.end; mark > identities.at;) {
        const double *number = (--mark)->number;
        passed += number[COUNT_OF_ROWS];
        for (; next < COUNT_OF(QUANTILES) && passed >= QUANTILES[next] * total; next++)
            box.number[next] = 1 - (number[0] > 1 ? number[0] / 100 : number[0]);
    }
    return box;
}

/* A box for all of a locus, or for its reads without an isotype, stands under the locus's name. */
static Str facet_name(const Dataset *data, const Mark *mark)
{
    Str isotype = mark_name(data, mark, ISOTYPE), locus = mark_name(data, mark, LOCUS);
    bool only_box = data->names[ISOTYPE].keys.len == 1 || (locus.len && !str_is(locus, "IGH"));
    if (str_is(isotype, "all") || (isotype.len == 0 && only_box))
        return locus.len ? locus : STR("all");
    return isotype;
}

void write_mutation(Figure *figure, Script *script)
{
    static const char ADVICE[] =
        "give the output of vdjalign, or the study's mutation_frequency.tsv";
    static const DatasetColumns COLUMNS[] = {
        {ADVICE, {[ISOTYPE] = "?isotype", "?locus"}, {"v_identity"}, .needed = 1, .counted = true},
        {ADVICE,
         {[ISOTYPE] = "?isotype", "?locus"},
         {"p05", "p25", "median", "p75", "p95"},
         LOCUS,
         .needed = 5}};
    bool summed = table_find(figure->table, "median") != NO_COLUMN;
    GroupColumns groups = figure_groups(figure, summed ? "locus|isotype" : NULL);
    groups_drop(&groups, figure->table, "locus");
    groups_drop(&groups, figure->table, "isotype");
    Dataset *data = figure_read(figure, groups, &COLUMNS[summed]);
    Dict facets = {0};
    for (const Mark *mark = data->marks.at; mark < data->marks.end; mark++)
        dict_add(&facets, facet_name(data, mark));
    names_sort(&facets);
    script_add_names(script, "Row", &data->names[GROUP], MAX_ROWS, "groups");
    script_add_key(script, "Facet", &facets, "isotypes");
    block_begin(script, "marks", 0);
    for (Marks rest = data->marks, run; next_run(&rest, GROUP, LOCUS, &run);) {
        Mark box = summed ? *run.at : box_of(run);
        const double *share = box.number;
        block_row(script, box.label[GROUP] + 1, dict_find(&facets, facet_name(data, &box)) + 1,
                  100 * share[0], 100 * share[1], 100 * share[2], 100 * share[3], 100 * share[4]);
    }
    script_range(script, "", block_range(script, 3, 7));
    dict_free(&facets);
}

enum { DISTANCE, THRESHOLD };
enum { BINS = 50 }; /* of 0.02, as SHazaM draws them; a distance of 1 gets one more */

/* Returns the right end of what it draws. */
static double write_histogram(Marks panel, Script *script)
{
    double counts[BINS + 1] = {0}, right = 0;
    Range thresholds = EMPTY_RANGE; /* several, if the panel pools runs of clonecall */
    for (const Mark *mark = panel.at; mark < panel.end; mark++) {
        const double *number = mark->number;
        if (fmin(number[DISTANCE], number[THRESHOLD]) < 0 ||
            fmax(number[DISTANCE], number[THRESHOLD]) > 1)
            fail("a distance lies from 0 to 1, as a share of the junction's length");
        int bin = (int)(number[DISTANCE] * BINS + 1e-6); /* 0.58 * 50 falls just short of 29 */
        counts[bin] += number[COUNT_OF_ROWS];
        right = fmax(right, (bin + 1.0) / BINS);
        range_add(&thresholds, number[THRESHOLD]);
    }
    block_begin(script, "bars", panel.at->label[GROUP]);
    for (int bin = 0; bin <= BINS; bin++)
        block_row(script, (bin + 0.5) / BINS, counts[bin]);
    script_add_number(script, "Least", "%f", fmin(thresholds.least, 1));
    script_add_number(script, "Most", "%f", fmax(thresholds.most, -1));
    return fmax(right, thresholds.most);
}

void write_distance(Figure *figure, Script *script)
{
    static const DatasetColumns COLUMNS = {"give the output of clonecall",
                                           .numbers = {"dist_nearest", "?clone_threshold"},
                                           .needed = 1, .counted = true};
    GroupColumns groups = groups_find(figure->table, figure->options.by);
    groups_drop(&groups, figure->table, "locus");
    int locus = table_find(figure->table, "locus");
    if (locus != NO_COLUMN && groups.len < MAX_GROUP_COLUMNS)
        groups.columns[groups.len++] = locus;
    Dataset *data = figure_read(figure, groups, &COLUMNS);
    script_add_names(script, "Panel", &data->names[GROUP], MAX_PANELS, "groups");
    double most = 0;
    for (Marks rest = data->marks, panel; next_run(&rest, GROUP, GROUP, &panel);)
        most = fmax(most, write_histogram(panel, script));
    script_number(script, "most", most);
}
