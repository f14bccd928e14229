/* Finds a delimited file's separator and header, below any title, and learns from the first rows
 * which columns are only row numbers and how values are spelt. */
#include "base/number.h"
#include "io/dialect/calls.h"
#include "io/table/reader/input.h"

#include <math.h>

/* The rows from which a file's conventions are learnt, and the most columns of row numbers. */
enum { SAMPLE_ROWS = 200, MAX_SAVES = 8 };

/* A line, split at the separator that suits it best. */
typedef struct {
    size_t start;
    size_t n_cells, n_filled, n_known, n_numbers;
    char separator;
    bool full; /* no cell is empty, unless the first */
    bool remark;
} HeadLine;

static bool is_known(Str name)
{
    return schema_name(name).len || dialect_marks(name);
}

static Str header_name(Str cell)
{
    cell = str_trim(cell);
    Str rest = str_trim(str_slice(cell, 1, cell.len));
    return str_starts_with(cell, "#") && is_known(rest) ? rest : cell;
}

static HeadLine split_line(Str text, char separator, Arena *arena, Record *record)
{
    record_next(&text, (Quotation){separator}, arena, record);
    HeadLine line = {.separator = separator, .n_cells = record->cells.len, .full = true};
    for (size_t i = 0; i < line.n_cells; i++) {
        Str cell = header_name(record->cells.at[i]);
        double number = 0;
        line.n_filled += cell.len > 0;
        line.n_known += is_known(cell);
        line.n_numbers += parse_real(cell, &number);
        line.full &= cell.len > 0 || i == 0;
    }
    return line;
}

/* Spaces separate R's quoted names, or names such as v_call as awk prints them. */
static bool spaces_separate(Str text, const HeadLine *spaced)
{
    if (text.at[0] == '"')
        return str_contains(text, STR("\" \"")) && !str_starts_with(text, "\"{");
    return text.at[0] != '#' && str_find(text, '_') < text.len && spaced->n_known >= 2 &&
           2 * spaced->n_known > spaced->n_filled;
}

static HeadLine judge_line(Str text, Arena *arena, Record *record)
{
    HeadLine best = split_line(text, '\t', arena, record);
    if (best.n_cells > 1)
        return best; /* commas and semicolons beside tabs are text */
    for (const char *separator = ",;"; *separator; separator++) {
        HeadLine line = split_line(text, *separator, arena, record);
        if (line.n_cells > 1 && line.n_filled == 0)
            return line;
        if (line.n_known > best.n_known ||
            (line.n_known == best.n_known && line.n_filled > best.n_filled))
            best = line;
    }
    if (best.n_cells > 1 || best.n_known)
        return best;
    HeadLine spaced = split_line(text, ' ', arena, record);
    return spaces_separate(text, &spaced) ? spaced : best;
}

/* The first lines that are not blank. Of a run of remarks, only the last can be a header. */
static size_t judge_lines(Str head, HeadLine *lines, Arena *arena, Record *record)
{
    size_t count = 0;
    for (size_t start = 0, end; start < head.len && count < TITLE_LINES; start = end) {
        end = start + str_find(str_slice(head, start, head.len), '\n') + 1;
        Str text = str_slice(head, start, end);
        HeadLine line = judge_line(text, arena, record);
        line.start = start;
        line.remark = text.at[0] == '#' || text.at[0] == '{' || str_starts_with(text, "\"{");
        if (line.n_filled == 0)
            continue;
        const HeadLine *above = count ? &lines[count - 1] : NULL;
        count -= above && above->remark && line.remark && above->n_known <= line.n_known;
        lines[count++] = line;
    }
    return count;
}

static bool same_shape(const HeadLine *one, const HeadLine *other)
{
    return one->separator == other->separator && one->n_cells == other->n_cells;
}

/* Values such as CDR1 and productive are names too, but stand below a full line of their shape,
 * among other values or beside rows like them. */
static bool is_named(const HeadLine *lines, const HeadLine *line, const HeadLine *end)
{
    bool may_be_data = line->n_numbers || 2 * line->n_known <= line->n_filled ||
                       (line > lines && line[-1].n_known >= line->n_known) ||
                       (line + 1 < end && line[1].n_known >= 2);
    for (const HeadLine *above = lines; may_be_data && above < line; above++)
        if (above->full && !above->remark && same_shape(above, line))
            return false;
    return line->n_known >= 2;
}

/* A title or remark may mention some of the columns that follow it. */
static const HeadLine *first_named(const HeadLine *lines, const HeadLine *end)
{
    for (const HeadLine *line = lines; line < end; line++) {
        const HeadLine *next = line + 1;
        while (next < end && next->remark)
            next++;
        bool outdone = next < end && is_named(lines, next, end) &&
                       (line->remark || next->n_known > line->n_known);
        if (is_named(lines, line, end) && !outdone)
            return line;
    }
    return NULL;
}

/* A title with commas stands above words of another shape, which the next line shares. */
static bool is_title(const HeadLine *line, const HeadLine *end)
{
    const HeadLine *next = line + 1;
    if (line->remark) /* or a header that starts with #, as NumPy's does */
        return next < end && !(same_shape(line, next) && next->n_numbers);
    if (line->n_known || end - line < 3 || next->n_numbers || !same_shape(next, next + 1))
        return false;
    return next->n_filled > line->n_filled + 1 ||
           (next->n_cells > 1 && next->separator == '\t' && line->separator != '\t');
}

/* The first line that is not a lone cell (a title), unless that is a known name with no tabs below
 * it (a table of one column). */
static const HeadLine *first_wide(const HeadLine *lines, const HeadLine *end)
{
    const HeadLine *lone = NULL;
    for (const HeadLine *line = lines; line < end; line++) {
        if (!lone && !line->remark && line->n_known == 1 && line->n_filled == 1)
            lone = line;
        if (line->n_filled > 1 && !is_title(line, end) &&
            (!lone || line->separator == '\t' || line->n_known))
            return lone && !line->n_known ? lone : line;
    }
    return lone ? lone : lines;
}

static HeadLine find_header(Str head, Arena *arena, Record *record)
{
    HeadLine lines[TITLE_LINES] = {{.separator = '\t'}};
    const HeadLine *end = lines + judge_lines(head, lines, arena, record);
    const HeadLine *line = first_named(lines, end);
    return *(line ? line : first_wide(lines, end));
}

typedef struct {
    size_t n_rows, n_longer; /* those with one cell more than the header */
    size_t n_first_quoted;
    size_t n_counters; /* leading cells that are whole numbers in every row */
    size_t n_rising;   /* those of them that count the rows, from 0 or 1 */
    bool *filled;      /* for each cell of a longer row: is it ever not empty? */
} FirstRows;

static bool next_row(const Input *input, Str *rows, Arena *arena, Record *record)
{
    while (record_next(rows, input->quotation, arena, record) && !record->open_quote)
        if (!cells_blank(record->cells.at, record->cells.len) &&
            !cells_remark(record->cells.at, record->cells.len, input->names.len) &&
            !str_equal(record->text, input->header_text))
            return true;
    return false;
}

static void observe_counters(FirstRows *sample, const Record *record, int64_t *last)
{
    for (size_t i = 0; i < sample->n_counters; i++) {
        int64_t number = 0;
        if (i >= record->cells.len || !parse_integer(record->cells.at[i], &number))
            sample->n_counters = i;
        if (number != last[i] + 1 && (number != 0 || sample->n_rows))
            sample->n_rising = MIN(sample->n_rising, i);
        last[i] = number;
    }
}

static FirstRows sample_rows(const Input *input, Str rows, Arena *arena, Record *record)
{
    size_t width = input->names.len;
    FirstRows sample = {.filled = memset(arena_alloc(arena, width + 1, 1), 0, width + 1)};
    sample.n_counters = sample.n_rising = MAX_SAVES;
    int64_t last[MAX_SAVES] = {0};
    while (sample.n_rows < SAMPLE_ROWS && next_row(input, &rows, arena, record)) {
        observe_counters(&sample, record, last);
        sample.n_rows++;
        sample.n_longer += record->cells.len == width + 1;
        sample.n_first_quoted += record->text.at[0] == '"';
        for (size_t i = 0; i < MIN(record->cells.len, width + 1); i++)
            sample.filled[i] |= str_trim(record->cells.at[i]).len > 0;
    }
    return sample;
}

/* R's write.table gives the row names no header cell; some exports end each row with a separator.
 */
static void add_unnamed_column(Input *input, const FirstRows *sample)
{
    bool numbered = sample->n_counters > 0;
    bool quoted = sample->n_first_quoted == sample->n_rows;
    bool ends_empty = !sample->filled[input->names.len];
    if (!ends_empty && !numbered && !quoted)
        return; /* the rows are ragged, and will be reported so */
    if (ends_empty && numbered && !quoted)
        fail_at(input_name(input), 0,
                "rows have one cell more than the header, which may be a row number or a "
                "trailing separator; save the table without it");
    vec_push(&input->names, STR(""));
    input->quotation.width += input->quotation.width > 0;
    if (numbered || !ends_empty) {
        memmove(input->names.at + 1, input->names.at, (input->names.len - 1) * sizeof(Str));
        input->names.at[0] = STR("");
    }
}

static bool is_numbered(Str name, const char *stem)
{
    size_t i = strlen(stem);
    if (!str_equal_nocase(str_slice(name, 0, i), str_of(stem)))
        return false;
    while (i < name.len && (ascii_digit(name.at[i]) || name.at[i] == '.'))
        i++;
    return i == name.len;
}

/* pandas and readr name the row numbers of an earlier save so. R's name for them, X or X.1, may
 * be a user's own, and is believed only if the column counts the rows. */
static bool holds_row_numbers(const Input *input, const FirstRows *sample, size_t column)
{
    Str name = input->names.at[column];
    if (column >= sample->n_counters || column + 1 >= input->names.len)
        return false;
    if (name.len == 0)
        return column == 0;
    return is_numbered(name, "Unnamed: ") || is_numbered(name, "...") ||
           (column > 0 && column < sample->n_rising && sample->n_rows > 1 &&
            (str_is(name, "X") || (name.at[0] == 'X' && is_numbered(name, "X."))));
}

/* Leaves empty the name of a column to drop: row numbers, or one without any value. */
static void name_the_unnamed(Input *input, const FirstRows *sample)
{
    while (holds_row_numbers(input, sample, input->n_row_numbers))
        input->names.at[input->n_row_numbers++] = STR("");
    Buf name = {0};
    for (size_t i = input->n_row_numbers; i < input->names.len; i++, name.len = 0) {
        if (input->names.at[i].len || !sample->filled[i])
            continue;
        buf_printf(&name, i ? "column_%zu" : "row_name", i + 1);
        input->names.at[i] = str_keep(&input->arena, buf_view(&name));
    }
    buf_free(&name);
}

static void learn_conventions(Input *input, Str rows, Arena *arena, Record *record)
{
    Kind *kinds = arena_alloc(arena, input->names.len, sizeof *kinds);
    for (size_t i = 0; i < input->names.len; i++)
        kinds[i] = schema_kind(input->names.at[i]);
    for (size_t i = 0; i < input->columns.len; i++)
        if (!input->columns.at[i].rule)
            kinds[input->columns.at[i].from[0]] = schema_kind(input->columns.at[i].name);
    bool any_comma = false, any_point = false;
    bool quotes_text = str_starts_with(input->header_text, "\""); /* as R does, but never a null */
    for (size_t n = 0; n < SAMPLE_ROWS && next_row(input, &rows, arena, record); n++) {
        for (size_t i = 0; i < MIN(record->cells.len, input->names.len); i++) {
            if (input->names.at[i].len)
                conventions_observe(&input->conventions, kinds[i], record->cells.at[i]);
            if (quotes_text && str_is(record->cells.at[i], "NA") &&
                record->cells.at[i].at[-1] != '"')
                input->conventions.null_words |= NULL_WORD_NA;
            input->conventions.mouse |= call_is_adaptive_mouse(record->cells.at[i]);
            any_point |= kinds[i] == KIND_REAL &&
                         str_find(record->cells.at[i], '.') < record->cells.at[i].len;
            any_comma |=
                input->quotation.separator == ';' && has_decimal_comma(record->cells.at[i]);
        }
    }
    input->conventions.decimal_comma |= any_comma && !any_point;
}

/* Columns may be named by rising whole numbers, such as pandas' 0, 1, 2 or days. */
static void refuse_numbers(const Input *input)
{
    bool rising = true;
    double last = -INFINITY, number = 0;
    for (size_t i = input->names.len > 1; i < input->names.len; i++, last = number) {
        if (!parse_real(input->names.at[i], &number))
            return;
        rising &= number > last && number == floor(number);
    }
    if (!rising)
        fail_at(input_name(input), 0,
                "the first row holds numbers, not column names; add a header line");
}

static bool has_line_of_width(const Input *input, Str lines, Arena *arena, Record *record)
{
    while (next_row(input, &lines, arena, record))
        if (record->cells.len == input->names.len)
            return true;
    return false;
}

size_t header_read(Input *input, Str head)
{
    Arena *arena = &input->passing;
    Record *record = &input->record;
    HeadLine header = find_header(head, arena, record);
    Str rows = str_slice(head, header.start, head.len);
    input->quotation.separator = header.separator;
    record_next(&rows, input->quotation, arena, record);
    if (record->cells.len > MAX_COLUMNS)
        fail_at(input_name(input), 0, "over the limit of %d columns; is it the right file?",
                MAX_COLUMNS);
    input->header_text = str_keep(&input->arena, record->text);
    for (size_t i = 0; i < record->cells.len; i++)
        vec_push(&input->names, str_keep(&input->arena, header_name(record->cells.at[i])));
    refuse_numbers(input);
    if (!str_starts_with(input->header_text, "\"")) /* else it quotes all its text, as R does */
        input->quotation.width = input->names.len;

    FirstRows sample = sample_rows(input, rows, arena, record);
    if (sample.n_rows && sample.n_longer == sample.n_rows)
        add_unnamed_column(input, &sample);
    input->title_like_row =
        has_line_of_width(input, str_slice(head, 0, header.start), arena, record);
    name_the_unnamed(input, &sample);
    plan_columns(input);
    learn_conventions(input, rows, arena, record);
    return head.len - rows.len;
}
