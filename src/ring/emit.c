#include "ring/emit.h"

#include "core/clock.h"
#include "ring/sort.h"
#include "ring/span_loops.h"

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

/* `spans` are the batch's. */
static wclk_status remember(wclk_warp_run *warp, const wclk_batch *batch, wclk_timed_span *spans) {
    if (!warp->recent && !(warp->recent = calloc(1, sizeof *warp->recent)))
        return wclk_out_of_memory();
    const size_t most = 2 * (size_t)WCLK_RECENT_SPANS; /* each may have a pause */
    const size_t first = batch->span_count > most ? batch->span_count - most : 0;
    wclk_clock_apply(batch->pairs, batch->pair_count, spans + first, batch->span_count - first);
    for (size_t i = first; i < batch->span_count; i++)
        if (spans[i].section != warp->kernel->overhead)
            warp->recent->spans[warp->recent->count++ % WCLK_RECENT_SPANS] = spans[i];
    return WCLK_OK;
}

static wclk_status send(emission *e, wclk_timed_span *spans, size_t count, bool is_last) {
    for (size_t part = 0; count > 0; spans += part, count -= part) {
        part = count < WCLK_BATCH_SPANS ? count : WCLK_BATCH_SPANS;
        e->track.role = e->warp->role;
        wclk_batch batch = {e->track, is_last && part == count, spans, part, NULL, 0};
        WCLK_TRY(wclk_sm_clock_measure(&e->sm->clock, &batch, spans, &e->hint, &e->emitter->chosen_pairs));
        if (!e->warp->is_over)
            WCLK_TRY(remember(e->warp, &batch, spans));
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

/* A segment on its way to spans. */
typedef struct conversion {
    const wclk_record *record;
    const wclk_record *end;
    wclk_timed_span *span;
    uint64_t near_cycles;
    uint32_t sm;
    const _Atomic uint32_t *section_of;
    wclk_cycles_range life;
} conversion;

/* Its `ps` is filled in when it is sent. */
static inline void add_span(conversion *c, uint64_t start_cycles, uint64_t cycles, uint32_t section, uint32_t value,
                            uint32_t flags) {
    wclk_timed_span *span = c->span++;
    span->start_cycles = start_cycles;
    span->cycles = cycles;
    span->section = section;
    span->value = value;
    span->flags = flags;
}

/* Gives false if the record has to be set aside. */
static inline bool convert(conversion *c, const wclk_record *record, const _Atomic uint32_t *ids, bool is_long) {
    const wclk_cycles_range cycles = record_cycles(record, c->sm, c->near_cycles, is_long);
    const uint32_t flags = record_kind(record) == WCLK_KIND_ROLE ? is_role : record_value_flags(record);
    const uint32_t section = atomic_load_explicit(&ids[site_in(record->word[3])], memory_order_relaxed);
    if (cycles.start < c->life.start || cycles.end > c->life.end ||
        cycles.end - cycles.start >= WCLK_LONGEST_SPAN_CYCLES || section == WCLK_UNKNOWN_32)
        return false;
    add_span(c, cycles.start, cycles.end - cycles.start, section, flags & WCLK_SPAN_HAS_VALUE ? record->word[2] : 0,
             flags);
    return true;
}

/* A marker that wrote a pair paused from its own reading to that one. */
static inline void add_pause(conversion *c, uint32_t section) {
    const uint64_t end_cycles = c->span[-1].start_cycles + c->span[-1].cycles;
    if (end_cycles <= c->near_cycles)
        add_span(c, end_cycles, c->near_cycles - end_cycles, section, 0, 0);
}

/* A warp's life, as far as it lies in one high half. */
typedef struct low_life {
    wclk_high_half high;
    uint64_t earliest;
    uint64_t latest;
} low_life;

/* As convert, for a span of this kind in that high half. Gives false for any other record. */
static inline bool convert_low(conversion *c, const low_life *life, const wclk_record *record, uint32_t kind) {
    const uint64_t start = record->word[0];
    uint64_t end = 0;
    if (!high_half_has_span(&life->high, record, kind, &end) || start < life->earliest || end > life->latest ||
        start > end)
        return false;
    const uint32_t section = atomic_load_explicit(&c->section_of[site_in(record->word[3])], memory_order_relaxed);
    const bool has_value = kind == WCLK_VALUED_SPAN;
    if (section == WCLK_UNKNOWN_32)
        return false;
    if (has_value && __builtin_expect(record->word[1] & WCLK_VALUE_MIXED, 0))
        add_span(c, life->high.base_cycles + start, end - start, section, 0, WCLK_SPAN_MIXED);
    else
        add_span(c, life->high.base_cycles + start, end - start, section, has_value ? record->word[2] : 0,
                 has_value ? WCLK_SPAN_HAS_VALUE : 0);
    return true;
}

static inline void convert_spans(conversion *c, const low_life *life, uint32_t kind) {
    for (; c->record < c->end && convert_low(c, life, c->record, kind); c->record++)
        record_prefetch_beyond(c->record);
}

/* Pairs, each with the span of this kind whose marker wrote it. */
static inline void convert_pairs(conversion *c, const low_life *life, uint32_t kind, uint32_t pause_section) {
    for (; c->record < c->end - 1 && (c->record->word[3] & (WCLK_PAIR_LONG | WCLK_KIND_MASK)) == WCLK_KIND_PAIR &&
           high_half_has_word_1(&life->high, c->record) && convert_low(c, life, c->record + 1, kind);
         c->record += 2) {
        record_prefetch_beyond(c->record);
        c->near_cycles = life->high.base_cycles + c->record->word[0];
        add_pause(c, pause_section);
    }
}

/* Nearly every span passes through here. It leaves the first that has another high half, or has to be set aside. Out of
 * line, its loops have the registers to themselves. */
__attribute__((noinline)) static void convert_ordinary(conversion *shared, uint32_t pause_section) {
    conversion c = *shared;
    const wclk_high_half high = high_half_of(c.near_cycles, record_tag(c.record), c.sm);
    const low_life life = {high, low_half_within(&high, c.life.start), low_half_within(&high, c.life.end)};
    if (c.near_cycles > WCLK_CYCLES_MASK || c.life.start > high.base_cycles + UINT32_MAX ||
        c.life.end < high.base_cycles)
        return;
    for (const wclk_record *before = NULL; c.record != before;) {
        before = c.record;
        convert_pairs(&c, &life, WCLK_KIND_SPAN, pause_section);
        convert_pairs(&c, &life, WCLK_VALUED_SPAN, pause_section);
        convert_spans(&c, &life, WCLK_KIND_SPAN);
        convert_spans(&c, &life, WCLK_VALUED_SPAN);
    }
    *shared = c;
}

/* Any record, with the pairs before it. */
static inline void convert_one(emission *e, conversion *c) {
    const wclk_kernel_sites *kernel = e->warp->kernel;
    const wclk_record *pair = NULL;
    for (; c->record < c->end && record_kind(c->record) == WCLK_KIND_PAIR; c->record++)
        c->near_cycles = record_a(pair = c->record);
    if (c->record == c->end)
        return;
    const wclk_record *record = c->record++;
    const bool names_role = record_kind(record) == WCLK_KIND_ROLE;
    if (convert(c, record, names_role ? kernel->role_of : c->section_of, pair && (pair->word[3] & WCLK_PAIR_LONG))) {
        e->has_roles |= names_role;
        if (pair)
            add_pause(c, kernel->overhead);
    } else if (!names_role) {
        e->sm->losses.backwards++;
        e->warp->has_lost = true;
    }
}

static wclk_status take_segment(emission *e, const wclk_lane_segment *segment) {
    wclk_emitter *emitter = e->emitter;
    const wclk_kernel_sites *kernel = e->warp->kernel;
    WCLK_TRY(WCLK_RESERVE(emitter->spans, emitter->spans.count + segment->count + 1));
    conversion c = {segment->records,
                    segment->records + segment->count,
                    emitter->spans.items + emitter->spans.count,
                    segment->near_cycles,
                    segment->sm,
                    kernel->section_of,
                    {e->warp->start_cycles, e->warp->end_cycles}};
    for (convert_one(e, &c); c.record < c.end; convert_one(e, &c))
        if (record_begins_spans(c.record, c.end))
            convert_ordinary(&c, kernel->overhead);
    emitter->spans.count = (size_t)(c.span - emitter->spans.items);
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
    if (wclk_outlasts_pass(warp))
        return flush(e, false);
    e->sm->losses.moved_warps += warp->is_moved;
    const bool is_whole = !wclk_lacks_an_end(warp) && !warp->is_moved;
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
        e.warp->is_absent &= !e.warp->launch->is_over;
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
