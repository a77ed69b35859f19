/* One slot, while a pass joins its runs into warps. Private to warp_run.c and its helpers. */
#ifndef WCLK_RING_SLOT_SCAN_H
#define WCLK_RING_SLOT_SCAN_H

#include "core/order.h"
#include "ring/warp_run.h"

enum { WCLK_MOST_OPEN_WARPS = 8 }; /* only nested WCLK_KERNELs make more than one */

typedef struct slot_scan {
    const wclk_scan *scan;
    wclk_sm_scanner *scanner;
    wclk_sm *sm;
    wclk_arena *arena;
    wclk_slot_state *slot;
    uint8_t number;
    wclk_run_finder finder;
    uint64_t limit_cycles; /* a warp that entered later waits for the next pass */
    bool has_newcomer;     /* the slot shows a running warp that has not been taken in */
    size_t open[WCLK_MOST_OPEN_WARPS];
    size_t open_count;
    size_t absent[WCLK_ABSENT_WARPS + 1];
    size_t absent_count;
} slot_scan;

static inline wclk_warp_run *open_warp(const slot_scan *s, size_t i) {
    return &s->sm->warps.items[s->open[i]];
}

static inline wclk_warp_run *absent_warp(const slot_scan *s, size_t i) {
    return &s->sm->warps.items[s->absent[i]];
}

static inline bool is_last_look(const slot_scan *s) {
    return s->scan->is_still || s->scan->is_final;
}

static inline void note_unseen_warp(wclk_sm *sm, uint64_t before_cycles) {
    sm->unseen_before_cycles = wclk_max(sm->unseen_before_cycles, before_cycles);
}

#endif
