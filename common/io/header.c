#include "io/header.h"

#include "base/number.h"
#include "io/dialect.h"

enum { TITLE_LINES = 30, SAMPLE_ROWS = 200 };

/* A line, split at the separator that suits it best. */
typedef struct {
    size_t start;
    char separator;
    size_t n_known, n_filled;
} Candidate;

static Candidate judge_line(Str head, size_t start, Arena *arena, Record *record)
{
    Candidate best = {start, '\t', 0, 0};
    Str line = str_slice(head, start, head.len);
    line.len = str_find(line, '\n') + 1;
    for (const char *separator = "\t,;"; *separator; separator++) {
        Candidate split = {start, *separator, 0, 0};
        Str rest = line;
        record_next(&rest, *separator, arena, record);
        for (size_t i = 0; i < record->cells.len; i++) {
            Str cell = str_trim(record->cells.at[i]);
            split.n_filled += cell.len > 0;
            split.n_known += schema_name(cell).len || dialect_marks(cell);
        }
        if (split.n_known > best.n_known ||
            (split.n_known == best.n_known && split.n_filled > best.n_filled))
            best = split;
        if (*separator == '\t' && record->cells.len > 1)
            break; /* commas and semicolons beside tabs are text */
        if (record->cells.len > 1 && split.n_filled == 0)
            return split;
    }
    return best;
}

/* The first line with two names that we know. Failing that, the first that is not a lone cell (a
 * title), unless it is a known name with no tabs below it (a table of one column). */
static Candidate find_header(Str head, Arena *arena, Record *record)
{
    Candidate first = {0, '\t', 0, 0}, lone = first, wide = first;
    for (size_t start = 0, n_lines = 0; start < head.len && n_lines < TITLE_LINES;) {
        Candidate line = judge_line(head, start, arena, record);
        if (line.n_known >= 2)
            return line;
        Str rest = str_slice(head, start, head.len);
        bool remark = rest.at[0] == '#' || str_starts_with(rest, "\"{") || rest.at[0] == '{';
        if (!first.n_filled)
            first = line;
        if (!lone.n_filled && !wide.n_filled && line.n_known == 1 && line.n_filled == 1)
            lone = line;
        if (!wide.n_filled && !remark && line.n_filled > 1 &&
            (!lone.n_filled || line.separator == '\t' || line.n_known))
            wide = line;
        n_lines += line.n_filled > 0;
        start += str_find(rest, '\n') + 1;
    }
    if (lone.n_filled && (!wide.n_filled || !wide.n_known))
        return lone;
    return wide.n_filled ? wide : first;
}

typedef struct {
    size_t n_rows, n_longer; /* those with one cell more than the header */
    size_t n_numbered;       /* whose first cell is a whole number */
    size_t n_first_quoted;
    bool *filled; /* for each cell of a longer row: is it ever not empty? */
} Sample;

static bool next_row(const Input *input, Str *rows, Arena *arena, Record *record)
{
    while (record_next(rows, input->separator, arena, record) && !record->open_quote)
        if (!cells_blank(record->cells.at, record->cells.len) &&
            !str_equal(record->text, input->header_text))
            return true;
    return false;
}

static Sample sample_rows(const Input *input, Str rows, Arena *arena, Record *record)
{
    size_t width = input->names.len;
    Sample sample = {.filled = memset(arena_alloc(arena, width + 1, 1), 0, width + 1)};
    while (sample.n_rows < SAMPLE_ROWS && next_row(input, &rows, arena, record)) {
        int64_t number = 0;
        sample.n_rows++;
        sample.n_longer += record->cells.len == width + 1;
        sample.n_numbered += parse_integer(record->cells.at[0], &number);
        sample.n_first_quoted += record->text.at[0] == '"';
        for (size_t i = 0; i < MIN(record->cells.len, width + 1); i++)
            sample.filled[i] |= str_trim(record->cells.at[i]).len > 0;
    }
    return sample;
}

/* R's write.table gives the row names no header cell; some exports end each row with a separator.
 */
static void add_unnamed_column(Input *input, const Sample *sample)
{
    bool numbered = sample->n_numbered == sample->n_rows;
    bool quoted = sample->n_first_quoted == sample->n_rows;
    bool ends_empty = !sample->filled[input->names.len];
    if (!ends_empty && !numbered && !quoted)
        return; /* the rows are ragged, and will be reported so */
    if (ends_empty && numbered && !quoted)
        fail_at(input_name(input), 0,
                "rows have one cell more than the header, which may be a row number or a "
                "trailing separator; save the table without it");
    vec_push(&input->names, STR(""));
    if (numbered || !ends_empty) {
        memmove(input->names.at + 1, input->names.at, (input->names.len - 1) * sizeof(Str));
        input->names.at[0] = STR("");
    }
}

/* Leaves empty the name of a column to drop: row numbers, or one without any value. */
static void name_the_unnamed(Input *input, const Sample *sample)
{
    Str *first = &input->names.at[0];
    input->has_row_numbers =
        input->names.len > 1 && sample->n_numbered == sample->n_rows &&
        (first->len == 0 || str_is(*first, "Unnamed: 0") || str_is(*first, "...1"));
    if (input->has_row_numbers)
        *first = STR("");
    Buf name = {0};
    for (size_t i = input->has_row_numbers; i < input->names.len; i++, name.len = 0) {
        if (input->names.at[i].len || !sample->filled[i])
            continue;
        buf_printf(&name, i ? "column_%zu" : "row_name", i + 1);
        input->names.at[i] = str_keep(&input->arena, buf_view(&name));
    }
    buf_free(&name);
}

static void learn_habits(Input *input, Str rows, Arena *arena, Record *record)
{
    Kind *kinds = arena_alloc(arena, input->names.len, sizeof *kinds);
    for (size_t i = 0; i < input->names.len; i++)
        kinds[i] = schema_kind(input->names.at[i]);
    for (size_t i = 0; i < input->columns.len; i++)
        if (!input->columns.at[i].rule)
            kinds[input->columns.at[i].from[0]] = schema_kind(input->columns.at[i].name);
    bool any_comma = false;
    for (size_t n = 0; n < SAMPLE_ROWS && next_row(input, &rows, arena, record); n++) {
        for (size_t i = 0; i < MIN(record->cells.len, input->names.len); i++) {
            if (input->names.at[i].len)
                habits_observe(&input->habits, kinds[i], record->cells.at[i]);
            any_comma |= input->separator == ';' && has_decimal_comma(record->cells.at[i]);
        }
    }
    input->habits.decimal_comma |= any_comma;
}

size_t header_read(Input *input, Str head)
{
    Arena *arena = &input->passing;
    Record *record = &input->record;
    Candidate header = find_header(head, arena, record);
    Str rows = str_slice(head, header.start, head.len);
    input->separator = header.separator;
    record_next(&rows, input->separator, arena, record);
    if (record->cells.len > MAX_COLUMNS)
        fail_at(input_name(input), 0, "over the limit of %d columns; is it the right file?",
                MAX_COLUMNS);
    input->header_text = str_keep(&input->arena, record->text);
    for (size_t i = 0; i < record->cells.len; i++)
        vec_push(&input->names, str_keep(&input->arena, str_trim(record->cells.at[i])));

    Sample sample = sample_rows(input, rows, arena, record);
    if (sample.n_rows && sample.n_longer == sample.n_rows)
        add_unnamed_column(input, &sample);
    name_the_unnamed(input, &sample);
    dialect_plan(input);
    learn_habits(input, rows, arena, record);
    return head.len - rows.len;
}
