#include "ring/emit.h"

#include "core/clock.h"
#include "ring/sort.h"

#include <stdatomic.h>
#include <stdlib.h>

/* Among the spans until they are sent, an instant whose section is a role. */
static const uint32_t is_role = 1U << 31;

/* Past this age, a lean record's 48 bits no longer tell a span that was too long from one that was not. */
static const uint64_t longest_lean_life_cycles = UINT64_C(1) << 46;

/* One warp on its way out. */
typedef struct emission {
    wclk_emitter *emitter;
    wclk_sm *sm;
    const wclk_sink *sink;
    wclk_warp_run *warp;
    wclk_track track;
    size_t hint;
    bool has_roles;
} emission;

static wclk_status remember(wclk_warp_run *warp, const wclk_timed_span *spans, size_t count) {
    if (!warp->recent && !(warp->recent = calloc(1, sizeof *warp->recent)))
        return wclk_out_of_memory();
    const size_t most = 2 * (size_t)WCLK_RECENT_SPANS; /* each may have a pause */
    for (size_t i = count > most ? count - most : 0; i < count; i++)
        if (spans[i].section != warp->kernel->overhead)
            warp->recent->spans[warp->recent->count++ % WCLK_RECENT_SPANS] = spans[i];
    return WCLK_OK;
}

static wclk_status send(emission *e, wclk_timed_span *spans, size_t count, bool is_last) {
    for (size_t part = 0; count > 0; spans += part, count -= part) {
        part = count < WCLK_BATCH_SPANS ? count : WCLK_BATCH_SPANS;
        e->track.role = e->warp->role;
        wclk_batch batch = {e->track, is_last && part == count, spans, part, NULL, 0};
        WCLK_TRY(wclk_sm_clock_choose(&e->sm->clock, &batch, &e->hint, &e->emitter->chosen_pairs));
        wclk_clock_apply(batch.pairs, batch.pair_count, spans, part);
        if (!e->warp->is_over)
            WCLK_TRY(remember(e->warp, spans, part));
        WCLK_TRY(e->sink->batch(e->sink->context, &batch));
    }
    return WCLK_OK;
}

/* A batch has one role. A warp's first role is also that of what it did before, in the same pass. */
static wclk_status flush(emission *e, bool is_last) {
    wclk_timed_span *spans = e->emitter->spans.items;
    size_t kept = e->has_roles ? 0 : e->emitter->spans.count;
    for (size_t i = kept; i < e->emitter->spans.count; i++) {
        if (!(spans[i].flags & is_role)) {
            spans[kept++] = spans[i];
            continue;
        }
        if (e->warp->role != WCLK_UNKNOWN_32 && e->warp->role != spans[i].section) {
            WCLK_TRY(send(e, spans, kept, false));
            kept = 0;
        }
        e->warp->role = spans[i].section;
    }
    e->emitter->spans.count = 0;
    e->has_roles = false;
    return send(e, spans, kept, is_last);
}

/* A marker that wrote a pair paused from its own reading to that one. Nearly every span passes through this loop. */
static wclk_status take_segment(emission *e, const wclk_lane_segment *segment) {
    wclk_emitter *emitter = e->emitter;
    wclk_warp_run *warp = e->warp;
    WCLK_TRY(WCLK_RESERVE(emitter->spans, emitter->spans.count + segment->count + 1));
    wclk_timed_span *span = emitter->spans.items + emitter->spans.count;
    const uint64_t earliest_cycles = warp->start_cycles;
    const uint64_t latest_cycles = warp->end_cycles;
    uint64_t near_cycles = segment->near_cycles;
    uint64_t set_aside = 0;
    bool follows_pair = false;
    for (const wclk_record *record = segment->records; record < segment->records + segment->count; record++) {
        const uint32_t kind = record_kind(record);
        if (kind == WCLK_KIND_PAIR) {
            near_cycles = record_a(record);
            follows_pair = true;
            continue;
        }
        const wclk_cycles_range cycles =
            record_cycles(record, near_cycles, follows_pair && (record[-1].word[3] & WCLK_PAIR_LONG));
        const _Atomic uint32_t *ids = kind == WCLK_KIND_ROLE ? warp->kernel->role_of : warp->kernel->section_of;
        const uint32_t section = atomic_load_explicit(&ids[site_in(record->word[3])], memory_order_relaxed);
        const uint32_t flags = kind == WCLK_KIND_ROLE ? is_role : record_value_flags(record);
        if (cycles.start < earliest_cycles || cycles.end > latest_cycles ||
            cycles.end - cycles.start >= WCLK_LONGEST_SPAN_CYCLES || section == WCLK_UNKNOWN_32) {
            set_aside += kind != WCLK_KIND_ROLE;
        } else {
            *span++ = (wclk_timed_span){cycles.start,
                                        cycles.end - cycles.start,
                                        0,
                                        0,
                                        section,
                                        flags & WCLK_SPAN_HAS_VALUE ? record->word[2] : 0,
                                        flags};
            if (follows_pair && cycles.end <= near_cycles)
                *span++ = (wclk_timed_span){cycles.end, near_cycles - cycles.end, .section = warp->kernel->overhead};
            e->has_roles |= kind == WCLK_KIND_ROLE;
        }
        follows_pair = false;
    }
    emitter->spans.count = (size_t)(span - emitter->spans.items);
    e->sm->losses.backwards += set_aside;
    warp->has_lost |= set_aside != 0;
    return WCLK_OK;
}

static uint64_t end_key(const void *item) {
    return ((const wclk_timed_span *)item)->start_cycles + ((const wclk_timed_span *)item)->cycles;
}

/* Of the spans from `first` on. Roles and pauses are never split. */
static void tag_with_ring(const emission *e, size_t first, uint32_t ring) {
    wclk_timed_span *spans = e->emitter->spans.items;
    for (size_t i = first; i < e->emitter->spans.count; i++)
        if (!(spans[i].flags & is_role) && spans[i].section != e->warp->kernel->overhead)
            spans[i].flags |= (ring & WCLK_RING_TAG_MASK) << WCLK_RING_TAG_SHIFT;
}

static wclk_status join_rings(wclk_emitter *emitter) {
    WCLK_TRY(wclk_count_rings(&emitter->split_counts, emitter->spans.items, emitter->spans.count));
    WCLK_TRY(
        wclk_sort(emitter->spans.items, emitter->spans.count, sizeof(wclk_timed_span), (wclk_sort_key[]){end_key}, 1));
    wclk_mark_splits(&emitter->split_counts, emitter->spans.items, emitter->spans.count);
    return WCLK_OK;
}

static wclk_status take_segments(emission *e) {
    wclk_warp_run *warp = e->warp;
    const bool is_too_old = warp->is_lean && warp->end_cycles - warp->start_cycles >= longest_lean_life_cycles;
    uint32_t ring = 0;
    for (uint32_t i = warp->first_segment; i != WCLK_NO_SEGMENT; i = e->sm->segments.items[i].next) {
        const wclk_lane_segment *segment = &e->sm->segments.items[i];
        ring += segment->starts_run;
        if (segment->is_moved || is_too_old) {
            *(segment->is_moved ? &e->sm->losses.moved : &e->sm->losses.backwards) += segment->spans;
            warp->has_lost |= segment->spans != 0;
            continue;
        }
        if (!warp->has_several_lanes && e->emitter->spans.count + segment->count > WCLK_BATCH_SPANS)
            WCLK_TRY(flush(e, false));
        const size_t first = e->emitter->spans.count;
        WCLK_TRY(take_segment(e, segment));
        if (warp->has_several_lanes)
            tag_with_ring(e, first, ring);
    }
    return warp->has_several_lanes ? join_rings(e->emitter) : WCLK_OK;
}

static wclk_status emit_warp(emission *e) {
    const wclk_warp_run *warp = e->warp;
    e->track.launch = warp->launch->tally.launch.number;
    e->track.kernel = warp->kernel->kernel;
    e->track.block = warp->id.block;
    e->track.warp = warp->id.warp;
    e->track.slot = warp->slot;
    WCLK_TRY(take_segments(e));
    if (!warp->is_over)
        return flush(e, false);
    e->sm->losses.moved_warps += warp->is_moved;
    const bool is_whole = warp->has_entry && warp->has_exit && !warp->is_moved;
    WCLK_TRY(WCLK_PUSH(e->emitter->spans, (wclk_timed_span){warp->start_cycles, warp->end_cycles - warp->start_cycles,
                                                            .section = warp->kernel->lifetime,
                                                            .flags = is_whole ? 0 : WCLK_SPAN_PARTIAL}));
    return flush(e, true);
}

wclk_status wclk_emit_sm(wclk_emitter *emitter, wclk_sm *sm, uint32_t device, uint32_t number, const wclk_sink *sink) {
    emission e = {emitter, sm, sink, .track = {.kind = WCLK_TRACK_WARP, .device = device, .sm = number}};
    emitter->spans.count = 0;
    for (size_t i = 0; i < sm->warps.count; i++) {
        e.warp = &sm->warps.items[i];
        if (e.warp->launch->is_wanted)
            WCLK_TRY(emit_warp(&e));
        sm->has_set_aside |= e.warp->has_lost;
    }
    return WCLK_OK;
}

void wclk_emitter_free(wclk_emitter *emitter) {
    free(emitter->spans.items);
    free(emitter->split_counts.items);
    free(emitter->chosen_pairs.items);
}
