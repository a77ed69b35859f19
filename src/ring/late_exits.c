#include "ring/late_exits.h"

#include <string.h>

static bool is_of(const wclk_absent_warp *absent, wclk_warp_id id) {
    return absent->pieces > 0 && is_same_warp(absent->id, id);
}

static bool may_have_made(wclk_warp_id id, const wclk_claim *claim) {
    return id.kernel == claim->id.kernel && is_same_warp_of_a_block(id, claim->id);
}

bool wclk_has_been_absent(const wclk_slot_state *slot, const wclk_claim *claim) {
    for (size_t i = 0; i < WCLK_ABSENT_WARPS; i++)
        if (slot->absent[i].pieces > 0 && may_have_made(slot->absent[i].id, claim))
            return true;
    return may_have_made(slot->last_returned, claim);
}

void wclk_note_absent_warp(wclk_slot_state *slot, wclk_warp_id id, uint64_t start_cycles) {
    size_t at = 0;
    while (at < WCLK_ABSENT_WARPS - 1 && slot->absent[at].pieces > 0)
        at++;
    for (size_t i = 0; i < WCLK_ABSENT_WARPS; i++) {
        if (is_of(&slot->absent[i], id) && slot->absent[i].start_cycles == start_cycles) {
            slot->absent[i].pieces++;
            return;
        }
    }
    memmove(slot->absent + 1, slot->absent, at * sizeof *slot->absent);
    slot->absent[0] = (wclk_absent_warp){id, 1, start_cycles};
}

/* A warp of an earlier replay has the same name, and began before this one's entry. */
uint32_t wclk_take_absent_warp(wclk_slot_state *slot, wclk_warp_id id, uint64_t entry_cycles) {
    uint32_t pieces = 0;
    slot->last_returned = id;
    for (wclk_absent_warp *absent = slot->absent; absent < slot->absent + WCLK_ABSENT_WARPS; absent++) {
        if (is_of(absent, id) && absent->start_cycles >= entry_cycles) {
            pieces += absent->pieces;
            absent->pieces = 0;
        }
    }
    return pieces;
}
