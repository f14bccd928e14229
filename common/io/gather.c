#include "io/gather.h"

#include "base/dict.h"
#include "base/threads.h"
#include "io/rows.h"
#include "io/spool.h"

enum { BATCH_BYTES = 256 << 10 };

#define NO_ROW UINT32_MAX

typedef struct {
    uint64_t offset;
    uint32_t bytes, previous; /* the row before it in its set */
} Stored;

typedef struct {
    uint64_t bytes;
    uint32_t last, count;
} Set;

/* A thread's share of the sets: order[first] up to order[end]. */
typedef struct {
    _Alignas(64) size_t first; /* threads do not share a cache line */
    size_t end;
    void *worker;
    Buf text, notes, out, scratch;
    VEC(Row) rows;
    VEC(Str) fields;
    Str packed;
} Lane;

struct Gathered {
    const GatherJob *job;
    size_t width;
    Spool spool;
    Dict keys;
    VEC(Set) sets;
    VEC(Stored) stored;

    uint32_t *order;
    size_t next;
    Lane *lanes;
    Output *output;
};

typedef struct {
    size_t key_end, text_end;
} Ends;

typedef struct {
    Buf keys, note, text;
    VEC(Ends) ends;
} Reader;

static void read_row(const void *context, void *worker, const Row *row, Buf *out)
{
    (void)out;
    const Gathered *gathered = context;
    Reader *reader = worker;
    const GatherJob *job = gathered->job;
    size_t mark = reader->keys.len;
    if (!job->key(job->context, row, &reader->keys, buf_room(&reader->note, job->note_size))) {
        reader->keys.len = mark;
        return;
    }
    buf_str(&reader->text, (Str){reader->note.at, job->note_size});
    if (row->verbatim)
        cell_str(&reader->text, row->text);
    else
        for (size_t column = 0; column < gathered->width; column++)
            cell_str(&reader->text, row->fields[column]);
    vec_push(&reader->ends, (Ends){reader->keys.len, reader->text.len});
}

static void store_rows(void *context, void *worker)
{
    Gathered *gathered = context;
    Reader *reader = worker;
    if (gathered->stored.len + reader->ends.len >= NO_ROW)
        fail("more than 4 billion rows; split the table");
    uint64_t offset = spool_add(&gathered->spool, buf_view(&reader->text));
    Ends start = {0};
    for (size_t i = 0; i < reader->ends.len; start = reader->ends.at[i++]) {
        Ends end = reader->ends.at[i];
        Str key = str_slice(buf_view(&reader->keys), start.key_end, end.key_end);
        uint32_t number = dict_add(&gathered->keys, key);
        if (number >= gathered->sets.len)
            vec_push(&gathered->sets, (Set){.last = NO_ROW});
        Set *set = &gathered->sets.at[number];
        uint32_t bytes = (uint32_t)(end.text_end - start.text_end);
        vec_push(&gathered->stored, (Stored){offset + start.text_end, bytes, set->last});
        *set = (Set){set->bytes + bytes, (uint32_t)gathered->stored.len - 1, set->count + 1};
    }
    reader->keys.len = reader->text.len = reader->ends.len = 0;
}

static void release_reader(void *context, void *worker)
{
    (void)context;
    Reader *reader = worker;
    buf_free(&reader->keys);
    buf_free(&reader->note);
    buf_free(&reader->text);
    vec_free(&reader->ends);
}

Gathered *gather_read(Table *table, const GatherJob *job)
{
    Gathered *gathered = xcalloc(1, sizeof *gathered);
    gathered->job = job;
    gathered->width = table_width(table);
    table_use_all(table);
    RowJob reading = {gathered, sizeof(Reader), .row = read_row, .commit = store_rows,
                      .finish = release_reader};
    rows_run(table, &reading, NULL);
    gathered->order = dict_sorted(&gathered->keys);
    dict_free(&gathered->keys);
    return gathered;
}

static bool take_sets(void *context, size_t lane_number)
{
    Gathered *gathered = context;
    Lane *lane = &gathered->lanes[lane_number];
    lane->first = gathered->next;
    for (uint64_t bytes = 0; bytes < BATCH_BYTES && gathered->next < gathered->sets.len;)
        bytes += gathered->sets.at[gathered->order[gathered->next++]].bytes;
    lane->end = gathered->next;
    return lane->first < lane->end;
}

static void fetch_rows(const Gathered *gathered, const Set *set, Lane *lane)
{
    vec_reserve(&lane->rows, set->count);
    vec_reserve(&lane->fields, set->count * gathered->width);
    size_t note_size = gathered->job->note_size;
    char *text = buf_room(&lane->text, set->bytes);
    char *notes = buf_room(&lane->notes, set->count * note_size);
    for (uint32_t i = set->count, number = set->last; i--;) {
        const Stored *stored = &gathered->stored.at[number];
        spool_fetch(&gathered->spool, stored->offset, stored->bytes, text);
        memcpy(notes + i * note_size, text, note_size);
        Str *fields = lane->fields.at + i * gathered->width;
        Str rest = {text + note_size, stored->bytes - note_size};
        lane->rows.at[i] = (Row){fields, {rest.at, rest.len - 1}, .verbatim = true};
        for (size_t column = 0; column < gathered->width; column++)
            str_next(&rest, '\t', &fields[column]);
        text += stored->bytes;
        number = stored->previous;
    }
}

static void work_on_sets(void *context, size_t lane_number)
{
    const Gathered *gathered = context;
    const GatherJob *job = gathered->job;
    Lane *lane = &gathered->lanes[lane_number];
    if (!lane->worker)
        lane->worker = xcalloc_aligned(1, job->worker_size);
    lane->out.len = 0;
    for (size_t i = lane->first; i < lane->end; i++) {
        const Set *set = &gathered->sets.at[gathered->order[i]];
        fetch_rows(gathered, set, lane);
        job->set(job->context, lane->worker, lane->rows.at, lane->notes.at, set->count, &lane->out);
    }
    lane->packed = output_pack(gathered->output, buf_view(&lane->out), &lane->scratch);
}

static void write_sets(void *context, size_t lane_number)
{
    const Gathered *gathered = context;
    output_write_packed(gathered->output, gathered->lanes[lane_number].packed);
}

void gather_write(Gathered *gathered, Output *output)
{
    static const Stage STAGES[] = {{work_on_sets, false}, {write_sets, true}};
    gathered->output = output;
    gathered->lanes = xcalloc_aligned(thread_count(), sizeof *gathered->lanes);
    pipeline_run(take_sets, STAGES, COUNT_OF(STAGES), gathered);
    for (Lane *lane = gathered->lanes; lane < gathered->lanes + thread_count(); lane++) {
        if (lane->worker)
            gathered->job->finish(lane->worker);
        free(lane->worker);
        buf_free(&lane->text);
        buf_free(&lane->notes);
        buf_free(&lane->out);
        buf_free(&lane->scratch);
        vec_free(&lane->rows);
        vec_free(&lane->fields);
    }
    free(gathered->lanes);
    free(gathered->order);
    spool_free(&gathered->spool);
    vec_free(&gathered->sets);
    vec_free(&gathered->stored);
    free(gathered);
}
