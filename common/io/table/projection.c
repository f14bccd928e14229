#include "io/table/projection.h"

#include "base/byte_range.h"
#include "io/table/cells.h"

/* Neighbouring output columns that come from neighbouring input columns, or added ones. */
typedef struct {
    bool added;
    size_t first, count; /* a count of 0 is one empty cell */
} ColumnRun;

struct Projection {
    VEC(ColumnRun) runs;
    size_t n_leading; /* runs of input that come before any added column */
    bool reorders;    /* the added cells do not simply follow those */
    size_t n_added;
    Buf header;
};

static void add_column(Projection *projection, bool added, size_t index, Str name)
{
    cell_str(&projection->header, name);
    if (projection->runs.len) {
        ColumnRun *last = &projection->runs.at[projection->runs.len - 1];
        if (last->count && last->added == added && last->first + last->count == index) {
            last->count++;
            return;
        }
    }
    vec_push(&projection->runs, (ColumnRun){added, index, 1});
}

static size_t find_added(const char *const *added, Str name)
{
    size_t own = 0;
    while (added[own] && !str_is(name, added[own]))
        own++;
    return own;
}

static Projection *start(const char *const *added)
{
    Projection *projection = xcalloc(1, sizeof *projection);
    while (added[projection->n_added])
        projection->n_added++;
    return projection;
}

static Projection *finish(Projection *projection)
{
    end_row(&projection->header);
    while (projection->n_leading < projection->runs.len &&
           !projection->runs.at[projection->n_leading].added)
        projection->n_leading++;
    projection->reorders =
        projection->runs.len > projection->n_leading + 1 ||
        projection->n_added != (projection->runs.len > projection->n_leading
                                    ? projection->runs.at[projection->n_leading].count
                                    : 0);
    return projection;
}

Projection *projection_new(Table *table, const char *const *added, bool (*drop)(Str name))
{
    Projection *projection = start(added);
    bool *placed = xcalloc(projection->n_added, sizeof *placed);
    for (size_t column = 0; column < table_width(table); column++) {
        Str name = table_name(table, (int)column);
        size_t own = find_added(added, name);
        if (added[own]) {
            placed[own] = true;
            add_column(projection, true, own, name);
        } else if (!drop || !drop(name)) {
            add_column(projection, false, (size_t)table_find(table, name.at), name);
        }
    }
    for (size_t own = 0; added[own]; own++)
        if (!placed[own])
            add_column(projection, true, own, str_of(added[own]));
    free(placed);
    return finish(projection);
}

static Str without_query(Str name)
{
    return str_ends_with(name, "?") ? str_slice(name, 0, name.len - 1) : name;
}

bool is_chosen(const char *list, const char *name)
{
    for (Str rest = str_of(list), item; str_next(&rest, ',', &item);)
        if (str_is(without_query(item), name))
            return true;
    return false;
}

Projection *projection_chosen(Table *table, const char *list, const char *const *added,
                              bool (*drop)(Str name))
{
    Projection *projection = start(added);
    Buf text = {0};
    for (Str rest = str_of(list), item; str_next(&rest, ',', &item); text.len = 0) {
        Str name = without_query(item);
        size_t own = find_added(added, name);
        buf_str(&text, name);
        int column = added[own] || drop(name) ? NO_COLUMN : table_find(table, buf_cstring(&text));
        if (added[own] || column != NO_COLUMN) {
            add_column(projection, added[own], added[own] ? own : (size_t)column, name);
        } else if (name.len < item.len) {
            cell_str(&projection->header, name);
            vec_push(&projection->runs, (ColumnRun){0});
        } else {
            fail_usage("--columns: there is no column '%s'; put ? after one that may be missing",
                       buf_cstring(&text));
        }
    }
    buf_free(&text);
    if (!projection->runs.len)
        fail_usage("--columns names no column");
    return finish(projection);
}

void projection_free(Projection *projection)
{
    vec_free(&projection->runs);
    buf_free(&projection->header);
    free(projection);
}

void projection_header(const Projection *projection, Buf *out)
{
    buf_str(out, buf_view(&projection->header));
}

static inline void copy_fields(const Row *row, const ColumnRun *run, Buf *out)
{
    if (!run->count) {
        end_cell(out);
        return;
    }
    const Str *field = row->fields + run->first, *last = field + run->count - 1;
    if (row->verbatim)
        cell_str(out, (Str){field->at, (size_t)(last->at + last->len - field->at)});
    else
        for (; field <= last; field++)
            cell_str(out, *field);
}

size_t projection_begin(const Projection *projection, const Row *row, Buf *out)
{
    for (size_t i = 0; i < projection->n_leading; i++)
        copy_fields(row, &projection->runs.at[i], out);
    return out->len;
}

/* Where each of `count` cells from `at` on starts, and where the last ends. Most are short. */
static void find_cells(Buf *out, size_t at, size_t count, size_t *starts)
{
    enum { VECTOR = 16, STEP = 64 };
    buf_room(out, STEP);
    starts[0] = at;
    for (size_t found = 0; found < count; at += STEP) {
        uint64_t tabs = 0;
        for (size_t i = 0; i < STEP; i += VECTOR)
            tabs |= (uint64_t)bytes_equal(out->at + at + i, '\t') << i;
        for (; tabs && found < count; tabs &= tabs - 1)
            starts[++found] = at + (size_t)__builtin_ctzll(tabs) + 1;
    }
}

/* Builds the rest of the row after the added cells, then moves it down over them. */
static void reorder(const Projection *projection, const Row *row, Buf *out, size_t mark)
{
    size_t starts[projection->n_added + 1], end = out->len;
    find_cells(out, mark, projection->n_added, starts);
    for (size_t i = projection->n_leading; i < projection->runs.len; i++) {
        const ColumnRun *run = &projection->runs.at[i];
        if (run->added) {
            size_t start = starts[run->first], len = starts[run->first + run->count] - start;
            buf_room(out, len); /* the source is in `out` too, so it must not move in the copy */
            buf_str(out, (Str){out->at + start, len});
        } else {
            copy_fields(row, run, out);
        }
    }
    memmove(out->at + mark, out->at + end, out->len - end);
    out->len -= end - mark;
}

void projection_end(const Projection *projection, const Row *row, Buf *out, size_t mark)
{
    if (projection->reorders)
        reorder(projection, row, out, mark);
    end_row(out);
}
