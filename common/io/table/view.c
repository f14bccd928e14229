#include "io/table/view.h"

#include "io/dialect/spelling.h"
#include "io/table/cells.h"
#include "seq/codons.h"

static const ViewColumn *find_made(const View *view, Str name)
{
    for (size_t i = 0; i < view->made.len; i++)
        if (names_alike(view->made.at[i].name, name))
            return &view->made.at[i];
    return NULL;
}

/* A column that the input has keeps the input's spelling. */
static void add_made(View *view, ViewColumn made)
{
    made.column = table_find(view->table, made.name.at);
    if (made.column != NO_COLUMN)
        made.name = table_name(view->table, made.column);
    vec_push(&view->made, made);
}

void view_set(View *view, Str setting)
{
    size_t equals = str_find(setting, '=');
    Str name = str_keep(&view->names, str_trim(str_slice(setting, 0, equals)));
    if (equals == setting.len || name.len == 0 || strpbrk(setting.at, "\t\r\n"))
        fail_usage("--set takes COL=VALUE, without tabs or line ends, not '%s'", setting.at);
    if (find_made(view, name))
        fail_usage("--set names %s twice", name.at);
    add_made(view, (ViewColumn){name, FROM_CONSTANT,
                                .constant = str_slice(setting, equals + 1, setting.len)});
}

void view_join(View *view, const char *path, const char *on)
{
    view->lookup = lookup_read(path, view->table, on);
    for (size_t i = 0; i < view->lookup.names.len; i++)
        if (!find_made(view, view->lookup.names.at[i]))
            add_made(view, (ViewColumn){view->lookup.names.at[i], FROM_LOOKUP, .looked_up = i});
}

void view_require(View *view, const char *name)
{
    ViewColumn made = {str_of(name), FROM_CONSTANT, NO_COLUMN};
    if (find_made(view, made.name) || table_find(view->table, name) != NO_COLUMN)
        return;
    if (str_is(made.name, "sequence_id"))
        made.origin = FROM_ROW_NUMBER;
    if (str_is(made.name, "junction_aa"))
        made = (ViewColumn){made.name, FROM_TRANSLATION, table_find(view->table, "junction")};
    vec_push(&view->made, made);
}

ViewColumn view_column(View *view, const char *name, const char *advice)
{
    Str wanted = str_of(name);
    bool optional = str_ends_with(wanted, "?") && table_find(view->table, name) == NO_COLUMN &&
                    !find_made(view, wanted);
    wanted = str_keep(&view->names, str_slice(wanted, 0, wanted.len - optional));
    const ViewColumn *made = find_made(view, wanted);
    if (made)
        return *made;
    int column = table_find(view->table, wanted.at);
    if (column == NO_COLUMN && optional)
        return (ViewColumn){wanted, FROM_INPUT, NO_COLUMN};
    if (column == NO_COLUMN)
        column = table_require(view->table, name, advice);
    return (ViewColumn){table_name(view->table, column), FROM_INPUT, column};
}

void view_where(View *view, Str condition)
{
    size_t equals = str_find(condition, '=');
    bool negated = str_ends_with(str_slice(condition, 0, equals), "!");
    Str name = str_keep(&view->names, str_trim(str_slice(condition, 0, equals - negated)));
    if (equals == condition.len || name.len == 0)
        fail_usage("--where takes COL=VALUE or COL!=VALUE, not '%s'", condition.at);
    Str values = str_slice(condition, equals + 1, condition.len);
    /* The reader respells TRUE as T in the rows, so the condition must say T too. */
    bool truth = false;
    if (schema_kind(str_slice(name, 0, str_find(name, '?'))) == KIND_BOOLEAN &&
        spelt_boolean(values, &truth))
        values = truth ? STR("T") : STR("F");
    vec_push(&view->conditions,
             (Condition){view_column(view, name.at, "check --where"), values, negated});
}

void view_free(View *view)
{
    lookup_free(&view->lookup);
    vec_free(&view->made);
    vec_free(&view->conditions);
    arena_free(&view->names);
}

void view_put(const View *view, const ViewColumn *column, const ViewRow *shown, Buf *out)
{
    Str text =
        column->origin == FROM_CONSTANT ? column->constant : row_text(shown->row, column->column);
    if (column->origin == FROM_LOOKUP && text.len == 0 && shown->joined)
        text = lookup_cell(&view->lookup, shown->joined, column->looked_up);
    if (column->origin == FROM_ROW_NUMBER)
        buf_integer(out, (int64_t)row_index(shown->row) + 1);
    else if (column->origin == FROM_TRANSLATION)
        out->len += translate(text, buf_room(out, text.len));
    else
        buf_str(out, text);
}

void view_cells(const View *view, const ViewColumn *columns, size_t count, const ViewRow *shown,
                Buf *out)
{
    for (size_t i = 0; i < count; i++) {
        view_put(view, &columns[i], shown, out);
        end_cell(out);
    }
}

/* The reader also respells TRUE and FALSE in a user's own columns, if the file is from R. */
static bool is_value(Str cell, Str value)
{
    return str_equal(cell, value) ||
           (cell.len == 1 && is_long_boolean(value) && cell.at[0] == ascii_upper(value.at[0]));
}

/* A cell that has commas itself, as a tie of calls does, matches the whole of `values`. */
static bool is_among(Str cell, Str values)
{
    bool found = str_equal(cell, values) || (cell.len == 0 && str_ends_with(values, ","));
    for (Str value; !found && str_next(&values, ',', &value);)
        found = is_value(cell, value);
    return found;
}

bool view_take(const View *view, const Row *row, ViewRow *shown, Buf *scratch)
{
    shown->row = row;
    shown->joined = view->lookup.key.len ? lookup_find(&view->lookup, row, scratch) : NULL;
    for (size_t i = 0; i < view->conditions.len; i++) {
        const Condition *condition = &view->conditions.at[i];
        size_t start = scratch->len;
        view_put(view, &condition->column, shown, scratch);
        Str cell = str_slice(buf_view(scratch), start, scratch->len);
        scratch->len = start;
        if (is_among(cell, condition->values) == condition->negated)
            return false;
    }
    return true;
}
