#include "ring/sm_clock.h"

#include "core/clock.h"
#include "core/order.h"
#include "ring/record.h"
#include "ring/sort.h"

#include <math.h>
#include <stdlib.h>

enum {
    IDLE_NS = 10000000, /* after this long without a warp, the clock may have been turned down */
    CLOSEST_TICKS = 8,  /* a shorter piece of the line would have the slope of globaltimer's steps */
    CLOSE_LIVES_CYCLES = 8192,
    MOST_CORNERS = 4096,
    KEPT = 1,      /* a corner already */
    AFTER_IDLE = 2 /* the piece before it says nothing of the rate */
};

void wclk_clock_range_join(wclk_clock_range *range, const wclk_clock_range *other) {
    if (other->shortest_cycle_fs && (!range->shortest_cycle_fs || other->shortest_cycle_fs < range->shortest_cycle_fs))
        range->shortest_cycle_fs = other->shortest_cycle_fs;
    range->longest_cycle_fs = wclk_max(range->longest_cycle_fs, other->longest_cycle_fs);
    range->cycles += other->cycles;
    range->ns += other->ns;
    range->lived_cycles += other->lived_cycles;
    range->lived_ns += other->lived_ns;
    range->worst_error_ns = fmax(range->worst_error_ns, other->worst_error_ns);
    range->weighted_error_ns += other->weighted_error_ns;
    range->error_weight += other->error_weight;
    range->unconfirmed += other->unconfirmed;
}

void wclk_clock_range_add(wclk_clock_range *range, double ns_per_cycle, double cycles, double lived_cycles) {
    const uint64_t fs = (uint64_t)fmin(fmax(ns_per_cycle * 1e6, 1), 1e12);
    wclk_clock_range_join(range, &(wclk_clock_range){.shortest_cycle_fs = fs,
                                                     .longest_cycle_fs = fs,
                                                     .cycles = cycles,
                                                     .ns = cycles * ns_per_cycle,
                                                     .lived_cycles = lived_cycles,
                                                     .lived_ns = lived_cycles * ns_per_cycle});
}

/* A bin is two readings. What an earlier use left in `bins` points to none that fits. */
wclk_status wclk_readings_add(wclk_readings *readings, uint64_t cycles, uint64_t ns, uint64_t lag_cycles) {
    const wclk_clock_reading reading = {cycles, ns, lag_cycles, 0, 0};
    uint32_t *bin = &readings->bins[(cycles >> WCLK_BIN_SHIFT) % WCLK_READING_BINS];
    if (*bin >= readings->all.count || (readings->all.items[*bin].cycles ^ cycles) >> WCLK_BIN_SHIFT != 0) {
        *bin = (uint32_t)readings->all.count;
        WCLK_TRY(WCLK_PUSH(readings->all, reading));
        return WCLK_PUSH(readings->all, reading);
    }
    wclk_clock_reading *first = &readings->all.items[*bin];
    const uint64_t lag = wclk_max(lag_cycles, WCLK_TIGHT_CYCLES);
    const uint64_t best_lag = wclk_max(first->lag_cycles, WCLK_TIGHT_CYCLES);
    if (lag > best_lag)
        return WCLK_OK;
    if (lag < best_lag || cycles < first[0].cycles)
        first[0] = reading;
    if (lag < best_lag || cycles > first[1].cycles)
        first[1] = reading;
    return WCLK_OK;
}

/* A slot's warps come in order, so short ones that follow closely make one life. */
wclk_status wclk_readings_add_life(wclk_readings *readings, uint64_t from_cycles, uint64_t to_cycles) {
    if (to_cycles - from_cycles >= IDLE_NS / 2) {
        if (readings->busy_to_cycles == 0 || from_cycles < readings->busy_from_cycles)
            readings->busy_from_cycles = from_cycles;
        readings->busy_to_cycles = wclk_max(readings->busy_to_cycles, to_cycles);
    }
    const wclk_life life = {from_cycles, to_cycles};
    if (readings->lives.count == 0)
        return WCLK_PUSH(readings->lives, life);
    wclk_life *last = &readings->lives.items[readings->lives.count - 1];
    if (from_cycles < last->from_cycles || from_cycles > last->to_cycles + CLOSE_LIVES_CYCLES)
        return WCLK_PUSH(readings->lives, life);
    last->to_cycles = wclk_max(last->to_cycles, to_cycles);
    return WCLK_OK;
}

static double ns_between(const wclk_clock_reading *from, const wclk_clock_reading *to) {
    return (double)(int64_t)(to->ns - from->ns);
}

static double cycles_between(const wclk_clock_reading *from, const wclk_clock_reading *to) {
    return (double)(int64_t)(to->cycles - from->cycles);
}

static double slope(const wclk_clock_reading *from, const wclk_clock_reading *to, double extra_ns) {
    return (ns_between(from, to) + extra_ns) / cycles_between(from, to);
}

static double lag_ns(const wclk_clock_reading *reading, const wclk_timers *timers) {
    return (double)reading->lag_cycles * (double)timers->cycle_fs / 1e6;
}

static double uncertainty_ns(const wclk_clock_reading *reading, const wclk_timers *timers) {
    return (double)timers->tick_ns + lag_ns(reading, timers);
}

/* A reading is half a step behind on average, and so is any line through readings. */
static void count_error(wclk_clock_range *range, double likely_ns, double worst_ns, double cycles,
                        const wclk_timers *timers) {
    range->worst_error_ns = fmax(range->worst_error_ns, worst_ns);
    range->weighted_error_ns += fmax(likely_ns, (double)timers->tick_ns / 2) * (cycles + 1);
    range->error_weight += cycles + 1;
}

/* Whether `near` places the instant of `reading` better than that does itself. */
static bool outdoes(const wclk_clock_reading *near, const wclk_clock_reading *reading) {
    return !(reading->flags & KEPT) && reading->lag_cycles > WCLK_TIGHT_CYCLES &&
           near->lag_cycles < reading->lag_cycles &&
           fabs(cycles_between(near, reading)) / 256 < (double)reading->lag_cycles;
}

/* Leaves readings that rise in both timers. */
static size_t keep_good(wclk_clock_reading *all, size_t count) {
    size_t kept = 0;
    for (const wclk_clock_reading *next = all; next < all + count; next++) {
        if (kept > 0 && outdoes(&all[kept - 1], next))
            continue;
        while (kept > 0 && (outdoes(next, &all[kept - 1]) ||
                            ((next->flags & KEPT) && !(all[kept - 1].flags & KEPT) && next->ns < all[kept - 1].ns)))
            kept--;
        if (kept == 0 || (next->cycles > all[kept - 1].cycles && next->ns >= all[kept - 1].ns))
            all[kept++] = *next;
    }
    return kept;
}

/* A corner of an earlier pass that was not after an idle time has had readings all the way to it. */
static void find_idle_times(wclk_clock_reading *all, size_t count, const wclk_readings *readings) {
    bool was_busy = false;
    for (size_t i = count; i-- > 1;) {
        was_busy = all[i].flags & KEPT ? !(all[i].flags & AFTER_IDLE) : was_busy;
        const bool is_in_life = all[i - 1].cycles + WCLK_EPOCH_CYCLES >= readings->busy_from_cycles &&
                                all[i].cycles <= readings->busy_to_cycles + WCLK_EPOCH_CYCLES;
        const bool is_idle = all[i].ns - all[i - 1].ns > IDLE_NS && !was_busy && !is_in_life;
        all[i].flags = (all[i].flags & KEPT) | (is_idle ? AFTER_IDLE : 0);
    }
}

static uint64_t life_key(const void *item) {
    return ((const wclk_life *)item)->from_cycles;
}

/* A change of rate between two readings bends the line most half way, as far as a quarter of their distance at the
 * other rate. An end is off by less if it lies nearer to one than that: within an epoch, and where a warp lived. */
static void find_sparse_times(wclk_clock_reading *all, size_t count, const wclk_readings *readings) {
    size_t next = 0;
    uint64_t lived_to = 0; /* by the lives that began before the gap */
    for (size_t i = 1; i < count; i++) {
        const uint64_t from = all[i - 1].cycles;
        const uint64_t to = all[i].cycles;
        uint64_t furthest = lived_to > from ? lived_to - from : 0;
        for (; next < readings->lives.count && readings->lives.items[next].from_cycles < to; next++) {
            const wclk_life *life = &readings->lives.items[next];
            if (life->to_cycles > from)
                furthest = wclk_max(furthest, wclk_min(life->to_cycles - from, to - life->from_cycles));
            lived_to = wclk_max(lived_to, life->to_cycles);
        }
        if (!(all[i].flags & KEPT))
            all[i].sparse_cycles = (uint32_t)wclk_min(wclk_min((to - from) / 4, WCLK_EPOCH_CYCLES), furthest);
    }
}

/* The lives by their starts, and how far they have been counted. */
typedef struct life_cursor {
    const wclk_readings *readings;
    size_t next;
    uint64_t lived_to;
} life_cursor;

/* The cycles between these two in which any warp lived. Each call goes on where the last one ended. */
static uint64_t lived_between(life_cursor *lives, uint64_t from, uint64_t to) {
    uint64_t lived = wclk_min(wclk_max(lives->lived_to, from), to) - from;
    for (; lives->next < lives->readings->lives.count; lives->next++) {
        const wclk_life *life = &lives->readings->lives.items[lives->next];
        if (life->from_cycles >= to)
            break;
        const uint64_t start = wclk_max(wclk_max(life->from_cycles, lives->lived_to), from);
        lived += wclk_max(wclk_min(life->to_cycles, to), start) - start;
        lives->lived_to = wclk_max(lives->lived_to, life->to_cycles);
    }
    return lived;
}

/* The furthest reading to which a straight line from `from` passes within `slack` times each one's uncertainty. */
static size_t reach(const wclk_clock_reading *all, size_t count, size_t from, uint32_t stop_at, double slack,
                    const wclk_timers *timers) {
    double least = -INFINITY;
    double most = INFINITY;
    size_t to = from + 1;
    for (; to + 1 < count && !(all[to].flags & stop_at) && !(all[to + 1].flags & AFTER_IDLE); to++) {
        const double allowed_ns = slack * uncertainty_ns(&all[to], timers);
        least = fmax(least, slope(&all[from], &all[to], -allowed_ns));
        most = fmin(most, slope(&all[from], &all[to], allowed_ns));
        const double next = slope(&all[from], &all[to + 1], 0);
        if (next < least || next > most)
            break;
    }
    return to;
}

/* Leaves the corners alone. */
static size_t simplify(wclk_clock_reading *all, size_t count, uint32_t stop_at, double slack, const wclk_timers *timers,
                       wclk_clock_range *range) {
    size_t kept = count > 0;
    for (size_t from = 0, to = 0; from + 1 < count; from = to) {
        const wclk_clock_reading start = all[from];
        to = reach(all, count, from, stop_at, slack, timers);
        for (const wclk_clock_reading *passed = &all[from + 1]; passed < &all[to]; passed++) {
            const double misfit_ns =
                fabs(ns_between(&start, passed) - cycles_between(&start, passed) * slope(&start, &all[to], 0));
            if (passed->lag_cycles <= WCLK_TIGHT_CYCLES)
                count_error(range, misfit_ns, misfit_ns + lag_ns(passed, timers), passed->sparse_cycles, timers);
            all[to].sparse_cycles = (uint32_t)wclk_max(all[to].sparse_cycles, passed->sparse_cycles);
        }
        if (all[to].ns - all[kept - 1].ns >= CLOSEST_TICKS * timers->tick_ns || (all[to].flags & KEPT))
            all[kept++] = all[to];
    }
    return kept;
}

typedef struct stretch {
    const wclk_clock_reading *from;
    const wclk_clock_reading *to;
} stretch;

/* Whether neither globaltimer's step nor a lag puts the rate off by more than a few thousandths. */
static bool is_baseline(stretch part, const wclk_timers *timers) {
    return part.to->ns - part.from->ns >= timers_baseline_ns(timers) &&
           (part.to->cycles - part.from->cycles) / 500 >= wclk_max(part.from->lag_cycles, part.to->lag_cycles);
}

/* Grows towards the nearer corner until it is a baseline, but not into an idle time. */
static stretch widen(stretch part, stretch all, const wclk_timers *timers) {
    while (!is_baseline(part, timers)) {
        const bool may_go_back = part.from > all.from && !(part.from->flags & AFTER_IDLE);
        const bool may_go_on = part.to < all.to && !(part.to[1].flags & AFTER_IDLE);
        if (may_go_back && (!may_go_on || part.from->ns - part.from[-1].ns < part.to[1].ns - part.to->ns))
            part.from--;
        else if (may_go_on)
            part.to++;
        else
            break;
    }
    return part;
}

static double within_reach_of(double ns_per_cycle, stretch part, const wclk_timers *timers) {
    if (part.from == part.to)
        return ns_per_cycle;
    const double slack_ns = 2 * (uncertainty_ns(part.from, timers) + uncertainty_ns(part.to, timers));
    return fmin(fmax(ns_per_cycle, slope(part.from, part.to, -slack_ns)), slope(part.from, part.to, slack_ns));
}

/* Work too short to tell a rate to a twentieth takes the last one known. The idle time before it may bear that out. */
static bool is_confirmed(double ns_per_cycle, stretch part, stretch all, const wclk_timers *timers) {
    return part.to->ns - part.from->ns >= 80 * timers->tick_ns || part.from == all.from ||
           fabs(slope(part.from - 1, part.from, 0) / ns_per_cycle - 1) < 0.02;
}

/* The length of a cycle from this corner on. */
static uint64_t rate_at(const wclk_clock_reading *corner, stretch all, const wclk_timers *timers, life_cursor *lives,
                        wclk_clock_range *range) {
    const bool has_next = corner < all.to && !(corner[1].flags & AFTER_IDLE);
    const stretch own = {has_next || corner == all.from || (corner->flags & AFTER_IDLE) ? corner : corner - 1,
                         corner + has_next};
    const stretch wide = widen(own, all, timers);
    double ns_per_cycle = (double)timers->cycle_fs / 1e6;
    if (is_baseline(wide, timers)) {
        ns_per_cycle = slope(wide.from, wide.to, 0);
        wclk_clock_range_add(range, ns_per_cycle, has_next ? cycles_between(own.from, own.to) : 0,
                             (double)lived_between(lives, corner->cycles, own.to->cycles));
    } else {
        range->unconfirmed += !is_confirmed(ns_per_cycle, wide, all, timers);
    }
    return (uint64_t)fmin(fmax(within_reach_of(within_reach_of(ns_per_cycle, wide, timers), own, timers) * 1e6, 1),
                          1e12);
}

/* Spans' ends lie within an epoch of a reading, where the line across an idle time would misplace them. */
static wclk_status add_guards(wclk_pair_list *pairs, const wclk_clock_pair *next) {
    const wclk_clock_pair last = pairs->items[pairs->count - 1];
    const uint64_t cycles = 2ULL * WCLK_EPOCH_CYCLES;
    const wclk_clock_pair after = {last.cycles + cycles, last.ns + cycles * last.cycle_fs / 1000000, last.cycle_fs};
    const wclk_clock_pair before = {next->cycles - cycles, next->ns - cycles * next->cycle_fs / 1000000,
                                    next->cycle_fs};
    if (after.cycles >= before.cycles || after.ns >= before.ns || next->ns < before.ns || next->cycles < cycles)
        return WCLK_OK;
    WCLK_TRY(WCLK_PUSH(*pairs, after));
    return WCLK_PUSH(*pairs, before);
}

/* Remakes the pairs from corner `from` on. */
static wclk_status give_rates(wclk_sm_clock *clock, size_t from, const wclk_readings *readings,
                              const wclk_timers *timers, wclk_clock_range *range) {
    wclk_clock_reading *corners = clock->corners.items;
    const stretch all = {corners, corners + clock->corners.count - 1};
    wclk_pair_list *pairs = &clock->pairs;
    life_cursor lives = {.readings = readings};
    while (pairs->count > 0 && (from == 0 || pairs->items[pairs->count - 1].cycles > corners[from - 1].cycles))
        pairs->count--;
    for (wclk_clock_reading *corner = corners + from; corner <= all.to; corner++) {
        wclk_clock_range seen = {0};
        const uint32_t sparse_after = corner < all.to ? corner[1].sparse_cycles : 0;
        const double mean_sparse = ((double)corner->sparse_cycles + sparse_after) / 2;
        double change_ns = 0;
        const wclk_clock_pair pair = {corner->cycles, corner->ns, rate_at(corner, all, timers, &lives, &seen)};
        if (pairs->count > 0 && (corner->flags & AFTER_IDLE)) {
            WCLK_TRY(add_guards(pairs, &pair));
        } else if (pairs->count > 0 && corner < all.to) {
            change_ns = fabs((double)pair.cycle_fs - (double)pairs->items[pairs->count - 1].cycle_fs) / 1e6;
        }
        count_error(&seen, lag_ns(corner, timers) / 2 + change_ns * mean_sparse,
                    lag_ns(corner, timers) + change_ns * (double)wclk_max(corner->sparse_cycles, sparse_after),
                    mean_sparse, timers);
        if (!(corner->flags & KEPT) || (corner < all.to && !(corner[1].flags & KEPT)))
            wclk_clock_range_join(range, &seen);
        WCLK_TRY(WCLK_PUSH(*pairs, pair));
    }
    for (wclk_clock_reading *corner = corners + from; corner <= all.to; corner++)
        corner->flags |= KEPT;
    return WCLK_OK;
}

/* Only the start of a long span still needs the old corners, so those of the older half give way to straighter lines.
 */
static void thin_out(wclk_sm_clock *clock, const wclk_timers *timers) {
    wclk_clock_reading *corners = clock->corners.items;
    const size_t old = clock->corners.count / 2;
    size_t kept = old;
    for (size_t i = 0; i < old; i++)
        corners[i].flags = KEPT;
    for (uint64_t slack = 1; kept > old / 4; slack *= 4)
        kept = simplify(corners, kept, 0, (double)slack, timers, &(wclk_clock_range){0});
    for (size_t i = old; i < clock->corners.count; i++)
        corners[kept++] = corners[i];
    clock->corners.count = kept;
}

static uint64_t cycles_key(const void *item) {
    return ((const wclk_clock_reading *)item)->cycles * 2 + !(((const wclk_clock_reading *)item)->flags & KEPT);
}

/* Moves the corners that the readings may lie among, and the one before, to them. Gives how many stay. A counter that
 * has gone back has been reset, and then none stays. */
static wclk_status reopen(wclk_sm_clock *clock, wclk_readings *readings, size_t *staying) {
    const wclk_clock_reading *earliest = readings->all.items;
    for (const wclk_clock_reading *one = earliest; one < readings->all.items + readings->all.count; one++)
        earliest = one->cycles < earliest->cycles ? one : earliest;
    const wclk_clock_reading *corners = clock->corners.items;
    size_t count = clock->corners.count;
    if (count > 0 && earliest->cycles < corners[count - 1].cycles && earliest->ns > corners[count - 1].ns + IDLE_NS)
        count = 0;
    *staying = count;
    while (*staying > 0 && corners[--*staying].cycles > earliest->cycles) {
    }
    for (size_t i = *staying; i < count; i++)
        WCLK_TRY(WCLK_PUSH(readings->all, corners[i]));
    return WCLK_OK;
}

static void forget_lives(wclk_readings *readings) {
    readings->lives.count = 0;
    readings->busy_from_cycles = readings->busy_to_cycles = 0;
}

wclk_status wclk_sm_clock_update(wclk_sm_clock *clock, wclk_readings *readings, const wclk_timers *timers,
                                 wclk_clock_range *range) {
    size_t staying = 0;
    if (readings->all.count == 0) {
        forget_lives(readings);
        return WCLK_OK;
    }
    WCLK_TRY(reopen(clock, readings, &staying));
    wclk_clock_reading *all = readings->all.items;
    WCLK_TRY(wclk_sort(all, readings->all.count, sizeof *all, (wclk_sort_key[]){cycles_key}, 1));
    size_t count = keep_good(all, readings->all.count);
    find_idle_times(all, count, readings);
    WCLK_TRY(
        wclk_sort(readings->lives.items, readings->lives.count, sizeof(wclk_life), (wclk_sort_key[]){life_key}, 1));
    find_sparse_times(all, count, readings);
    count = simplify(all, count, KEPT | AFTER_IDLE, 1, timers, range);
    WCLK_TRY(WCLK_RESERVE(clock->corners, staying + count));
    for (clock->corners.count = staying; clock->corners.count < staying + count; all++)
        clock->corners.items[clock->corners.count++] = *all;
    readings->all.count = 0;
    if (staying > MOST_CORNERS) {
        thin_out(clock, timers);
        staying = 0;
    }
    const wclk_status status = give_rates(clock, staying, readings, timers, range);
    forget_lives(readings);
    return status;
}

uint64_t wclk_sm_clock_ns(const wclk_sm_clock *clock, uint64_t cycles, size_t *hint) {
    *hint = wclk_clock_find(clock->pairs.items, clock->pairs.count, *hint, cycles);
    wclk_timed_span instant = {.start_cycles = cycles};
    wclk_clock_apply(clock->pairs.items + *hint, *hint + 1 < clock->pairs.count ? 2 : 1, &instant, 1);
    return instant.start_ns;
}

/* The pairs from the one at or before `from_cycles` to the one after `to_cycles`. */
static size_t pairs_around(const wclk_pair_list *pairs, uint64_t from_cycles, uint64_t to_cycles, size_t *first) {
    *first = wclk_clock_find(pairs->items, pairs->count, *first, from_cycles);
    const size_t end = wclk_clock_find(pairs->items, pairs->count, *first, to_cycles) + 1;
    return end + (end < pairs->count) - *first;
}

static uint64_t pair_key(const void *item) {
    return ((const wclk_clock_pair *)item)->cycles;
}

static wclk_status choose_at_each_end(const wclk_pair_list *pairs, const wclk_batch *batch, wclk_pair_list *chosen) {
    size_t first = 0;
    chosen->count = 0;
    for (size_t i = 0; i < 2 * batch->span_count; i++) {
        const uint64_t cycles = batch->spans[i / 2].start_cycles + i % 2 * batch->spans[i / 2].cycles;
        for (size_t at = 0, count = pairs_around(pairs, cycles, cycles, &first); at < count; at++)
            WCLK_TRY(WCLK_PUSH(*chosen, pairs->items[first + at]));
    }
    WCLK_TRY(wclk_sort(chosen->items, chosen->count, sizeof(wclk_clock_pair), (wclk_sort_key[]){pair_key}, 1));
    size_t kept = 0;
    for (size_t i = 0; i < chosen->count; i++)
        if (kept == 0 || chosen->items[i].cycles != chosen->items[kept - 1].cycles)
            chosen->items[kept++] = chosen->items[i];
    chosen->count = kept;
    return WCLK_OK;
}

/* Only a long span can lie over more pairs than the batch has ends. */
wclk_status wclk_sm_clock_measure(const wclk_sm_clock *clock, wclk_batch *batch, wclk_timed_span *spans, size_t *hint,
                                  wclk_pair_list *chosen) {
    const size_t last = wclk_clock_measure(clock->pairs.items, clock->pairs.count, spans, batch->span_count, hint);
    batch->pair_count = wclk_min(last + 2, clock->pairs.count) - *hint;
    batch->pairs = clock->pairs.items + *hint;
    if (batch->pair_count <= 4 * batch->span_count)
        return WCLK_OK;
    WCLK_TRY(choose_at_each_end(&clock->pairs, batch, chosen));
    batch->pairs = chosen->items;
    batch->pair_count = chosen->count;
    return WCLK_OK;
}

void wclk_sm_clock_free(wclk_sm_clock *clock) {
    free(clock->corners.items);
    free(clock->pairs.items);
    *clock = (wclk_sm_clock){0};
}
