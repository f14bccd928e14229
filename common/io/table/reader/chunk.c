#include "io/table/reader/chunk.h"

#include "base/number.h"
#include "io/dialect/derive.h"
#include "io/table/reader/input.h"

bool chunk_refuse_nul(Chunk *chunk)
{
    size_t nul = str_find(buf_view(&chunk->text), '\0');
    if (nul == chunk->text.len)
        return false;
    uint32_t line = 0;
    for (size_t i = 0; i < nul; i++)
        line += chunk->text.at[i] == '\n';
    chunk_problem(chunk, line, "a NUL byte; the file is binary or damaged");
    return true;
}

/* A column without a name was dropped because the first rows had nothing in it. */
static void check_dropped_cells(Chunk *chunk)
{
    const Input *input = chunk->input;
    for (size_t cell = input->n_row_numbers; cell < input->names.len; cell++) {
        for (size_t i = 0; input->names.at[cell].len == 0 && i < chunk->rows.len; i++) {
            if (str_trim(chunk->fields.at[i * input->names.len + cell]).len) {
                chunk_problem(chunk, chunk->rows.at[i].line,
                              "column %zu has a value but no name; name or remove it", cell + 1);
                chunk->rows.len = i;
            }
        }
    }
}

static void double_rows(Chunk *chunk)
{
    vec_reserve(&chunk->rows, 2 * chunk->rows.len);
    chunk->rows.len *= 2;
    for (size_t i = chunk->rows.len; i-- > 0;)
        chunk->rows.at[i] = chunk->rows.at[i / 2];
}

/* The column's value, from the file's own `cells`. */
static Str derive_cell(Chunk *chunk, const InputColumn *column, const Str *cells)
{
    Str source[MAX_SOURCES];
    for (size_t i = 0; i < MAX_SOURCES; i++) {
        source[i] = column->from[i] == NO_COLUMN ? STR("") : str_trim(cells[column->from[i]]);
        if (null_word(source[i]))
            source[i].len = 0;
    }
    chunk->spelling.len = 0;
    derive_value(column->rule, source, &chunk->input->conventions, &chunk->spelling);
    return str_keep(&chunk->scratch, buf_view(&chunk->spelling));
}

static void arrange_fields(Chunk *chunk, size_t width)
{
    const Input *input = chunk->input;
    bool paired = input->dialect->paired;
    check_dropped_cells(chunk);
    if (input->dialect->nulls)
        derive_nulls(input->dialect, chunk->fields.at, chunk->fields.len);
    if (paired)
        double_rows(chunk);
    vec_reserve(&chunk->moved_fields, chunk->rows.len * width);
    for (size_t i = 0; i < chunk->rows.len; i++) {
        const Str *cells = chunk->fields.at + (paired ? i / 2 : i) * input->names.len;
        Row *row = &chunk->rows.at[i];
        row->fields = chunk->moved_fields.at + i * width;
        row->verbatim = false;
        for (size_t slot = 0; slot < width; slot++) {
            const InputColumn *column = input->by_slot[slot];
            if (!column)
                row->fields[slot] = (Str){chunk->text.at, 0};
            else if (column->rule)
                row->fields[slot] = derive_cell(chunk, column, cells);
            else
                row->fields[slot] =
                    cells[column->light != NO_COLUMN && i % 2 ? column->light : column->from[0]];
        }
    }
}

void chunk_split(Chunk *chunk, size_t width)
{
    const Input *input = chunk->input;
    chunk->rows.len = chunk->fields.len = chunk->problem.len = chunk->n_lines = 0;
    arena_reset(&chunk->scratch);
    input->format->split(input, chunk);
    for (size_t i = 0; i < chunk->rows.len; i++) {
        chunk->rows.at[i].chunk = chunk;
        chunk->rows.at[i].fields = chunk->fields.at + i * input->names.len;
    }
    if (input->by_slot)
        arrange_fields(chunk, width);
}

void chunk_report_problem(const Chunk *chunk)
{
    if (chunk->problem.len)
        fail_at(input_name(chunk->input), chunk->first_line + chunk->problem_line, "%.*s",
                (int)chunk->problem.len, chunk->problem.at);
}

void chunk_free(Chunk *chunk)
{
    buf_free(&chunk->text);
    vec_free(&chunk->rows);
    vec_free(&chunk->fields);
    vec_free(&chunk->moved_fields);
    arena_free(&chunk->scratch);
    buf_free(&chunk->spelling);
    vec_free(&chunk->record.cells);
    vec_free(&chunk->marks);
    vec_free(&chunk->line_ends);
    buf_free(&chunk->problem);
}
