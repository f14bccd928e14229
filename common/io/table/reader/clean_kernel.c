/* The quick tests that spare nearly every cell of a clean table a closer look. */
#include "io/dialect/calls.h"
#include "io/table/reader/clean.h"
#include "io/table/reader/input.h"

/* Digits, with at most one point and perhaps an exponent. */
static bool is_unsigned_real(Str cell)
{
    const char *c = cell.at, *end = cell.at + cell.len;
    if (!ascii_digit(*c) || !ascii_digit(end[-1]))
        return false;
    while (c < end && ascii_digit(*c))
        c++;
    for (c += c < end && *c == '.'; c < end && ascii_digit(*c);)
        c++;
    if (c < end && ascii_lower(*c) == 'e')
        c += 1 + (c[1] == '-' || c[1] == '+');
    return all_within((Str){c, (size_t)(end - c)}, '0', '9');
}

/* Most numbers fit one vector, in which all but an inner point are digits. */
static inline bool is_plain_real(Str cell)
{
    size_t sign = cell.len > 1 && cell.at[0] == '-';
    cell = (Str){cell.at + sign, cell.len - sign};
    if (cell.len <= 16) {
        unsigned inside = (1U << cell.len) - 1, inner = inside >> 1 & ~1U;
        unsigned others = bytes_over(bytes_above(cell.at, '0'), 9) & inside;
        unsigned points = ~bytes_over(bytes_above(cell.at, '.'), 0) & inner;
        if (others == (points & -points))
            return true;
    }
    return is_unsigned_real(cell);
}

static inline bool is_plain(Kind kind, Str cell, const Conventions *conventions)
{
    if (kind == KIND_INTEGER)
        return all_within(cell, '0', '9');
    if (cell.len == 0)
        return true;
    char first = cell.at[0], last = cell.at[cell.len - 1];
    bool may_be_null = cell.len <= 4 && (ascii_upper(first) == 'N' || first == '<' || first == '#');
    switch (kind) {
    case KIND_REAL:
        return !conventions->decimal_comma && is_plain_real(cell);
    case KIND_BOOLEAN:
        return cell.len == 1 && (first == 'T' || first == 'F');
    case KIND_LETTERS:
        return !may_be_null && all_within(cell, '*', 'Z');
    case KIND_CALL:
        return !may_be_null && call_is_plain(cell);
    case KIND_QUALITY:
        return !may_be_null && first != ' ' && last != ' ';
    case KIND_LABEL:
        return !may_be_null && first != ' ' && last != ' ' && last != '0';
    default:
        return !may_be_null && first != ' ' && last != ' ' && !conventions->long_booleans &&
               !conventions->decimal_comma;
    }
}

/* A row at a time, while its text is in the nearest cache. The loop over kinds is unrolled, so that
 * each loop over columns holds only its kind's test. The kinds go in reverse, so that a
 * `related` column is clean before the one that needs it. */
void KERNEL(clean_unless_plain)(Chunk *chunk, const ColumnUse *uses, Bins by_kind)
{
    const Conventions conventions = chunk->input->conventions;
    for (size_t i = 0; i < chunk->rows.len; i++) {
        Row *row = &chunk->rows.at[i];
        const Str *cells = row->fields;
#pragma GCC unroll 16
        for (int kind = N_KINDS - 1; kind >= 0; kind--) {
            const uint32_t *end = by_kind.items + by_kind.starts[kind + 1];
            for (const uint32_t *column = by_kind.items + by_kind.starts[kind]; column < end;
                 column++)
                if (__builtin_expect(!is_plain((Kind)kind, cells[*column], &conventions), false))
                    clean_cell(chunk, row, (int)*column, &uses[*column]);
        }
    }
}
