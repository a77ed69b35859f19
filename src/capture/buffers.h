/* The memory that a context's kernels write to. Each kind is allocated once a kernel needs it. Every call needs the
 * context to be current, and one thread at a time may make them. */
#ifndef WCLK_CAPTURE_BUFFERS_H
#define WCLK_CAPTURE_BUFFERS_H

#include "capture/drain.h"

typedef struct wclk_buffers {
    wclk_module_control control; /* what a module is told, but for its attachment; `hold` is the owner's to set */
    uint32_t uses;               /* a bit for each WCLK_SITE_ use that has what it needs */
    bool was_released;
    uint64_t arena_bytes;
    CUdeviceptr arenas[WCLK_ARENA_KINDS];
    _Atomic uint64_t held_bytes; /* what wclk_buffers_release would free; any thread may read it */
    atomic_bool has_tables;      /* of histograms; and this */
    wclk_pinned flight_table;
} wclk_buffers;

/* Checks the settings against the free memory, and allocates nothing. */
wclk_status wclk_buffers_init(wclk_buffers *buffers, const wclk_settings *settings);

/* Allocates what kernels of this WCLK_SITE_ use need, unless that has been done. */
wclk_status wclk_buffers_provide(wclk_buffers *buffers, wclk_drain *drain, uint32_t use);

/* Moves the histogram tables, if there are any, to the recording. What a running kernel adds meanwhile may be lost. */
wclk_status wclk_buffers_take_tables(wclk_buffers *buffers, wclk_drain *drain);

/* Frees the device memory, after a pass that was still. What is provided later is sized by what is free then. */
wclk_status wclk_buffers_release(wclk_buffers *buffers, wclk_drain *drain);

/* After the drain has stopped. With `has_context` it waits for the device. */
void wclk_buffers_free(wclk_buffers *buffers, bool has_context);

#endif
