#include "ring/skim.h"

/* Times are low halves: of the ring's latest cycle, and of its latest pair's globaltimer. */
typedef struct skim {
    const wclk_record *record;
    uint64_t now;      /* the ring's latest, before which no span ends */
    uint64_t limit;    /* nor any after this, without a pair */
    uint64_t last_end; /* of the last span passed */
    uint32_t epoch;    /* of the last pair passed */
    uint32_t pair_ns;
    uint32_t pairs;
    /* These do not change. */
    const wclk_record *end;
    wclk_high_half high;
    uint64_t earliest;
    uint64_t latest;
    uint32_t pair_word_3;
    bool takes_pairs;
} skim;

static inline bool fits(const skim *s, uint64_t start, uint64_t end, uint64_t limit) {
    return end >= s->now && end <= limit && start >= s->earliest && start <= end;
}

static inline void skim_spans(skim *s, uint32_t kind) {
    const wclk_record *first = s->record;
    for (uint64_t end = 0; s->record < s->end && high_half_has_span(&s->high, s->record, kind, &end) &&
                           fits(s, s->record->word[0], end, s->limit);
         s->record++) {
        record_prefetch_beyond(s->record);
        s->now = end;
    }
    s->last_end = s->record != first ? s->now : s->last_end;
}

/* Pairs, each with the span of this kind whose marker wrote it. */
static inline void skim_pairs(skim *s, uint32_t kind) {
    const wclk_record *first = s->record;
    for (; s->record < s->end - 1 && s->record->word[3] == s->pair_word_3; s->record += 2) {
        const wclk_record *pair = s->record;
        const uint64_t cycles = pair->word[0];
        uint64_t end = 0;
        record_prefetch_beyond(pair);
        if (!high_half_has_word_1(&s->high, pair) || !high_half_has_span(&s->high, pair + 1, kind, &end) ||
            !fits(s, pair[1].word[0], end, cycles) || cycles - end >= WCLK_EPOCH_CYCLES || cycles > s->latest ||
            (pair->word[2] | WCLK_LAG_MASK) <= s->pair_ns)
            break;
        s->now = cycles;
        s->last_end = end;
        s->pair_ns = pair->word[2] & ~(uint32_t)WCLK_LAG_MASK;
    }
    if (s->record == first)
        return;
    s->pairs += (uint32_t)(s->record - first) / 2;
    s->epoch = (uint32_t)s->now;
    s->limit = wclk_min(s->latest, s->now | (WCLK_EPOCH_CYCLES - 1));
}

static inline void skim_all(skim *s) {
    for (const wclk_record *before = NULL; s->record != before;) {
        before = s->record;
        if (s->takes_pairs) {
            skim_pairs(s, WCLK_KIND_SPAN);
            skim_pairs(s, WCLK_VALUED_SPAN);
        }
        skim_spans(s, WCLK_KIND_SPAN);
        skim_spans(s, WCLK_VALUED_SPAN);
    }
}

/* Whether the pass's time completes every pair with this high half of globaltimer alike, and finds none in the future.
 */
static bool is_recent(uint64_t base_ns, const wclk_pass_time *time) {
    return time->near_ns + WCLK_FUTURE_SLACK_NS - (base_ns + UINT32_MAX + 1) < UINT64_C(1) << 46;
}

uint32_t wclk_skim_run(const wclk_run_finder *finder, wclk_lane_run *run, wclk_ring_progress *at,
                       wclk_lane_segment *segment, const wclk_record *first, uint32_t most) {
    const bool is_lean = finder->arena->kind == WCLK_LEAN_ARENA; /* its spans have no epoch to lie in */
    if (segment->count == 0 || at->is_moved || at->follows_gap || at->cycles < at->epoch_cycles ||
        at->cycles > wclk_min(finder->latest_cycles, WCLK_CYCLES_MASK) || run->first_end_cycles > at->cycles ||
        run->first_start_cycles > at->cycles || run->first_start_cycles < at->exit_cycles)
        return 0;
    const wclk_high_half high = high_half_of(at->cycles, at->tag, at->sm);
    const uint64_t base_ns = at->pair_ns >> 32 << 32;
    const uint64_t limit_cycles =
        is_lean ? finder->latest_cycles : wclk_min(finder->latest_cycles, at->epoch_cycles | (WCLK_EPOCH_CYCLES - 1));
    if (limit_cycles < at->cycles)
        return 0;
    skim s = {.record = first,
              .now = (uint32_t)at->cycles,
              .limit = low_half_within(&high, limit_cycles),
              .pair_ns = (uint32_t)at->pair_ns,
              .end = first + most,
              .high = high,
              .earliest = low_half_within(&high, run->first_start_cycles),
              .latest = low_half_within(&high, finder->latest_cycles),
              .pair_word_3 = (uint32_t)(base_ns >> 32) << 16 |
                             run->ring->slot / WCLK_SLOTS_AN_SM << WCLK_PAIR_SM_SHIFT | WCLK_PAIR_NOW | WCLK_KIND_PAIR,
              .takes_pairs = !is_lean && is_recent(base_ns, finder->time)};
    skim_all(&s);
    const uint32_t count = (uint32_t)(s.record - first);
    if (count == 0)
        return 0;
    at->index += count;
    at->spans += count - s.pairs;
    at->cycles = high.base_cycles + s.now;
    at->epoch_cycles = s.pairs > 0 ? high.base_cycles + s.epoch : at->epoch_cycles;
    at->pair_ns = base_ns + s.pair_ns;
    segment->count += count;
    segment->spans += count - s.pairs;
    run->last_cycles = wclk_max(run->last_cycles, high.base_cycles + s.last_end);
    return count;
}
