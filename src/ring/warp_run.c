#include "ring/warp_run.h"

#include "core/order.h"
#include "ring/absent_warps.h"
#include "ring/holders.h"
#include "ring/slot_warps.h"
#include "ring/survey.h"

#include <math.h>
#include <stdlib.h>

enum { STRAY_LANES_NS = 1000000000 }; /* how long a pre-empted warp's lanes are expected to outlast its owner */

static wclk_status take_in_newcomer(slot_scan *s) {
    wclk_warp_run *warp = NULL;
    const wclk_record *record = &s->slot->seen.warp;
    s->has_newcomer = false;
    if (s->finder.slot_entry_cycles <= s->slot->latest_entry_cycles)
        return WCLK_OK;
    s->slot->latest_entry_cycles = s->finder.slot_entry_cycles;
    return wclk_warp_for(s, warp_id_of(record), s->finder.slot_entry_cycles, 0, lane_bit_of(record), &warp);
}

static void drop_segments(const slot_scan *s, const wclk_lane_run *run) {
    /* Another lane's run is nameless too if its owner's records were overwritten. */
    const bool has_met_loss =
        run->gap_to_cycles != 0 ||
        (run->ring->row == 0 ? !run->after.has_found_key : s->arena->pools[WCLK_OWNER_POOL].overflows != 0);
    const bool is_unclosed = !run->closing && (s->arena->kind == WCLK_LEAN_ARENA || !has_met_loss);
    uint64_t *dropped = is_unclosed ? &s->sm->losses.unclosed : &s->sm->losses.overwritten;
    for (uint32_t i = run->first_segment; i != WCLK_NO_SEGMENT; i = s->sm->segments.items[i].next) {
        const wclk_lane_segment *segment = &s->sm->segments.items[i];
        *(segment->is_moved ? &s->sm->losses.moved : dropped) += segment->spans;
    }
}

static void note_gap(wclk_sm *sm, uint64_t from_cycles, uint64_t to_cycles) {
    sm->gap_from_cycles = sm->gap_to_cycles && sm->gap_from_cycles < from_cycles ? sm->gap_from_cycles : from_cycles;
    sm->gap_to_cycles = to_cycles > sm->gap_to_cycles ? to_cycles : sm->gap_to_cycles;
}

/* What came before a gap belongs to the warp after it only if that had entered by then. The rest has lost its warp. */
static wclk_status give_segments(slot_scan *s, const wclk_lane_run *run, wclk_warp_run *warp) {
    wclk_lane_segment *segments = s->sm->segments.items;
    uint32_t first = run->first_segment;
    for (; first != WCLK_NO_SEGMENT && segments[first].precedes_gap; first = segments[first].next) {
        if (warp->has_entry && !segments[first].is_moved &&
            wclk_segment_first_end(&segments[first]) >= warp->start_cycles)
            break;
        s->sm->losses.overwritten += segments[first].spans;
    }
    if (first == WCLK_NO_SEGMENT)
        return WCLK_OK;
    for (uint32_t i = first; i != WCLK_NO_SEGMENT; i = segments[i].next) {
        s->sm->records += segments[i].count;
        warp->records += segments[i].count;
        s->sm->spans += segments[i].spans;
        WCLK_TRY(wclk_survey_segment(s->scan, warp->kernel, &segments[i], &s->scanner->readings));
    }
    segments[first].starts_run = true;
    warp->has_several_lanes |= warp->first_segment != WCLK_NO_SEGMENT;
    *(warp->first_segment == WCLK_NO_SEGMENT ? &warp->first_segment : &segments[warp->last_segment].next) = first;
    warp->last_segment = run->last_segment;
    return WCLK_OK;
}

/* Threads share these, so they are written only to change them. A life that is long enough for a lean span with a value
 * to be lost in a slower launch is irregular. */
static void note_ring_use(const wclk_warp_run *warp, const wclk_lane_run *run) {
    enum { LONG_LIFE_CYCLES = 1 << 23 };
    wclk_ring_use *use = &warp->kernel->ring_use;
    uint32_t most = use->most_records;
    while (most < warp->records && !atomic_compare_exchange_weak(&use->most_records, &most, warp->records))
        continue;
    if (!use->exceeds_lean &&
        (run->has_long_valued_span || (run->ring->row != 0 && run->first_end_cycles != UINT64_MAX)))
        use->exceeds_lean = true;
    if (!use->is_irregular && (run->ring->row != 0 || warp->is_moved || warp->may_lack_spans ||
                               warp->end_cycles > warp->start_cycles + LONG_LIFE_CYCLES))
        use->is_irregular = true;
}

/* A warp that left by a PTX exit before its first span wrote nothing but its claim, which the next one's ring keeps.
 * But that may be its own, of an inner WCLK_KERNEL or of lanes that entered apart. A lean claim has no name. */
static void note_predecessor(const slot_scan *s, wclk_ring *ring, const wclk_warp_run *first) {
    const wclk_claim *claim = &ring->predecessor;
    const bool is_own = first && is_same_warp_of_a_block(first->id, claim->id) &&
                        (first->id.kernel != claim->id.kernel || first->owner_lanes & ~claim->lane_bit) &&
                        (wclk_sites_is_in_device_function(s->scan->sites, first->id.kernel) ||
                         !wclk_sites_is_in_device_function(s->scan->sites, claim->id.kernel));
    ring->has_been_read = true;
    ring->founder = first ? first->id : (wclk_warp_id){0};
    if (is_own && claim->id.kernel != 0)
        first->kernel->ring_use.exceeds_lean = true;
    if (s->arena->kind == WCLK_LEAN_ARENA ? ring->born_cycles != 0
                                          : claim->id.kernel != 0 && !is_own && !wclk_knows_claimant(s->slot, claim))
        note_unseen_warp(s->sm, first ? first->start_cycles : ring->born_cycles);
}

/* `warp` is NULL if the run has none, and is dropped. */
static wclk_status consume(slot_scan *s, const wclk_lane_run *run, wclk_warp_run *warp) {
    if (!run->ring->has_been_read)
        note_predecessor(s, run->ring, warp);
    run->ring->read = run->after;
    run->ring->is_abandoned = run->ring->is_displaced = false;
    s->slot->is_active |= run->after.is_moved; /* its other lanes may have claimed rings here since the copy */
    s->sm->losses.overwritten += run->holes;
    if (run->gap_to_cycles != 0 && !run->after.is_moved) {
        note_gap(s->sm, run->gap_from_cycles, run->gap_to_cycles);
        s->sm->was_overwritten = true;
    }
    if (!warp) {
        if (run->gap_to_cycles != 0)
            run->ring->holder.kernel = 0; /* its WARP record may have been in the gap */
        drop_segments(s, run);
        if (run->last_cycles != 0)
            note_gap(s->sm, run->first_end_cycles < run->last_cycles ? run->first_end_cycles : run->last_cycles,
                     run->last_cycles);
        return WCLK_OK;
    }
    warp->is_moved |= run->after.is_moved;
    warp->may_lack_spans |=
        run->holes != 0 || run->gap_to_cycles > warp->start_cycles || run->ring->born_cycles > warp->start_cycles;
    if (run->last_cycles >= warp->end_cycles) {
        warp->end_cycles = run->last_cycles;
        warp->has_exit = run->closing != NULL;
    }
    warp->has_exit |= run->closing && run->after.is_moved; /* it has no time on this SM's counter */
    if (!warp->has_entry && run->first_start_cycles < warp->start_cycles)
        warp->start_cycles = run->first_start_cycles;
    WCLK_TRY(give_segments(s, run, warp));
    note_ring_use(warp, run);
    return WCLK_OK;
}

/* A nested WCLK_KERNEL parks its ring, and the one around it then parks its own over that. */
static bool closed_inside(const wclk_ring *inner, const wclk_ring *outer) {
    return inner->row == outer->row && inner->read.exit_cycles > outer->read.entry_cycles &&
           inner->read.exit_cycles < outer->read.exit_cycles && inner->holder.kernel == 0;
}

static void find_displaced(const slot_scan *s, wclk_ring *closed) {
    for (wclk_ring *ring = s->slot->rings; ring; ring = ring->next) {
        ring->is_displaced |= closed_inside(ring, closed);
        closed->is_displaced |= !ring->is_dead && closed_inside(closed, ring);
    }
}

/* An exit compares 32 bits of the clock. So a life of just over a multiple of 2^32 cycles looks short to it, and it
 * writes no pair for the entry. */
static const wclk_warp_run *find_wrapped(const slot_scan *s, const wclk_lane_run *run) {
    for (size_t i = 0; i < s->open_count && !run->entry_pair; i++) {
        const wclk_warp_run *warp = open_warp(s, i);
        if (warp->may_wrap && !warp->is_over && is_same_hardware_warp(warp->id, warp_id_of(run->closing)) &&
            (uint32_t)(run->entry_cycles - warp->start_cycles) < WCLK_EPOCH_CYCLES)
            return warp;
    }
    return NULL;
}

/* Such an exit has written a pair. */
static wclk_status note_late_exit(const slot_scan *s, const wclk_lane_run *run) {
    const wclk_warp_id id = warp_id_of(run->closing);
    if (run->ring->row == 0)
        wclk_note_claimant(s->slot, id);
    if (run->ring->row == 0 && !(run->closing->word[3] & WCLK_WARP_WHOLE))
        s->slot->stray_lanes_until_ns = s->scan->time->near_ns + STRAY_LANES_NS;
    if (!run->after.is_moved)
        return WCLK_OK;
    wclk_kernel_sites *kernel = NULL;
    WCLK_TRY(wclk_survey_kernel(s->scan, id.kernel, &kernel));
    return WCLK_PUSH(s->sm->moved_exits, (wclk_moved_exit){kernel, id.grid, run->after.pair_ns});
}

static wclk_status take_closed(slot_scan *s, const wclk_lane_run *run) {
    wclk_ring *ring = run->ring;
    wclk_warp_run *warp = NULL;
    const wclk_warp_id id = warp_id_of(run->closing);
    if (ring->row != 0 && !is_last_look(s) && wclk_may_be_later_turn(s, id, run->entry_cycles))
        return WCLK_DONE;
    const bool is_given_up = run->entry_pair && record_is_pair(run->entry_pair, WCLK_PAIR_LOST_ENTRY);
    const bool was_held = ring->holder.kernel != 0 && is_same_hardware_warp(ring->holder, id) && !run->gap_to_cycles;
    const wclk_warp_run *wrapped = find_wrapped(s, run);
    const bool has_lost_wraps = wrapped && run->last_cycles - wrapped->start_cycles < INT32_MAX;
    const uint64_t entry_cycles = wrapped                                        ? wrapped->start_cycles
                                  : was_held && is_given_up && ring->knows_entry ? ring->holder_start_cycles
                                                                                 : run->entry_cycles;
    /* A warp that has moved may have been given up. A lean one that is closed again may have been ended. */
    const bool was_displaced = run->after.is_moved && was_held && ring->is_abandoned;
    const bool is_closed_again = s->arena->kind == WCLK_LEAN_ARENA && ring->read.entry_cycles == run->entry_cycles;
    if (is_closed_again ? wclk_is_warp_open(s, id, entry_cycles)
                        : !was_displaced || wclk_reopen_warp(s, id, entry_cycles, 0))
        WCLK_TRY(wclk_warp_for(s, id, entry_cycles, 0, ring->row == 0 ? lane_bit_of(run->closing) : 0, &warp));
    WCLK_TRY(consume(s, run, warp));
    ring->holder.kernel = 0;
    ring->is_nameless = ring->is_contested = false;
    ring->is_dead = is_given_up;
    if (is_given_up || run->after.is_moved)
        WCLK_TRY(note_late_exit(s, run));
    if (!is_given_up)
        find_displaced(s, ring);
    if (!warp)
        return WCLK_OK;
    warp->owners_left |= ring->row == 0 ? lane_bit_of(run->closing) : 0;
    const bool is_whole = run->closing->word[3] & WCLK_WARP_WHOLE;
    const int balance = is_whole ? 0 : warp->is_lean ? -1 : run->entry_pair ? pair_lane_balance(run->entry_pair) : 0;
    warp->has_lost_slot |= is_given_up;
    warp->lane_balance = (int16_t)(!warp->is_lean ? warp->lane_balance + balance : warp->has_lost_slot ? 0 : balance);
    if (balance != 0 && !warp->kernel->ring_use.leaves_apart)
        warp->kernel->ring_use.leaves_apart = true;
    warp->may_lack_exit &= !is_whole;
    warp->may_lack_exit |= has_lost_wraps;
    warp->shape = run->shape ? run->shape : warp->shape;
    /* Of the lanes that outlast a lean warp's owner, only the last closes its ring again. */
    warp->has_exit &= !warp->is_lean || is_whole;
    /* An older pair's 48 bits of globaltimer may have come round. The slot has shown all 64. */
    if (run->entry_pair && !is_given_up && run->last_cycles - run->entry_cycles < WCLK_LONGEST_SPAN_CYCLES / 4)
        WCLK_TRY(wclk_survey_pair(s->scan, run->entry_pair, &s->scanner->readings));
    if (is_whole)
        wclk_end_warp(s, warp);
    return WCLK_OK;
}

static bool is_room_short(const wclk_pool *pool) {
    return pool->tail - pool->head < pool->capacity / 2;
}

/* Its warp may only have been pre-empted, or be around another WCLK_KERNEL, so its WARP record may yet come. */
static wclk_status take_nameless(slot_scan *s, const wclk_lane_run *run) {
    run->ring->is_nameless = true;
    if (!is_last_look(s) && !is_room_short(run->ring->pool))
        return WCLK_DONE;
    WCLK_TRY(consume(s, run, NULL));
    run->ring->is_abandoned = true;
    return WCLK_OK;
}

/* Leaves the slot's warps that entered after this time to the next pass, since they would end the one before them. */
static wclk_status hold_back(slot_scan *s, uint64_t cycles) {
    s->limit_cycles = wclk_min(s->limit_cycles, cycles);
    s->has_newcomer &= s->finder.slot_entry_cycles <= cycles;
    s->slot->is_active = true;
    return WCLK_DONE;
}

/* A run without its WARP record. Gives WCLK_DONE if its warp is not known yet. */
static wclk_status take_open(slot_scan *s, const wclk_lane_run *run) {
    wclk_ring *ring = run->ring;
    wclk_warp_run *warp = NULL;
    const wclk_ring *successor = wclk_find_successor(s, run);
    const bool has_record = run->first_end_cycles != UINT64_MAX;
    if (s->arena->kind == WCLK_LEAN_ARENA) {
        /* Without its exit, nothing says that it has not moved. */
        if (!is_last_look(s))
            return WCLK_DONE;
        /* Nobody holds such a ring, so this is what was in its memory before. */
        if (s->scan->is_still && (ring->is_displaced || wclk_arena_is_parked(s->arena, ring)))
            return WCLK_OK;
        s->sm->losses.broken_promises += ++s->slot->unclosed_runs > s->slot->unclosed_warps;
        return consume(s, run, NULL);
    }
    if (ring->holder.kernel != 0 && run->gap_to_cycles == 0) {
        if (run->after.is_moved && ring->is_abandoned) {
            WCLK_TRY(consume(s, run, NULL));
            ring->is_abandoned = true;
            return WCLK_OK;
        }
        WCLK_TRY(wclk_warp_for(s, ring->holder, ring->knows_entry ? ring->holder_start_cycles : 0,
                               ring->holder_start_cycles, 0, &warp));
    } else if (ring->is_nameless) {
        return take_nameless(s, run);
    } else if (successor && has_record) {
        /* Its WARP record may lie further on, and show it to be of a warp before the one that kept the ring. */
        const bool is_unsure = !successor->has_been_read && successor->born_cycles < run->first_end_cycles;
        if ((run->may_go_on || is_unsure) && !is_last_look(s))
            return hold_back(s, run->first_end_cycles);
        if (run->first_end_cycles > s->limit_cycles && run->first_end_cycles > s->slot->latest_entry_cycles)
            return WCLK_DONE;
        wclk_warp_id id;
        if (!wclk_name_holder(s, run, &successor->predecessor, &id))
            return take_nameless(s, run);
        WCLK_TRY(wclk_warp_for(s, id, 0, run->first_start_cycles, successor->predecessor.lane_bit, &warp));
    } else if (!has_record || !(warp = wclk_find_resident(s, run))) {
        return is_last_look(s) || !has_record ? consume(s, run, NULL) : WCLK_DONE;
    } else if (!is_last_look(s) && wclk_may_be_absent_warps(s, run, warp)) {
        return WCLK_DONE;
    }
    WCLK_TRY(consume(s, run, warp));
    if (warp) {
        ring->holder = warp->id;
        ring->holder_start_cycles = warp->start_cycles;
        ring->knows_entry = warp->has_entry;
    }
    return WCLK_OK;
}

/* Among runs that began together, the owner's comes first. */
static uint64_t order_of(const wclk_lane_run *run) {
    const bool is_held = run->ring->holder.kernel != 0 && run->gap_to_cycles == 0;
    const uint64_t cycles = is_held        ? run->ring->holder_start_cycles
                            : run->closing ? run->entry_cycles
                                           : run->first_end_cycles;
    return (cycles & WCLK_CYCLES_MASK) * 2 + (run->ring->row != 0);
}

/* Fills runs[at], or takes it off the list. */
static wclk_status advance(slot_scan *s, size_t at, bool may_have_more) {
    wclk_lane_run *run = &s->scanner->runs.items[at];
    const wclk_status status = may_have_more ? wclk_find_run(&s->finder, run->ring, run) : WCLK_DONE;
    if (status != WCLK_DONE)
        return status;
    if (may_have_more && run->after.chunk != run->ring->read.chunk)
        run->ring->read = run->after;
    *run = s->scanner->runs.items[--s->scanner->runs.count];
    return WCLK_OK;
}

static wclk_status take_runs(slot_scan *s) {
    s->scanner->runs.count = 0;
    for (wclk_ring *ring = s->slot->rings; ring; ring = ring->next) {
        ring->has_unread = false;
        wclk_check_for_restart(&s->finder, ring);
        WCLK_TRY(WCLK_PUSH(s->scanner->runs, (wclk_lane_run){.ring = ring}));
        WCLK_TRY(advance(s, s->scanner->runs.count - 1, true));
    }
    while (s->scanner->runs.count > 0) {
        size_t first = 0;
        for (size_t i = 1; i < s->scanner->runs.count; i++)
            first = order_of(&s->scanner->runs.items[i]) < order_of(&s->scanner->runs.items[first]) ? i : first;
        const wclk_lane_run *run = &s->scanner->runs.items[first];
        if (s->has_newcomer && order_of(run) / 2 >= s->finder.slot_entry_cycles)
            WCLK_TRY(take_in_newcomer(s));
        const wclk_status status = !run->closing                         ? take_open(s, run)
                                   : run->entry_cycles > s->limit_cycles ? WCLK_DONE
                                                                         : take_closed(s, run);
        if (status != WCLK_DONE)
            WCLK_TRY(status);
        run->ring->has_unread = status == WCLK_DONE;
        WCLK_TRY(advance(s, first, status == WCLK_OK && run->closing && !run->ring->is_dead));
    }
    return s->has_newcomer ? take_in_newcomer(s) : WCLK_OK;
}

/* Sets what is to be done about each ring in the next pass. */
static void review_rings(const slot_scan *s) {
    for (wclk_ring *ring = s->slot->rings; ring; ring = ring->next) {
        const wclk_pool *pool = ring->pool;
        const wclk_ring_progress *read = &ring->read;
        const wclk_parked_ring *parked = wclk_arena_parked(s->arena, ring);
        const bool is_parked = wclk_arena_is_parked(s->arena, ring);
        const uint32_t known_end = wclk_arena_known_end(s->arena, ring, ring->last_chunk, parked->last);
        const bool is_behind = read->chunk != ring->last_chunk || read->index < known_end;
        const bool has_moved_on = read->chunk != ring->reviewed_chunk || read->index != ring->reviewed_index;
        ring->stalls = is_behind && !has_moved_on ? ring->stalls + 1 : 0;
        ring->lookahead -= has_moved_on ? 0 : (ring->lookahead + 1) / 2;
        ring->written = ring->glimpsed;
        ring->glimpsed = (wclk_written){0};
        ring->reviewed_chunk = read->chunk;
        ring->reviewed_index = read->index;
        ring->still_overflows = s->scan->is_still ? ring->known_overflows : ring->still_overflows;
        /* A warp that has moved may still write to its ring, so that is reused early only where room is short. One
         * that could not be read from its chunk's start is going round, and has only lost its holder's WARP record. */
        const bool is_left = (ring->is_displaced && known_end == 0) ||
                             (ring->is_abandoned && is_room_short(pool) && !read->is_moved && read->index > 1);
        const bool is_read = !is_behind && !ring->has_unread;
        ring->is_dead |= !is_parked && is_read && (s->scan->is_still || (is_left && !has_moved_on));
        s->slot->is_active |= !ring->is_dead && !(is_read && is_parked);
        s->sm->is_behind |= !ring->is_dead && !is_read;
    }
}

/* The slot's own pair says which cycle the watermark is. */
static wclk_status read_slot(slot_scan *s) {
    const wclk_slot *seen = &s->slot->seen;
    const wclk_pass_time *time = s->scan->time;
    const uint64_t cycles = seen->cycles & WCLK_CYCLES_MASK;
    const uint64_t lag_cycles = (uint32_t)((seen->warp.word[1] | WCLK_ENTRY_FLAGS) - (uint32_t)cycles);
    const bool is_torn = lag_cycles > INT32_MAX || seen->ns > time->near_ns + WCLK_FUTURE_SLACK_NS;
    const uint64_t entry_cycles = (cycles + (is_torn ? 0 : lag_cycles)) & ~(uint64_t)WCLK_ENTRY_FLAGS;
    const uint64_t late_ns = seen->ns > time->watermark_ns ? seen->ns - time->watermark_ns : 0;
    const uint64_t late_cycles = (uint64_t)fmin((double)late_ns * 1e6 / (double)s->scan->timers.cycle_fs, 1e18) + 1;
    s->limit_cycles = is_last_look(s) ? UINT64_MAX
                      : late_ns == 0  ? entry_cycles - s->slot->is_entering
                                      : cycles - (late_cycles < cycles ? late_cycles : cycles);
    const uint64_t most_cycles = WCLK_MOST_CYCLES_A_NS * (time->near_ns + WCLK_FUTURE_SLACK_NS - seen->ns);
    s->finder = (wclk_run_finder){.arena = s->arena,
                                  .sites = s->scan->sites,
                                  .time = time,
                                  .is_still = s->scan->is_still,
                                  .slot_entry_cycles = entry_cycles,
                                  .latest_cycles = seen->ns == 0 || is_torn ? WCLK_CYCLES_MASK : cycles + most_cycles,
                                  .segments = &s->sm->segments,
                                  .spans_read_too_late = &s->sm->spans_read_too_late};
    const bool is_new = seen->ns != 0 && !is_torn && entry_cycles > s->slot->latest_entry_cycles;
    s->has_newcomer = is_new && (seen->parked.cursor & WCLK_NO_RING) && entry_cycles <= s->limit_cycles;
    s->slot->is_active = is_torn || (is_new && entry_cycles > s->limit_cycles);
    return is_new ? wclk_readings_add(&s->scanner->readings, cycles, seen->ns, lag_cycles) : WCLK_OK;
}

static wclk_status scan_slot(slot_scan *s, uint32_t first_carried) {
    wclk_list_carried_warps(s, first_carried);
    if (s->slot->has_new_entry)
        s->slot->entry_seen_ns = s->scan->time->near_ns;
    WCLK_TRY(read_slot(s));
    WCLK_TRY(take_runs(s));
    wclk_review_warps(s);
    review_rings(s);
    s->slot->has_changed = s->slot->has_new_entry = false;
    wclk_arena_release_read(s->slot); /* its segments lie in the copies */
    return WCLK_OK;
}

static wclk_status place_warps(const wclk_scan *scan, wclk_sm_scanner *scanner, wclk_sm *sm) {
    wclk_warp_run *end = sm->warps.items + sm->warps.count;
    for (const wclk_warp_run *warp = sm->warps.items; warp < end; warp++)
        WCLK_TRY(wclk_readings_add_life(&scanner->readings, warp->start_cycles, warp->end_cycles));
    WCLK_TRY(wclk_sm_clock_update(&sm->clock, &scanner->readings, &scan->timers, &scanner->range));
    if (sm->clock.pairs.count == 0)
        return wclk_fail(WCLK_ERR_FORMAT, "the rings are damaged. A kernel wrote outside its own memory");
    size_t hint = 0;
    for (wclk_warp_run *warp = sm->warps.items; warp < end; warp++) {
        warp->start_ns = wclk_sm_clock_ns(&sm->clock, warp->start_cycles, &hint);
        warp->end_ns = wclk_sm_clock_ns(&sm->clock, warp->end_cycles, &hint);
    }
    return WCLK_OK;
}

wclk_status wclk_scan_sm(const wclk_scan *scan, wclk_sm_scanner *scanner, wclk_sm *sm, uint32_t number) {
    uint32_t carried[WCLK_ARENA_KINDS][WCLK_SLOTS_AN_SM] = {0};
    for (uint32_t next = (uint32_t)sm->warps.count; next != 0; next--) {
        wclk_warp_run *warp = &sm->warps.items[next - 1];
        uint32_t *first = &carried[warp->is_lean ? WCLK_LEAN_ARENA : WCLK_DEFAULT_ARENA][warp->slot];
        warp->next_carried = *first;
        *first = next;
    }
    for (size_t kind = 0; kind < WCLK_ARENA_KINDS; kind++) {
        for (uint32_t i = 0; scan->arenas[kind] && i < WCLK_SLOTS_AN_SM; i++) {
            wclk_slot_state *slot = &scan->arenas[kind]->slots[number * WCLK_SLOTS_AN_SM + i];
            if (slot->is_active || slot->has_changed) {
                slot_scan s = {scan, scanner, sm, scan->arenas[kind], slot, (uint8_t)i, .open_count = 0};
                WCLK_TRY(scan_slot(&s, carried[kind][i]));
            }
            if (!slot->is_active)
                slot->idle_ns = scan->time->near_ns;
        }
    }
    if (sm->warps.count > 0)
        return place_warps(scan, scanner, sm);
    return wclk_sm_clock_update(&sm->clock, &scanner->readings, &scan->timers, &scanner->range);
}

void wclk_sm_carry_over(wclk_sm *sm) {
    size_t kept = 0;
    for (size_t i = 0; i < sm->warps.count; i++) {
        wclk_warp_run *warp = &sm->warps.items[i];
        if (!wclk_outlasts_pass(warp)) {
            free(warp->recent);
            continue;
        }
        warp->is_still_away = warp->is_absent;
        warp->was_partial = wclk_lacks_an_end(warp);
        warp->first_segment = WCLK_NO_SEGMENT;
        warp->shape = NULL;
        warp->has_several_lanes = false;
        sm->warps.items[kept++] = *warp;
    }
    *sm = (wclk_sm){sm->clock, sm->warps, sm->segments, sm->moved_exits, .records = 0};
    sm->warps.count = kept;
    sm->segments.count = sm->moved_exits.count = 0;
}

void wclk_sm_free(wclk_sm *sm) {
    for (size_t i = 0; i < sm->warps.count; i++)
        if (sm->warps.items[i].launch)
            free(sm->warps.items[i].recent);
    wclk_sm_clock_free(&sm->clock);
    free(sm->warps.items);
    free(sm->segments.items);
    free(sm->moved_exits.items);
}

void wclk_sm_scanner_free(wclk_sm_scanner *scanner) {
    free(scanner->readings.all.items);
    free(scanner->readings.lives.items);
    free(scanner->runs.items);
}
