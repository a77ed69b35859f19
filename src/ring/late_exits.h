/* Warps that lost their slots before they left. A pre-empted one's exit comes later, from another slot or SM, and its
 * launch needs that for its end. */
#ifndef WCLK_RING_LATE_EXITS_H
#define WCLK_RING_LATE_EXITS_H

#include "ring/arena.h"
#include "ring/sites.h"

typedef struct wclk_late_exit {
    const wclk_kernel_sites *kernel;
    uint16_t grid;
    uint32_t pieces; /* of its warp that were ended without it */
    uint64_t ns;     /* by globaltimer, which all SMs share */
} wclk_late_exit;

typedef WCLK_ARRAY(wclk_late_exit) wclk_late_exits;

/* Whether its warp is absent, or was the last to come back. */
bool wclk_has_been_absent(const wclk_slot_state *slot, const wclk_claim *claim);

/* A piece of the warp has been ended without its owner's exit. */
void wclk_note_absent_warp(wclk_slot_state *slot, wclk_warp_id id, uint64_t start_cycles);

/* Its owner's exit has come. Gives how many such pieces there were. */
uint32_t wclk_take_absent_warp(wclk_slot_state *slot, wclk_warp_id id, uint64_t entry_cycles);

#endif
