#include "ring/emit.h"

#include "core/clock.h"
#include "ring/lane.h"

#include <stdatomic.h>
#include <stdlib.h>

/* One visit on its way out. */
typedef struct emission {
    wclk_emitter *emitter;
    const wclk_visit *visit;
    const wclk_kernel_sites *kernel;
    wclk_track track;
    bool is_split; /* a batch has gone out already */
    bool is_timed; /* its markers' clocks can be trusted */
    bool has_entry;
    bool has_exit; /* nothing is known to have come after an exit */
    uint64_t start_cycles;
    uint64_t end_cycles;
} emission;

static wclk_status flush(emission *e, bool last) {
    wclk_emitter *emitter = e->emitter;
    const wclk_timeline *timeline = &emitter->timeline;
    wclk_batch batch = {
        e->track, last, emitter->spans.items, emitter->spans.count, timeline->pairs.items, timeline->pairs.count};
    if (e->is_split || !last || batch.pair_count > WCLK_BATCH_SPANS) {
        WCLK_TRY(wclk_timeline_choose(timeline, batch.spans, batch.span_count, &emitter->chosen_pairs));
        batch.pairs = emitter->chosen_pairs.items;
        batch.pair_count = emitter->chosen_pairs.count;
    }
    wclk_clock_apply(batch.pairs, batch.pair_count, emitter->spans.items, batch.span_count);
    e->is_split = true;
    emitter->spans.count = 0;
    return emitter->sink->batch(emitter->sink->context, &batch);
}

static inline wclk_status add_span(emission *e, uint32_t section, uint64_t start, uint64_t end, uint32_t flags) {
    if (e->emitter->spans.count == WCLK_BATCH_SPANS)
        WCLK_TRY(flush(e, false));
    e->emitter->spans.items[e->emitter->spans.count++] =
        (wclk_timed_span){.start_cycles = start, .cycles = end - start, .section = section, .flags = flags};
    return WCLK_OK;
}

/* A batch has one role. */
static wclk_status take_role(emission *e, uint32_t word) {
    uint32_t role = word ? e->kernel->role_of[site_in(word)] : e->track.role;
    if (role != e->track.role && e->emitter->spans.count > 0)
        WCLK_TRY(flush(e, false));
    e->track.role = role;
    return WCLK_OK;
}

/* Takes the markers from lane->record on that need no note between them and fit the batch: at least one, and then those
 * that end by `until_cycles`. Nearly every span passes through this loop, so it works on locals. */
static wclk_status take_markers(emission *e, wclk_lane *lane, uint64_t until_cycles) {
    wclk_emitter *emitter = e->emitter;
    if (emitter->spans.count == WCLK_BATCH_SPANS)
        WCLK_TRY(flush(e, false));
    wclk_timed_span *span = emitter->spans.items + emitter->spans.count;
    const wclk_record *record = lane->record;
    const wclk_record *last = lane_piece_end(lane);
    if ((size_t)(last - record) > WCLK_BATCH_SPANS - emitter->spans.count)
        last = record + (WCLK_BATCH_SPANS - emitter->spans.count);
    const _Atomic uint32_t *section_of = e->kernel->section_of;
    const uint32_t epoch = lane->epoch;
    const uint64_t near_cycles = lane->piece->start_cycles;
    const uint64_t earliest_cycles = e->has_entry ? e->start_cycles : 0;
    uint64_t first_start = e->start_cycles;
    uint64_t last_end = e->end_cycles;
    for (; record < last && record_is_marker(record); record++) {
        uint64_t end = time_near(near_cycles, marker_end(record, epoch));
        uint64_t start = record_is_mark(record) ? end : time_near(end, span_start(record));
        if (end > until_cycles && record != lane->record)
            break;
        if (start > end || start < earliest_cycles) {
            emitter->losses.backwards += e->is_timed;
            continue;
        }
        first_start = start < first_start ? start : first_start;
        last_end = end > last_end ? end : last_end;
        uint32_t has_value = record_kind(record) & WCLK_KIND_VALUED;
        span->start_cycles = start;
        span->cycles = end - start;
        span->section = atomic_load_explicit(&section_of[site_in(record->word[1])], memory_order_relaxed);
        span->value = record->word[3] * has_value;
        span->flags = has_value * WCLK_SPAN_HAS_VALUE;
        span++;
    }
    if (e->is_timed && span > emitter->spans.items + emitter->spans.count) {
        emitter->spans.count = (size_t)(span - emitter->spans.items);
        e->start_cycles = first_start;
        e->end_cycles = last_end;
        e->has_exit = false;
    }
    if (!e->is_timed && e->visit->may_lack_exit)
        emitter->losses.overwritten += (uint64_t)(record - lane->record);
    lane->record = record;
    lane_settle(lane);
    return WCLK_OK;
}

/* A marker that turned lies after the turn's pair in the ring, but before it in time. Between the two, it paused. */
static wclk_status take_pair(emission *e, wclk_lane *lane) {
    const wclk_record *pair = lane->pair;
    uint64_t cycles = lane_cycles(lane);
    WCLK_TRY(take_role(e, lane->role));
    if (cycles >= e->end_cycles) {
        e->end_cycles = cycles;
        e->has_exit = pair_why(pair) == WCLK_PAIR_EXIT;
    }
    lane_advance(lane);
    if (!lane->record || lane->record == lane->pair || pair_why(pair) != WCLK_PAIR_TURN)
        return WCLK_OK;
    uint64_t end = lane_cycles(lane);
    if (end > cycles)
        return WCLK_OK;
    WCLK_TRY(take_markers(e, lane, 0));
    return add_span(e, e->kernel->overhead, end, cycles, 0);
}

static void set_rest_aside(emission *e, wclk_lane *lane) {
    for (; lane->record; lane_advance(lane))
        e->emitter->losses.moved += lane->record != lane->pair;
}

/* Takes the lane's records until the clock passes `until_cycles`, and at least one. */
static wclk_status take_lane(emission *e, wclk_lane *lane, uint64_t until_cycles) {
    do {
        if (lane->record != lane->pair) {
            WCLK_TRY(take_markers(e, lane, until_cycles));
        } else if (pair_sm(lane->pair) == e->track.sm && lane_ns(lane) < e->emitter->timeline.moved_ns) {
            WCLK_TRY(take_pair(e, lane));
        } else {
            set_rest_aside(e, lane);
        }
    } while (lane->record && (until_cycles == UINT64_MAX || lane_cycles(lane) <= until_cycles));
    return WCLK_OK;
}

static wclk_status merge_lanes(emission *e) {
    wclk_lane lanes[32];
    size_t count = lanes_of(e->visit, lanes);
    for (;;) {
        wclk_lane *earliest = NULL;
        uint64_t earliest_cycles = UINT64_MAX;
        uint64_t next_cycles = UINT64_MAX;
        for (wclk_lane *lane = lanes; lane < lanes + count; lane++) {
            uint64_t cycles = lane->record ? lane_cycles(lane) : UINT64_MAX;
            if (lane->record && (!earliest || cycles < earliest_cycles)) {
                next_cycles = earliest_cycles;
                earliest_cycles = cycles;
                earliest = lane;
            } else if (cycles < next_cycles) {
                next_cycles = cycles;
            }
        }
        if (!earliest)
            return WCLK_OK;
        WCLK_TRY(take_lane(e, earliest, next_cycles));
    }
}

/* A lean marker holds only 24 bits of its end and says nothing of its SM. So its time is known only if the lane that
 * entered is seen to leave the same SM soon enough. */
static bool is_lean_visit_timed(const wclk_visit *visit) {
    const wclk_piece *first = visit->pieces;
    uint64_t from_cycles = (uint64_t)pair_epoch(&first->first_pair) << WCLK_EPOCH_SHIFT;
    for (const wclk_piece *piece = first; piece < first + visit->piece_count; piece++)
        if (piece->lane == first->lane && pair_why(&piece->last_pair) == WCLK_PAIR_EXIT)
            return pair_sm(&piece->last_pair) == pair_sm(&first->first_pair) &&
                   ((pair_cycles(&piece->last_pair) - from_cycles) & WCLK_TIME_MASK) <= WCLK_LOW_24;
    return false;
}

static bool says_it_broke_its_promise(const wclk_visit *visit) {
    for (size_t i = 0; i < visit->piece_count; i++)
        if (pair_is_broken(&visit->pieces[i].last_pair))
            return true;
    return false;
}

wclk_status wclk_emit_visit(wclk_emitter *emitter, const wclk_visit *visit) {
    WCLK_TRY(WCLK_RESERVE(emitter->spans, (size_t)WCLK_BATCH_SPANS));
    const wclk_piece *first = visit->pieces;
    const wclk_kernel_sites *kernel = emitter->sites->kernels.items[first->kernel];
    bool is_lean = kernel->use == WCLK_SITE_LEAN_KERNEL;
    bool is_timed = !is_lean || is_lean_visit_timed(visit);
    emitter->losses.broken_promises +=
        is_lean && ((!is_timed && !visit->may_lack_exit) || says_it_broke_its_promise(visit));
    WCLK_TRY(wclk_timeline_build(&emitter->timeline, visit, &emitter->timers, is_timed));
    emission e = {.emitter = emitter,
                  .visit = visit,
                  .kernel = kernel,
                  .track = {emitter->first_launch + visit->launch, WCLK_TRACK_WARP, emitter->device, kernel->kernel,
                            WCLK_UNKNOWN_32, first->block, first->warp, pair_sm(&first->first_pair),
                            pair_slot(&first->first_pair)},
                  .is_timed = is_timed,
                  .has_entry = pair_why(&first->first_pair) == WCLK_PAIR_ENTRY,
                  .start_cycles = first->start_cycles,
                  .end_cycles = first->start_cycles};
    WCLK_TRY(take_role(&e, emitter->timeline.first_role));
    WCLK_TRY(merge_lanes(&e));
    if (visit->is_open)
        return emitter->spans.count > 0 ? flush(&e, false) : WCLK_OK;
    bool has_moved = emitter->timeline.moved_ns != UINT64_MAX;
    emitter->losses.moved_warps += has_moved;
    WCLK_TRY(add_span(&e, kernel->lifetime, e.start_cycles, e.end_cycles,
                      e.has_entry && e.has_exit && !has_moved ? 0 : WCLK_SPAN_PARTIAL));
    return flush(&e, true);
}

void wclk_emitter_free(wclk_emitter *emitter) {
    free(emitter->timeline.pairs.items);
    free(emitter->chosen_pairs.items);
    free(emitter->spans.items);
}
