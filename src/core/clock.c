#include "core/clock.h"

#include "core/order.h"

enum { NEAR_PAIRS = 4 };

size_t wclk_clock_find(const wclk_clock_pair *pairs, size_t count, size_t hint, uint64_t cycles) {
    for (size_t at = hint; at < hint + NEAR_PAIRS && pairs[at].cycles <= cycles; at++)
        if (at + 1 == count || cycles < pairs[at + 1].cycles)
            return at;
    size_t low = 0;
    size_t high = count;
    while (high - low > 1) {
        size_t middle = low + (high - low) / 2;
        if (pairs[middle].cycles <= cycles)
            low = middle;
        else
            high = middle;
    }
    return low;
}

/* Rounds, and keeps what a damaged file may hold inside the type. */
static int64_t to_integer(double value) {
    const double limit = 9e18;
    if (!(value > -limit && value < limit))
        return value < 0 ? -(int64_t)limit : (int64_t)limit;
    return (int64_t)(value < 0 ? value - 0.5 : value + 0.5);
}

/* Nanoseconds from pairs[at] to `cycles`: between two pairs on the line that joins them, else at the pair's rate. */
static double ns_after_pair(const wclk_clock_pair *pairs, size_t count, size_t at, uint64_t cycles) {
    const wclk_clock_pair *pair = &pairs[at];
    double elapsed = (double)(int64_t)(cycles - pair->cycles);
    if (at + 1 == count || elapsed <= 0)
        return elapsed * (double)pair->cycle_fs * 1e-6;
    return elapsed * (double)(int64_t)(pair[1].ns - pair->ns) / (double)(int64_t)(pair[1].cycles - pair->cycles);
}

static uint64_t long_span_ps(const wclk_clock_pair *pairs, size_t count, size_t at, const wclk_timed_span *span) {
    uint64_t end_cycles = span->start_cycles + span->cycles;
    size_t end_at = wclk_clock_find(pairs, count, at, end_cycles);
    double ns = (double)(int64_t)(pairs[end_at].ns - pairs[at].ns) + ns_after_pair(pairs, count, end_at, end_cycles) -
                ns_after_pair(pairs, count, at, span->start_cycles);
    return ns > 0 ? (uint64_t)to_integer(ns * 1000) : 0;
}

static uint64_t short_span_ps(uint64_t cycles, uint64_t cycle_fs) {
    return (cycles * cycle_fs + 500) / 1000;
}

/* Most spans are short and begin between the same two pairs as the one before. Gives the first that is not so. */
static wclk_timed_span *apply_line(wclk_clock_pair pair, uint64_t line_cycles, double ns_per_cycle,
                                   wclk_timed_span *span, const wclk_timed_span *end) {
    for (; span < end && span->start_cycles - pair.cycles < line_cycles && span->cycles < WCLK_SHORT_SPAN_CYCLES;
         span++) {
        const double ns = (double)(int64_t)(span->start_cycles - pair.cycles) * ns_per_cycle;
        span->start_ns = pair.ns + (uint64_t)(int64_t)(ns + 0.5); /* NOLINT(bugprone-incorrect-roundings) */
        span->ps = short_span_ps(span->cycles, pair.cycle_fs);
    }
    return span;
}

void wclk_clock_apply(const wclk_clock_pair *pairs, size_t pair_count, wclk_timed_span *spans, size_t span_count) {
    const uint64_t most = UINT64_C(1) << 62;
    size_t at = 0;
    wclk_clock_pair pair = {0};
    uint64_t line_cycles = 0;
    double ns_per_cycle = 0;
    bool is_sound = false; /* no time on the line is negative or too large */
    for (wclk_timed_span *span = spans; span < spans + span_count;) {
        if (span->start_cycles - pair.cycles >= line_cycles) {
            at = wclk_clock_find(pairs, pair_count, at, span->start_cycles);
            pair = pairs[at];
            bool is_between = at + 1 < pair_count && span->start_cycles >= pair.cycles;
            line_cycles = is_between ? pairs[at + 1].cycles - pair.cycles : 0;
            ns_per_cycle =
                is_between ? ns_after_pair(pairs, pair_count, at, pair.cycles + 1) : (double)pair.cycle_fs * 1e-6;
            is_sound = is_between && line_cycles < most && pairs[at + 1].ns - pair.ns < most;
        }
        span->start_ns =
            pair.ns + (uint64_t)to_integer((double)(int64_t)(span->start_cycles - pair.cycles) * ns_per_cycle);
        span->ps = span->cycles < WCLK_SHORT_SPAN_CYCLES ? short_span_ps(span->cycles, pair.cycle_fs)
                                                         : long_span_ps(pairs, pair_count, at, span);
        span++;
        if (is_sound)
            span = apply_line(pair, line_cycles, ns_per_cycle, span, spans + span_count);
    }
}

/* Short spans that lie between two neighbouring pairs, from *at on. Gives the first that does not, or goes back. */
static wclk_timed_span *measure_lines(const wclk_clock_pair **at, const wclk_clock_pair *last_pair,
                                      wclk_timed_span *span, const wclk_timed_span *end) {
    const wclk_clock_pair *pair = *at;
    uint64_t from_cycles = pair->cycles;
    uint64_t to_cycles = pair < last_pair ? pair[1].cycles : UINT64_MAX;
    uint64_t cycle_fs = pair->cycle_fs;
    for (; span < end && span->start_cycles >= from_cycles && span->cycles < WCLK_SHORT_SPAN_CYCLES; span++) {
        if (span->start_cycles + span->cycles >= to_cycles) {
            const wclk_clock_pair *furthest = last_pair - pair > NEAR_PAIRS ? pair + NEAR_PAIRS : last_pair;
            while (pair < furthest && span->start_cycles >= pair[1].cycles)
                pair++;
            from_cycles = pair->cycles;
            to_cycles = pair < last_pair ? pair[1].cycles : UINT64_MAX;
            cycle_fs = pair->cycle_fs;
            if (span->start_cycles + span->cycles >= to_cycles)
                break;
        }
        span->ps = short_span_ps(span->cycles, cycle_fs);
    }
    *at = pair;
    return span;
}

size_t wclk_clock_measure(const wclk_clock_pair *pairs, size_t pair_count, wclk_timed_span *spans, size_t span_count,
                          size_t *first) {
    size_t at = *first;
    size_t last = 0;
    *first = pair_count;
    for (wclk_timed_span *span = spans; span < spans + span_count;) {
        at = wclk_clock_find(pairs, pair_count, at, span->start_cycles);
        *first = wclk_min(*first, at);
        span->ps = span->cycles < WCLK_SHORT_SPAN_CYCLES ? short_span_ps(span->cycles, pairs[at].cycle_fs)
                                                         : long_span_ps(pairs, pair_count, at, span);
        last = wclk_max(last, wclk_clock_find(pairs, pair_count, at, span->start_cycles + span->cycles));
        const wclk_clock_pair *pair = pairs + at;
        span = measure_lines(&pair, pairs + pair_count - 1, span + 1, spans + span_count);
        at = (size_t)(pair - pairs);
        last = wclk_max(last, at);
    }
    return last;
}
