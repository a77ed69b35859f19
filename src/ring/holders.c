#include "ring/holders.h"

/* A warp may begin its ring long after it found a claim, as around another WCLK_KERNEL. So one that began it before the
 * run's first record has found that run's claim only if it is inside that run's WCLK_KERNEL. */
static bool may_have_found(const slot_scan *s, const wclk_lane_run *run, const wclk_ring *other) {
    const wclk_ring *ring = run->ring;
    const uint64_t closed_cycles = wclk_max(ring->read.exit_cycles, run->gap_to_cycles);
    wclk_warp_id id;
    if (other == ring || other->predecessor.id.kernel == 0 || other->born_cycles <= closed_cycles)
        return false;
    if (other->born_cycles > run->first_end_cycles || !other->has_been_read)
        return other->born_cycles > ring->born_cycles;
    return wclk_name_holder(s, run, &other->predecessor, &id) && is_same_hardware_warp(id, other->founder) &&
           (other->born_cycles > ring->born_cycles || is_same_hardware_warp(id, s->slot->latest_warp));
}

const wclk_ring *wclk_find_successor(const slot_scan *s, const wclk_lane_run *run) {
    const wclk_ring *first = NULL;
    for (const wclk_ring *other = s->slot->rings; other && run->ring->row == 0; other = other->next)
        if (may_have_found(s, run, other) && (!first || other->born_cycles < first->born_cycles))
            first = other;
    return first;
}

bool wclk_name_holder(const slot_scan *s, const wclk_lane_run *run, const wclk_claim *claim, wclk_warp_id *id) {
    const uint32_t added = (claim->key - run->after.found_key) & ~WCLK_NEW_CHUNK;
    const wclk_warp_id *earlier = &s->slot->latest_warp;
    const uint64_t near_block = time_near(earlier->block, added >> WCLK_CLAIM_BITS, WCLK_CLAIM_BLOCK_BITS);
    *id = claim->id;
    id->block = earlier->grid == id->grid && near_block <= UINT32_MAX ? (uint32_t)near_block : added >> WCLK_CLAIM_BITS;
    return run->after.has_found_key && added % (1 << WCLK_CLAIM_BITS) == 1;
}

/* When the warp entered to write this run. The slot may show later lanes of it than its first. */
static uint64_t turn_of(const slot_scan *s, const wclk_warp_run *warp, const wclk_lane_run *run) {
    const uint64_t cycles = s->finder.slot_entry_cycles;
    const bool is_later = warp->start_cycles < cycles && cycles <= wclk_min(warp->end_cycles, run->first_end_cycles);
    return is_later && is_same_warp(warp->id, warp_id_of(&s->slot->seen.warp)) ? cycles : warp->start_cycles;
}

/* A warp that was taken to another slot goes on writing to its ring here, beside those that came after it. */
static bool owns_another(const slot_scan *s, const wclk_warp_run *warp, const wclk_lane_run *run) {
    for (const wclk_ring *other = s->slot->rings; other && run->ring->row == 0; other = other->next)
        if (other != run->ring && other->row == 0 && !other->is_dead && is_same_warp(other->holder, warp->id) &&
            other->holder_start_cycles == turn_of(s, warp, run))
            return true;
    return false;
}

/* Whether the warp handed its ring straight to one that entered after this time, so that no other came between. */
static bool was_last_until(const slot_scan *s, const wclk_warp_run *warp, uint64_t cycles) {
    for (size_t i = 0; i < s->scanner->runs.count && wclk_has_owners_exit(warp); i++) {
        const wclk_lane_run *next = &s->scanner->runs.items[i];
        const wclk_ring_progress *before = &next->ring->read;
        if (next->ring->row == 0 && next->closing && next->gap_to_cycles == 0 && next->entry_cycles > cycles &&
            before->entry_cycles == warp->start_cycles)
            return true;
    }
    return false;
}

/* Whether the slot still showed it at that time, or shows a WCLK_KERNEL inside it. A replay has the same name. */
static bool is_shown(const slot_scan *s, const wclk_warp_run *warp, uint64_t cycles) {
    const wclk_warp_id shown = warp_id_of(&s->slot->seen.warp);
    return is_same_hardware_warp(warp->id, shown) &&
           (warp->id.kernel != shown.kernel || s->finder.slot_entry_cycles <= cycles);
}

/* Only the first claim after a ring is parked gets it. `last` has kept the low 4 bits of the key that was parked. */
static bool is_shown_without_ring(const slot_scan *s, uint64_t entry_cycles) {
    const wclk_parked_ring *parked = &s->slot->seen.parked;
    return entry_cycles == s->finder.slot_entry_cycles && (parked->key - parked->last) % 16 != 1;
}

static bool may_have_claimed(const slot_scan *s, uint64_t entry_cycles, const wclk_ring *ring) {
    return entry_cycles >= ring->read.exit_cycles &&
           !(ring->row == 0 && ring->born_cycles < entry_cycles && is_shown_without_ring(s, entry_cycles));
}

/* A WCLK_KERNEL around it may have left no sign but its claim. */
static bool may_be_inner(const slot_scan *s, const wclk_warp_run *warp) {
    for (const wclk_ring *ring = s->slot->rings; ring; ring = ring->next)
        if (is_same_warp(ring->founder, warp->id) && is_same_warp_of_a_block(ring->predecessor.id, warp->id) &&
            ring->predecessor.id.kernel != 0 && ring->predecessor.id.kernel != warp->id.kernel)
            return true;
    return (s->slot->seen.parked.cursor & WCLK_NO_RING) && is_shown_without_ring(s, warp->start_cycles) &&
           wclk_sites_is_in_device_function(s->scan->sites, warp->kernel->number);
}

/* Whether some of its lanes may have been inside at this time. */
static bool may_have_lanes_at(const wclk_warp_run *warp, uint64_t cycles) {
    const uint64_t until_cycles = wclk_has_all_exits(warp) ? warp->end_cycles
                                  : warp->is_absent        ? warp->displaced_cycles
                                                           : UINT64_MAX;
    return warp->start_cycles <= cycles && cycles <= until_cycles;
}

static bool may_have_written(const slot_scan *s, const wclk_warp_run *warp, const wclk_lane_run *run) {
    const wclk_ring *ring = run->ring;
    return may_have_lanes_at(warp, run->first_end_cycles) && !(ring->row == 0 && wclk_has_owners_exit(warp)) &&
           !owns_another(s, warp, run);
}

/* Only its WARP record will tell a run in an inner WCLK_KERNEL from one in the outer. */
static bool may_be_in_another(const slot_scan *s, const wclk_warp_run *warp, const wclk_lane_run *run) {
    for (size_t i = 0; i < s->open_count + s->absent_count; i++) {
        const wclk_warp_run *other = i < s->open_count ? open_warp(s, i) : absent_warp(s, i - s->open_count);
        if (other->kernel != warp->kernel && is_same_hardware_warp(other->id, warp->id) &&
            may_have_written(s, other, run))
            return true;
    }
    return run->ring->row != 0 && may_be_inner(s, warp);
}

wclk_warp_run *wclk_find_resident(const slot_scan *s, const wclk_lane_run *run) {
    wclk_ring *ring = run->ring;
    const uint64_t first_cycles = run->first_end_cycles;
    if (first_cycles >= s->finder.slot_entry_cycles &&
        (s->slot->latest_entry_cycles < s->finder.slot_entry_cycles || !s->slot->is_steady))
        return NULL;
    wclk_warp_run *latest = NULL;
    for (size_t i = s->open_count; i-- > 0;) {
        wclk_warp_run *warp = open_warp(s, i);
        /* Or else a warp that left no name may have come after it. */
        const bool was_there = first_cycles <= warp->end_cycles || is_shown(s, warp, first_cycles) ||
                               was_last_until(s, warp, first_cycles);
        if (warp->is_over || !was_there || !may_have_written(s, warp, run) ||
            !may_have_claimed(s, turn_of(s, warp, run), ring))
            continue;
        latest = !latest || warp->start_cycles > latest->start_cycles ? warp : latest;
    }
    ring->is_contested |= latest && may_be_in_another(s, latest, run);
    return ring->is_contested ? NULL : latest;
}

bool wclk_may_be_absent_warps(const slot_scan *s, const wclk_lane_run *run, const wclk_warp_run *resident) {
    if (run->ring->row == 0)
        return run->gap_to_cycles != 0 && s->slot->has_new_entry;
    if (s->scan->time->near_ns < s->slot->stray_lanes_until_ns)
        return true;
    /* The resident has gone with lanes that ran no exit. No WARP record will come, and later none would have it. */
    if (wclk_has_owners_exit(resident) && !wclk_has_all_exits(resident) &&
        s->finder.slot_entry_cycles > run->first_end_cycles)
        return false;
    size_t owners_rings = 0;
    for (const wclk_ring *ring = s->slot->rings; ring; ring = ring->next) {
        if (ring->row != 0 || ring->is_dead)
            continue;
        /* The warp that the slot shows may have moved too, and given its own ring up. */
        if (ring->holder.kernel != 0 && !is_same_hardware_warp(ring->holder, warp_id_of(&s->slot->seen.warp)))
            return true;
        owners_rings++;
    }
    return owners_rings > 1;
}
