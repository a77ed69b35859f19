#include "ring/absent_warps.h"

#include <string.h>

static wclk_warp_run *stop_waiting(slot_scan *s, size_t at) {
    wclk_warp_run *warp = absent_warp(s, at);
    memmove(s->absent + at, s->absent + at + 1, (--s->absent_count - at) * sizeof *s->absent);
    warp->is_absent = false;
    return warp;
}

/* The earliest of those whose lanes have probably all left, or else of all. */
static size_t least_likely_to_come(const slot_scan *s) {
    for (size_t i = 0; i < s->absent_count; i++)
        if (absent_warp(s, i)->has_exit && !absent_warp(s, i)->is_moved)
            return i;
    return 0;
}

void wclk_await_warp(slot_scan *s, wclk_warp_run *warp) {
    s->absent[s->absent_count++] = (size_t)(warp - s->sm->warps.items);
    warp->is_absent = true;
    if (s->absent_count > WCLK_ABSENT_WARPS)
        (void)stop_waiting(s, least_likely_to_come(s));
}

/* A warp of a later replay has the same name, and came after the one that took this one's slot. */
wclk_warp_run *wclk_take_back_warp(slot_scan *s, wclk_warp_id id, uint64_t entry_cycles, uint64_t start_cycles) {
    for (size_t i = 0; i < s->absent_count; i++) {
        wclk_warp_run *warp = absent_warp(s, i);
        if (is_same_warp(warp->id, id) &&
            (entry_cycles != 0 ? entry_cycles <= warp->end_cycles
                               : !wclk_has_owners_exit(warp) && start_cycles < warp->displaced_cycles)) {
            warp->is_over = warp->is_still_away = false;
            if (warp->recent)
                warp->recent->count = 0; /* those of the pass that ended it are not among them */
            return stop_waiting(s, i);
        }
    }
    return NULL;
}

void wclk_note_claimant(wclk_slot_state *slot, wclk_warp_id id) {
    size_t at = 0;
    while (at < WCLK_ABSENT_WARPS && !is_same_warp(slot->claimants[at], id))
        at++;
    memmove(slot->claimants + 1, slot->claimants, at * sizeof *slot->claimants);
    slot->claimants[0] = id;
}

bool wclk_knows_claimant(const wclk_slot_state *slot, const wclk_claim *claim) {
    for (const wclk_warp_id *id = slot->claimants; id <= slot->claimants + WCLK_ABSENT_WARPS; id++)
        if (id->kernel == claim->id.kernel && is_same_warp_of_a_block(*id, claim->id))
            return true;
    return false;
}
