#include "base/turn.h"

#include <sched.h>

enum { POLLS = 100 }; /* of about half a microsecond each */

void turn_await(Turn *turn, size_t awaited)
{
    for (int poll = 0; poll < POLLS; poll++) {
        if (turn->now == awaited)
            return;
        sched_yield();
    }
    pthread_mutex_lock(&turn->lock);
    while (turn->now != awaited)
        pthread_cond_wait(&turn->changed, &turn->lock);
    pthread_mutex_unlock(&turn->lock);
}

void turn_set(Turn *turn, size_t now)
{
    pthread_mutex_lock(&turn->lock);
    turn->now = now;
    pthread_mutex_unlock(&turn->lock);
    pthread_cond_broadcast(&turn->changed);
}
