/* A view of bytes that someone else owns. Not NUL-terminated. Letter case is ASCII's. */
#ifndef IGSIEVE_BASE_STR_H
#define IGSIEVE_BASE_STR_H

#include "base/mem.h"

#include <stdbool.h>
#include <string.h>

typedef struct {
    const char *at;
    size_t len;
} Str;

#define STR(literal) ((Str){"" literal, sizeof(literal) - 1})
/* For messages: fail("bad name " STR_FORMAT, STR_ARGS(name)). Long text is cut. */
#define STR_FORMAT "%.*s"
#define STR_ARGS(text) (int)MIN((text).len, 120), (text).len ? (text).at : ""

static inline char ascii_upper(char c)
{
    return (char)(c >= 'a' && c <= 'z' ? c - ('a' - 'A') : c);
}

static inline char ascii_lower(char c)
{
    return (char)(c >= 'A' && c <= 'Z' ? c + ('a' - 'A') : c);
}

static inline bool ascii_digit(char c)
{
    return c >= '0' && c <= '9';
}

static inline bool ascii_letter(char c)
{
    return ascii_upper(c) >= 'A' && ascii_upper(c) <= 'Z';
}

static inline bool ascii_space(char c)
{
    return c == ' ' || (c >= '\t' && c <= '\r');
}

static inline Str str_of(const char *text)
{
    return (Str){text, strlen(text)};
}

static inline bool str_equal(Str a, Str b)
{
    return a.len == b.len && (a.len == 0 || memcmp(a.at, b.at, a.len) == 0);
}

static inline bool str_is(Str a, const char *text)
{
    return str_equal(a, str_of(text));
}

/* Bytes [start, end), 0-based, cut to the text. */
static inline Str str_slice(Str text, size_t start, size_t end)
{
    end = MIN(end, text.len);
    return start < end ? (Str){text.at + start, end - start} : (Str){text.at, 0};
}

static inline bool str_starts_with(Str text, const char *prefix)
{
    return str_is(str_slice(text, 0, strlen(prefix)), prefix);
}

/* The offset of the first `c`, or text.len. */
static inline size_t str_find(Str text, char c)
{
    const char *found = text.len ? memchr(text.at, c, text.len) : NULL;
    return found ? (size_t)(found - text.at) : text.len;
}

/* Takes the part before the next separator off `rest`; false once `rest` is empty.
 *     for (Str part; str_next(&rest, ',', &part);) */
static inline bool str_next(Str *rest, char separator, Str *part)
{
    if (rest->len == 0)
        return false;
    size_t end = str_find(*rest, separator);
    *part = (Str){rest->at, end};
    *rest = str_slice(*rest, end + 1, rest->len);
    return true;
}

int str_compare(Str a, Str b); /* byte order */
bool str_equal_nocase(Str a, Str b);
bool str_ends_with(Str text, const char *suffix);
bool str_contains(Str text, Str part);
/* The place of `text`, in any letter case, in a list such as "a|b|c"; -1 if it is not there. */
int word_number(const char *words, char separator, Str text);
Str str_trim(Str text);
Str str_keep(Arena *arena, Str text); /* a NUL-terminated copy */

#endif
