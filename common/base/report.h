/* What a filter counted, noticed and found, as the table that --report writes. Scripts read that
 * table, and never the English on stderr. igsieve(7) describes its columns.
 *
 * base/diag.h adds notices, warnings, skipped rows and errors by itself. Every function here is
 * thread-safe, and does nothing without --report. */
#ifndef IGSIEVE_BASE_REPORT_H
#define IGSIEVE_BASE_REPORT_H

#include "base/str.h"

#include <stdint.h>

#define PRINTF_LIKE(format_at, first_at) __attribute__((format(printf, format_at, first_at)))

enum { MAX_MESSAGE = 2048 }; /* bytes; a longer one is cut */

bool report_open(const char *program, const char *path); /* false, with errno, on failure */
bool report_close(void); /* writes the table; false, with errno, on failure */

/* `name` is a stable word in snake_case, listed in the filter's man page. `group` says whom the
 * figure is about: a key of io/table/groups.h, a locus, a file, or NO_GROUP. */
#define NO_GROUP STR("")
void report_count(const char *name, Str group, uint64_t count);
void report_finding(const char *name, Str group, const char *format, ...) PRINTF_LIKE(3, 4);

void report_row(const char *kind, const char *name, Str group, const char *value);

#endif
