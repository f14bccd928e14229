#include "base/threads.h"

#include "base/diag.h"
#include "base/mem.h"

#include <pthread.h>
#include <sched.h>
#include <simde/x86/sse2.h>
#include <stdatomic.h>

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

/* A number that threads wait for. */
typedef struct {
    _Alignas(64) atomic_size_t now;
    pthread_mutex_t lock;
    pthread_cond_t changed;
} Turn;

#define FIRST_TURN ((Turn){0, PTHREAD_MUTEX_INITIALIZER, PTHREAD_COND_INITIALIZER})

static void turn_await(Turn *turn, size_t awaited)
{
    pthread_mutex_lock(&turn->lock);
    while (turn->now != awaited)
        pthread_cond_wait(&turn->changed, &turn->lock);
    pthread_mutex_unlock(&turn->lock);
}

/* Polls for some 60 microseconds first. Iterative methods start a loop every few hundred, and
 * waking a thread twice for each would cost them a tenth. */
static void turn_await_soon(Turn *turn, size_t awaited)
{
    enum { POLLS = 3000 };
    for (int poll = 0; poll < POLLS; poll++) {
        if (turn->now == awaited)
            return;
        simde_mm_pause();
    }
    turn_await(turn, awaited);
}

static void turn_set(Turn *turn, size_t now)
{
    pthread_mutex_lock(&turn->lock);
    turn->now = now;
    pthread_mutex_unlock(&turn->lock);
    pthread_cond_broadcast(&turn->changed);
}

typedef void Work(void *shared, size_t worker);

enum { IDLE, OFFERED, BUSY };

/* A thread that lasts as long as the program, and waits between jobs. */
typedef struct Helper {
    Turn state;
    Work *work;
    void *shared;
    size_t worker;
    struct Helper *next; /* among the spare ones, or those of one job */
} Helper;

static pthread_mutex_t spares_lock = PTHREAD_MUTEX_INITIALIZER;
static Helper *spares;

/* An offer is either taken up by the helper or withdrawn by its maker. */
static bool settle_offer(Helper *helper, size_t state)
{
    size_t offered = OFFERED;
    return atomic_compare_exchange_strong(&helper->state.now, &offered, state);
}

static _Noreturn void *help(void *argument)
{
    for (Helper *helper = argument;;) {
        turn_await_soon(&helper->state, OFFERED);
        if (settle_offer(helper, BUSY)) {
            helper->work(helper->shared, helper->worker);
            turn_set(&helper->state, IDLE);
        }
    }
}

/* NULL if the system refuses another thread. */
static Helper *hire(void)
{
    pthread_mutex_lock(&spares_lock);
    Helper *helper = spares;
    spares = helper ? helper->next : NULL;
    pthread_mutex_unlock(&spares_lock);
    if (helper)
        return helper;
    helper = xcalloc_aligned(1, sizeof *helper);
    helper->state = FIRST_TURN;
    pthread_t thread;
    if (pthread_create(&thread, NULL, help, helper) == 0)
        return helper;
    free(helper);
    return NULL;
}

static void release(Helper *helper)
{
    if (!settle_offer(helper, IDLE))
        turn_await_soon(&helper->state, IDLE);
    pthread_mutex_lock(&spares_lock);
    helper->next = spares;
    spares = helper;
    pthread_mutex_unlock(&spares_lock);
}

/* Worker 0 is the calling thread. Workers take their own work, so one that is refused or late only
 * makes the others do more. */
static void run_workers(size_t count, Work *work, void *shared)
{
    Helper *hired = NULL, *helper = NULL;
    for (size_t worker = 1; worker < count && (helper = hire()); worker++) {
        helper->work = work;
        helper->shared = shared;
        helper->worker = worker;
        helper->next = hired;
        hired = helper;
        turn_set(&helper->state, OFFERED);
    }
    work(shared, 0);
    while ((helper = hired)) {
        hired = helper->next;
        release(helper);
    }
}

typedef struct {
    void (*body)(void *, size_t, size_t);
    void *context;
    size_t count;
    atomic_size_t next;
} SharedLoop;

static _Thread_local bool in_shared_loop;

static void loop_worker(void *shared, size_t worker)
{
    SharedLoop *loop = shared;
    in_shared_loop = true;
    for (size_t item; (item = atomic_fetch_add(&loop->next, 1)) < loop->count;)
        loop->body(loop->context, item, worker);
    in_shared_loop = false;
}

void parallel_for(size_t count, void (*body)(void *, size_t, size_t), void *context)
{
    SharedLoop loop = {.body = body, .context = context, .count = count};
    if (MIN(n_threads, count) > 1 && !in_shared_loop)
        run_workers(MIN(n_threads, count), loop_worker, &loop);
    else
        for (size_t item = 0; item < count; item++)
            body(context, item, 0);
}

typedef struct {
    /* The next batch to be fetched, to enter each ordered stage, and to finish. */
    Turn fetching, entering[MAX_STAGES], finishing;
    atomic_size_t n_batches;
    bool exhausted;

    bool (*fetch)(void *, size_t);
    const Stage *stages;
    size_t n_stages;
    void *context;
} Pipeline;

typedef struct {
    Pipeline *pipeline;
    size_t number;
} PipelineBatch;

static void await_earlier_batches(void *argument)
{
    const PipelineBatch *batch = argument;
    turn_await(&batch->pipeline->finishing, batch->number);
}

static bool fetch_batch(PipelineBatch *batch, size_t worker)
{
    Pipeline *pipeline = batch->pipeline;
    batch->number = atomic_fetch_add(&pipeline->n_batches, 1);
    turn_await(&pipeline->fetching, batch->number);
    bool fetched = !pipeline->exhausted && pipeline->fetch(pipeline->context, worker);
    pipeline->exhausted = !fetched;
    turn_set(&pipeline->fetching, batch->number + 1);
    return fetched;
}

static void pipeline_worker(void *shared, size_t worker)
{
    Pipeline *pipeline = shared;
    PipelineBatch batch = {.pipeline = pipeline};
    if (n_threads > 1)
        diag_set_gate(await_earlier_batches, &batch);
    while (fetch_batch(&batch, worker)) {
        for (size_t i = 0; i < pipeline->n_stages; i++) {
            const Stage *stage = &pipeline->stages[i];
            if (stage->ordered)
                turn_await(&pipeline->entering[i], batch.number);
            stage->run(pipeline->context, worker);
            if (stage->ordered)
                turn_set(&pipeline->entering[i], batch.number + 1);
        }
        await_earlier_batches(&batch);
        turn_set(&pipeline->finishing, batch.number + 1);
    }
    if (n_threads > 1)
        diag_set_gate(NULL, NULL);
}

void pipeline_run(bool (*fetch)(void *, size_t), const Stage *stages, size_t n_stages,
                  void *context)
{
    Pipeline pipeline = {.fetch = fetch,
                         .stages = stages,
                         .n_stages = n_stages,
                         .context = context,
                         .fetching = FIRST_TURN,
                         .finishing = FIRST_TURN};
    for (size_t i = 0; i < n_stages; i++)
        pipeline.entering[i] = FIRST_TURN;
    run_workers(n_threads, pipeline_worker, &pipeline);
}
