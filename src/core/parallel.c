#include "core/parallel.h"

#include <pthread.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

typedef struct task {
    wclk_thread_pool *pool;
    wclk_status (*work)(void *item); /* NULL once it has been done */
    void *item;
    pthread_t thread;
    wclk_status status;
    char message[512]; /* a failure's, which would otherwise stay with the thread */
} task;

struct wclk_thread_pool {
    pthread_mutex_t lock;
    pthread_cond_t has_work;
    pthread_cond_t has_done;
    task tasks[WCLK_MOST_THREADS]; /* the first is the caller's, and the next `thread_count` have threads */
    size_t thread_count;
    size_t unfinished_tasks;
    pid_t process; /* that has the threads */
    bool is_ending;
};

static void run(task *self) {
    self->status = self->work(self->item);
    if (self->status != WCLK_OK)
        (void)snprintf(self->message, sizeof self->message, "%s", wclk_error_message());
}

static void *serve(void *argument) {
    task *self = argument;
    wclk_thread_pool *pool = self->pool;
    (void)pthread_mutex_lock(&pool->lock);
    while (!pool->is_ending) {
        if (!self->work) {
            (void)pthread_cond_wait(&pool->has_work, &pool->lock);
            continue;
        }
        (void)pthread_mutex_unlock(&pool->lock);
        run(self);
        (void)pthread_mutex_lock(&pool->lock);
        self->work = NULL;
        if (--pool->unfinished_tasks == 0)
            (void)pthread_cond_signal(&pool->has_done);
    }
    (void)pthread_mutex_unlock(&pool->lock);
    return NULL;
}

static void start_afresh(wclk_thread_pool *pool) {
    *pool = (wclk_thread_pool){PTHREAD_MUTEX_INITIALIZER, PTHREAD_COND_INITIALIZER, PTHREAD_COND_INITIALIZER,
                               .process = getpid()};
    for (size_t i = 0; i < WCLK_MOST_THREADS; i++)
        pool->tasks[i].pool = pool;
}

/* A forked child would wait for its parent's threads for ever. */
static void forget_parents_threads(wclk_thread_pool *pool) {
    if (pool->process != getpid())
        start_afresh(pool);
}

wclk_thread_pool *wclk_thread_pool_new(void) {
    wclk_thread_pool *pool = malloc(sizeof *pool);
    if (pool)
        start_afresh(pool);
    return pool;
}

void wclk_thread_pool_free(wclk_thread_pool *pool) {
    if (!pool)
        return;
    forget_parents_threads(pool);
    (void)pthread_mutex_lock(&pool->lock);
    pool->is_ending = true;
    (void)pthread_mutex_unlock(&pool->lock);
    (void)pthread_cond_broadcast(&pool->has_work);
    for (size_t i = 1; i <= pool->thread_count; i++)
        (void)pthread_join(pool->tasks[i].thread, NULL);
    free(pool);
}

static bool add_thread(wclk_thread_pool *pool) {
    task *next = &pool->tasks[pool->thread_count + 1];
    const bool is_started = pthread_create(&next->thread, NULL, serve, next) == 0;
    pool->thread_count += is_started;
    return is_started;
}

/* Tasks for which no thread can be started fall to the caller. */
wclk_status wclk_thread_pool_run(wclk_thread_pool *pool, wclk_status (*work)(void *item), void *items, size_t count,
                                 size_t item_bytes) {
    forget_parents_threads(pool);
    (void)pthread_mutex_lock(&pool->lock);
    for (size_t i = 0; i < count; i++) {
        pool->tasks[i].work = work;
        pool->tasks[i].item = (char *)items + i * item_bytes;
    }
    pool->unfinished_tasks = count;
    (void)pthread_mutex_unlock(&pool->lock);
    if (count > 1)
        (void)pthread_cond_broadcast(&pool->has_work);
    while (pool->thread_count + 1 < count && add_thread(pool))
        continue;
    size_t own = 0;
    for (size_t i = 0; i < count; i++) {
        if (i == 0 || i > pool->thread_count) {
            run(&pool->tasks[i]);
            pool->tasks[i].work = NULL;
            own++;
        }
    }
    (void)pthread_mutex_lock(&pool->lock);
    for (pool->unfinished_tasks -= own; pool->unfinished_tasks > 0;)
        (void)pthread_cond_wait(&pool->has_done, &pool->lock);
    (void)pthread_mutex_unlock(&pool->lock);
    for (const task *one = pool->tasks; one < pool->tasks + count; one++)
        if (one->status != WCLK_OK)
            return wclk_fail(one->status, "%s", one->message);
    return WCLK_OK;
}
