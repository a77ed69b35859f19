/* A thread that does one job when it is woken, and at intervals. It starts at the first waking. */
#ifndef WCLK_CAPTURE_TIMERS_FLUSH_THREAD_H
#define WCLK_CAPTURE_TIMERS_FLUSH_THREAD_H

#include <pthread.h>
#include <stdbool.h>
#include <sys/types.h>

typedef struct wclk_flush_thread {
    void (*job)(void *context);
    void *context;
    pid_t process;
    pthread_mutex_t lock; /* guards the rest; never held during the job */
    pthread_cond_t woken;
    pthread_t thread;
    bool is_running;
    bool has_work;
    bool is_stopping;
} wclk_flush_thread;

void wclk_flush_thread_open(wclk_flush_thread *flusher, void (*job)(void *context), void *context);

/* A forked child has no flusher, and locks that the parent's threads held stay held in it. */
bool wclk_flush_thread_is_in_child(const wclk_flush_thread *flusher);

/* Never waits for the job. If no thread can be started, the next call tries again. */
void wclk_flush_thread_wake(wclk_flush_thread *flusher);

/* Waits for a job that is under way. */
void wclk_flush_thread_close(wclk_flush_thread *flusher);

#endif
