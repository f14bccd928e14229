/* Splits tables: TSV, and CSV with commas or semicolons. */
#include "base/number.h"
#include "io/table/reader/delimited_kernel.h"
#include "io/table/reader/input.h"

#define TOTAL STR("total")

static size_t whole_records(const Input *input, Str text)
{
    return records_length(text, input->quotation);
}

/* A byte-order mark in the middle of a file hides the quotes of the cell that it starts. */
static Str as_name(Str cell)
{
    cell = str_trim(without_mark(cell));
    bool quoted = cell.len > 1 && cell.at[0] == '"' && cell.at[cell.len - 1] == '"';
    return str_slice(cell, quoted, cell.len - quoted);
}

static bool is_header_name(const Input *input, Str cell)
{
    for (size_t i = 0; cell.len && i < input->names.len; i++)
        if (names_alike(input->names.at[i], cell))
            return true;
    return false;
}

/* The quick test: could the row be blank, or a header left by joining files with cat? */
static inline bool needs_second_look(const Input *input, const Str *cells)
{
    Str cell = cells[input->n_row_numbers];
    if (cell.len == 0 || cell.at[0] == ' ' || cell.at[0] == BYTE_ORDER_MARK[0])
        return true;
    return input->name_outlines[name_outline(cell)] || name_outline(cell) == name_outline(TOTAL);
}

/* A spreadsheet's sums: the word, and then nothing but numbers and gaps. */
static bool is_totals_row(const Str *cells, size_t count)
{
    if (!str_equal_nocase(cells[0], TOTAL))
        return false;
    size_t n_empty = 0, n_numbers = 0;
    double number = 0;
    for (size_t i = 1; i < count; i++) {
        n_empty += cells[i].len == 0;
        n_numbers += parse_real(cells[i], &number);
    }
    return n_empty && n_empty + n_numbers == count - 1;
}

typedef enum { ROW_KEPT, ROW_SKIPPED, ROW_BROKEN } Verdict;

static Verdict look_again(const Input *input, Chunk *chunk, const Row *row, const Str *cells,
                          size_t count)
{
    size_t width = input->names.len;
    if (cells_blank(cells, count) || cells_remark(cells, count, width))
        return ROW_SKIPPED;
    size_t n_names = 0, n_in_place = 0;
    for (size_t i = 0; i < count && n_names + 3 > i / 2; i++) {
        Str cell = as_name(cells[i]);
        n_names += is_header_name(input, cell);
        n_in_place += count == width && names_alike(cell, input->names.at[i]);
    }
    bool repeated = n_in_place == width || str_equal(without_mark(row->text), input->header_text);
    if (repeated && !input->title_like_row)
        return ROW_SKIPPED;
    if (repeated)
        chunk_problem(chunk, row->line,
                      "a second header, whose title cannot be told from a row; give the files to "
                      "airrcat, which joins them");
    else if (n_names > 1 && 2 * n_names > count)
        chunk_problem(chunk, row->line,
                      "a second, different header; give the files to airrcat, "
                      "which joins them by column name");
    else if (is_totals_row(cells, count))
        chunk_problem(chunk, row->line, "a row of totals, which is not data; remove it");
    else if (count != width)
        chunk_problem(chunk, row->line,
                      "%zu field%s where the header has %zu; the row is cut off or has a stray "
                      "separator, so repair or remove it",
                      count, count == 1 ? "" : "s", width);
    else
        return ROW_KEPT;
    return ROW_BROKEN;
}

/* Makes a row of the `count` cells that the caller has put after the chunk's fields. */
static inline bool accept_row(const Input *input, Chunk *chunk, Row row, size_t count)
{
    const Str *cells = chunk->fields.at + chunk->fields.len;
    Verdict verdict = count != input->names.len || needs_second_look(input, cells)
                          ? look_again(input, chunk, &row, cells, count)
                          : ROW_KEPT;
    if (verdict == ROW_KEPT)
        chunk_add_row(chunk, row, count);
    return verdict != ROW_BROKEN;
}

static size_t cell_named(const Input *input, const char *name)
{
    size_t cell = 0;
    while (cell < input->names.len && !names_alike(input->names.at[cell], str_of(name)))
        cell++;
    return cell;
}

/* Qualities that start and end with Phred 1 look quoted, but then have a letter for each base. */
static void restore_quality(Record *record, size_t quality, size_t sequence)
{
    if (record->unquoted || record->n_lines > 1 || MAX(quality, sequence) >= record->cells.len)
        return;
    Str rest = record->text, written = STR("");
    for (size_t cell = 0; cell <= quality; cell++)
        str_next(&rest, '\t', &written);
    if (written.len == record->cells.at[sequence].len && str_starts_with(written, "\""))
        record->cells.at[quality] = written;
}

static void split_with_quotes(const Input *input, Chunk *chunk)
{
    bool may_be_bare = input->quotation.width && input->quotation.separator == '\t';
    size_t quality = may_be_bare ? cell_named(input, "quality") : SIZE_MAX;
    size_t sequence = cell_named(input, "sequence");
    Record *record = &chunk->record;
    Str rest = buf_view(&chunk->text);
    for (uint32_t line = 0; record_next(&rest, input->quotation, &chunk->scratch, record);
         line += record->n_lines) {
        if (record->open_quote) {
            chunk_problem(chunk, line,
                          "a quote is never closed; the row is cut off or the quote "
                          "is stray, so repair or remove it");
            return;
        }
        if (quality < input->names.len && sequence < input->names.len)
            restore_quality(record, quality, sequence);
        size_t count = record->cells.len;
        vec_reserve(&chunk->fields, chunk->fields.len + count);
        memcpy(chunk->fields.at + chunk->fields.len, record->cells.at, count * sizeof(Str));
        Row row = {.text = record->text,
                   .line = line,
                   .verbatim = record->unquoted && input->quotation.separator == '\t'};
        if (!accept_row(input, chunk, row, count))
            return;
    }
}

static void split_at_marks(const Input *input, Chunk *chunk, const Delimiters *found)
{
    const char *text = chunk->text.at;
    for (uint32_t line = 0, mark = 0, start = 0; line < found->n_lines; line++) {
        uint32_t last = found->line_ends[line], end = found->marks[last];
        size_t count = MIN(last + 1 - mark, MAX_COLUMNS + 2);
        Row row = {.text = {text + start, end - start},
                   .line = line,
                   .verbatim = input->quotation.separator == '\t'};
        vec_reserve(&chunk->fields, chunk->fields.len + count);
        Str *cell = chunk->fields.at + chunk->fields.len;
        for (const uint32_t *next = found->marks + mark; next < found->marks + mark + count;
             next++) {
            *cell++ = (Str){text + start, *next - start};
            start = *next + 1;
        }
        for (cell--; cell->len && cell->at[cell->len - 1] == '\r'; cell->len--)
            row.text.len--;
        if (!accept_row(input, chunk, row, count))
            return;
        mark = last + 1;
        start = end + 1;
    }
}

static void split(const Input *input, Chunk *chunk)
{
    Str text = buf_view(&chunk->text);
    vec_reserve(&chunk->marks, text.len + 64);
    vec_reserve(&chunk->line_ends, text.len);
    Delimiters found = {.marks = chunk->marks.at, .line_ends = chunk->line_ends.at};
    WIDE_KERNEL_CALL(find_delimiters)(text, input->quotation.separator, &found);
    chunk->n_lines = found.n_lines;
    if (found.has_quote_or_nul && chunk_refuse_nul(chunk))
        return;
    if (found.has_quote_or_nul ||
        (input->quotation.separator != '\t' && str_find(text, '\t') < text.len))
        split_with_quotes(input, chunk);
    else
        split_at_marks(input, chunk, &found);
}

const Format FORMAT_DELIMITED = {header_read, whole_records, split, false};
