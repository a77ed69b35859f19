#include "ring/timeline.h"

#include "core/clock.h"
#include "ring/lane.h"
#include "ring/sort.h"

#include <math.h>

/* Marks closer than this add nothing to the pair before them. */
enum { MARK_SPACING_CYCLES = 2048 };

void wclk_clock_range_join(wclk_clock_range *range, const wclk_clock_range *other) {
    if (other->shortest_cycle_fs && (!range->shortest_cycle_fs || other->shortest_cycle_fs < range->shortest_cycle_fs))
        range->shortest_cycle_fs = other->shortest_cycle_fs;
    if (other->longest_cycle_fs > range->longest_cycle_fs)
        range->longest_cycle_fs = other->longest_cycle_fs;
    if (other->drift_ns > range->drift_ns)
        range->drift_ns = other->drift_ns;
    if (other->lag_cycles > range->lag_cycles)
        range->lag_cycles = other->lag_cycles;
}

/* Until a pair is given its rate, that field holds its lag. */
static uint64_t lag_of(const wclk_clock_pair *pair) {
    return pair->cycle_fs;
}

/* Goes on until the lane is on another SM, whose counter has nothing to do with the first. A counter that has gone
 * backwards is taken for the same. */
static wclk_status gather_lane(wclk_timeline *timeline, const wclk_visit *visit, wclk_lane *lane, bool trusts_marks) {
    const wclk_record *first = &visit->pieces->first_pair;
    wclk_clock_pair last = {0};
    const wclk_record *last_pair = NULL;
    for (; lane->record; lane_advance(lane)) {
        const wclk_record *record = lane->record;
        for (const wclk_record *piece_last = lane_piece_end(lane) - 1; record < piece_last && record_is_span(record);)
            record++;
        if (record != lane->record) {
            lane->record = record - 1;
            continue;
        }
        bool is_pair = lane->record == lane->pair;
        if (!is_pair && !(record_is_mark(lane->record) && trusts_marks))
            continue;
        if (is_pair && last_pair && pair_cycles(last_pair) == pair_cycles(lane->pair) &&
            pair_sm(last_pair) == pair_sm(lane->pair))
            continue; /* a live drain repeats a heading where it took up its stretch again */
        last_pair = lane->pair;
        wclk_clock_pair pair = {lane_cycles(lane), lane_ns(lane), record_lag_cycles(lane->record)};
        if (is_pair && (pair_sm(lane->pair) != pair_sm(first) || pair.cycles < last.cycles)) {
            timeline->moved_ns = pair.ns < timeline->moved_ns ? pair.ns : timeline->moved_ns;
            break;
        }
        if (!timeline->first_role)
            timeline->first_role = lane->role;
        if (is_pair || (pair.cycles >= last.cycles + MARK_SPACING_CYCLES && lag_of(&pair) <= WCLK_TIGHT_CYCLES)) {
            WCLK_TRY(WCLK_PUSH(timeline->pairs, pair));
            last = pair;
        }
    }
    return WCLK_OK;
}

static uint64_t cycles_key(const void *item) {
    return ((const wclk_clock_pair *)item)->cycles;
}

static uint64_t distance(uint64_t a, uint64_t b) {
    return a > b ? a - b : b - a;
}

/* Whether `near` places the instant of `pair` better than that does itself. */
static bool outdoes(const wclk_clock_pair *near, const wclk_clock_pair *pair) {
    return lag_of(pair) > WCLK_TIGHT_CYCLES && lag_of(near) < lag_of(pair) &&
           distance(near->cycles, pair->cycles) / 256 < lag_of(pair);
}

/* The first pair is from before any move, so at least one stays. */
static void keep_good_pairs(wclk_timeline *timeline) {
    wclk_clock_pair *pairs = timeline->pairs.items;
    size_t kept = 1;
    for (const wclk_clock_pair *pair = pairs + 1; pair < pairs + timeline->pairs.count; pair++) {
        if (pair->ns >= timeline->moved_ns || pair->cycles <= pairs[kept - 1].cycles || outdoes(&pairs[kept - 1], pair))
            continue;
        while (kept > 0 && outdoes(pair, &pairs[kept - 1]))
            kept--;
        if (kept == 0 || pair->ns >= pairs[kept - 1].ns)
            pairs[kept++] = *pair;
    }
    timeline->pairs.count = kept;
    uint64_t lag_cycles = 0;
    for (const wclk_clock_pair *pair = pairs; pair < pairs + kept; pair++)
        lag_cycles = lag_of(pair) > lag_cycles ? lag_of(pair) : lag_cycles;
    wclk_clock_range_join(&timeline->range, &(wclk_clock_range){.lag_cycles = lag_cycles});
}

/* Whether neither globaltimer's step nor a lag puts the rate between these off by more than a thousandth or two. */
static bool is_baseline(const wclk_clock_pair *from, const wclk_clock_pair *to, const wclk_timers *timers) {
    uint64_t lag_cycles = lag_of(from) > lag_of(to) ? lag_of(from) : lag_of(to);
    return to > from && to->ns - from->ns >= timers_baseline_ns(timers) &&
           (to->cycles - from->cycles) / 500 >= lag_cycles;
}

static double cycle_fs_between(const wclk_clock_pair *from, const wclk_clock_pair *to, double extra_ns) {
    double cycle_fs =
        ((double)(int64_t)(to->ns - from->ns) + extra_ns) * 1e6 / (double)(int64_t)(to->cycles - from->cycles);
    return cycle_fs < 1e12 ? cycle_fs : 1e12;
}

/* A short visit takes the device's rate, as far as its own pairs allow that. */
static void give_known_rate(wclk_timeline *timeline, const wclk_timers *timers) {
    wclk_clock_pair *first = timeline->pairs.items;
    wclk_clock_pair *last = first + timeline->pairs.count - 1;
    double cycle_fs = (double)timers->cycle_fs;
    if (last > first) {
        double slack_ns =
            2 * (double)timers->tick_ns + fmax((double)lag_of(first), (double)lag_of(last)) * cycle_fs / 1e6;
        cycle_fs = fmax(cycle_fs, cycle_fs_between(first, last, -slack_ns));
        cycle_fs = fmin(cycle_fs, cycle_fs_between(first, last, slack_ns));
    }
    for (wclk_clock_pair *pair = first; pair <= last; pair++)
        pair->cycle_fs = (uint64_t)cycle_fs;
}

/* Each pair takes the rate over the baseline that begins at it, or over the last one. */
static void measure_rates(wclk_timeline *timeline, const wclk_timers *timers) {
    wclk_clock_pair *first = timeline->pairs.items;
    wclk_clock_pair *last = first + timeline->pairs.count - 1;
    const wclk_clock_pair *to = first;
    wclk_clock_range range = {0};
    uint64_t most_change_fs = 0;
    for (wclk_clock_pair *pair = first; pair <= last; pair++) {
        while (to < last && !is_baseline(pair, to, timers))
            to++;
        bool has_baseline = pair == first || is_baseline(pair, to, timers);
        pair->cycle_fs = has_baseline ? (uint64_t)(int64_t)cycle_fs_between(pair, to, 0) : pair[-1].cycle_fs;
        uint64_t change_fs = pair > first ? distance(pair->cycle_fs, pair[-1].cycle_fs) : 0;
        most_change_fs = change_fs > most_change_fs ? change_fs : most_change_fs;
        wclk_clock_range_join(&range, &(wclk_clock_range){pair->cycle_fs, pair->cycle_fs, 0, 0});
    }
    /* No span's end is more than an epoch from a pair. */
    range.drift_ns = (uint64_t)ceil((double)most_change_fs * (1 << WCLK_EPOCH_SHIFT) / 1e6);
    wclk_clock_range_join(&timeline->range, &range);
}

wclk_status wclk_timeline_build(wclk_timeline *timeline, const wclk_visit *visit, const wclk_timers *timers,
                                bool trusts_marks) {
    timeline->pairs.count = 0;
    timeline->moved_ns = UINT64_MAX;
    timeline->first_role = 0;
    wclk_lane lanes[32];
    size_t lane_count = lanes_of(visit, lanes);
    for (size_t i = 0; i < lane_count; i++)
        WCLK_TRY(gather_lane(timeline, visit, &lanes[i], trusts_marks));
    if (lane_count > 1)
        WCLK_TRY(wclk_sort(timeline->pairs.items, timeline->pairs.count, sizeof(wclk_clock_pair),
                           (wclk_sort_key[]){cycles_key}, 1));
    keep_good_pairs(timeline);
    if (is_baseline(timeline->pairs.items, &timeline->pairs.items[timeline->pairs.count - 1], timers))
        measure_rates(timeline, timers);
    else
        give_known_rate(timeline, timers);
    return WCLK_OK;
}

/* Adds the pairs from the one at or before `from_cycles` to the one after `to_cycles`, unless they are more than
 * `most`. */
static wclk_status choose_between(const wclk_timeline *timeline, uint64_t from_cycles, uint64_t to_cycles, size_t most,
                                  wclk_pair_list *chosen) {
    const size_t first = wclk_clock_find(timeline->pairs.items, timeline->pairs.count, 0, from_cycles);
    size_t end = wclk_clock_find(timeline->pairs.items, timeline->pairs.count, first, to_cycles) + 1;
    end += end < timeline->pairs.count;
    for (size_t i = first; i < end && end - first <= most; i++)
        WCLK_TRY(WCLK_PUSH(*chosen, timeline->pairs.items[i]));
    return WCLK_OK;
}

static wclk_status choose_at_each_end(const wclk_timeline *timeline, const wclk_timed_span *spans, size_t span_count,
                                      wclk_pair_list *chosen) {
    for (const wclk_timed_span *span = spans; span < spans + span_count; span++) {
        const uint64_t end_cycles = span->start_cycles + span->cycles;
        WCLK_TRY(choose_between(timeline, span->start_cycles, span->start_cycles, 2, chosen));
        WCLK_TRY(choose_between(timeline, end_cycles, end_cycles, 2, chosen));
    }
    WCLK_TRY(wclk_sort(chosen->items, chosen->count, sizeof(wclk_clock_pair), (wclk_sort_key[]){cycles_key}, 1));
    size_t kept = 0;
    for (size_t i = 0; i < chosen->count; i++)
        if (kept == 0 || chosen->items[i].cycles != chosen->items[kept - 1].cycles)
            chosen->items[kept++] = chosen->items[i];
    chosen->count = kept;
    return WCLK_OK;
}

/* Only a long span can lie over more pairs than the batch has spans. */
wclk_status wclk_timeline_choose(const wclk_timeline *timeline, const wclk_timed_span *spans, size_t span_count,
                                 wclk_pair_list *chosen) {
    uint64_t from_cycles = UINT64_MAX;
    uint64_t to_cycles = 0;
    for (const wclk_timed_span *span = spans; span < spans + span_count; span++) {
        from_cycles = span->start_cycles < from_cycles ? span->start_cycles : from_cycles;
        to_cycles = span->start_cycles + span->cycles > to_cycles ? span->start_cycles + span->cycles : to_cycles;
    }
    chosen->count = 0;
    WCLK_TRY(choose_between(timeline, from_cycles, to_cycles, span_count + 2, chosen));
    return chosen->count > 0 ? WCLK_OK : choose_at_each_end(timeline, spans, span_count, chosen);
}
