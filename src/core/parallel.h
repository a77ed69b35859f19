/* Runs one function on several threads. */
#ifndef WCLK_CORE_PARALLEL_H
#define WCLK_CORE_PARALLEL_H

#include "core/status.h"

#include <stddef.h>

enum { WCLK_MOST_THREADS = 16 };

static inline size_t wclk_threads_for(size_t work, size_t work_per_thread, size_t most) {
    return work / work_per_thread + 1 < most ? work / work_per_thread + 1 : most;
}

/* Threads that start when they are first needed, with the caller's signal mask, and sleep between runs. One thread at a
 * time may use it, and a forked child starts threads of its own. */
typedef struct wclk_thread_pool wclk_thread_pool;

/* NULL if memory ran out, which freeing accepts. */
wclk_thread_pool *wclk_thread_pool_new(void);
void wclk_thread_pool_free(wclk_thread_pool *pool);

/* Calls `work` once for each of `count` items, at most WCLK_MOST_THREADS, the first on this thread. Gives the first
 * failure, with its message. */
wclk_status wclk_thread_pool_run(wclk_thread_pool *pool, wclk_status (*work)(void *item), void *items, size_t count,
                                 size_t item_bytes);

#endif
