#include "figure/script.h"

#include "figure/names.h"
#include "io/table/cells.h"

#include <stdarg.h>
#include <stdio.h>

enum { MAX_LETTERS = 200 };

void script_number(Script *script, const char *variable, double value)
{
    buf_printf(&script->variables, "%s = %.9e\n", variable, value);
}

void script_flag(Script *script, const char *variable, bool value)
{
    buf_printf(&script->variables, "%s = %d\n", variable, value);
}

void script_range(Script *script, const char *prefix, Range range)
{
    range = range.least <= range.most ? range : (Range){0, 0};
    buf_printf(&script->variables, "%sleast = %.9e\n%smost = %.9e\n", prefix, range.least, prefix,
               range.most);
}

/* Roughly, as a share of a capital's; a letter of several bytes counts at its first. */
static double letter_width(unsigned char byte)
{
    if (byte >= 0x80)
        return byte < 0xc0 ? 0 : byte < 0xe3 ? 1.1 : 1.7;
    if (strchr("MWmw@%", byte))
        return 1.45;
    if (strchr(" .,:;'()*-/Iijlft", byte))
        return 0.6;
    return byte >= 'A' && byte <= 'Z' ? 1.12 : 0.92;
}

/* Between double quotes gnuplot runs `commands` and reads \escapes, and anywhere it may expand
 * @macros. Its terminals then decode \U+hhhh and &#xhh, which a word joiner breaks up unseen.
 * Its SVG leaves '>' as it is, which XML forbids after "]]", as it does U+FFFE and U+FFFF anywhere.
 * Returns the length in letters' widths. */
static size_t quote(Buf *out, Str text)
{
    json_decref(utf8_string(text));
    double letters = 0;
    buf_char(out, '"');
    for (size_t i = 0; i < text.len; i++) {
        unsigned char byte = (unsigned char)text.at[i];
        if (letter_width(byte) > 0 && letters >= MAX_LETTERS) {
            buf_text(out, "\u2026");
            break;
        }
        letters += letter_width(byte);
        Str rest = str_slice(text, i, text.len);
        if (str_starts_with(rest, "\xef\xbf\xbe") || str_starts_with(rest, "\xef\xbf\xbf")) {
            buf_text(out, "\ufffd");
            i += 2;
        } else if (byte == '>' && i > 0 && text.at[i - 1] == ']')
            buf_text(out, "\" . greater_than . \"");
        else if (byte == '`' || byte == '\\' || byte == '@')
            buf_printf(out, "\\%o", byte);
        else if (byte == '"')
            buf_text(out, "\\\"");
        else
            buf_char(out, (char)(byte < ' ' ? ' ' : byte));
        if (str_starts_with(rest, "\\U") || str_starts_with(rest, "&#"))
            buf_text(out, "\u2060");
    }
    buf_text(out, "\"\n");
    return (size_t)ceil(letters);
}

void script_text(Script *script, const char *variable, const char *name)
{
    buf_printf(&script->variables, "%s = ", variable);
    size_t length = quote(&script->variables, str_of(name ? name : ""));
    buf_printf(&script->variables, "%s_length = %zu\n", variable, length);
}

PRINTF_LIKE(4, 0)
static void add_item(Script *script, const char *name, bool quoted, const char *format,
                     va_list arguments)
{
    uint32_t number = dict_add(&script->array_names, str_of(name));
    if (number >= script->arrays.len)
        vec_push(&script->arrays, (ScriptArray){0});
    ScriptArray *array = &script->arrays.at[number];
    char *item;
    if (vasprintf(&item, format, arguments) < 0)
        fail("out of memory");
    buf_printf(&array->items, "%s[%zu] = ", name, ++array->count);
    size_t length = quoted ? quote(&array->items, str_of(item)) : 0;
    if (!quoted)
        buf_printf(&array->items, "%s\n", item);
    array->longest = MAX(array->longest, length);
    free(item);
}

void script_add_number(Script *script, const char *array, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    add_item(script, array, false, format, arguments);
    va_end(arguments);
}

void script_add_name(Script *script, const char *array, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    add_item(script, array, true, format, arguments);
    va_end(arguments);
}

void script_limit(size_t count, size_t limit, const char *what)
{
    if (count > limit)
        fail("%zu %s are too many for one figure, which holds %zu; give fewer, or see --top", count,
             what, limit);
}

void script_add_names(Script *script, const char *array, const Dict *names, size_t limit,
                      const char *what)
{
    script_limit(names->keys.len, limit, what);
    for (size_t i = 0; i < names->keys.len; i++)
        script_add_name(script, array, "%s", names->keys.at[i].at);
}

void script_add_key(Script *script, const char *array, const Dict *names, const char *what)
{
    script_limit(names->keys.len, MAX_KEYS, what);
    uint32_t colours[MAX_KEYS];
    names_colours(names, colours);
    char of_colours[64];
    snprintf(of_colours, sizeof of_colours, "%s_colour", array);
    for (size_t i = 0; i < names->keys.len; i++) {
        script_add_name(script, array, "%s",
                        names->keys.at[i].len ? names->keys.at[i].at : "(none)");
        script_add_number(script, of_colours, "0x%06x", colours[i]);
    }
}

void block_begin(Script *script, const char *name, size_t panel)
{
    bool first = script->blocks.len == 0;
    for (size_t i = 0; first && i < MAX_BLOCK_COLUMNS; i++)
        script->columns[i] = EMPTY_RANGE;
    buf_printf(&script->blocks, "%s$%s%zu <<END\n", first ? "" : "END\n", name, panel + 1);
}

void block_values(Script *script, const double *values, size_t count)
{
    for (size_t i = 0; i < count; i++)
        if (isfinite(values[i])) {
            cell_real(&script->blocks, values[i]);
            range_add(&script->columns[i], values[i]);
        } else {
            cell_text(&script->blocks, "NaN");
        }
    end_row(&script->blocks);
}

void block_end_line(Script *script)
{
    buf_char(&script->blocks, '\n');
}

Range block_range(const Script *script, size_t first, size_t last)
{
    Range range = EMPTY_RANGE;
    for (const Range *column = script->columns + first - 1; column < script->columns + last;
         column++)
        range = (Range){fmin(range.least, column->least), fmax(range.most, column->most)};
    return range;
}

void script_finish(Script *script, Buf *text)
{
    buf_text(text, "greater_than = format eq \"svg\" ? \"&#x3e;\" : \">\"\n");
    for (size_t i = 0; i < script->arrays.len; i++) {
        ScriptArray *array = &script->arrays.at[i];
        const char *name = script->array_names.keys.at[i].at;
        buf_printf(text, "array %s[%zu]\n%s%s_count = %zu\n%s_length = %zu\n", name, array->count,
                   buf_cstring(&array->items), name, array->count, name, array->longest);
        buf_free(&array->items);
    }
    buf_str(text, buf_view(&script->variables));
    buf_str(text, buf_view(&script->blocks));
    buf_text(text, script->blocks.len ? "END\n" : "");
    dict_free(&script->array_names);
    vec_free(&script->arrays);
    buf_free(&script->variables);
    buf_free(&script->blocks);
}
