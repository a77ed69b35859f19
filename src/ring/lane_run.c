/* Chunks are not cleared. So past the point up to which a ring is known to be complete, a record counts only if both
 * its tag and its time fit. */
#include "ring/lane_run.h"

#include "core/order.h"
#include "ring/skim.h"

#include <string.h>

enum { MOST_STALLS = 2, LONGEST_COPY_CYCLES = 1 << 28, LONG_IDLE_NS = 300000000 };

typedef struct walk {
    const wclk_run_finder *finder;
    wclk_lane_run *run;
    wclk_ring_progress at;
    wclk_ring_progress before_pair; /* to go back to if what follows a pair has not come yet */
    uint32_t known_end;             /* its chunk's records before this one have been written */
    bool follows_pair;
    bool is_long; /* as that pair says */
    bool is_lean;
    wclk_lane_segment segment;
} walk;

static const wclk_record *copy_of(const wclk_chunk *chunk, uint32_t index) {
    return index >= chunk->copy_from && index < chunk->copy_to ? &chunk->copy[index - chunk->copy_from] : NULL;
}

static bool is_fresh(const wclk_run_finder *finder, const wclk_ring_progress *at, const wclk_record *record) {
    return wclk_is_fresh_pair(record, finder->time, at->pair_ns);
}

void wclk_check_for_restart(const wclk_run_finder *finder, wclk_ring *ring) {
    wclk_ring_progress *read = &ring->read;
    const wclk_record *first = copy_of(&ring->pool->chunks[read->chunk], 1);
    if (read->index == 1 || !first || memcmp(first, &read->first, sizeof *first) == 0 || !is_fresh(finder, read, first))
        return;
    *finder->spans_read_too_late += read->spans;
    read->index = 1;
    read->spans = 0;
    read->follows_gap = true;
}

static wclk_status end_segment(walk *w) {
    wclk_lane_segments *segments = w->finder->segments;
    const uint32_t index = (uint32_t)segments->count;
    if (w->segment.count == 0)
        return WCLK_OK;
    w->segment.next = WCLK_NO_SEGMENT;
    WCLK_TRY(WCLK_PUSH(*segments, w->segment));
    *(w->run->first_segment == WCLK_NO_SEGMENT ? &w->run->first_segment : &segments->items[w->run->last_segment].next) =
        index;
    w->run->last_segment = index;
    w->segment.count = 0;
    return WCLK_OK;
}

static void extend_segment(walk *w, const wclk_record *record) {
    if (w->segment.count == 0)
        w->segment = (wclk_lane_segment){.records = record,
                                         .near_cycles = w->at.cycles,
                                         .sm = (uint8_t)wclk_arena_marked_sm(w->finder->arena, w->run->ring->slot),
                                         .is_moved = w->at.is_moved};
    w->segment.count++;
}

/* A chunk's first record gives the tag of its present use. False if that is not there yet. */
static bool enter_chunk(walk *w, const wclk_chunk *chunk) {
    const wclk_record *first = copy_of(chunk, 1);
    if (!first)
        return false;
    const bool has_restarted = record_tag(first) != chunk->tag || w->at.follows_gap;
    if (has_restarted && (w->is_lean || !is_fresh(w->finder, &w->at, first)))
        return false;
    w->at.tag = (uint8_t)record_tag(first);
    w->at.first = *first;
    w->at.follows_gap = has_restarted;
    return true;
}

/* The warp after a gap may be another, and is again on its own SM unless its pair says otherwise. */
static void cross_gap(walk *w, uint64_t cycles) {
    wclk_lane_run *run = w->run;
    wclk_lane_segment *segments = w->finder->segments->items;
    for (uint32_t i = run->first_segment; i != WCLK_NO_SEGMENT; i = segments[i].next)
        segments[i].precedes_gap = true;
    run->gap_from_cycles = run->gap_to_cycles ? run->gap_from_cycles : w->at.cycles;
    run->gap_to_cycles = cycles | 1;
    run->first_start_cycles = run->first_end_cycles = UINT64_MAX;
    w->at.follows_gap = w->at.is_moved = w->at.has_found_key = false;
}

static bool is_of_another_sm(const walk *w, const wclk_record *pair) {
    return pair_sm(pair) != w->run->ring->slot / WCLK_SLOTS_AN_SM;
}

static wclk_status begin_move(walk *w) {
    w->at.is_moved = true;
    return end_segment(w);
}

static wclk_status take_pair(walk *w, const wclk_record *pair) {
    const uint64_t cycles = record_a(pair);
    const uint64_t ns = time_near(w->finder->time->near_ns, record_b(pair), 48) & ~(uint64_t)WCLK_LAG_MASK;
    w->before_pair = w->at;
    if (w->at.follows_gap)
        cross_gap(w, cycles);
    if (!w->at.is_moved && is_of_another_sm(w, pair))
        WCLK_TRY(begin_move(w));
    extend_segment(w, pair);
    w->at.cycles = w->at.epoch_cycles = cycles;
    w->at.pair_ns = ns;
    w->at.sm = w->is_lean ? 0 : pair_sm(pair);
    w->follows_pair = true;
    w->is_long = pair->word[3] & WCLK_PAIR_LONG;
    w->run->has_long_valued_span |= w->is_long;
    return WCLK_OK;
}

/* What follows a pair may not have been stored yet. It was timed just before the pair, unless its warp was kept waiting
 * between the two. Then it has to wait until it is known to be there, or a later warp has come to the slot, which would
 * otherwise overtake it. */
static bool fits_its_pair(const walk *w, uint64_t cycles) {
    const bool has_successor = !w->at.is_moved && w->at.cycles < w->finder->slot_entry_cycles;
    const bool is_near = has_successor ? cycles <= w->at.cycles : w->at.cycles - cycles < WCLK_EPOCH_CYCLES;
    return w->finder->is_still || (is_near && (cycles >= w->before_pair.cycles || w->at.is_moved));
}

static bool has_epochs_bits(const walk *w, uint64_t cycles) {
    return ((cycles ^ w->at.epoch_cycles) & WCLK_EPOCH_MASK) == 0;
}

static bool fits_in_time(const walk *w, wclk_cycles_range cycles) {
    const wclk_ring_progress *at = &w->at;
    if (w->follows_pair && !w->is_lean)
        return fits_its_pair(w, cycles.end);
    if (cycles.end < at->cycles || (cycles.end > w->finder->latest_cycles && !at->is_moved))
        return false;
    return w->is_lean ? cycles.start <= cycles.end && cycles.start >= at->exit_cycles : has_epochs_bits(w, cycles.end);
}

static bool is_timed(const wclk_record *record) {
    return record_is_marker(record) || record_kind(record) == WCLK_KIND_ROLE;
}

static bool is_known(const walk *w) {
    return w->at.index < w->known_end;
}

static void copy_further(wclk_ring *ring) {
    ring->lookahead = ring->lookahead < WCLK_MOST_CHUNK_BYTES ? ring->lookahead * 4 + 64 : ring->lookahead;
}

typedef struct next_pair {
    uint32_t index; /* the records before it have been written; 0 if it has not come */
    bool is_moved;  /* it is the same warp's, and of another SM */
} next_pair;

static next_pair find_next_pair(const walk *w) {
    wclk_ring *ring = w->run->ring;
    const wclk_chunk *chunk = &ring->pool->chunks[w->at.chunk];
    const wclk_record *next = NULL;
    uint32_t index = w->at.index;
    bool has_left = false;
    for (; (next = copy_of(chunk, index)) && record_tag(next) == w->at.tag && record_kind(next) != WCLK_KIND_PAIR;
         index++)
        has_left |= !is_timed(next);
    if (index == chunk->end)
        next = copy_of(&ring->pool->chunks[chunk->next], 1);
    else if (!next)
        copy_further(ring);
    if (!next || !is_fresh(w->finder, &w->at, next))
        return (next_pair){0, false};
    return (next_pair){index, !has_left && is_of_another_sm(w, next)};
}

/* A warp that has moved may find the ring's epoch on its new SM, and write no pair. Its time has that SM added, and so
 * seems of another epoch, as a stale record's does. The ring's next pair tells these apart. Gives WCLK_DONE if the
 * record has to wait for another pass. */
static wclk_status explain_other_epoch(walk *w) {
    const next_pair pair = find_next_pair(w);
    if (w->finder->is_still)
        w->known_end = (uint32_t)wclk_max(w->known_end, pair.index);
    if (is_known(w))
        return pair.is_moved ? begin_move(w) : WCLK_DONE;
    if (pair.index != 0) {
        w->run->ring->glimpsed = (wclk_written){w->at.chunk, w->at.tag, pair.index};
        w->run->may_go_on = true;
    }
    return WCLK_DONE;
}

/* A marker or a role. */
static inline wclk_status take_timed(walk *w, const wclk_record *record) {
    const wclk_cycles_range cycles = record_cycles(record, w->at.sm, w->at.cycles, w->follows_pair && w->is_long);
    if (!has_epochs_bits(w, cycles.end) && !w->follows_pair && !w->is_lean && !(w->at.is_moved && is_known(w)))
        WCLK_TRY(explain_other_epoch(w));
    if (!is_known(w) && !fits_in_time(w, cycles))
        return WCLK_DONE;
    extend_segment(w, record);
    const bool is_marker = record_is_marker(record);
    w->segment.spans += is_marker;
    w->at.spans += is_marker;
    const uint64_t paused_until = w->follows_pair && w->at.cycles <= w->finder->latest_cycles ? w->at.cycles : 0;
    w->follows_pair = false;
    if (cycles.end > w->finder->latest_cycles || cycles.start > cycles.end || w->at.is_moved)
        return WCLK_OK;
    wclk_lane_run *run = w->run;
    run->first_start_cycles = cycles.start < run->first_start_cycles ? cycles.start : run->first_start_cycles;
    run->first_end_cycles = cycles.end < run->first_end_cycles ? cycles.end : run->first_end_cycles;
    run->last_cycles = wclk_max(run->last_cycles, wclk_max(cycles.end, paused_until));
    w->at.cycles = cycles.end > w->at.cycles ? cycles.end : w->at.cycles;
    return WCLK_OK;
}

static uint64_t entry_of(const walk *w, const wclk_record *closing, uint64_t exit_cycles) {
    const wclk_record *pair = w->run->entry_pair;
    const uint64_t low = closing->word[2] & 0xffff & ~(uint32_t)WCLK_ENTRY_FLAGS;
    /* As the exit compared them. After a move, only the low half of that is of the entry's counter. */
    const uint64_t compared = time_until(exit_cycles, low | WCLK_ENTRY_FLAGS, 16) - WCLK_ENTRY_FLAGS;
    if (!pair && !w->at.is_moved)
        return compared;
    if (pair && record_is_pair(pair, WCLK_PAIR_ENTRY))
        return time_from(record_a(pair) & ~(uint64_t)WCLK_ENTRY_FLAGS, low, 16);
    /* It may have come since the slots were copied, and to an idle slot any time after the entry that that showed. */
    uint64_t latest = w->finder->slot_entry_cycles + LONGEST_COPY_CYCLES;
    const bool is_steady = w->finder->arena->slots[w->run->ring->slot].is_steady;
    if (!w->at.is_moved && (exit_cycles < latest || !is_steady))
        latest = exit_cycles;
    if (w->run->first_start_cycles < latest && !(w->is_lean && w->at.is_moved))
        latest = w->run->first_start_cycles;
    return time_until(latest, pair ? pair->word[0] & ~(uint32_t)WCLK_ENTRY_FLAGS : compared, 32);
}

/* An exit compares 31 bits of the clock, so it may take an epoch for one that is some wraps older, and write no pair.
 * Where the GPU has been still since the ring's last one, or the slot idle long after it, the slot shows how many. */
static uint64_t exit_of(const walk *w, const wclk_record *closing) {
    if (w->follows_pair)
        return time_until(w->at.cycles, closing->word[1], 24);
    const uint64_t cycles = time_near(w->at.cycles, closing->word[1], 24);
    const bool was_idle = w->at.pair_ns <= w->finder->time->still_ns ||
                          w->at.pair_ns + LONG_IDLE_NS < w->finder->arena->slots[w->run->ring->slot].idle_ns;
    if (w->run->first_end_cycles != UINT64_MAX || w->at.is_moved || !was_idle)
        return cycles;
    return wclk_max(cycles, time_until(w->finder->slot_entry_cycles + LONGEST_COPY_CYCLES, cycles, 31));
}

/* As the exit whose WARP record comes next has left it. */
static uint32_t parked_key(const wclk_ring_progress *at) {
    return (uint32_t)(at->epoch_cycles & WCLK_EPOCH_MASK) + ((at->index - at->spans) << WCLK_TAG_BITS) + at->tag;
}

/* A copy may miss the records between an exit's pair and its WARP record, and bring stale ones in their place. */
static bool fits_records_before(const walk *w, const wclk_record *closing) {
    const wclk_record *pair = w->run->entry_pair;
    if ((w->run->shape != NULL) != (closing->word[0] == 0))
        return false;
    if (!pair)
        return true;
    const uint64_t lag_cycles = (uint16_t)(closing->word[2] - pair->word[0]);
    if (record_is_pair(pair, WCLK_PAIR_LOST_ENTRY))
        return lag_cycles == 0;
    return lag_cycles >> (pair->word[2] & WCLK_LAG_MASK) <= 1 && (record_a(pair) <= w->at.cycles || w->at.is_moved);
}

static bool take_closing(walk *w, const wclk_record *closing) {
    const wclk_warp_id id = warp_id_of(closing);
    const uint64_t exit_cycles = exit_of(w, closing);
    /* How far a ring is complete is forgotten once another is parked in its place. Then it may go on with any warp up
     * to the one that the slot shows. */
    const uint64_t latest_entry = w->finder->slot_entry_cycles;
    const bool may_have_come =
        exit_cycles < latest_entry || (uint16_t)(closing->word[2] - latest_entry) <= WCLK_ENTRY_FLAGS;
    if (!is_known(w) && !w->follows_pair &&
        (!may_have_come || !wclk_sites_has_number(w->finder->sites, id.kernel) ||
         !fits_in_time(w, (wclk_cycles_range){exit_cycles, exit_cycles})))
        return false;
    wclk_lane_run *run = w->run;
    const bool is_given_up = run->entry_pair && record_is_pair(run->entry_pair, WCLK_PAIR_LOST_ENTRY);
    if (!is_known(w) && w->follows_pair &&
        (!fits_records_before(w, closing) || (!is_given_up && !fits_its_pair(w, exit_cycles))))
        return false;
    const uint64_t entry_cycles = entry_of(w, closing, exit_cycles);
    /* A warp comes after the ring's last one has left, so this is a stale record after a fresh pair. */
    if (!is_known(w) && !w->finder->is_still && !run->entry_pair && !w->at.is_moved && entry_cycles < w->at.exit_cycles)
        return false;
    run->closing = closing;
    wclk_ring_note_found_key(&w->at, parked_key(&w->at));
    run->entry_cycles = entry_cycles;
    /* Nothing says when a lean warp moved. */
    for (uint32_t i = run->first_segment; w->is_lean && w->at.is_moved && i != WCLK_NO_SEGMENT;
         i = w->finder->segments->items[i].next)
        w->finder->segments->items[i].is_moved = true;
    if (!w->at.is_moved)
        run->last_cycles = w->at.exit_cycles = exit_cycles;
    else if (w->is_lean || run->last_cycles < run->entry_cycles)
        run->last_cycles = run->entry_cycles;
    if (!w->at.is_moved && exit_cycles > w->at.cycles + WCLK_EPOCH_MASK / 2)
        w->at.cycles = exit_cycles;
    w->at.entry_cycles = run->entry_cycles;
    w->follows_pair = false;
    return true;
}

/* Gives WCLK_DONE for a record that is not of this use of the chunk. */
static inline wclk_status take_record(walk *w, const wclk_record *record) {
    if (record_tag(record) != w->at.tag)
        return WCLK_DONE;
    switch (record_kind(record)) {
    case WCLK_KIND_WARP:
        return take_closing(w, record) ? WCLK_OK : WCLK_DONE;
    case WCLK_KIND_PAIR:
        if (record_is_pair(record, WCLK_PAIR_NOW))
            return !w->follows_pair && (is_known(w) || is_fresh(w->finder, &w->at, record)) ? take_pair(w, record)
                                                                                            : WCLK_DONE;
        w->run->entry_pair = w->follows_pair ? record : w->run->entry_pair;
        return w->follows_pair ? WCLK_OK : WCLK_DONE;
    case WCLK_KIND_SHAPE:
        w->run->shape = w->follows_pair ? record : w->run->shape;
        return w->follows_pair ? WCLK_OK : WCLK_DONE;
    default:
        return w->follows_pair && (w->run->entry_pair || w->run->shape) ? WCLK_DONE : take_timed(w, record);
    }
}

static void forget_pair(walk *w) {
    if (!w->follows_pair)
        return;
    w->at = w->before_pair;
    w->segment.count--;
    w->run->entry_pair = w->run->shape = NULL;
    w->follows_pair = false;
}

/* Whether the record after one that does not fit its pair shows that that one has been written too. */
static bool is_followed(const walk *w, const wclk_chunk *chunk) {
    const wclk_record *next = copy_of(chunk, w->at.index + 1);
    if (!w->follows_pair || w->is_lean || !next || record_tag(next) != w->at.tag)
        return false;
    if (!is_timed(next))
        return is_fresh(w->finder, &w->at, next);
    return record_cycles(next, w->at.sm, w->at.cycles, false).end - w->at.cycles < WCLK_EPOCH_CYCLES;
}

/* A record that is known to have been written may be on its way, or have been overwritten under the copy. One that
 * stays away was lost to a kernel that wrote outside its own memory. */
static wclk_status walk_chunk(walk *w, const wclk_chunk *chunk) {
    wclk_ring *ring = w->run->ring;
    w->known_end = wclk_arena_known_end(w->finder->arena, ring, w->at.chunk, w->at.tag);
    const bool gives_up = ring->stalls >= MOST_STALLS || w->finder->is_still;
    const wclk_record *record = copy_of(chunk, w->at.index);
    for (; record && w->at.index < chunk->copy_to && !w->run->closing; record++) {
        const wclk_status status = take_record(w, record);
        if (status == WCLK_DONE && (!is_known(w) || !gives_up))
            break;
        if (status == WCLK_DONE) {
            const uint32_t index = w->at.index;
            forget_pair(w);
            WCLK_TRY(end_segment(w));
            w->at.index = index;
            w->at.follows_gap = w->at.has_found_key = false;
            w->run->holes++;
        } else {
            WCLK_TRY(status);
        }
        w->at.index++;
        if (!w->follows_pair && !w->run->closing)
            record += wclk_skim_spans(w->finder, w->run, &w->at, &w->segment, record + 1, chunk->copy_to - w->at.index);
    }
    if (!w->run->closing && !w->follows_pair && w->at.index == chunk->copy_to && chunk->end == 0)
        copy_further(ring);
    if (!w->run->closing && is_followed(w, chunk))
        ring->glimpsed = (wclk_written){w->at.chunk, w->at.tag, w->at.index + 1};
    w->run->may_go_on |= w->follows_pair || (chunk->end == 0 && w->at.index >= chunk->copy_to &&
                                             w->at.index < wclk_chunk_records(ring->pool));
    forget_pair(w);
    return end_segment(w);
}

wclk_status wclk_find_run(const wclk_run_finder *finder, wclk_ring *ring, wclk_lane_run *run) {
    *run = (wclk_lane_run){.ring = ring,
                           .first_segment = WCLK_NO_SEGMENT,
                           .first_start_cycles = UINT64_MAX,
                           .first_end_cycles = UINT64_MAX};
    walk w = {.finder = finder, .run = run, .at = ring->read, .is_lean = finder->arena->kind == WCLK_LEAN_ARENA};
    if (!w.at.is_moved && (w.at.cycles == 0 || (int64_t)(finder->slot_entry_cycles - w.at.cycles) >> 46 > 0))
        w.at.cycles = finder->slot_entry_cycles >> 40 ? finder->slot_entry_cycles - (UINT64_C(1) << 40) : 1;
    for (;;) {
        const wclk_chunk *chunk = &ring->pool->chunks[w.at.chunk];
        const bool is_read = w.at.index == chunk->end && (w.at.index == 1 || w.at.tag == chunk->end_tag);
        if (is_read) {
            w.at.chunk = chunk->next;
            w.at.index = 1;
            w.at.spans = 0;
            continue;
        }
        const uint32_t index = w.at.index;
        if (run->closing || (index == 1 && !enter_chunk(&w, chunk)))
            break;
        WCLK_TRY(walk_chunk(&w, chunk));
        if (w.at.index != chunk->end || w.at.index == index)
            break;
    }
    run->after = w.at;
    return run->closing || run->first_segment != WCLK_NO_SEGMENT || run->holes ? WCLK_OK : WCLK_DONE;
}
