#include "ring/slot_warps.h"

#include "ring/absent_warps.h"
#include "ring/survey.h"

static bool are_lanes_short(const slot_scan *s) {
    const wclk_pool *lanes = &s->arena->pools[WCLK_LANE_POOL];
    return s->arena->kind == WCLK_DEFAULT_ARENA && (lanes->ran_dry || lanes->losing_passes > 0);
}

/* A ring whose holder has gone without closing it was left by a PTX exit, or taken to another slot. */
void wclk_end_warp(const slot_scan *s, wclk_warp_run *warp) {
    if (warp->is_over)
        return;
    warp->is_over = true;
    warp->has_exit &= wclk_has_all_exits(warp) && !warp->may_lack_exit;
    if (!wclk_has_owners_exit(warp))
        wclk_note_claimant(s->slot, warp->id);
    /* It may have found another's claim in the slot, and taken that with it. */
    if (!wclk_has_owners_exit(warp) && !warp->is_cut_short && warp->records == 0)
        note_unseen_warp(s->sm, warp->start_cycles);
    if (warp->is_lean && (!wclk_has_owners_exit(warp) || warp->is_cut_short))
        s->sm->losses.broken_promises += ++s->slot->unclosed_warps > s->slot->unclosed_runs;
    else if (warp->is_lean && !wclk_has_all_exits(warp))
        s->sm->losses.broken_promises++; /* the lanes that ran no exit have not said what they missed */
    for (wclk_ring *ring = s->slot->rings; ring; ring = ring->next) {
        if (ring->holder.kernel != 0 && is_same_hardware_warp(ring->holder, warp->id) &&
            ring->holder_start_cycles == warp->start_cycles) {
            ring->is_abandoned = true;
            warp->has_exit = false;
        }
    }
}

/* Lanes may enter apart, but a lane that enters again begins another run. So does a later call of a device function.
 * `entry_cycles` is 0 if it is not known. */
static wclk_warp_run *find_warp(const slot_scan *s, wclk_warp_id id, const wclk_kernel_sites *kernel,
                                uint64_t entry_cycles, uint32_t owner_lane) {
    for (size_t i = s->open_count; i-- > 0;) {
        wclk_warp_run *warp = open_warp(s, i);
        const bool may_be_joined =
            owner_lane & ~warp->owner_lanes && warp->owner_lanes && !warp->is_over &&
            !(warp->owners_left != 0 &&
              (warp->is_lean || wclk_sites_is_in_device_function(s->scan->sites, kernel->number)));
        if (warp->kernel == kernel && is_same_hardware_warp(warp->id, id) &&
            (may_be_joined || (entry_cycles == 0 ? !wclk_has_owners_exit(warp) : entry_cycles <= warp->end_cycles)))
            return warp;
    }
    return NULL;
}

/* A warp that comes to a slot ends those before it, unless it is one of them inside another WCLK_KERNEL. */
static void take_slot(slot_scan *s, const wclk_warp_run *comer) {
    const uint64_t start_cycles = comer->start_cycles;
    size_t kept = 0;
    for (size_t i = 0; i < s->open_count; i++) {
        wclk_warp_run *warp = open_warp(s, i);
        if (warp->is_over)
            continue;
        const bool may_go_on = warp->start_cycles > start_cycles ||
                               (warp->kernel != comer->kernel && is_same_hardware_warp(warp->id, comer->id));
        /* One that ran on elsewhere may still have lanes there. */
        warp->may_lack_exit |= !may_go_on && warp->end_cycles > start_cycles && !is_last_look(s);
        if (may_go_on && s->open_count - i + kept < WCLK_MOST_OPEN_WARPS) {
            s->open[kept++] = s->open[i];
            continue;
        }
        wclk_end_warp(s, warp);
        warp->displaced_cycles = start_cycles;
        if (!warp->has_exit || warp->has_lost_slot)
            wclk_await_warp(s, warp);
    }
    s->open[kept] = (size_t)(comer - s->sm->warps.items);
    s->open_count = kept + 1;
}

bool wclk_reopen_warp(slot_scan *s, wclk_warp_id id, uint64_t entry_cycles, uint64_t start_cycles) {
    const wclk_warp_run *warp = wclk_take_back_warp(s, id, entry_cycles, start_cycles);
    if (warp)
        take_slot(s, warp);
    return warp != NULL;
}

static wclk_status add_warp(slot_scan *s, wclk_warp_id id, wclk_kernel_sites *kernel, uint64_t start_cycles) {
    WCLK_TRY(WCLK_PUSH(s->sm->warps, (wclk_warp_run){.kernel = kernel,
                                                     .start_cycles = start_cycles,
                                                     .end_cycles = start_cycles,
                                                     .id = id,
                                                     .role = WCLK_UNKNOWN_32,
                                                     .first_segment = WCLK_NO_SEGMENT,
                                                     .slot = s->number,
                                                     .may_lack_exit = are_lanes_short(s),
                                                     .may_lack_spans = are_lanes_short(s),
                                                     .is_lean = s->arena->kind == WCLK_LEAN_ARENA}));
    take_slot(s, &s->sm->warps.items[s->sm->warps.count - 1]);
    s->slot->latest_warp = id;
    s->slot->latest_entry_cycles = wclk_max(s->slot->latest_entry_cycles, start_cycles);
    return WCLK_OK;
}

wclk_status wclk_warp_for(slot_scan *s, wclk_warp_id id, uint64_t entry_cycles, uint64_t start_cycles,
                          uint32_t owner_lane, wclk_warp_run **warp) {
    wclk_kernel_sites *kernel = NULL;
    *warp = NULL;
    WCLK_TRY(wclk_survey_kernel(s->scan, id.kernel, &kernel));
    if (!kernel)
        return WCLK_OK;
    if (!(*warp = find_warp(s, id, kernel, entry_cycles, owner_lane))) {
        if (!wclk_reopen_warp(s, id, entry_cycles, start_cycles))
            WCLK_TRY(add_warp(s, id, kernel, entry_cycles ? entry_cycles : start_cycles));
        *warp = open_warp(s, s->open_count - 1);
    }
    if (entry_cycles != 0 && (!(*warp)->has_entry || entry_cycles < (*warp)->start_cycles)) {
        (*warp)->start_cycles = entry_cycles;
        (*warp)->id.block = id.block;
        (*warp)->has_entry = true;
    }
    if (entry_cycles > (*warp)->end_cycles) {
        (*warp)->end_cycles = entry_cycles;
        (*warp)->has_exit = false;
    }
    (*warp)->owner_lanes |= owner_lane;
    s->slot->latest_entry_cycles = wclk_max(s->slot->latest_entry_cycles, entry_cycles);
    return WCLK_OK;
}

bool wclk_may_be_later_turn(const slot_scan *s, wclk_warp_id id, uint64_t entry_cycles) {
    enum { BEFORE_ANY_CYCLES = 1 }; /* so that the latest of that name is found */
    const wclk_sites *sites = s->scan->sites;
    if (!is_same_hardware_warp(id, warp_id_of(&s->slot->seen.warp)) || !wclk_sites_has_number(sites, id.kernel) ||
        wclk_sites_is_in_device_function(sites, id.kernel))
        return false;
    const wclk_warp_run *warp = find_warp(s, id, sites->numbered.items[id.kernel - 1].sites, BEFORE_ANY_CYCLES, 0);
    return warp && !warp->is_over && entry_cycles > warp->end_cycles;
}

bool wclk_is_warp_open(const slot_scan *s, wclk_warp_id id, uint64_t entry_cycles) {
    for (size_t i = 0; i < s->open_count; i++) {
        const wclk_warp_run *warp = open_warp(s, i);
        if (!warp->is_over && is_same_warp(warp->id, id) && warp->start_cycles == entry_cycles)
            return true;
    }
    return false;
}

static bool has_run_for_half_a_wrap(const slot_scan *s, const wclk_warp_run *warp) {
    const wclk_slot *seen = &s->slot->seen;
    const double running_ns = (double)s->scan->time->near_ns - (double)s->slot->entry_seen_ns;
    return (seen->parked.cursor & WCLK_NO_RING) && is_same_hardware_warp(warp->id, warp_id_of(&seen->warp)) &&
           running_ns * 1e6 / (double)s->scan->timers.cycle_fs > INT32_MAX;
}

/* Lanes that leave apart are counted only while the slot shows their warp. */
static bool have_all_left(const slot_scan *s, const wclk_warp_run *warp) {
    const wclk_slot *seen = &s->slot->seen;
    const int entered =
        seen->partial_entry == (seen->warp.word[1] | WCLK_ENTRY_FLAGS) ? __builtin_popcount(seen->partial_lanes) : 32;
    const int left = (int)(seen->cycles >> (32 + WCLK_LEFT_SHIFT)) % (1 << WCLK_LEFT_BITS);
    const bool is_shown = warp->start_cycles <= s->finder.slot_entry_cycles &&
                          s->finder.slot_entry_cycles <= warp->end_cycles &&
                          is_same_hardware_warp(warp->id, warp_id_of(&seen->warp));
    return wclk_has_owners_exit(warp) && is_shown && left == entered;
}

/* A lane may hang after the others' exit, and write nothing. */
static void review_warp(const slot_scan *s, wclk_warp_run *warp) {
    if (warp->is_over)
        return;
    warp->has_no_lane_inside = have_all_left(s, warp);
    warp->may_wrap |= has_run_for_half_a_wrap(s, warp);
    warp->is_cut_short = s->scan->is_final && !s->scan->is_still && !warp->has_no_lane_inside;
    warp->has_exit &= !warp->is_cut_short;
    if (is_last_look(s))
        wclk_end_warp(s, warp);
    s->slot->is_active |= !warp->is_over;
}

void wclk_list_carried_warps(slot_scan *s, uint32_t first_carried) {
    for (uint32_t next = first_carried; next != 0; next = s->sm->warps.items[next - 1].next_carried) {
        wclk_warp_run *warp = &s->sm->warps.items[next - 1];
        if (warp->is_absent)
            wclk_await_warp(s, warp);
        else if (s->open_count < WCLK_MOST_OPEN_WARPS)
            s->open[s->open_count++] = next - 1;
        if (are_lanes_short(s))
            warp->may_lack_exit = warp->may_lack_spans = true;
    }
}

void wclk_review_warps(const slot_scan *s) {
    for (size_t i = 0; i < s->open_count; i++)
        review_warp(s, open_warp(s, i));
    for (size_t i = 0; i < s->absent_count; i++)
        absent_warp(s, i)->is_absent = !is_last_look(s);
    s->slot->is_active |= s->absent_count > 0;
}
