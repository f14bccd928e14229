#include "shm/model_text.h"

#include "base/number.h"

#include <math.h>

enum { MODEL_VERSION = 1, MAX_ENTRIES = 1000 };

static const double LARGEST_VALUE = 1e12; /* keeps sums and products of weights finite */

static void check_version(const char *file, Str field)
{
    int64_t version = 0;
    if (!parse_integer(field, &version) || version < 1)
        fail_at(file, 1, "the model's version is not a number; the file is damaged");
    if (version > MODEL_VERSION)
        fail_at(file, 1,
                "the model has format version %lld, and this release reads up to %d; "
                "upgrade igsieve",
                (long long)version, MODEL_VERSION);
}

static bool parse_shape(Str shape, ModelEntry *entry)
{
    int64_t rows = 0, columns = 1;
    Str first = {0};
    if (!str_next(&shape, 'x', &first) || !parse_integer(first, &rows) ||
        (shape.len && !parse_integer(shape, &columns)))
        return false;
    entry->rows = (size_t)rows;
    entry->columns = (size_t)columns;
    return rows > 0 && columns > 0 && rows <= INT32_MAX && columns <= INT32_MAX;
}

/* Some editors put a byte order mark first. */
static Str without_mark(Str text)
{
    return str_starts_with(text, "\xef\xbb\xbf") ? str_slice(text, 3, text.len) : text;
}

static bool parse_entry(Str line, ModelEntry *entry)
{
    Str shape = {0};
    entry->values = line;
    return str_next(&entry->values, '\t', &entry->part) &&
           str_next(&entry->values, '\t', &entry->name) && str_next(&entry->values, '\t', &shape) &&
           parse_shape(shape, entry);
}

bool model_text_recognise(Str text)
{
    text = without_mark(text);
    return text.len == 0 || str_starts_with(text, MODEL_MAGIC) ||
           parse_entry(str_slice(text, 0, str_find(text, '\n')), &(ModelEntry){0});
}

ModelText model_text_parse(const char *file, Str text)
{
    ModelText model = {.file = file};
    text = without_mark(text);
    if (text.len == 0)
        fail_at(file, 0, "the model is empty; make one with shmtrain");
    bool complete = text.at[text.len - 1] == '\n';
    uint64_t number = 0;
    for (Str line; str_next(&text, '\n', &line);) {
        ModelEntry entry = {.line = ++number};
        line = str_trim(line);
        if (line.len == 0)
            continue;
        if (number == 1 && str_starts_with(line, MODEL_MAGIC)) {
            check_version(file, str_trim(str_slice(line, strlen(MODEL_MAGIC), line.len)));
            continue;
        }
        if (!parse_entry(line, &entry) || model.entries.len == MAX_ENTRIES)
            fail_at(file, number, "this line is not an entry of a model; the file is damaged");
        vec_push(&model.entries, entry);
    }
    if (!complete)
        fail_at(file, number,
                "the last line has no line break, so the model may be cut off; copy it again");
    return model;
}

void model_text_free(ModelText *text)
{
    vec_free(&text->entries);
}

const ModelEntry *model_text_find(const ModelText *text, const char *part, const char *name)
{
    for (size_t i = 0; i < text->entries.len; i++)
        if (str_is(text->entries.at[i].part, part) && str_is(text->entries.at[i].name, name))
            return &text->entries.at[i];
    return NULL;
}

const ModelEntry *model_text_require(const ModelText *text, const char *part, const char *name)
{
    const ModelEntry *entry = model_text_find(text, part, name);
    if (!entry)
        fail_at(text->file, 0, "the model lacks its entry \"%s %s\"; it is damaged or cut off",
                part, name);
    return entry;
}

double *model_text_doubles(const ModelText *text, const char *part, const char *name, size_t rows,
                           size_t columns)
{
    const ModelEntry *entry = model_text_require(text, part, name);
    if (entry->rows != rows || entry->columns != columns)
        fail_at(text->file, entry->line, "\"%s %s\" has the shape %zux%zu where %zux%zu is needed",
                part, name, entry->rows, entry->columns, rows, columns);
    size_t spaces = 0; /* so that the text bounds the count, whatever shape it claims */
    for (size_t i = 0; i < entry->values.len; i++)
        spaces += entry->values.at[i] == ' ';
    if (spaces + 1 != rows * columns)
        fail_at(text->file, entry->line, "\"%s %s\" does not hold %zu numbers; it is damaged", part,
                name, rows * columns);
    double *values = xmalloc(rows * columns, sizeof *values);
    Str rest = entry->values, word = {0};
    for (double *value = values; value < values + rows * columns; value++)
        if (!str_next(&rest, ' ', &word) || !parse_real(word, value) ||
            fabs(*value) > LARGEST_VALUE)
            fail_at(text->file, entry->line, "\"" STR_FORMAT "\" is not a usable number",
                    STR_ARGS(word));
    return values;
}

void model_text_begin(Buf *out, const char *kind)
{
    buf_printf(out, MODEL_MAGIC "\t%d\n", MODEL_VERSION);
    model_text_put(out, "model", "kind", str_of(kind));
}

void model_text_put(Buf *out, const char *part, const char *name, Str value)
{
    buf_printf(out, "%s\t%s\t1\t", part, name);
    for (size_t i = 0; i < value.len; i++)
        buf_char(out, (char)((unsigned char)value.at[i] < ' ' ? ' ' : value.at[i]));
    buf_char(out, '\n');
}

void model_text_put_floats(Buf *out, const char *part, const char *name, const float *values,
                           size_t rows, size_t columns, int digits)
{
    buf_printf(out, columns == 1 ? "%s\t%s\t%zu" : "%s\t%s\t%zux", part, name, rows);
    if (columns != 1)
        buf_integer(out, (int64_t)columns);
    for (size_t i = 0; i < rows * columns; i++) {
        buf_char(out, i ? ' ' : '\t');
        buf_real(out, values[i], digits);
    }
    buf_char(out, '\n');
}
