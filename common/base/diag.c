#include "base/diag.h"

#include <errno.h>
#include <inttypes.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

enum { MAX_REASONS = 64 };

typedef struct {
    const char *reason;
    uint64_t rows;
} Tally;

static const char *program_name = "igsieve";
static bool silent, show_progress, progress_on_screen;
static _Atomic double next_progress;
static void (*failure_cleanup)(void);
static _Thread_local void (*failure_gate)(void *);
static _Thread_local void *gate_argument;

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static Tally tallies[MAX_REASONS];
static size_t n_tallies;

static double seconds_now(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec + 1e-9 * (double)now.tv_nsec;
}

static void erase_progress(void)
{
    if (progress_on_screen)
        fputs("\r\033[K", stderr);
    progress_on_screen = false;
}

typedef struct {
    const char *kind, *name; /* in the report */
    const char *place;       /* "file: line 3: ", or empty */
    bool shown;
} Message;

/* Messages quote users' bytes, so control characters are blanked to keep them on one line. */
PRINTF_LIKE(2, 0) static void say(Message message, const char *format, va_list arguments)
{
    char text[2 * MAX_MESSAGE];
    int used = snprintf(text, MAX_MESSAGE, "%s", message.place);
    vsnprintf(text + used, MAX_MESSAGE, format, arguments);
    for (char *c = text; *c; c++)
        if ((unsigned char)*c < ' ')
            *c = ' ';
    report_row(message.kind, message.name, NO_GROUP, text);
    if (!message.shown)
        return;
    erase_progress();
    fprintf(stderr, "%s: %s\n", program_name, text);
}

PRINTF_LIKE(4, 0)
static _Noreturn void die(int status, const char *kind, const char *place, const char *format,
                          va_list arguments)
{
    if (failure_gate)
        failure_gate(gate_argument);
    pthread_mutex_lock(&lock); /* never released: only one thread gets to report */
    say((Message){kind, "", place, true}, format, arguments);
    report_close();
    if (failure_cleanup)
        failure_cleanup();
    _exit(status);
}

void fail(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    die(1, "error", "", format, arguments);
}

void fail_too_few(const char *format, ...)
{
    va_list arguments;
    const char *path = getenv("IGSIEVE_TOO_FEW");
    FILE *record = path ? fopen(path, "ae") : NULL;
    if (record) {
        va_start(arguments, format);
        vfprintf(record, format, arguments);
        va_end(arguments);
        fputc('\n', record);
        fclose(record);
    }
    va_start(arguments, format);
    die(1, "too_few", "", format, arguments);
}

void fail_usage(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    die(2, "error", "", format, arguments);
}

void vfail_at(const char *file, uint64_t line, const char *format, va_list arguments)
{
    char place[MAX_MESSAGE];
    if (line)
        snprintf(place, sizeof place, "%.1000s: line %" PRIu64 ": ", file, line);
    else
        snprintf(place, sizeof place, "%.1000s: ", file);
    die(1, "error", place, format, arguments);
}

void fail_at(const char *file, uint64_t line, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    vfail_at(file, line, format, arguments);
}

void notice(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    pthread_mutex_lock(&lock);
    say((Message){"notice", "", "", !silent}, format, arguments);
    pthread_mutex_unlock(&lock);
    va_end(arguments);
}

void warning(const char *name, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    pthread_mutex_lock(&lock);
    say((Message){"warning", name, "", !silent}, format, arguments);
    pthread_mutex_unlock(&lock);
    va_end(arguments);
}

void tally_many(const char *reason, uint64_t rows)
{
    if (rows == 0)
        return;
    pthread_mutex_lock(&lock);
    size_t i = 0;
    while (i < n_tallies && tallies[i].reason != reason && strcmp(tallies[i].reason, reason) != 0)
        i++;
    if (i == MAX_REASONS)
        abort(); /* reasons are a program's literals, never data */
    if (i == n_tallies)
        tallies[n_tallies++].reason = reason;
    tallies[i].rows += rows;
    pthread_mutex_unlock(&lock);
}

void tally(const char *reason)
{
    tally_many(reason, 1);
}

static int by_reason(const void *left, const void *right)
{
    return strcmp(((const Tally *)left)->reason, ((const Tally *)right)->reason);
}

static void sum_up(void)
{
    erase_progress();
    qsort(tallies, n_tallies, sizeof *tallies, by_reason);
    for (size_t i = 0; i < n_tallies; i++) {
        char rows[24];
        snprintf(rows, sizeof rows, "%" PRIu64, tallies[i].rows);
        report_row("skipped", tallies[i].reason, NO_GROUP, rows);
        if (!silent)
            fprintf(stderr, "%s: %s row%s without a result: %s\n", program_name, rows,
                    tallies[i].rows == 1 ? "" : "s", tallies[i].reason);
    }
    if (!report_close())
        fail("cannot write the report: %s", strerror(errno));
}

void progress(const char *unit, uint64_t done, uint64_t total)
{
    if (!show_progress || seconds_now() < next_progress)
        return;
    next_progress = seconds_now() + 0.25;
    pthread_mutex_lock(&lock);
    fprintf(stderr, "\r\033[K%s: %" PRIu64, program_name, done);
    if (total)
        fprintf(stderr, " of %" PRIu64, total);
    fprintf(stderr, " %s", unit);
    progress_on_screen = true;
    pthread_mutex_unlock(&lock);
}

void diag_init(const char *program, bool quiet)
{
    program_name = program;
    silent = quiet;
    show_progress = !quiet && isatty(STDERR_FILENO);
    next_progress = seconds_now() + 1.0;
    static bool registered;
    if (!registered)
        registered = atexit(sum_up) == 0;
}

void diag_set_gate(void (*gate)(void *), void *argument)
{
    failure_gate = gate;
    gate_argument = argument;
}

void diag_on_failure(void (*cleanup)(void))
{
    failure_cleanup = cleanup;
}
