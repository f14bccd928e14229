#include "figure/dataset.h"

#include "base/number.h"
#include "figure/names.h"
#include "io/table/columns.h"
#include "model/evidence.h"

#include <math.h>

GroupColumns dataset_groups(Table *table, const char *by, const char *first)
{
    GroupColumns groups = groups_find(table, by);
    if (by)
        return groups;
    int own = first ? table_find_first(table, first) : 0;
    for (int column = 0; column < own && own <= MAX_GROUP_COLUMNS; column++)
        groups.columns[groups.len++] = table_find(table, table_name(table, column).at);
    int subject = table_find_first(table, SUBJECT_COLUMNS "|sample_id|sample");
    if (groups.len == 0 && subject != NO_COLUMN)
        groups.columns[groups.len++] = subject;
    return groups;
}

void groups_drop(GroupColumns *groups, Table *table, const char *names)
{
    int dropped = names ? table_find_first(table, names) : NO_COLUMN;
    size_t kept = 0;
    for (size_t i = 0; i < groups->len; i++)
        if (groups->columns[i] != dropped)
            groups->columns[kept++] = groups->columns[i];
    groups->len = kept;
}

/* Nulls come first. */
static int compare_field(const Mark *a, const Mark *b, size_t field)
{
    if (field < MAX_LABELS)
        return COMPARE(a->label[field], b->label[field]);
    double x = fmax(a->number[field - MAX_LABELS], -INFINITY);
    double y = fmax(b->number[field - MAX_LABELS], -INFINITY);
    return COMPARE(x, y);
}

static int by_fields(const void *a, const void *b, void *leading)
{
    const size_t *fields = leading;
    int order = compare_field(a, b, fields[0]);
    if (order == 0)
        order = compare_field(a, b, fields[1]);
    for (size_t field = 0; order == 0 && field < NUMBER(MAX_NUMBERS); field++)
        order = compare_field(a, b, field);
    return order;
}

void dataset_sort(Dataset *data, size_t first, size_t second)
{
    qsort_r(data->marks.at, (size_t)(data->marks.end - data->marks.at), sizeof(Mark), by_fields,
            (size_t[]){first, second});
}

static void renumber(Dataset *data, size_t label)
{
    Dict used = {0};
    for (const Mark *mark = data->marks.at; mark < data->marks.end; mark++)
        dict_add(&used, mark_name(data, mark, label));
    names_sort(&used);
    for (Mark *mark = data->marks.at; mark < data->marks.end; mark++)
        mark->label[label] = dict_find(&used, mark_name(data, mark, label));
    dict_free(&data->names[label]);
    data->names[label] = used;
}

/* Labels before `first_label` keep all their names. */
static void replace_marks(Dataset *data, MarkList marks, size_t first_label)
{
    vec_reserve(&marks, 1);
    free(data->marks.at);
    data->marks = (Marks){marks.at, marks.at + marks.len};
    for (size_t label = first_label; label < MAX_LABELS; label++)
        renumber(data, label);
    dataset_sort(data, GROUP, 1);
}

void dataset_replace(Dataset *data, MarkList marks)
{
    replace_marks(data, marks, GROUP);
}

bool next_run(Marks *rest, size_t from, size_t to, Marks *run)
{
    size_t bytes = (to - from + 1) * sizeof *rest->at->label;
    run->at = rest->at;
    while (rest->at < rest->end &&
           memcmp(rest->at->label + from, run->at->label + from, bytes) == 0)
        rest->at++;
    run->end = rest->at;
    return run->at < run->end;
}

double marks_sum(Marks marks, size_t number)
{
    double sum = 0;
    for (const Mark *mark = marks.at; mark < marks.end; mark++)
        sum += fmax(mark->number[number], 0);
    return sum;
}

static int largest_first(const void *left, const void *right, void *number)
{
    const Marks *a = left, *b = right;
    double x = marks_sum(*a, *(size_t *)number), y = marks_sum(*b, *(size_t *)number);
    return x != y ? COMPARE(y, x) : COMPARE(a->at, b->at);
}

Runs largest_runs(Marks marks, size_t from, size_t to, size_t number, size_t count)
{
    Runs runs = {0};
    for (Marks run; next_run(&marks, from, to, &run);)
        vec_push(&runs, run);
    if (runs.len)
        qsort_r(runs.at, runs.len, sizeof *runs.at, largest_first, &number);
    runs.len = MIN(runs.len, count);
    return runs;
}

/* A group that has none of the top genes keeps its name, so that a figure can show as much. */
static void keep_top(Dataset *data, size_t label, size_t number, size_t top)
{
    MarkList kept = {0};
    dataset_sort(data, label, GROUP);
    Runs runs = largest_runs(data->marks, label, label, number, label == GROUP ? SIZE_MAX : top);
    for (size_t i = 0; i < runs.len; i++)
        for (const Mark *mark = runs.at[i].at; mark < runs.at[i].end; mark++)
            if (label != GROUP || mark->label[GROUP] < top)
                vec_push(&kept, *mark);
    vec_free(&runs);
    replace_marks(data, kept, label == GROUP ? GROUP : 1);
}

static void refuse_repeats(const Dataset *data, const DatasetColumns *columns)
{
    for (Marks rest = data->marks, run; next_run(&rest, GROUP, columns->key, &run);)
        for (const Mark *mark = run.at + 1; mark < run.end; mark++) {
            size_t label = mark_name(data, mark, columns->key).len ? columns->key : 1;
            if (!columns->positioned)
                fail("'" STR_FORMAT "' comes twice in one group; give -b the columns that differ",
                     STR_ARGS(mark_name(data, mark, label)));
            if (mark[-1].number[0] == mark->number[0])
                fail("%s %g comes twice in '" STR_FORMAT "'; give -b the columns that differ",
                     columns->numbers[0], mark->number[0], STR_ARGS(mark_name(data, mark, GROUP)));
        }
}

static int find_column(Table *table, const char *names, const char *advice)
{
    if (!names)
        return NO_COLUMN;
    return *names == '?' ? table_find_first(table, names + 1) : table_require(table, names, advice);
}

/* "a, b" */
static Str group_name(const GroupColumns *groups, const Row *row, Buf *out)
{
    out->len = 0;
    for (size_t i = 0; i < groups->len; i++) {
        Str cell = row_text(row, groups->columns[i]);
        if (i == 1 && cell.len && !parse_real(cell, &(double){0}) &&
            str_equal(cell, row_text(row, groups->columns[0])))
            continue; /* a subject's only sample often has its name */
        buf_text(out, i ? ", " : "");
        buf_str(out, cell.len ? cell : STR("(none)"));
    }
    return buf_view(out);
}

/* `seen` numbers the marks by all their fields but the count. */
static void count_mark(MarkList *marks, Dict *seen, Mark mark, const Row *row)
{
    double count = isnan(mark.number[COUNT_OF_ROWS]) ? 1 : mark.number[COUNT_OF_ROWS];
    if (count < 0 || count != floor(count))
        row_fail(row, "a count is a whole number, and %g is not; write thousands without a mark",
                 count);
    mark.number[COUNT_OF_ROWS] = 0;
    char key[sizeof mark.label + sizeof mark.number];
    memcpy(mempcpy(key, mark.label, sizeof mark.label), mark.number, sizeof mark.number);
    uint32_t number = dict_add(seen, (Str){key, sizeof key});
    if (number >= marks->len)
        vec_push(marks, mark);
    marks->at[number].number[COUNT_OF_ROWS] += count;
}

Dataset dataset_read(Table *table, const GroupColumns *groups, const DatasetColumns *columns,
                     size_t top)
{
    Dataset data = {0};
    int labels[MAX_LABELS], numbers[MAX_NUMBERS];
    for (size_t i = 0; i < MAX_LABELS; i++) {
        labels[i] = find_column(table, columns->labels[i], columns->advice);
        dict_add(&data.names[i], STR("")); /* name 0, for a label without a column */
    }
    for (size_t i = 0; i < MAX_NUMBERS; i++)
        numbers[i] = find_column(table, columns->numbers[i], columns->advice);
    EvidenceColumns evidence = {NO_COLUMN, NO_COLUMN};
    if (columns->counted) {
        numbers[COUNT_OF_ROWS] = table_find(table, "count");
        evidence = find_evidence_columns(table);
    }
    MarkList marks = {0};
    Dict seen = {0};
    Buf group = {0};
    for (const Row *row; (row = table_next(table));) {
        const char *left_out = why_no_read(row, evidence);
        if (left_out) {
            tally(left_out);
            continue;
        }
        Mark mark = {{dict_add(&data.names[GROUP], group_name(groups, row, &group))}};
        for (size_t i = 1; i < MAX_LABELS; i++)
            if (labels[i] != NO_COLUMN)
                mark.label[i] = dict_add(&data.names[i], row_text(row, labels[i]));
        bool complete = true;
        for (size_t i = 0; i < MAX_NUMBERS; i++) {
            mark.number[i] = NAN;
            complete &= row_real(row, numbers[i], &mark.number[i]) || i >= columns->needed;
        }
        complete &= !columns->positive || mark.number[columns->positive - NUMBER(0)] > 0;
        if (!complete || (columns->wanted && !columns->wanted(&data, &mark)))
            continue;
        if (columns->counted)
            count_mark(&marks, &seen, mark, row);
        else
            vec_push(&marks, mark);
    }
    buf_free(&group);
    dict_free(&seen);
    dataset_replace(&data, marks);
    if (top && top < data.names[columns->top_label].keys.len)
        keep_top(&data, columns->top_label, columns->top_number, top);
    if (columns->positioned && columns->key == GROUP)
        dataset_sort(&data, GROUP, NUMBER(0));
    if (columns->positioned || columns->key)
        refuse_repeats(&data, columns);
    return data;
}

void dataset_free(Dataset *data)
{
    for (size_t i = 0; i < MAX_LABELS; i++)
        dict_free(&data->names[i]);
    free(data->marks.at);
}
