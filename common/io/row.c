#include "io/row.h"

#include "base/number.h"
#include "io/chunk.h"
#include "io/input.h"

static _Noreturn void fail_cell(const Row *row, int column, const char *expected)
{
    row_fail(row,
             "column " STR_FORMAT " has '" STR_FORMAT "' where %s belongs; correct or empty it",
             STR_ARGS(row->chunk->names[column]), STR_ARGS(row_text(row, column)), expected);
}

bool row_integer(const Row *row, int column, int64_t *value)
{
    Str text = row_text(row, column);
    if (text.len && !parse_integer(text, value))
        fail_cell(row, column, "a whole number");
    return text.len > 0;
}

bool row_real(const Row *row, int column, double *value)
{
    Str text = row_text(row, column);
    if (text.len && !parse_real(text, value))
        fail_cell(row, column, "a number");
    return text.len > 0;
}

bool row_bool(const Row *row, int column, bool *value)
{
    Str text = row_text(row, column);
    if (text.len == 0)
        return false;
    if (!str_is(text, "T") && !str_is(text, "F"))
        fail_cell(row, column, "T or F");
    *value = text.at[0] == 'T';
    return true;
}

uint64_t row_index(const Row *row)
{
    return row->chunk->first_row + (uint64_t)(row - row->chunk->rows.at);
}

uint64_t row_line(const Row *row)
{
    return row->chunk->first_line + row->line;
}

const char *row_file(const Row *row)
{
    return input_name(row->chunk->input);
}

Str row_title(const Row *row)
{
    return row->chunk->input->format->has_titles ? row->text : STR("");
}

void row_fail(const Row *row, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    vfail_at(row_file(row), row_line(row), format, arguments);
}
