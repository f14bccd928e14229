#include "io/table/row_counts.h"

#include "io/table/rows.h"

typedef struct {
    const RowCounting *counting;
    RowCounts result;
} Counter;

typedef struct {
    size_t start, group_len, len;
    uint64_t hash;
    int64_t weight;
} PendingKey;

typedef struct {
    Buf text;
    VEC(PendingKey) pending;
} PendingKeys;

static void read_row(const void *context, void *state, const Row *row, Buf *out)
{
    (void)out;
    const RowCounting *counting = ((const Counter *)context)->counting;
    PendingKeys *worker = state;
    Buf *text = &worker->text;
    PendingKey key = {text->len};
    groups_key(counting->groups, row, text);
    key.group_len = text->len - key.start;
    key.weight = counting->cells(counting->context, row, text);
    if (key.weight == ROW_LEFT_OUT) {
        text->len = key.start;
        return;
    }
    key.len = text->len - key.start;
    key.hash = hash_bytes((Str){text->at + key.start, key.len});
    vec_push(&worker->pending, key);
}

static void commit(void *context, void *state)
{
    enum { AHEAD = 8 };
    Counter *counter = context;
    PendingKeys *worker = state;
    RowCounts *result = &counter->result;
    for (size_t i = 0; i < worker->pending.len; i++) {
        const PendingKey *key = &worker->pending.at[i];
        if (i + AHEAD < worker->pending.len)
            dict_prefetch(&result->keys, key[AHEAD].hash);
        uint32_t number = dict_add_hashed(&result->keys,
                                          (Str){worker->text.at + key->start, key->len}, key->hash);
        if (number == result->counts.len) {
            Str kept = result->keys.keys.at[number];
            vec_push(&result->counts, (RowCount){str_slice(kept, 0, key->group_len),
                                                 str_slice(kept, key->group_len, kept.len)});
        }
        result->counts.at[number].rows++;
        result->counts.at[number].weight += key->weight;
    }
    worker->pending.len = worker->text.len = 0;
}

static void finish(void *context, void *state)
{
    (void)context;
    PendingKeys *worker = state;
    buf_free(&worker->text);
    vec_free(&worker->pending);
}

RowCounts row_counts_read(Table *table, const RowCounting *counting)
{
    Counter counter = {counting};
    RowJob job = {&counter, sizeof(PendingKeys), .row = read_row, .commit = commit,
                  .finish = finish};
    rows_run(table, &job, NULL);
    RowCounts sorted = {.keys = counter.result.keys};
    uint32_t *order = dict_sorted(&sorted.keys);
    for (size_t i = 0; i < counter.result.counts.len; i++)
        vec_push(&sorted.counts, counter.result.counts.at[order[i]]);
    free(order);
    vec_free(&counter.result.counts);
    return sorted;
}

void row_counts_free(RowCounts *counts)
{
    vec_free(&counts->counts);
    dict_free(&counts->keys);
}
