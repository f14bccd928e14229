/* Figures, drawn by gnuplot from a filter's table. figure.c lists the kinds and the stages. */
#ifndef IGSIEVE_FIGURE_FIGURE_H
#define IGSIEVE_FIGURE_FIGURE_H

#include "base/buf.h"
#include "io/table/table.h"

typedef struct {
    const char *format; /* "svg", "pdf" or "png" */
    const char *title, *by, *colour, *unit;
    int64_t top; /* 0 for the kind's default, which is mostly all */
    bool published, weights;
} FigureOptions;

typedef struct FigureKind FigureKind;

/* Bad usage if there is no such kind, or if an option was given that it has no use for. */
const FigureKind *figure_kind(const char *name);

/* Each appends: the gnuplot script, and what a script draws. */
void figure_script(const FigureKind *kind, Table *table, FigureOptions options, Buf *text);
void figure_render(Str script, Buf *image);

#endif
