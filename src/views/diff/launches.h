/* Each launch of a scan: its place among its kernel's, its time and its tail. */
#ifndef WCLK_VIEWS_DIFF_LAUNCHES_H
#define WCLK_VIEWS_DIFF_LAUNCHES_H

#include "core/array.h"
#include "core/map.h"
#include "core/span.h"

enum { WCLK_MAX_DIFF_LAUNCHES = 1 << 22 };

typedef struct wclk_seen_launch {
    uint64_t ns;      /* WCLK_UNKNOWN_64 in a CSV, and until it has ended */
    uint64_t tail_ns; /* from the first SM's last exit to the last SM's; WCLK_UNKNOWN_64 until it is closed */
    struct wclk_sm_exits *exits;
    uint32_t warps_left;
    uint32_t kernel;
    uint32_t ordinal; /* among its kernel's */
    bool has_spans;
    bool is_closed;
} wclk_seen_launch;

/* A zeroed one is empty. */
typedef struct wclk_launch_times {
    WCLK_ARRAY(wclk_seen_launch) seen;
    WCLK_ARRAY(uint32_t) counts; /* for each kernel */
    wclk_map index;
    size_t open;
} wclk_launch_times;

/* Adds the launch if it is new. The pointer lasts until the next call. */
wclk_status wclk_launch_times_find(wclk_launch_times *launches, const wclk_track *track, uint32_t kernel,
                                   wclk_seen_launch **found);

/* Takes each stage of a launch. */
wclk_status wclk_launch_times_add(wclk_launch_times *launches, const wclk_launch *launch);

/* For tails: takes each of the launch's batches that has spans. */
wclk_status wclk_launch_times_add_exit(wclk_launch_times *launches, wclk_seen_launch *launch, const wclk_batch *batch);

/* Works out the tails that are not known yet. */
void wclk_launch_times_close(wclk_launch_times *launches);
void wclk_launch_times_free(wclk_launch_times *launches);

#endif
