#include "io/dialect/spelling.h"

#include "base/number.h"

#include <math.h>

enum { MAX_NUMBER_TEXT = 64 };

unsigned null_word(Str cell)
{
    static const char WORDS[][5] = {"NA",  "None", "NaN",  "nan",  "N/A",
                                    "n/a", "NULL", "null", "<NA>", "#N/A"};
    for (size_t i = 0; cell.len >= 2 && cell.len <= 4 && i < COUNT_OF(WORDS); i++)
        if (cell.at[0] == WORDS[i][0] && str_is(cell, WORDS[i]))
            return 1U << i;
    return 0;
}

bool is_long_boolean(Str cell)
{
    return str_equal_nocase(cell, STR("true")) || str_equal_nocase(cell, STR("false"));
}

bool spelt_boolean(Str cell, bool *value)
{
    *value = word_number("t true yes y 1 1.0", ' ', cell) >= 0;
    return *value || word_number("f false no n 0 0.0", ' ', cell) >= 0;
}

static bool parse_with_comma(Str cell, double *value)
{
    char copy[MAX_NUMBER_TEXT];
    size_t comma = str_find(cell, ',');
    if (comma == 0 || comma + 1 >= cell.len || cell.len > MAX_NUMBER_TEXT)
        return false;
    memcpy(copy, cell.at, cell.len);
    copy[comma] = '.';
    return parse_real((Str){copy, cell.len}, value);
}

bool has_decimal_comma(Str cell)
{
    double value = 0;
    bool list_of_alleles = cell.len > 1 && cell.at[0] == '0' && ascii_digit(cell.at[1]);
    return !list_of_alleles && parse_with_comma(cell, &value);
}

/* 1,234 or 12.000: the mark may as well set off thousands. */
static bool may_be_thousands(Str cell, char mark)
{
    cell = str_slice(cell, str_starts_with(cell, "-"), cell.len);
    if (cell.len < 5 || cell.len > 7 || cell.at[0] == '0' || cell.at[cell.len - 4] != mark)
        return false;
    size_t digits = 0;
    for (size_t i = 0; i < cell.len; i++)
        digits += ascii_digit(cell.at[i]);
    return digits == cell.len - 1;
}

bool spelt_real(Str cell, const Conventions *conventions, double *value)
{
    if (parse_real(cell, value))
        return !(conventions->decimal_comma && may_be_thousands(cell, '.'));
    return (conventions->decimal_comma || !may_be_thousands(cell, ',')) &&
           parse_with_comma(cell, value);
}

bool spelt_integer(Str cell, const Conventions *conventions, int64_t *value)
{
    double real = 0;
    if (may_be_thousands(cell, ',') || may_be_thousands(cell, '.'))
        return false;
    if (parse_integer(cell, value))
        return true;
    if (!spelt_real(cell, conventions, &real) || real != floor(real) || fabs(real) > 1e15)
        return false;
    *value = (int64_t)real;
    return true;
}

const char *spelling_complaint(Kind kind, Str cell)
{
    if (kind == KIND_BOOLEAN)
        return "where T or F belongs; correct or empty it";
    if (may_be_thousands(cell, ',') || may_be_thousands(cell, '.'))
        return "whose mark may set off decimals or thousands; save it without digit grouping";
    return kind == KIND_INTEGER ? "where a whole number belongs; correct or empty it"
                                : "where a number belongs; correct or empty it";
}

void conventions_observe(Conventions *conventions, Kind kind, Str cell)
{
    conventions->empty_nulls |= cell.len == 0;
    /* Two letters may be real: N and A are bases, and amino acids. */
    if (kind >= KIND_CALL || (kind == KIND_LETTERS && cell.len > 3))
        conventions->null_words |= null_word(cell);
    if (kind == KIND_BOOLEAN)
        conventions->long_booleans |= is_long_boolean(cell);
    if (kind == KIND_REAL || kind == KIND_INTEGER)
        conventions->decimal_comma |= !may_be_thousands(cell, ',') && has_decimal_comma(cell);
}
