/* Everything a filter says on stderr: errors, notices, skipped rows and progress. */
#ifndef IGSIEVE_BASE_DIAG_H
#define IGSIEVE_BASE_DIAG_H

#include "base/report.h"

#include <stdarg.h>

void diag_init(const char *program, bool quiet);

/* Each prints one line, which should give the cause and what to do, and ends the program. */
_Noreturn void fail(const char *format, ...) PRINTF_LIKE(1, 2);       /* exit 1 */
_Noreturn void fail_usage(const char *format, ...) PRINTF_LIKE(1, 2); /* exit 2 */
/* `line` is 1-based, or 0 when the fault is the whole file's. Exit 1. */
_Noreturn void fail_at(const char *file, uint64_t line, const char *format, ...) PRINTF_LIKE(3, 4);
_Noreturn void vfail_at(const char *file, uint64_t line, const char *format, va_list arguments)
    PRINTF_LIKE(3, 0);

/* As fail(), for sound input that holds too little to support an answer. Scripts tell this from a
 * fault by the report's too_few row, or by the line in the file that IGSIEVE_TOO_FEW names. */
_Noreturn void fail_too_few(const char *format, ...) PRINTF_LIKE(1, 2);

/* One line that -q silences. */
void notice(const char *format, ...) PRINTF_LIKE(1, 2);

/* A notice that bears on the results, such as reads of another species. `name` is a stable word in
 * snake_case by which --report lists it. The study shows these on the terminal and in the book. */
void warning(const char *name, const char *format, ...) PRINTF_LIKE(2, 3);

/* Counts rows that got no result. `reason` must outlive the program, and reads well after
 * "12 rows without a result: ". Thread-safe. The counts end stderr when the program succeeds. */
void tally(const char *reason);
void tally_many(const char *reason, uint64_t rows);

/* Shows "done [of total] unit" when stderr is a terminal and the work has taken over a second.
 * `total` is 0 when unknown. Thread-safe. */
void progress(const char *unit, uint64_t done, uint64_t total);

/* Has this thread call `gate` before it reports a failure. The pipeline waits there for earlier
 * chunks, so that the first fault in the input is the one reported; a fuzzer jumps out of it. */
void diag_set_gate(void (*gate)(void *), void *argument);

/* Has `cleanup` run before a failing program ends. */
void diag_on_failure(void (*cleanup)(void));

#endif
