#include "base/threads.h"

#include "base/diag.h"
#include "base/mem.h"

#include <pthread.h>
#include <sched.h>
#include <stdatomic.h>
#include <string.h>

static size_t n_threads = 1;

void threads_set(size_t count)
{
    cpu_set_t allowed;
    if (count == 0 && sched_getaffinity(0, sizeof allowed, &allowed) == 0)
        count = (size_t)CPU_COUNT(&allowed);
    n_threads = MAX(MIN(count, MAX_THREADS), 1);
}

size_t thread_count(void)
{
    return n_threads;
}

typedef struct {
    pthread_t thread;
    void *shared;
    size_t number;
    size_t batch; /* the pipeline batch in hand */
} Worker;

/* Worker 0 is the calling thread. Workers take their own work, so a thread that the system
 * refuses only makes the others do more. */
static void run_workers(size_t count, void *(*work)(void *worker), void *shared)
{
    Worker *workers = xcalloc(MAX(count, 1), sizeof *workers);
    size_t started = 1;
    for (; started < count; started++) {
        workers[started] = (Worker){.shared = shared, .number = started};
        if (pthread_create(&workers[started].thread, NULL, work, &workers[started]) != 0)
            break;
    }
    workers[0].shared = shared;
    work(&workers[0]);
    for (size_t i = 1; i < started; i++)
        pthread_join(workers[i].thread, NULL);
    free(workers);
}

typedef struct {
    void (*body)(void *, size_t, size_t);
    void *context;
    size_t count;
    atomic_size_t next;
} Loop;

static void *loop_worker(void *argument)
{
    const Worker *worker = argument;
    Loop *loop = worker->shared;
    for (size_t item; (item = atomic_fetch_add(&loop->next, 1)) < loop->count;)
        loop->body(loop->context, item, worker->number);
    return NULL;
}

void parallel_for(size_t count, void (*body)(void *, size_t, size_t), void *context)
{
    Loop loop = {.body = body, .context = context, .count = count};
    run_workers(MIN(n_threads, count), loop_worker, &loop);
}

typedef struct {
    bool (*fetch)(void *, size_t);
    const Stage *stages;
    size_t n_stages;
    void *context;

    pthread_mutex_t fetching; /* guards the two fields below */
    size_t n_fetched;
    bool exhausted;

    pthread_mutex_t lock;
    pthread_cond_t turn_changed;
    size_t turn[MAX_STAGES]; /* the next batch to enter each ordered stage */
    size_t n_finished;
} Pipeline;

static void await_turn(Pipeline *pipeline, const size_t *turn, size_t batch)
{
    pthread_mutex_lock(&pipeline->lock);
    while (*turn != batch)
        pthread_cond_wait(&pipeline->turn_changed, &pipeline->lock);
    pthread_mutex_unlock(&pipeline->lock);
}

static void pass_turn(Pipeline *pipeline, size_t *turn)
{
    pthread_mutex_lock(&pipeline->lock);
    ++*turn;
    pthread_mutex_unlock(&pipeline->lock);
    pthread_cond_broadcast(&pipeline->turn_changed);
}

static void await_earlier_batches(void *argument)
{
    const Worker *worker = argument;
    Pipeline *pipeline = worker->shared;
    await_turn(pipeline, &pipeline->n_finished, worker->batch);
}

static bool fetch_batch(Pipeline *pipeline, Worker *worker)
{
    pthread_mutex_lock(&pipeline->fetching);
    worker->batch = pipeline->n_fetched++;
    bool fetched = !pipeline->exhausted && pipeline->fetch(pipeline->context, worker->number);
    pipeline->exhausted = !fetched;
    pthread_mutex_unlock(&pipeline->fetching);
    return fetched;
}

static void *pipeline_worker(void *argument)
{
    Worker *worker = argument;
    Pipeline *pipeline = worker->shared;
    if (n_threads > 1)
        diag_set_gate(await_earlier_batches, worker);
    while (fetch_batch(pipeline, worker)) {
        for (size_t i = 0; i < pipeline->n_stages; i++) {
            const Stage *stage = &pipeline->stages[i];
            if (stage->ordered)
                await_turn(pipeline, &pipeline->turn[i], worker->batch);
            stage->run(pipeline->context, worker->number);
            if (stage->ordered)
                pass_turn(pipeline, &pipeline->turn[i]);
        }
        await_earlier_batches(worker);
        pass_turn(pipeline, &pipeline->n_finished);
    }
    if (n_threads > 1)
        diag_set_gate(NULL, NULL);
    return NULL;
}

void pipeline_run(bool (*fetch)(void *, size_t), const Stage *stages, size_t n_stages,
                  void *context)
{
    Pipeline pipeline = {.fetch = fetch,
                         .stages = stages,
                         .n_stages = n_stages,
                         .context = context,
                         .fetching = PTHREAD_MUTEX_INITIALIZER,
                         .lock = PTHREAD_MUTEX_INITIALIZER,
                         .turn_changed = PTHREAD_COND_INITIALIZER};
    run_workers(n_threads, pipeline_worker, &pipeline);
}
