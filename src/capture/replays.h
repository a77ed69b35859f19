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
    _Atomic uint64_t launch_calls;                         /* as in the hints */
    _Atomic uint64_t binned_launches[WCLK_KERNEL_NUMBERS]; /* as in a wclk_bins_image */
    CUevent events[WCLK_REPLAY_EVENTS];
    _Atomic uint64_t recorded;
    _Atomic uint64_t read;
    _Atomic uint64_t shared_ends;   /* the unread events below this number may lie within launches of other streams */
    WCLK_ARRAY(wclk_boundary) ends; /* the reader's alone */
} wclk_replays;

/* Right after a graph's launch, if no earlier marked work can overlap it. Gives the event, or NULL if it was passed
 * over, as it is with too many unread. */
CUevent wclk_replays_mark_end(wclk_replays *replays, CUstream stream);

/* Call the first before a marked launch that does not wait for the ends that are marked, and the second once all
 * launches are over. */
static inline void wclk_replays_begin_overlap(wclk_replays *replays) {
    replays->shared_ends = UINT64_MAX;
}

static inline void wclk_replays_end_overlap(wclk_replays *replays) {
    replays->shared_ends = replays->recorded;
}

/* What is known without the driver. */
static inline wclk_replay_hints wclk_replays_known(const wclk_replays *replays) {
    return (wclk_replay_hints){.is_in_graph = replays->has_unknown_graphs ? NULL : replays->is_in_graph};
}

/* For one thread, after it has copied the rings. What it gives lasts until its next call. */
wclk_replay_hints wclk_replays_read(wclk_replays *replays, wclk_clock_syncer *syncer, uint64_t tick_ns);

void wclk_replays_free(wclk_replays *replays, bool has_context);

#endif
