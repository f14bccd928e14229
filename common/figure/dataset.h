/* The few columns of a table that a figure needs, held in memory. Each row is a mark, with labels
 * (its cells of text) and numbers. A label is the place of its name in natural order, and the marks
 * are sorted, so the input's order does not show. */
#ifndef IGSIEVE_FIGURE_DATASET_H
#define IGSIEVE_FIGURE_DATASET_H

#include "base/dict.h"
#include "io/table/groups.h"

enum { GROUP = 0, MAX_LABELS = 9, MAX_NUMBERS = 6 };
enum { COUNT_OF_ROWS = MAX_NUMBERS - 1 }; /* the number that `counted` fills */

typedef struct {
    uint32_t label[MAX_LABELS];
    double number[MAX_NUMBERS]; /* NaN for a null */
} Mark;

typedef struct {
    Mark *at, *end;
} Marks;

typedef VEC(Mark) MarkList;
typedef VEC(Marks) Runs;

typedef struct {
    Dict names[MAX_LABELS];
    Marks marks; /* by labels, then numbers */
} Dataset;

/* A column is "a|b", as for table_require(), or "?a|b" if it may be absent. */
typedef struct {
    const char *advice;
    const char *labels[MAX_LABELS]; /* from 1; labels[GROUP] is unused */
    const char *numbers[MAX_NUMBERS];
    size_t key;      /* if not 0, no two rows may agree in the group and labels 1 to `key` */
    bool positioned; /* number[0] is a position: it is part of the key, and sorts right after it */
    size_t needed;   /* rows with a null among the first `needed` numbers are left out */
    size_t positive; /* if given, as NUMBER(i), so are those where that number is not above 0 */
    bool (*wanted)(const Dataset *, const Mark *); /* if given, so are those that it refuses */
    bool counted; /* equal rows become one mark; each stands for its column `count`, or for 1 */
    /* --top keeps the first groups, or else this label's names with the most of that number. */
    size_t top_label, top_number;
} DatasetColumns;

/* The columns of `by`. Without it, those that a filter's -b put before its own first column, which
 * is one of `first` ("a|b", or NULL); if there are none, the column of the subject or sample. */
GroupColumns dataset_groups(Table *table, const char *by, const char *first);
/* Drops the first of the columns "a|b" that the table has, which the figure shows another way. */
void groups_drop(GroupColumns *groups, Table *table, const char *names);

/* `top` is that of --top, or 0 for all. */
Dataset dataset_read(Table *table, const GroupColumns *groups, const DatasetColumns *columns,
                     size_t top);
/* Takes these marks in place of its own, and forgets the names that none of them has. */
void dataset_replace(Dataset *data, MarkList marks);
void dataset_free(Dataset *data);

/* Sorts by two fields, and then as before. A field is a label, or NUMBER(i). */
#define NUMBER(i) (MAX_LABELS + (i))
void dataset_sort(Dataset *data, size_t first, size_t second);

static inline Str mark_name(const Dataset *data, const Mark *mark, size_t label)
{
    return data->names[label].keys.at[mark->label[label]];
}

/* Takes off `rest` its first run of marks that agree in the labels `from` to `to`.
 *     for (Marks rest = data->marks, panel; next_run(&rest, GROUP, GROUP, &panel);) */
bool next_run(Marks *rest, size_t from, size_t to, Marks *run);
/* The `count` such runs with the greatest sums of a number, the greatest first; vec_free() them. */
Runs largest_runs(Marks marks, size_t from, size_t to, size_t number, size_t count);
double marks_sum(Marks marks, size_t number); /* of those above 0 */

#endif
