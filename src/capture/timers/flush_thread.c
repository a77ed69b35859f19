#include "capture/timers/flush_thread.h"

#include "capture/host_clock.h"
#include "capture/thread.h"

#include <unistd.h>

enum { INTERVAL_NS = 250000000 };

static void *work(void *context) {
    wclk_flush_thread *flusher = context;
    (void)pthread_mutex_lock(&flusher->lock);
    while (!flusher->is_stopping) {
        flusher->has_work = false;
        (void)pthread_mutex_unlock(&flusher->lock);
        flusher->job(flusher->context);
        const uint64_t due_ns = wclk_host_ns() + INTERVAL_NS;
        (void)pthread_mutex_lock(&flusher->lock);
        if (!flusher->has_work && !flusher->is_stopping)
            wclk_condition_wait(&flusher->woken, &flusher->lock, due_ns);
    }
    (void)pthread_mutex_unlock(&flusher->lock);
    return NULL;
}

void wclk_flush_thread_open(wclk_flush_thread *flusher, void (*job)(void *context), void *context) {
    *flusher =
        (wclk_flush_thread){.job = job, .context = context, .process = getpid(), .lock = PTHREAD_MUTEX_INITIALIZER};
    wclk_condition_init(&flusher->woken);
}

bool wclk_flush_thread_is_in_child(const wclk_flush_thread *flusher) {
    return getpid() != flusher->process;
}

void wclk_flush_thread_wake(wclk_flush_thread *flusher) {
    if (wclk_flush_thread_is_in_child(flusher))
        return;
    (void)pthread_mutex_lock(&flusher->lock);
    flusher->has_work = true;
    flusher->is_running = flusher->is_running || wclk_start_thread(&flusher->thread, work, flusher) == 0;
    (void)pthread_cond_signal(&flusher->woken);
    (void)pthread_mutex_unlock(&flusher->lock);
}

void wclk_flush_thread_close(wclk_flush_thread *flusher) {
    if (wclk_flush_thread_is_in_child(flusher))
        return;
    (void)pthread_mutex_lock(&flusher->lock);
    flusher->is_stopping = true;
    (void)pthread_mutex_unlock(&flusher->lock);
    (void)pthread_cond_signal(&flusher->woken);
    if (flusher->is_running)
        (void)pthread_join(flusher->thread, NULL);
    (void)pthread_cond_destroy(&flusher->woken);
}
