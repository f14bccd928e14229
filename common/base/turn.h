/* A number that threads wait for. Waking a sleeping thread takes longer than many a parallel loop,
 * so a wait polls for a moment first, giving way to any other process. */
#ifndef IGSIEVE_BASE_TURN_H
#define IGSIEVE_BASE_TURN_H

#include <pthread.h>
#include <stdatomic.h>
#include <stddef.h>

typedef struct {
    _Alignas(64) atomic_size_t now;
    pthread_mutex_t lock;
    pthread_cond_t changed;
} Turn;

#define FIRST_TURN ((Turn){0, PTHREAD_MUTEX_INITIALIZER, PTHREAD_COND_INITIALIZER})

void turn_await(Turn *turn, size_t awaited);
void turn_set(Turn *turn, size_t now);

#endif
