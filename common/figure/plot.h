/* The kinds of figure. A script is the data, gnuplot/theme.gp, the kind's own file, which says what
 * to draw, and a layout, which says where. */
#ifndef IGSIEVE_FIGURE_PLOT_H
#define IGSIEVE_FIGURE_PLOT_H

#include "figure/script.h"
#include "figure/sheet.h"

enum { MAX_ROWS = 2000, MAX_PANELS = 200, MAX_KEYS = 64 };

typedef struct {
    const char *format; /* "svg", "pdf" or "png" */
    const char *title, *by, *colour;
    int64_t top; /* 0 for all */
    bool published, weights;
} PlotOptions;

typedef struct PlotKind PlotKind;

const PlotKind *plot_kind(const char *name); /* or NULL */
void plot_kind_names(Buf *out);
void plot_script(const PlotKind *kind, Table *table, const PlotOptions *options, Buf *script);

/* For the kinds. Each writes its data, or returns false if there is nothing to draw. */
typedef bool PlotData(Table *table, const PlotOptions *options, Buf *script);
PlotData plot_density, plot_interval, plot_usage, plot_dposition, plot_genotype, plot_haplotype,
    plot_threshold, plot_dendrogram, plot_distance, plot_mutability, plot_logo, plot_map;

/* Each refuses more than `limit` of `what`, a plural. The second then does as script_names(). */
void plot_limit(size_t count, size_t limit, const char *what);
void plot_names(Buf *script, const char *name, const Dict *names, size_t limit, const char *what);

#endif
