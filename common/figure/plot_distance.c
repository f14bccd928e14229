/* The histogram of clonecall's nearest-neighbour distances, binned as the rows go by. */
#include "figure/plot.h"

#include <math.h>

enum { BINS = 50 }; /* of 0.02, as SHazaM draws them; a distance of 1 gets one more */

typedef struct {
    double counts[BINS + 1];
    double least_threshold, most_threshold; /* they differ if the panel pools several runs */
} Histogram;

static void write_histogram(const Histogram *histogram, size_t panel, double *most, Buf *script)
{
    block_begin(script, "bars", panel);
    for (int bin = 0; bin <= BINS; bin++) {
        block_row(script, (bin + 0.5) / BINS, histogram->counts[bin]);
        if (histogram->counts[bin] > 0)
            *most = fmax(*most, (bin + 1.0) / BINS);
    }
    block_end(script);
    *most = fmax(*most, histogram->most_threshold);
    buf_printf(script, "Least[%zu] = %f\nMost[%zu] = %f\n", panel,
               fmax(histogram->least_threshold, -1), panel, fmax(histogram->most_threshold, -1));
}

static double read_distance(const Row *row, int column)
{
    double distance = NAN;
    if (row_real(row, column, &distance) && (distance < 0 || distance > 1))
        row_fail(row, "a distance lies from 0 to 1, as a share of the junction's length");
    return distance;
}

bool plot_distance(Table *table, const PlotOptions *options, Buf *script)
{
    int distance_column = table_require(table, "dist_nearest", "give the output of clonecall");
    int threshold_column = table_find(table, "clone_threshold"), locus = table_find(table, "locus");
    GroupColumns groups = groups_find(table, options->by);
    bool by_locus = false;
    for (size_t i = 0; i < groups.len; i++)
        by_locus |= groups.columns[i] == locus;
    if (locus != NO_COLUMN && !by_locus && groups.len < MAX_GROUP_COLUMNS)
        groups.columns[groups.len++] = locus;

    Dict panels = {0};
    VEC(Histogram) histograms = {0};
    Buf name = {0};
    for (const Row *row; (row = table_next(table));) {
        double distance = read_distance(row, distance_column);
        if (isnan(distance))
            continue;
        name.len = 0;
        group_name(&groups, row, &name);
        uint32_t panel = names_add(&panels, buf_view(&name), row);
        if (panel >= histograms.len)
            vec_push(&histograms, (Histogram){.least_threshold = NAN, .most_threshold = NAN});
        Histogram *histogram = &histograms.at[panel];
        double threshold = read_distance(row, threshold_column);
        histogram->counts[(int)(distance * BINS + 1e-6)]++; /* 0.58 * 50 falls just short of 29 */
        histogram->least_threshold = fmin(histogram->least_threshold, threshold);
        histogram->most_threshold = fmax(histogram->most_threshold, threshold);
    }

    uint32_t *places = names_sort(&panels);
    size_t shown = options->top ? MIN((size_t)options->top, histograms.len) : histograms.len;
    plot_limit(shown, MAX_PANELS, "groups");
    script_names(script, "Panel", panels.keys.at, shown);
    buf_printf(script, "array Least[%zu]\narray Most[%zu]\n", shown, shown);
    double most = 0;
    for (size_t place = 0; place < shown; place++)
        for (size_t i = 0; i < histograms.len; i++)
            if (places[i] == place)
                write_histogram(&histograms.at[i], place + 1, &most, script);
    script_number(script, "most", most);
    free(places);
    buf_free(&name);
    vec_free(&histograms);
    dict_free(&panels);
    return shown > 0;
}
