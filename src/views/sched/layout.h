/* The warps that pass the filters, by SM, because cycle counters can be compared only within one SM. */
#ifndef WCLK_VIEWS_SCHED_LAYOUT_H
#define WCLK_VIEWS_SCHED_LAYOUT_H

#include "core/order.h"
#include "views/sched/sched.h"

typedef struct wclk_extent {
    uint64_t start_cycles;
    uint64_t end_cycles;
    uint64_t start_ns; /* these two mean nothing unless the layout has a timeline */
    uint64_t end_ns;
} wclk_extent;

#define WCLK_NO_EXTENT ((wclk_extent){UINT64_MAX, 0, UINT64_MAX, 0})

static inline void wclk_extent_join(wclk_extent *into, const wclk_extent *from) {
    into->start_cycles = from->start_cycles < into->start_cycles ? from->start_cycles : into->start_cycles;
    into->end_cycles = from->end_cycles > into->end_cycles ? from->end_cycles : into->end_cycles;
    into->start_ns = from->start_ns < into->start_ns ? from->start_ns : into->start_ns;
    into->end_ns = from->end_ns > into->end_ns ? from->end_ns : into->end_ns;
}

typedef struct wclk_layout_launch {
    uint64_t number;
    uint32_t device;
    uint32_t kernel;
    bool lacks_end; /* the recording says so, perhaps because it lost warps */
    bool has_partial_warp;
} wclk_layout_launch;

typedef struct wclk_layout_warp {
    wclk_extent extent;
    uint32_t launch; /* an index of the layout's launches */
    uint32_t block;
    uint32_t warp;
    uint32_t slot;
    uint32_t scheduler;
    uint32_t block_index; /* of its SM's blocks */
    uint32_t arrival;     /* its index before the warps were sorted */
    bool has_lifetime;
    bool is_partial; /* its lifetime lost its start or its end, so it stayed for longer than its extent */
} wclk_layout_warp;

typedef struct wclk_layout_block {
    wclk_extent extent;
    uint32_t launch;
    uint32_t block;
    uint32_t first_warp; /* an index of its SM's warps */
    uint32_t warps;
    bool has_partial_warp;
} wclk_layout_block;

/* One launch's blocks on one SM. */
typedef struct wclk_residency {
    wclk_extent extent;
    uint32_t launch;
    uint32_t first_block;
    uint32_t block_count;
} wclk_residency;

typedef struct wclk_layout_span {
    uint64_t start_cycles;
    uint64_t end_cycles;
    uint32_t section;
    uint32_t warp; /* an index of its SM's warps */
} wclk_layout_span;

typedef struct wclk_layout_sm {
    uint32_t device;
    uint32_t sm;
    uint64_t origin_ns;                     /* the first start on its device */
    WCLK_ARRAY(wclk_residency) residencies; /* by start */
    WCLK_ARRAY(wclk_layout_block) blocks;   /* by launch and block */
    WCLK_ARRAY(wclk_layout_warp) warps;     /* by launch, block and warp */
    WCLK_ARRAY(wclk_layout_span) spans;     /* of marked sections, by section, warp and end */
} wclk_layout_sm;

typedef struct wclk_layout {
    WCLK_ARRAY(wclk_layout_launch) launches;
    WCLK_ARRAY(wclk_layout_sm) sms; /* by device and SM */
    wclk_grids grids;
    uint32_t schedulers; /* one more than the highest that ran a warp */
    int64_t unended_launches;
    bool has_timeline;
    bool has_spans;       /* they were wanted, and were not too many */
    bool lacks_slots;     /* some warp's is not known */
    bool lacks_lifetimes; /* some warp is known only from its first span to its last */
    bool has_partial_warp;
} wclk_layout;

/* Keeps no span if there are over `max_spans`. Free the layout whatever this returns. */
wclk_status wclk_layout_build(wclk_layout *layout, const wclk_recording *recording, const wclk_filter *filter,
                              size_t max_spans, const wclk_progress *progress, wclk_refusal *refusal);
void wclk_layout_free(wclk_layout *layout);

/* The second half of wclk_layout_build: sorts an SM's warps and spans, and makes its blocks and residencies. */
wclk_status wclk_layout_arrange(wclk_layout_sm *sm, bool has_timeline);

/* The index after the SMs that are reported together with sms[first]: its device's, or itself alone. */
size_t wclk_layout_pool_end(const wclk_layout *layout, size_t first, bool per_sm);

#endif
