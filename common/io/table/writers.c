#include "io/table/writers.h"

#include "base/threads.h"

typedef struct {
    _Alignas(64) Buf text; /* threads do not share a cache line */
    Buf scratch;
    Str packed;
} WriterLane;

typedef struct {
    Output *output;
    bool (*fetch)(void *, size_t);
    void (*write)(void *, size_t, Buf *);
    void *context;
    WriterLane *lanes;
} Batches;

static bool fetch_batch(void *context, size_t worker)
{
    const Batches *batches = context;
    return batches->fetch(batches->context, worker);
}

static void make_batch(void *context, size_t worker)
{
    const Batches *batches = context;
    WriterLane *lane = &batches->lanes[worker];
    lane->text.len = 0;
    batches->write(batches->context, worker, &lane->text);
    lane->packed = output_pack(batches->output, buf_view(&lane->text), &lane->scratch);
}

static void commit_batch(void *context, size_t worker)
{
    const Batches *batches = context;
    output_write_packed(batches->output, batches->lanes[worker].packed);
}

void write_batches(Output *output, bool (*fetch)(void *, size_t),
                   void (*write)(void *, size_t, Buf *), void *context)
{
    static const Stage STAGES[] = {{make_batch, false}, {commit_batch, true}};
    WriterLane *lanes = xcalloc_aligned(thread_count(), sizeof *lanes);
    pipeline_run(fetch_batch, STAGES, COUNT_OF(STAGES),
                 &(Batches){output, fetch, write, context, lanes});
    for (size_t i = 0; i < thread_count(); i++) {
        buf_free(&lanes[i].text);
        buf_free(&lanes[i].scratch);
    }
    free(lanes);
}

typedef struct {
    size_t count, step;
    void (*write)(void *, size_t, size_t, Buf *);
    void *context;
    size_t next, firsts[MAX_THREADS];
} Items;

static bool fetch_items(void *context, size_t worker)
{
    Items *items = context;
    items->firsts[worker] = items->next;
    items->next += items->step;
    return items->firsts[worker] < items->count;
}

static void make_items(void *context, size_t worker, Buf *out)
{
    const Items *items = context;
    size_t first = items->firsts[worker];
    items->write(items->context, first, MIN(first + items->step, items->count), out);
}

void write_items(Output *output, size_t count, size_t step,
                 void (*write)(void *, size_t, size_t, Buf *), void *context)
{
    write_batches(output, fetch_items, make_items,
                  &(Items){.count = count, .step = step, .write = write, .context = context});
}
