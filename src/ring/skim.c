#include "ring/skim.h"

typedef struct skim {
    const wclk_record *record;
    const wclk_record *end;
    uint64_t cycles;      /* the ring's latest, before which no span ends */
    uint64_t last_cycles; /* the end of the last span passed; 0 if there is none */
    uint64_t epoch_cycles;
    uint64_t pair_ns;
    uint32_t pairs;
    /* These do not change. */
    uint32_t tag;
    uint32_t sm;
    uint64_t first_start_cycles;
    uint64_t latest_cycles;
    wclk_pass_time time;
} skim;

static inline bool fits(const skim *s, wclk_cycles_range span, uint64_t limit_cycles) {
    return __builtin_expect(span.end >= s->cycles, 1) && __builtin_expect(span.end <= limit_cycles, 1) &&
           __builtin_expect(span.start >= s->first_start_cycles, 1) && __builtin_expect(span.start <= span.end, 1);
}

static inline void skim_plain(skim *s, uint64_t limit_cycles) {
    if (limit_cycles < s->cycles || s->first_start_cycles > s->cycles || s->cycles > WCLK_CYCLES_MASK)
        return;
    const wclk_high_half high = high_half_of(s->cycles, s->tag);
    const uint32_t earliest = low_half_within(&high, s->first_start_cycles);
    const uint32_t limit = low_half_within(&high, limit_cycles);
    const wclk_record *record = s->record;
    uint32_t now = (uint32_t)s->cycles;
    for (; record < s->end && high_half_fits(&high, record); record++) {
        record_prefetch_beyond(record);
        const uint32_t start = record->word[0];
        const uint32_t end = record->word[2];
        if (end < now || end > limit || start < earliest || start > end)
            break;
        now = end;
    }
    if (record != s->record)
        s->cycles = s->last_cycles = high.base_cycles + now;
    s->record = record;
}

static inline void skim_valued(skim *s, uint64_t limit_cycles) {
    for (; s->record < s->end && record_kind(s->record) == WCLK_VALUED_SPAN && record_tag(s->record) == s->tag;
         s->record++) {
        record_prefetch_beyond(s->record);
        const wclk_record record = record_as(s->record, WCLK_VALUED_SPAN);
        const wclk_cycles_range span = record_cycles(&record, s->cycles, false);
        if (!fits(s, span, limit_cycles))
            break;
        s->cycles = s->last_cycles = span.end;
    }
}

/* Pairs, each with the span of this kind whose marker wrote it. */
static inline void skim_pairs(skim *s, uint32_t kind) {
    const uint32_t head = s->sm << WCLK_PAIR_SM_SHIFT | WCLK_PAIR_NOW | WCLK_KIND_PAIR;
    for (; s->end - s->record >= 2 && (s->record->word[3] & 0xffff) == head; s->record += 2) {
        const wclk_record *pair = s->record;
        record_prefetch_beyond(pair);
        if (record_kind(pair + 1) != kind || record_tag(pair) != s->tag || record_tag(pair + 1) != s->tag)
            break;
        const uint64_t cycles = record_a(pair);
        const wclk_record record = record_as(pair + 1, kind);
        const wclk_cycles_range span = record_cycles(&record, cycles, false);
        if (!fits(s, span, cycles) || cycles - span.end >= WCLK_EPOCH_CYCLES)
            break;
        if (cycles > s->latest_cycles || !wclk_is_fresh_pair(pair, &s->time, s->pair_ns))
            break;
        s->cycles = s->epoch_cycles = cycles;
        s->last_cycles = span.end;
        s->pair_ns = time_near(s->time.near_ns, record_b(pair), 48) & ~(uint64_t)WCLK_LAG_MASK;
        s->pairs++;
    }
}

/* A lean span has no epoch to lie in. */
static inline void skim_all(skim *s, bool is_lean) {
    for (const wclk_record *before = NULL; s->record != before;) {
        before = s->record;
        if (!is_lean) {
            skim_pairs(s, WCLK_KIND_SPAN);
            skim_pairs(s, WCLK_VALUED_SPAN);
        }
        const uint64_t limit_cycles =
            is_lean ? s->latest_cycles : wclk_min(s->latest_cycles, s->epoch_cycles | (WCLK_EPOCH_CYCLES - 1));
        skim_plain(s, limit_cycles);
        skim_valued(s, limit_cycles);
    }
}

uint32_t wclk_skim_run(const wclk_run_finder *finder, wclk_lane_run *run, wclk_ring_progress *at,
                       wclk_lane_segment *segment, const wclk_record *first, uint32_t most) {
    if (segment->count == 0 || at->is_moved || at->follows_gap || at->cycles < at->epoch_cycles ||
        run->first_end_cycles > at->cycles || run->first_start_cycles < at->exit_cycles)
        return 0;
    skim s = {.record = first,
              .end = first + most,
              .cycles = at->cycles,
              .epoch_cycles = at->epoch_cycles,
              .pair_ns = at->pair_ns,
              .tag = at->tag,
              .sm = run->ring->slot / WCLK_SLOTS_AN_SM,
              .first_start_cycles = run->first_start_cycles,
              .latest_cycles = finder->latest_cycles,
              .time = *finder->time};
    skim_all(&s, finder->arena->kind == WCLK_LEAN_ARENA);
    const uint32_t count = (uint32_t)(s.record - first);
    at->index += count;
    at->spans += count - s.pairs;
    at->cycles = s.cycles;
    at->epoch_cycles = s.epoch_cycles;
    at->pair_ns = s.pair_ns;
    segment->count += count;
    segment->spans += count - s.pairs;
    run->last_cycles = wclk_max(run->last_cycles, s.last_cycles);
    return count;
}
