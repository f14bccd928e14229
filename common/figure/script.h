/* Writing a figure's data as gnuplot variables. Users' text enters a script only through
 * script_text() and script_names(), and the scripts pass it only to `set label`. */
#ifndef IGSIEVE_FIGURE_SCRIPT_H
#define IGSIEVE_FIGURE_SCRIPT_H

#include "base/buf.h"

void script_number(Buf *script, const char *name, double value);
void script_flag(Buf *script, const char *name, bool value);

/* Each also sets NAME_length, the length of the longest text in letters' widths. */
void script_text(Buf *script, const char *name, Str text);
/* The array NAME, from 1, and NAME_count. */
void script_names(Buf *script, const char *name, const Str *texts, size_t count);

/* The data block $NAME<number>. */
void block_begin(Buf *script, const char *name, size_t number);
void block_values(Buf *script, const double *values, size_t count);
void block_end(Buf *script);
#define block_row(script, ...)                                                                     \
    block_values(script, (const double[]){__VA_ARGS__}, COUNT_OF(((const double[]){__VA_ARGS__})))

/* Runs gnuplot on the script, and appends what it writes. */
void script_run(Str script, Buf *image);

#endif
