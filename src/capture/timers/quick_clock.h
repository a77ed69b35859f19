/* The monotonic clock for one thread that reads it often. Two calls to clock_gettime take most of what a timer may
 * cost, so for about 100 microseconds after each the processor's counter stands in for it. It never runs backwards. */
#ifndef WCLK_CAPTURE_TIMERS_QUICK_CLOCK_H
#define WCLK_CAPTURE_TIMERS_QUICK_CLOCK_H

#include <stdbool.h>
#include <stdint.h>

typedef struct wclk_quick_reading {
    uint64_t ticks;
    uint64_t ns;
} wclk_quick_reading;

typedef struct wclk_quick_clock {
    wclk_quick_reading anchor;
    uint64_t reach_ticks; /* how far past the anchor the counter is trusted; 0 while it is not */
    uint64_t tick_ns_q32;
    uint64_t latest_ns;
    wclk_quick_reading rate_from;
    bool has_counter;
} wclk_quick_clock;

void wclk_quick_clock_open(wclk_quick_clock *clock);

/* Reads the real clock, and counts on from there. */
uint64_t wclk_quick_clock_anchor(wclk_quick_clock *clock);

static inline uint64_t wclk_quick_ticks(void) {
#ifdef __x86_64__
    return __builtin_ia32_rdtsc();
#else
    return 0;
#endif
}

static inline uint64_t wclk_quick_clock_ns(wclk_quick_clock *clock) {
    const uint64_t ticks = clock->reach_ticks ? wclk_quick_ticks() - clock->anchor.ticks : 0;
    const uint64_t ns = ticks < clock->reach_ticks ? clock->anchor.ns + (ticks * clock->tick_ns_q32 >> 32)
                                                   : wclk_quick_clock_anchor(clock);
    clock->latest_ns = ns > clock->latest_ns ? ns : clock->latest_ns;
    return clock->latest_ns;
}

#endif
