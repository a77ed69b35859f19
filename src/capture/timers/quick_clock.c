#include "capture/timers/quick_clock.h"

#include "capture/host_clock.h"

#include <pthread.h>
#include <stdio.h>
#include <string.h>

enum {
    REACH_TICKS = 1 << 18,
    RATE_TICKS = 8 * REACH_TICKS, /* the least over which the rate is measured */
    NARROW_TICKS = 512            /* a reading that took longer was interrupted */
};

static bool is_counter_sound;

/* Linux keeps time by the counter only once it has found it steady, and equal on all processors. */
static void ask_kernel(void) {
    char source[8] = "";
    FILE *file = fopen("/sys/devices/system/clocksource/clocksource0/current_clocksource", "re");
    if (!file)
        return;
    is_counter_sound = fgets(source, sizeof source, file) && strcmp(source, "tsc\n") == 0 && wclk_quick_ticks() != 0;
    (void)fclose(file);
}

void wclk_quick_clock_open(wclk_quick_clock *clock) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    (void)pthread_once(&once, ask_kernel);
    *clock = (wclk_quick_clock){.has_counter = is_counter_sound};
}

static void measure_rate(wclk_quick_clock *clock) {
    const uint64_t ticks = clock->anchor.ticks - clock->rate_from.ticks;
    if (ticks < RATE_TICKS)
        return;
    if (clock->rate_from.ns != 0)
        clock->tick_ns_q32 = (uint64_t)((double)(clock->anchor.ns - clock->rate_from.ns) / (double)ticks * 0x1p32);
    clock->rate_from = clock->anchor;
}

uint64_t wclk_quick_clock_anchor(wclk_quick_clock *clock) {
    if (!clock->has_counter)
        return wclk_host_ns();
    const uint64_t before_ticks = wclk_quick_ticks();
    const uint64_t ns = wclk_host_ns();
    const uint64_t width_ticks = wclk_quick_ticks() - before_ticks;
    clock->reach_ticks = 0;
    if (width_ticks <= NARROW_TICKS) {
        clock->anchor = (wclk_quick_reading){before_ticks + width_ticks / 2, ns};
        measure_rate(clock);
        clock->reach_ticks = clock->tick_ns_q32 ? REACH_TICKS : 0;
    }
    return ns;
}
