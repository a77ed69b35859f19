/* Warps whose slots others took before all their lanes were seen to leave. Those may have left, by a PTX exit or apart,
 * or have been pre-empted, to send more from another slot or SM. So such a warp ends, but its lifetime waits. */
#ifndef WCLK_RING_ABSENT_WARPS_H
#define WCLK_RING_ABSENT_WARPS_H

#include "ring/slot_scan.h"

/* Gives one up, if the slot has too many. */
void wclk_await_warp(slot_scan *s, wclk_warp_run *warp);

/* The absent warp that records are of, which then runs again; or NULL. `entry_cycles` is 0 if it is not known, and
 * `start_cycles` then stands in for it. */
wclk_warp_run *wclk_take_back_warp(slot_scan *s, wclk_warp_id id, uint64_t entry_cycles, uint64_t start_cycles);

/* This warp has been seen, and has left its claim in the slot. */
void wclk_note_claimant(wclk_slot_state *slot, wclk_warp_id id);
bool wclk_knows_claimant(const wclk_slot_state *slot, const wclk_claim *claim);

#endif
