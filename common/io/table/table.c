#include "io/table/table.h"

#include "base/dict.h"
#include "base/number.h"
#include "base/report.h"
#include "io/table/reader/clean.h"
#include "io/table/reader/input.h"
#include "io/table/reader/table_chunks.h"

enum { MAX_CHUNK_FIELDS = 1 << 22 };

/* A chunk's text as it was read, for table_preview() to put back. */
typedef struct {
    Input *input;
    Buf text;
} Previewed;

struct Table {
    Input *inputs;
    size_t n_inputs, current;
    Dict columns;
    ColumnUse *uses;
    uint64_t rows_numbered;
    bool is_main; /* the filter's input, and not a germline set or the like */

    VEC(Previewed) previewed;
    size_t next_previewed;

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

/* The column of exactly this name, else the first whose name is alike. */
static int find_column(const Table *table, Str name)
{
    uint32_t exact = dict_find(&table->columns, name);
    for (size_t i = 0; exact == DICT_ABSENT && i < table_width(table); i++)
        if (names_alike(table->columns.keys.at[i], name))
            return (int)i;
    return exact == DICT_ABSENT ? NO_COLUMN : (int)exact;
}

static const InputColumn *column_of(const Table *table, const Input *input, size_t slot)
{
    Str name = table_name(table, (int)slot);
    const InputColumn *alike = NULL;
    for (size_t i = 0; i < input->columns.len; i++) {
        /* Starting at `slot` finds it at once when the files have the same columns. */
        const InputColumn *column = &input->columns.at[(slot + i) % input->columns.len];
        if (str_equal(column->name, name))
            return column;
        if (names_alike(column->name, name) && find_column(table, column->name) == (int)slot)
            alike = column;
    }
    return alike;
}

/* The ids of a file that has none, when joined to one that has. */
static const Rule NUMBERING = {"sequence_id", ROW_NUMBER};
static const InputColumn ROW_NUMBERS = {.rule = &NUMBERING,
                                        .from = {NO_COLUMN, NO_COLUMN, NO_COLUMN}};

static void place_columns(const Table *table, Input *input)
{
    size_t width = table_width(table);
    const InputColumn **by_slot = arena_alloc(&input->arena, width, sizeof *by_slot);
    bool own = width == input->names.len && !input->dialect->nulls;
    for (size_t slot = 0; slot < width; slot++) {
        const InputColumn *column = by_slot[slot] = column_of(table, input, slot);
        if (!column && str_is(table_name(table, (int)slot), NUMBERING.column))
            by_slot[slot] = &ROW_NUMBERS;
        own &= column && !column->rule && column->from[0] == (int)slot;
    }
    input->by_slot = own ? NULL : by_slot;
    /* A row takes a byte or more for each of its own cells, and a field for each of the table's. */
    input->chunk_limit = MAX_CHUNK_FIELDS / MAX(width, 1) * input->names.len;
}

static int related_column(const Table *table, Str name)
{
    char length[] = "np?_length";
    if (str_starts_with(name, "quality"))
        return find_column(table,
                           str_is(name, "quality") ? STR("sequence") : STR("sequence_alignment"));
    if (str_ends_with(name, "_aa"))
        return find_column(table, str_slice(name, 0, name.len - strlen("_aa")));
    if (name.len != 3 || !str_starts_with(name, "np"))
        return NO_COLUMN;
    length[2] = name.at[2];
    return find_column(table, str_of(length));
}

/* Columns keep the order, and the spelling, of their first appearance. */
static void join_columns(Table *table)
{
    for (Input *input = table->inputs; input < table->inputs + table->n_inputs; input++) {
        size_t n_earlier = table_width(table);
        for (size_t i = 0; i < input->columns.len; i++) {
            Str name = input->columns.at[i].name;
            size_t slot = n_earlier ? (size_t)find_column(table, name) : 0;
            const InputColumn *joined = slot < n_earlier ? column_of(table, input, slot) : NULL;
            if (!joined || !str_equal(joined->name, name))
                dict_add(&table->columns, name);
        }
        if (input > table->inputs && table_width(table) > MAX(MAX_COLUMNS, n_earlier))
            fail_at(input_name(input), 0,
                    "the files together are over the limit of %d columns; do they belong together?",
                    MAX_COLUMNS);
    }
    for (size_t i = 0; i < table->n_inputs; i++)
        place_columns(table, &table->inputs[i]);
    table->uses = xcalloc(table_width(table), sizeof *table->uses);
    for (size_t slot = 0; slot < table_width(table); slot++) {
        Str name = table_name(table, (int)slot);
        Kind kind = schema_kind(name);
        table->uses[slot] = (ColumnUse){
            kind, false,
            kind == KIND_LETTERS || kind == KIND_QUALITY ? related_column(table, name) : NO_COLUMN};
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

static Table *open_main(TextList paths, bool twice)
{
    Table *table = open_files(paths, twice);
    table->is_main = true;
    return table;
}

Table *table_open(TextList paths)
{
    return open_main(paths, false);
}

Table *table_open_twice(TextList paths)
{
    return open_main(paths, true);
}

Table *table_open_path(const char *path)
{
    return open_files((TextList){&path, 1}, false);
}

Table *table_from_memory(const char *name, Str bytes)
{
    Table *table = table_new(1);
    input_open(table->inputs, source_from_memory(name, bytes));
    join_columns(table);
    return table;
}

static void forget_preview(Table *table)
{
    for (size_t i = 0; i < table->previewed.len; i++)
        buf_free(&table->previewed.at[i].text);
    vec_free(&table->previewed);
    table->next_previewed = 0;
}

void table_rewind(Table *table)
{
    forget_preview(table);
    for (size_t i = 0; i < table->n_inputs; i++)
        input_restart(&table->inputs[i]);
    table->current = table->rows_numbered = 0;
    table->next_row = table->chunk.rows.len;
}

void table_close(Table *table)
{
    if (table->is_main)
        report_count("rows_read", NO_GROUP, table->rows_numbered);
    for (size_t i = 0; i < table->n_inputs; i++)
        input_close(&table->inputs[i]);
    forget_preview(table);
    free(table->inputs);
    dict_free(&table->columns);
    free(table->uses);
    chunk_free(&table->chunk);
    free(table);
}

void table_limit_chunks(Table *table, size_t bytes)
{
    for (size_t i = 0; i < table->n_inputs; i++)
        table->inputs[i].chunk_limit = MIN(bytes, table->inputs[i].chunk_limit);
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
    int column = find_column(table, str_of(name));
    if (column != NO_COLUMN)
        table->uses[column].used = true;
    return column;
}

static const Input *first_lacking(const Table *table, int column)
{
    for (const Input *input = table->inputs; input < table->inputs + table->n_inputs; input++)
        if (column == NO_COLUMN ||
            (input->by_slot && (!input->by_slot[column] || input->by_slot[column] == &ROW_NUMBERS)))
            return input;
    return NULL;
}

/* The column that a dialect's rule made of the file's own `name`, or NULL. */
static const InputColumn *renamed_from(const Input *input, Str name)
{
    for (size_t i = 0; i < input->columns.len; i++) {
        const InputColumn *column = &input->columns.at[i];
        if ((!column->rule || column->rule->operation < FIRST_FILLED) &&
            names_alike(input->names.at[column->from[0]], name))
            return column;
    }
    return NULL;
}

int table_require(Table *table, const char *names, const char *advice)
{
    const Input *lacking = table->inputs;
    for (Str rest = str_of(names), name; str_next(&rest, '|', &name);) {
        int column = find_column(table, name);
        const Input *input = first_lacking(table, column);
        if (!input)
            return table_find(table, table_name(table, column).at);
        lacking = MAX(lacking, input);
    }
    const InputColumn *renamed = renamed_from(lacking, str_of(names));
    if (renamed)
        fail_at(input_name(lacking), MAX(lacking->header_lines, 1),
                "column %s is read as " STR_FORMAT "; use that name", names,
                STR_ARGS(renamed->name));
    Buf *wanted = &table->chunk.problem;
    for (Str rest = str_of(names), name; str_next(&rest, '|', &name);)
        buf_printf(wanted, "%s" STR_FORMAT, wanted->len ? " or " : "", STR_ARGS(name));
    fail_at(input_name(lacking), MAX(lacking->header_lines, 1), "no column %s; %s",
            buf_cstring(wanted), advice);
}

void table_use_all(Table *table)
{
    for (size_t column = 0; column < table_width(table); column++)
        table->uses[column].used = true;
}

bool table_fill(Table *table, Chunk *chunk)
{
    if (table->next_previewed < table->previewed.len) {
        Previewed *previewed = &table->previewed.at[table->next_previewed++];
        buf_free(&chunk->text);
        chunk->input = previewed->input;
        chunk->text = previewed->text;
        previewed->text = (Buf){0};
        return true;
    }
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
    chunk->names = table->columns.keys.at;
    chunk_split(chunk, table_width(table));
    /* FASTA's and FASTQ's own columns are clean as they are split. */
    if (chunk->input->names.len != chunk->input->first_title_field)
        clean_rows(chunk, table->uses, table_width(table));
}

/* Fills a column whose rule is to number the rows. */
static void write_numbers(Chunk *chunk, const InputColumn *column, size_t slot)
{
    Operation operation = column->rule ? column->rule->operation : RENAME;
    for (size_t i = 0; i < chunk->rows.len && operation >= ROW_NUMBER; i++) {
        uint64_t index = chunk->first_row + i - (operation == PAIR_NUMBER ? i % 2 : 0);
        chunk->spelling.len = 0;
        buf_integer(&chunk->spelling, (int64_t)index + 1);
        chunk->rows.at[i].fields[slot] = str_keep(&chunk->scratch, buf_view(&chunk->spelling));
    }
}

void table_number(Table *table, Chunk *chunk)
{
    chunk->first_row = table->rows_numbered;
    chunk->first_line = chunk->input->lines_numbered + 1;
    table->rows_numbered += chunk->rows.len;
    chunk->input->lines_numbered += chunk->n_lines;
    for (size_t slot = 0; chunk->input->by_slot && slot < table_width(table); slot++)
        if (chunk->input->by_slot[slot])
            write_numbers(chunk, chunk->input->by_slot[slot], slot);
    progress("rows", table->rows_numbered, 0);
}

void table_preview(Table *table, bool (*see)(void *context, const Row *row), void *context)
{
    Chunk chunk = {0};
    VEC(Previewed) seen = {0};
    for (bool more = true; more && table_fill(table, &chunk);) {
        vec_push(&seen, (Previewed){chunk.input});
        buf_str(&seen.at[seen.len - 1].text, buf_view(&chunk.text)); /* splitting changes it */
        table_split(table, &chunk);
        table_number(table, &chunk);
        for (size_t i = 0; more && i < chunk.rows.len; i++)
            more = see(context, &chunk.rows.at[i]);
        more &= chunk.problem.len == 0;
    }
    /* What an earlier preview kept, and this one did not reach, comes next. */
    for (; table->next_previewed < table->previewed.len; table->next_previewed++)
        vec_push(&seen, table->previewed.at[table->next_previewed]);
    table->previewed.len = table->next_previewed = table->rows_numbered = 0;
    for (size_t i = 0; i < seen.len; i++)
        vec_push(&table->previewed, seen.at[i]);
    for (size_t i = 0; i < table->n_inputs; i++)
        table->inputs[i].lines_numbered = table->inputs[i].header_lines;
    vec_free(&seen);
    chunk_free(&chunk);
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
