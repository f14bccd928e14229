/* How R, pandas and spreadsheets spell nulls, booleans and numbers. */
#ifndef IGSIEVE_IO_DIALECT_SPELLING_H
#define IGSIEVE_IO_DIALECT_SPELLING_H

#include "io/dialect/schema.h"

#include <stdint.h>

/* What a file's first rows show of the program that saved it. In a column of free text, "None" or
 * "1,5" is respelt only if the columns of known kind show the same convention, or, for the comma,
 * if semicolons separate the cells, as R's write.csv2 has them. */
typedef struct {
    unsigned null_words; /* as from null_word() */
    bool empty_nulls, long_booleans, decimal_comma;
    bool count_lists; /* 1,234 is two counts, as in pRESTO's titles */
    bool mouse;       /* it has Adaptive's names for a mouse's genes */
} Conventions;

enum { NULL_WORD_NA = 1 };

void conventions_observe(Conventions *conventions, Kind kind, Str cell);

unsigned null_word(Str cell); /* a bit of its own for each word such as NA; 0 for anything else */

/* Each is false if the cell is no such value. Where it is, it may still be ambiguous. */
bool spelt_boolean(Str cell, bool *value);
bool spelt_real(Str cell, const Conventions *conventions, double *value);
bool spelt_integer(Str cell, const Conventions *conventions, int64_t *value);

bool is_long_boolean(Str cell);   /* TRUE, False, ... */
bool has_decimal_comma(Str cell); /* a number such as 0,25 or 1,234 */

/* Says why the cell is not of that kind, to follow "column NAME has 'CELL'". */
const char *spelling_complaint(Kind kind, Str cell);

#endif
