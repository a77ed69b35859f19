#include "capture/forks.h"

#include "capture/host_clock.h"
#include "capture/thread.h"

#include <pthread.h>
#include <stdbool.h>

enum { PATIENCE_NS = 1000000000 };

static pthread_rwlock_t lock = PTHREAD_RWLOCK_WRITER_NONRECURSIVE_INITIALIZER_NP;
static _Thread_local bool has_lock;

static void before_fork(void) {
    const struct timespec limit = wclk_timespec_of(wclk_unix_ns() + PATIENCE_NS);
    has_lock = pthread_rwlock_timedwrlock(&lock, &limit) == 0;
}

static void after_fork_in_parent(void) {
    if (has_lock)
        (void)pthread_rwlock_unlock(&lock);
}

static void after_fork_in_child(void) {
    lock = (pthread_rwlock_t)PTHREAD_RWLOCK_WRITER_NONRECURSIVE_INITIALIZER_NP;
}

static void watch_forks(void) {
    (void)pthread_atfork(before_fork, after_fork_in_parent, after_fork_in_child);
}

void wclk_hold_forks(void) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    (void)pthread_once(&once, watch_forks);
    (void)pthread_rwlock_rdlock(&lock);
}

void wclk_release_forks(void) {
    (void)pthread_rwlock_unlock(&lock);
}
