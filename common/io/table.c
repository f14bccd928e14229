#include "io/table.h"

#include "base/dict.h"
#include "io/input.h"
#include "io/table_chunks.h"

struct Table {
    Input *inputs;
    size_t n_inputs, current;
    Dict columns;
    uint64_t rows_numbered;

    Chunk chunk; /* table_next()'s */
    size_t next_row;
};

static Table *table_new(size_t n_inputs)
{
    Table *table = xcalloc(1, sizeof *table);
    table->inputs = xcalloc(n_inputs, sizeof *table->inputs);
    table->n_inputs = n_inputs;
    return table;
}

/* Columns keep the order of their first appearance. */
static void join_columns(Table *table)
{
    for (Input *input = table->inputs; input < table->inputs + table->n_inputs; input++) {
        input->slots = arena_alloc(&input->arena, input->names.len, sizeof *input->slots);
        for (size_t i = 0; i < input->names.len; i++)
            input->slots[i] = (int)dict_add(&table->columns, input->names.at[i]);
    }
    for (Input *input = table->inputs; input < table->inputs + table->n_inputs; input++) {
        size_t same = 0;
        while (same < input->names.len && input->slots[same] == (int)same)
            same++;
        if (same == input->names.len && same == table_width(table))
            input->slots = NULL;
    }
}

static Table *open_files(TextList paths, bool twice)
{
    static const char *const STDIN[] = {"-"};
    if (paths.len == 0)
        paths = (TextList){STDIN, 1};
    Table *table = table_new(paths.len);
    for (size_t i = 0; i < paths.len; i++) {
        input_open(&table->inputs[i], source_open(paths.at[i], twice));
        /* Files wait their turn closed, so that any number can be named. */
        if (i > 0 && source_can_restart(table->inputs[i].source))
            input_restart(&table->inputs[i]);
    }
    join_columns(table);
    return table;
}

Table *table_open(TextList paths)
{
    return open_files(paths, false);
}

Table *table_open_twice(TextList paths)
{
    return open_files(paths, true);
}

Table *table_open_path(const char *path)
{
    return table_open((TextList){&path, 1});
}

Table *table_from_memory(const char *name, Str bytes)
{
    Table *table = table_new(1);
    input_open(table->inputs, source_from_memory(name, bytes));
    join_columns(table);
    return table;
}

void table_rewind(Table *table)
{
    for (size_t i = 0; i < table->n_inputs; i++)
        input_restart(&table->inputs[i]);
    table->current = table->rows_numbered = 0;
    table->next_row = table->chunk.rows.len;
}

void table_close(Table *table)
{
    for (size_t i = 0; i < table->n_inputs; i++)
        input_close(&table->inputs[i]);
    free(table->inputs);
    dict_free(&table->columns);
    chunk_free(&table->chunk);
    free(table);
}

size_t table_width(const Table *table)
{
    return table->columns.keys.len;
}

Str table_name(const Table *table, int column)
{
    return table->columns.keys.at[column];
}

const char *table_file(const Table *table)
{
    return input_name(table->inputs);
}

int table_find(Table *table, const char *name)
{
    uint32_t column = dict_find(&table->columns, str_of(name));
    return column == DICT_ABSENT ? NO_COLUMN : (int)column;
}

static const Input *first_lacking(const Table *table, Str name)
{
    for (const Input *input = table->inputs; input < table->inputs + table->n_inputs; input++) {
        size_t i = 0;
        while (i < input->names.len && !str_equal(input->names.at[i], name))
            i++;
        if (i == input->names.len)
            return input;
    }
    return NULL;
}

int table_require(Table *table, const char *names, const char *advice)
{
    const Input *lacking = table->inputs;
    Buf wanted = {0};
    for (Str rest = str_of(names), name; str_next(&rest, '|', &name);) {
        const Input *input = first_lacking(table, name);
        if (!input) {
            buf_free(&wanted);
            return (int)dict_find(&table->columns, name);
        }
        lacking = MAX(lacking, input);
        buf_printf(&wanted, "%s" STR_FORMAT, wanted.len ? " or " : "", STR_ARGS(name));
    }
    fail_at(input_name(lacking), MAX(lacking->header_lines, 1), "no column %s; %s",
            buf_cstring(&wanted), advice);
}

void table_use_all(Table *table)
{
    (void)table;
}

bool table_fill(Table *table, Chunk *chunk)
{
    for (; table->current < table->n_inputs; table->current++) {
        Input *input = &table->inputs[table->current];
        if (input_fill(input, chunk))
            return true;
        if (source_can_restart(input->source))
            source_restart(input->source); /* closes the file */
    }
    return false;
}

void table_split(const Table *table, Chunk *chunk)
{
    const Input *input = chunk->input;
    chunk->rows.len = chunk->fields.len = chunk->problem.len = chunk->n_lines = 0;
    chunk->names = table->columns.keys.at;
    arena_reset(&chunk->scratch);
    input->format->split(input, chunk);

    size_t own_width = input->names.len, width = table_width(table);
    if (input->slots)
        vec_reserve(&chunk->moved_fields, chunk->rows.len * width);
    for (size_t i = 0; i < chunk->rows.len; i++) {
        Row *row = &chunk->rows.at[i];
        Str *own = chunk->fields.at + i * own_width;
        row->chunk = chunk;
        row->fields = input->slots ? chunk->moved_fields.at + i * width : own;
        if (!input->slots)
            continue;
        row->verbatim = false;
        for (size_t column = 0; column < width; column++)
            row->fields[column] = (Str){chunk->text.at, 0};
        for (size_t column = 0; column < own_width; column++)
            row->fields[input->slots[column]] = own[column];
    }
}

void table_number(Table *table, Chunk *chunk)
{
    chunk->first_row = table->rows_numbered;
    chunk->first_line = chunk->input->lines_numbered + 1;
    table->rows_numbered += chunk->rows.len;
    chunk->input->lines_numbered += chunk->n_lines;
    progress("rows", table->rows_numbered, 0);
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
    vec_free(&chunk->marks);
    vec_free(&chunk->line_ends);
    buf_free(&chunk->problem);
}

const Row *table_next(Table *table)
{
    Chunk *chunk = &table->chunk;
    while (table->next_row == chunk->rows.len) {
        chunk_report_problem(chunk);
        if (!table_fill(table, chunk))
            return NULL;
        table_split(table, chunk);
        table_number(table, chunk);
        table->next_row = 0;
    }
    return &chunk->rows.at[table->next_row++];
}
