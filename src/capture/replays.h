/* When each launch of a graph ended. Its kernels have the same grid ids every time, so the rings do not always show
 * that. Any thread may call these, with the context current. */
#ifndef WCLK_CAPTURE_REPLAYS_H
#define WCLK_CAPTURE_REPLAYS_H

#include "capture/clock_sync.h"

enum { WCLK_REPLAY_EVENTS = 4096 };

/* Zeroed but for its lock, it knows of none. */
typedef struct wclk_replays {
    /* Among those who record. Recording waits while a stream's queue is full, so the reader does without. */
    pthread_mutex_t lock;
    atomic_bool has_unknown_graphs;
    atomic_bool lacks_ends; /* a kernel may have been replayed with no end marked before it */
    atomic_bool is_in_graph[WCLK_KERNEL_NUMBERS];
    _Atomic uint64_t launch_calls; /* as in the hints */
    CUevent events[WCLK_REPLAY_EVENTS];
    _Atomic uint64_t recorded;
    _Atomic uint64_t read;
    WCLK_ARRAY(uint64_t) ends_ns; /* the reader's alone */
} wclk_replays;

/* Right after a graph's launch, if no other marked work can overlap it. Gives the event, or NULL if it was passed over,
 * as it is with too many unread. */
CUevent wclk_replays_mark_end(wclk_replays *replays, CUstream stream);

/* What is known without the driver. */
static inline wclk_replay_hints wclk_replays_known(const wclk_replays *replays) {
    return (wclk_replay_hints){.is_in_graph = replays->has_unknown_graphs ? NULL : replays->is_in_graph};
}

/* For one thread, after it has copied the rings. What it gives lasts until its next call. */
wclk_replay_hints wclk_replays_read(wclk_replays *replays, wclk_clock_syncer *syncer, uint64_t tick_ns);

void wclk_replays_free(wclk_replays *replays, bool has_context);

#endif
