/* Turns an SM's warps into batches of timed spans. */
#ifndef WCLK_RING_EMIT_H
#define WCLK_RING_EMIT_H

#include "ring/launches.h"
#include "ring/splits.h"

/* One thread's. Zeroed at first, then used for one SM after another. */
typedef struct wclk_emitter {
    WCLK_ARRAY(wclk_timed_span) spans;
    wclk_pair_list chosen_pairs;
    wclk_split_counts split_counts;
} wclk_emitter;

/* Adds what it sets aside to the SM's losses, and flags those warps. */
wclk_status wclk_emit_sm(wclk_emitter *emitter, wclk_sm *sm, uint32_t device, uint32_t number, const wclk_sink *sink);

void wclk_emitter_free(wclk_emitter *emitter);

#endif
