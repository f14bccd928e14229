/* All threading: a parallel loop and an ordered pipeline. Both number their workers from 0 to
 * thread_count() - 1, so callers keep scratch space in an array. */
#ifndef IGSIEVE_BASE_THREADS_H
#define IGSIEVE_BASE_THREADS_H

#include <stdbool.h>
#include <stddef.h>

enum { MAX_THREADS = 1024 };

void threads_set(size_t count); /* 0: the CPUs this process may use */
size_t thread_count(void);

/* Calls body(context, item, worker) for each item in [0, count), in no fixed order. A call costs a
 * few microseconds, and taking an item one atomic add. Inside a loop that threads already
 * share, it runs on its caller alone, as worker 0. */
void parallel_for(size_t count, void (*body)(void *context, size_t item, size_t worker),
                  void *context);

typedef struct {
    void (*run)(void *context, size_t worker);
    bool ordered; /* one batch at a time, in the order they were fetched */
} Stage;

enum { MAX_STAGES = 8 };

/* Each worker fetches a batch (one worker at a time) and takes it through every stage, until
 * `fetch` returns false. If several batches fail, the earliest one's message is shown. */
void pipeline_run(bool (*fetch)(void *context, size_t worker), const Stage *stages, size_t n_stages,
                  void *context);

#endif
