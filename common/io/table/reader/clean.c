#include "io/table/reader/clean.h"

#include "base/number.h"
#include "io/dialect/calls.h"
#include "io/table/reader/input.h"

static bool is_null(const Row *row, Str cell, const ColumnUse *use, const Conventions *conventions)
{
    if (use->kind == KIND_LETTERS && str_is(cell, "Multi"))
        return true; /* Cell Ranger's locus for a contig with genes of several */
    unsigned word = null_word(cell);
    if (!word || use->kind == KIND_NAME)
        return false;
    if (use->kind == KIND_TEXT)
        return (word & conventions->null_words) ||
               (word == NULL_WORD_NA && !conventions->empty_nulls);
    Str related = row_text(row, use->related);
    if (use->kind == KIND_QUALITY)
        return related.len != cell.len;
    /* NA is real where the length is 2, or the bases are two codons with up to two bases at each
     * end. */
    return word != NULL_WORD_NA ||
           !(str_is(related, "2") || (related.len >= 6 && related.len <= 10));
}

static Str with_decimal_point(Str cell)
{
    size_t comma = str_find(cell, ',');
    if (comma < cell.len)
        ((char *)cell.at)[comma] = '.';
    return cell;
}

/* Bases pasted into a cell may be wrapped or in blocks. */
static Str joined_bases(Str cell)
{
    if (str_find(cell, ' ') == cell.len)
        return cell;
    for (size_t i = 0; i < cell.len; i++)
        if (!strchr("ACGTN.- ", cell.at[i]))
            return cell;
    size_t len = 0;
    for (size_t i = 0; i < cell.len; i++)
        if (cell.at[i] != ' ')
            ((char *)cell.at)[len++] = cell.at[i];
    return (Str){cell.at, len};
}

/* Every cell lies in the chunk's text or scratch space, so it can be changed where it is. */
static bool respell(Chunk *chunk, Kind kind, Str *cell)
{
    const Conventions *conventions = &chunk->input->conventions;
    Buf *spelling = &chunk->spelling;
    spelling->len = 0;
    int64_t integer = 0;
    double real = 0;
    bool truth = false;
    switch (kind) {
    case KIND_LETTERS:
        for (char *c = (char *)cell->at, *end = c + cell->len; c < end; c++)
            *c = ascii_upper(*c);
        *cell = joined_bases(*cell);
        return true;
    case KIND_CALL:
        call_respell(*cell, conventions->mouse, spelling);
        if (!str_equal(*cell, buf_view(spelling)))
            *cell = str_keep(&chunk->scratch, buf_view(spelling));
        return true;
    case KIND_BOOLEAN:
        if (!spelt_boolean(*cell, &truth))
            return false;
        *cell = str_keep(&chunk->scratch, truth ? STR("T") : STR("F"));
        return true;
    case KIND_INTEGER:
        if (!spelt_integer(*cell, conventions, &integer))
            return false;
        buf_integer(spelling, integer);
        *cell = str_keep(&chunk->scratch, buf_view(spelling));
        return true;
    case KIND_REAL:
        if (!spelt_real(*cell, conventions, &real))
            return false;
        *cell = with_decimal_point(*cell);
        return true;
    case KIND_LABEL:
        if ((str_ends_with(*cell, ".0") || str_ends_with(*cell, ",0")) &&
            all_within(str_slice(*cell, 0, cell->len - 2), '0', '9'))
            cell->len -= 2;
        return true;
    case KIND_TEXT:
        if (conventions->long_booleans && is_long_boolean(*cell))
            return respell(chunk, KIND_BOOLEAN, cell);
        if (conventions->decimal_comma && has_decimal_comma(*cell))
            *cell = with_decimal_point(*cell);
        return true;
    default:
        return true;
    }
}

void clean_cell(Chunk *chunk, Row *row, int column, const ColumnUse *use)
{
    Str read = row->fields[column], cell = str_trim(read);
    if (is_null(row, cell, use, &chunk->input->conventions))
        cell.len = 0;
    if (cell.len && !respell(chunk, use->kind, &cell)) {
        chunk_problem(chunk, row->line, "column " STR_FORMAT " has '" STR_FORMAT "' %s",
                      STR_ARGS(chunk->names[column]), STR_ARGS(cell),
                      spelling_complaint(use->kind, cell));
        chunk->rows.len = (size_t)(row - chunk->rows.at);
    }
    row->fields[column] = cell;
    row->verbatim &= cell.at == read.at && cell.len == read.len;
}

void clean_rows(Chunk *chunk, const ColumnUse *uses, size_t width)
{
    uint32_t *kinds = arena_alloc(&chunk->scratch, width, sizeof *kinds);
    for (size_t column = 0; column < width; column++)
        kinds[column] = uses[column].used ? uses[column].kind : N_KINDS;
    Bins columns = counting_sort(kinds, width, N_KINDS);
    WIDE_KERNEL_CALL(clean_unless_plain)(chunk, uses, columns);
    bins_free(&columns);
}
