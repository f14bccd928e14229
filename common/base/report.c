#include "base/report.h"

#include "base/files.h"

#include <inttypes.h>
#include <pthread.h>
#include <stdarg.h>
#include <stdio.h>
#include <unistd.h>

static const char *program_name;
static FILE *file;
static bool replaces; /* a descriptor or a device is only ever added to */

/* Rows wait in memory, so that the file keeps its old contents until the filter ends. */
static FILE *rows;
static char *text;
static size_t text_len;
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;

bool report_open(const char *program, const char *path)
{
    program_name = program;
    int named = descriptor_named(path);
    file = named < 0 ? fopen(path, "ae") : fdopen(dup(named), "w");
    struct stat status;
    replaces = file && named < 0 && fstat(fileno(file), &status) == 0 && S_ISREG(status.st_mode);
    rows = file ? open_memstream(&text, &text_len) : NULL;
    if (rows)
        fputs("program\tkind\tname\tgroup\tvalue\n", rows);
    return rows != NULL;
}

/* The cells of a group's key are joined by commas. */
static void put_cell(Str cell, char end)
{
    cell = str_trim(cell);
    for (size_t i = 0; i < cell.len; i++)
        fputc(cell.at[i] == '\t' ? ',' : (unsigned char)cell.at[i] < ' ' ? ' ' : cell.at[i], rows);
    fputc(end, rows);
}

void report_row(const char *kind, const char *name, Str group, const char *value)
{
    pthread_mutex_lock(&lock);
    if (rows) {
        put_cell(str_of(program_name), '\t');
        put_cell(str_of(kind), '\t');
        put_cell(str_of(name), '\t');
        put_cell(group, '\t');
        put_cell(str_of(value), '\n');
    }
    pthread_mutex_unlock(&lock);
}

void report_count(const char *name, Str group, uint64_t count)
{
    char value[24];
    snprintf(value, sizeof value, "%" PRIu64, count);
    report_row("count", name, group, value);
}

void report_finding(const char *name, Str group, const char *format, ...)
{
    char value[MAX_MESSAGE];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(value, sizeof value, format, arguments);
    va_end(arguments);
    report_row("finding", name, group, value);
}

bool report_close(void)
{
    pthread_mutex_lock(&lock);
    bool written = true;
    if (rows) {
        fclose(rows);
        rows = NULL;
        written = !replaces || ftruncate(fileno(file), 0) == 0;
        written = written && fwrite(text, 1, text_len, file) == text_len;
        written = fclose(file) == 0 && written;
        free(text);
    }
    pthread_mutex_unlock(&lock);
    return written;
}
