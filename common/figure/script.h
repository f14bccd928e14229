/* A figure's data, as gnuplot variables, arrays and data blocks. Users' text enters a script only
 * through the functions here that take names, and the drawings pass it only to `set label`. */
#ifndef IGSIEVE_FIGURE_SCRIPT_H
#define IGSIEVE_FIGURE_SCRIPT_H

#include "base/buf.h"
#include "base/dict.h"

#include <math.h>

enum { MAX_ROWS = 2000, MAX_PANELS = 200, MAX_KEYS = 64 }; /* what one figure holds */
enum { MAX_BLOCK_COLUMNS = 7 };

typedef struct {
    double least, most;
} Range;

#define EMPTY_RANGE ((Range){INFINITY, -INFINITY})

/* NaN changes nothing. */
static inline void range_add(Range *range, double value)
{
    *range = (Range){fmin(range->least, value), fmax(range->most, value)};
}

typedef struct {
    Buf items;
    size_t count, longest;
} ScriptArray;

/* Empty when zeroed. */
typedef struct {
    Dict array_names;
    VEC(ScriptArray) arrays;
    Buf variables, blocks;
    Range columns[MAX_BLOCK_COLUMNS]; /* of all blocks together */
} Script;

void script_finish(Script *script, Buf *text); /* appends it, and frees it */

void script_number(Script *script, const char *variable, double value);
void script_flag(Script *script, const char *variable, bool value);
void script_range(Script *script, const char *prefix, Range range); /* PREFIXleast, PREFIXmost */
/* Also sets VARIABLE_length, in letters' widths. NULL is the empty text. */
void script_text(Script *script, const char *variable, const char *name);

/* Each appends to an array, which has ARRAY_count items, from 1. ARRAY_length is that of its
 * longest name. */
void script_add_number(Script *script, const char *array, const char *format, ...)
    PRINTF_LIKE(3, 4);
void script_add_name(Script *script, const char *array, const char *format, ...) PRINTF_LIKE(3, 4);
void script_add_names(Script *script, const char *array, const Dict *names, size_t limit,
                      const char *what);
/* The same, with the array ARRAY_colour. An empty name is shown as "(none)". */
void script_add_key(Script *script, const char *array, const Dict *names, const char *what);

/* Refuses more than `limit` of `what`, a plural. */
void script_limit(size_t count, size_t limit, const char *what);

/* Starts the data block $NAME<panel + 1>, which lasts until the next. */
void block_begin(Script *script, const char *name, size_t panel);
void block_values(Script *script, const double *values, size_t count);
#define block_row(script, ...)                                                                     \
    block_values(script, (const double[]){__VA_ARGS__}, COUNT_OF(((const double[]){__VA_ARGS__})))
void block_end_line(Script *script); /* no line joins the rows before this to those after it */
/* Of the values so far in the columns `first` to `last`, which count from 1 as in gnuplot. */
Range block_range(const Script *script, size_t first, size_t last);

#endif
