/* The warps that are open in one slot: how they come, and when they end. */
#ifndef WCLK_RING_SLOT_WARPS_H
#define WCLK_RING_SLOT_WARPS_H

#include "ring/slot_scan.h"

/* Before the slot's runs are taken, and after. `first_carried` is an index plus one. */
void wclk_list_carried_warps(slot_scan *s, uint32_t first_carried);
void wclk_review_warps(const slot_scan *s);

/* Finds or adds it. Leaves *warp NULL if the number is no kernel's. `start_cycles` stands in for an entry of 0, which
 * is not known. */
wclk_status wclk_warp_for(slot_scan *s, wclk_warp_id id, uint64_t entry_cycles, uint64_t start_cycles,
                          uint32_t owner_lane, wclk_warp_run **warp);

/* Gives false if no such warp is absent. */
bool wclk_reopen_warp(slot_scan *s, wclk_warp_id id, uint64_t entry_cycles, uint64_t start_cycles);

bool wclk_is_warp_open(const slot_scan *s, wclk_warp_id id, uint64_t entry_cycles);
void wclk_end_warp(const slot_scan *s, wclk_warp_run *warp);

/* Whether lanes that entered then may be more of an open warp. Only their owner tells that from a loop's next pass, and
 * it may yet come while the slot shows the warp. */
bool wclk_may_be_later_turn(const slot_scan *s, wclk_warp_id id, uint64_t entry_cycles);

#endif
