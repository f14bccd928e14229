#include "io/table/duplicates.h"

#include "base/dict.h"
#include "base/search.h"
#include "io/table/groups.h"
#include "io/table/rows.h"

#include <xxhash.h>

static const char *const COUNTS[] = {"duplicate_count", "consensus_count", "umi_count"};
/* Where a read came from. Keeping the first row's value would credit it with the others' reads. */
static const char *const LABELS[] = {
    "repertoire_id",        "subject_id",  "subject", "sample_id", "sample",  "cell_id",
    "sample_processing_id", "sample_name", "c_call",  "isotype",   "subclass"};
enum { N_ORIGINS = 8 }; /* the first labels: reads that differ in one are different molecules */

enum { N_COUNTS = COUNT_OF(COUNTS), N_LABELS = COUNT_OF(LABELS), NO_COUNT = -1, PREFETCH = 8 };
#define NO_LABEL UINT32_MAX

typedef struct {
    uint64_t first_row;
    int64_t counts[N_COUNTS];
} DuplicateSet;

/* One set's distinct values in one column, as a ring: the set points at the last. */
typedef struct {
    uint32_t value, next;
} LabelLink;

struct Duplicates {
    GroupColumns groups, origins, key;
    int fallback; /* compared where the key is empty */
    int counts[N_COUNTS], labels[N_LABELS];
    size_t n_labels;
    const char *columns[N_COUNTS + N_LABELS + 1];

    /* 128 bits stand for a sequence: among 10^9, two collide with a chance of 10^-21. */
    Dict digests;
    VEC(DuplicateSet) sets;
    VEC(uint32_t) last_labels; /* n_labels for each set */
    VEC(LabelLink) rings;
    Dict values, later_labels;
};

typedef struct {
    XXH128_hash_t digest;
    DuplicateSet set;
} DigestedRow;

typedef struct {
    const Row *rows;
    VEC(DigestedRow) items;
    Buf key;
} DigestedRows;

static XXH128_hash_t digest_row(const Duplicates *duplicates, const Row *row, Buf *key)
{
    key->len = 0;
    groups_key(&duplicates->key, row, key);
    if (key->len == duplicates->key.len) {
        key->len = 0;
        buf_str(key, row_text(row, duplicates->fallback));
        if (key->len == 0) {
            tally("no sequence to compare, so not collapsed");
            buf_integer(key, (int64_t)row_index(row));
            buf_char(key, '\n'); /* which no field holds */
        }
    }
    groups_key(&duplicates->groups, row, key);
    groups_key(&duplicates->origins, row, key);
    return XXH3_128bits(key->at, key->len);
}

static void read_rows(const void *context, void *own, const Row *rows, size_t count, Buf *out)
{
    (void)out;
    const Duplicates *duplicates = context;
    DigestedRows *worker = own;
    worker->rows = rows;
    worker->items.len = 0;
    for (const Row *row = rows; row < rows + count; row++) {
        DigestedRow item = {digest_row(duplicates, row, &worker->key),
                            {row_index(row), {1, NO_COUNT, NO_COUNT}}};
        for (size_t i = 0; i < N_COUNTS; i++)
            if (row_integer(row, duplicates->counts[i], &item.set.counts[i]) &&
                item.set.counts[i] < 0)
                row_fail(row, "%s is negative; correct it", COUNTS[i]);
        vec_push(&worker->items, item);
    }
}

/* `slot` is the place of the set and column in last_labels. */
static void add_label(Duplicates *duplicates, size_t slot, Str text)
{
    uint32_t value = dict_add(&duplicates->values, text), added = (uint32_t)duplicates->rings.len;
    uint32_t last = duplicates->last_labels.at[slot], first = added;
    if (last != NO_LABEL) {
        first = duplicates->rings.at[last].next;
        uint64_t pair[] = {slot, value}, known = duplicates->later_labels.keys.len;
        if (duplicates->rings.at[first].value == value ||
            dict_add(&duplicates->later_labels, (Str){(const char *)pair, sizeof pair}) < known)
            return;
        duplicates->rings.at[last].next = added;
    }
    vec_push(&duplicates->rings, (LabelLink){value, first});
    duplicates->last_labels.at[slot] = added;
}

static void add_counts(DuplicateSet *set, const DuplicateSet *more, const Row *row)
{
    for (size_t i = 0; i < N_COUNTS; i++)
        if (more->counts[i] != NO_COUNT &&
            __builtin_add_overflow(MAX(set->counts[i], 0), more->counts[i], &set->counts[i]))
            row_fail(row, "the sum of %s is past 2^63; correct it", COUNTS[i]);
}

static void commit_rows(void *context, void *own)
{
    Duplicates *duplicates = context;
    DigestedRows *worker = own;
    for (size_t i = 0; i < worker->items.len; i++) {
        const DigestedRow *item = &worker->items.at[i];
        if (i + PREFETCH < worker->items.len)
            dict_prefetch(&duplicates->digests, item[PREFETCH].digest.low64);
        Str digest = {(const char *)&item->digest, sizeof item->digest};
        size_t set = dict_add_hashed(&duplicates->digests, digest, item->digest.low64);
        if (set < duplicates->sets.len) {
            add_counts(&duplicates->sets.at[set], &item->set, &worker->rows[i]);
        } else {
            vec_push(&duplicates->sets, item->set);
            for (size_t column = 0; column < duplicates->n_labels; column++)
                vec_push(&duplicates->last_labels, NO_LABEL);
        }
        for (size_t column = 0; column < duplicates->n_labels; column++) {
            Str labels = row_text(&worker->rows[i], duplicates->labels[column]);
            for (Str label; str_next(&labels, ',', &label);)
                add_label(duplicates, set * duplicates->n_labels + column, label);
        }
    }
    worker->items.len = 0;
}

static void finish_worker(void *context, void *own)
{
    (void)context;
    DigestedRows *worker = own;
    vec_free(&worker->items);
    buf_free(&worker->key);
}

static void find_columns(Duplicates *duplicates, Table *table, const char *key, const char *by,
                         bool pool)
{
    duplicates->groups = groups_find(table, by);
    duplicates->key = groups_of_option(table, key, "key");
    duplicates->fallback = NO_COLUMN;
    if (duplicates->key.len == 0) {
        duplicates->key.columns[duplicates->key.len++] =
            table_require(table, "sequence|sequence_alignment", "name another with --key");
        duplicates->fallback = table_find(table, "sequence_alignment");
    }
    const char **name = duplicates->columns;
    for (size_t i = 0; i < N_COUNTS; i++) {
        duplicates->counts[i] = table_find(table, COUNTS[i]);
        if (i == 0 || duplicates->counts[i] != NO_COLUMN)
            *name++ = COUNTS[i];
    }
    for (size_t i = 0; i < N_LABELS; i++) {
        int column = table_find(table, LABELS[i]);
        if (column != NO_COLUMN && i < N_ORIGINS && !pool) {
            duplicates->origins.columns[duplicates->origins.len++] = column;
        } else if (column != NO_COLUMN) {
            duplicates->labels[duplicates->n_labels++] = column;
            *name++ = LABELS[i];
        }
    }
}

Duplicates *duplicates_find(Table *table, const char *key, const char *by, bool pool)
{
    Duplicates *duplicates = xcalloc(1, sizeof *duplicates);
    find_columns(duplicates, table, key, by, pool);
    RowJob job = {duplicates, sizeof(DigestedRows), .batch = read_rows, .commit = commit_rows,
                  .finish = finish_worker};
    rows_run(table, &job, NULL);
    dict_free(&duplicates->digests);
    dict_free(&duplicates->later_labels);
    return duplicates;
}

void duplicates_free(Duplicates *duplicates)
{
    vec_free(&duplicates->sets);
    vec_free(&duplicates->last_labels);
    vec_free(&duplicates->rings);
    dict_free(&duplicates->values);
    free(duplicates);
}

static bool set_precedes(const void *set, size_t row)
{
    return ((const DuplicateSet *)set)->first_row < row;
}

size_t duplicates_from(const Duplicates *duplicates, uint64_t row)
{
    return count_before(duplicates->sets.at, duplicates->sets.len, sizeof(DuplicateSet),
                        set_precedes, row);
}

uint64_t duplicates_first_row(const Duplicates *duplicates, size_t set)
{
    return set < duplicates->sets.len ? duplicates->sets.at[set].first_row : UINT64_MAX;
}

int64_t duplicates_count(const Duplicates *duplicates, size_t set)
{
    return duplicates->sets.at[set].counts[0];
}

const char *const *duplicates_columns(const Duplicates *duplicates)
{
    return duplicates->columns;
}

static void cell_labels(const Duplicates *duplicates, uint32_t last, Buf *out)
{
    for (uint32_t label = last; last != NO_LABEL; buf_char(out, ',')) {
        label = duplicates->rings.at[label].next;
        buf_str(out, duplicates->values.keys.at[duplicates->rings.at[label].value]);
        if (label == last)
            break;
    }
    end_cell(out);
}

void duplicates_cells(const Duplicates *duplicates, size_t set, Buf *out)
{
    for (size_t i = 0; i < N_COUNTS; i++) {
        int64_t count = duplicates->sets.at[set].counts[i];
        if (count != NO_COUNT)
            cell_integer(out, count);
        else if (duplicates->counts[i] != NO_COLUMN)
            end_cell(out);
    }
    for (size_t column = 0; column < duplicates->n_labels; column++)
        cell_labels(duplicates, duplicates->last_labels.at[set * duplicates->n_labels + column],
                    out);
}
