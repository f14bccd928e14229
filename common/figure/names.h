/* The names that a figure shows: their order, and the colours that stand for them. */
#ifndef IGSIEVE_FIGURE_NAMES_H
#define IGSIEVE_FIGURE_NAMES_H

#include "base/dict.h"

#include <jansson.h>

enum { GROUP_COLOURS = 10 }; /* after this many, the colours come again */

/* The name as JSON's string, for json_decref(). Stops the program unless it is UTF-8. */
json_t *utf8_string(Str name);

/* Renumbers them in natural order: IGHV1-2 before IGHV1-18, V before D and J, IGHM before IGHG. */
void names_sort(Dict *names);

/* Whether a key of these would say anything. */
static inline bool names_tell(const Dict *names)
{
    return names->keys.len > 1 || (names->keys.len == 1 && names->keys.at[0].len > 0);
}

/* 0xRRGGBB for each name. A region or an isotype has one colour in every figure. */
void names_colours(const Dict *names, uint32_t *colours);

#endif
