#ifndef WCLK_CAPTURE_THREAD_H
#define WCLK_CAPTURE_THREAD_H

#include "capture/host_clock.h"

#include <pthread.h>
#include <signal.h>

/* As pthread_create, but the thread takes no signal, so that it cannot steal one that the program waits for. */
static inline int wclk_start_thread(pthread_t *thread, void *(*run)(void *), void *argument) {
    sigset_t all;
    sigset_t before;
    (void)sigfillset(&all);
    (void)pthread_sigmask(SIG_SETMASK, &all, &before);
    int error = pthread_create(thread, NULL, run, argument);
    (void)pthread_sigmask(SIG_SETMASK, &before, NULL);
    return error;
}

/* A condition whose waits end at a time of wclk_host_ns. */
static inline void wclk_condition_init(pthread_cond_t *condition) {
    pthread_condattr_t monotonic;
    (void)pthread_condattr_init(&monotonic);
    (void)pthread_condattr_setclock(&monotonic, CLOCK_MONOTONIC);
    (void)pthread_cond_init(condition, &monotonic);
    (void)pthread_condattr_destroy(&monotonic);
}

static inline void wclk_condition_wait(pthread_cond_t *condition, pthread_mutex_t *lock, uint64_t until_host_ns) {
    const struct timespec until = wclk_timespec_of(until_host_ns);
    (void)pthread_cond_timedwait(condition, lock, &until);
}

#endif
