/* Finds whose a run is, where its WARP record has not come. */
#ifndef WCLK_RING_HOLDERS_H
#define WCLK_RING_HOLDERS_H

#include "ring/slot_scan.h"

/* The first ring that was begun since this one was last claimed says who held it then. */
const wclk_ring *wclk_find_successor(const slot_scan *s, const wclk_lane_run *run);

/* A claim names this ring's holder only if it was the one claim since that found its key. Any other's warp came later,
 * and left or was pre-empted before it had a ring. Blocks start in order, so an earlier one gives the high bits. */
bool wclk_name_holder(const slot_scan *s, const wclk_lane_run *run, const wclk_claim *claim, wclk_warp_id *id);

/* The latest warp to enter before the run's first record. The run may also be of a warp that entered after the
 * slots were copied, or of one whose inner WCLK_KERNEL the slot shows. */
wclk_warp_run *wclk_find_resident(const slot_scan *s, const wclk_lane_run *run);

/* A warp that was taken to another slot keeps its owner's ring, and its other lanes still claim rings here. If that
 * ring has lost its last WARP record, only the ring that the slot's next warp begins will show it. `resident` is the
 * warp that the run would otherwise go to. */
bool wclk_may_be_absent_warps(const slot_scan *s, const wclk_lane_run *run, const wclk_warp_run *resident);

#endif
