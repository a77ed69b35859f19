/* globaltimer and the SMs' counters, made from the host's monotonic clock. */
#include "driver/gpu.h"

#include <math.h>
#include <time.h>

static uint64_t started_host_ns;
static uint64_t unix_ahead_ns;
static uint64_t origin_ns;
static sim_setup setup;

static uint64_t read_clock_ns(clockid_t clock) {
    struct timespec now;
    (void)clock_gettime(clock, &now);
    return (uint64_t)now.tv_sec * 1000000000 + (uint64_t)now.tv_nsec;
}

/* The narrowest of several brackets, since the thread may be pre-empted in one. */
static uint64_t measure_unix_ahead_ns(void) {
    uint64_t narrowest_ns = UINT64_MAX;
    uint64_t ahead_ns = 0;
    for (int i = 0; i < 16; i++) {
        const uint64_t before_ns = read_clock_ns(CLOCK_MONOTONIC);
        const uint64_t unix_ns = read_clock_ns(CLOCK_REALTIME);
        const uint64_t width_ns = read_clock_ns(CLOCK_MONOTONIC) - before_ns;
        if (width_ns < narrowest_ns) {
            narrowest_ns = width_ns;
            ahead_ns = unix_ns - before_ns - width_ns / 2;
        }
    }
    return ahead_ns;
}

__attribute__((constructor)) static void start_clocks(void) {
    setup = *sim_settings();
    started_host_ns = read_clock_ns(CLOCK_MONOTONIC);
    unix_ahead_ns = measure_unix_ahead_ns();
    origin_ns = setup.origin_ns ? setup.origin_ns : sim_unix_ns();
}

uint64_t sim_unix_ns(void) {
    return read_clock_ns(CLOCK_MONOTONIC) + unix_ahead_ns;
}

uint64_t sim_device_ns(CUdevice device) {
    const uint64_t unix_ns = sim_unix_ns();
    const int64_t drifted_ns = (int64_t)((double)(int64_t)(unix_ns - origin_ns) * setup.drift);
    const int64_t ahead_ns = setup.offset_ns + drifted_ns + device * INT64_C(11000000000);
    return (unix_ns + (uint64_t)ahead_ns) / setup.tick_ns * setup.tick_ns;
}

uint64_t sim_unix_ns_of(uint64_t device_ns) {
    const int64_t since_origin_ns = (int64_t)(device_ns - (uint64_t)setup.offset_ns - origin_ns);
    return origin_ns + (uint64_t)llround((double)since_origin_ns / (1 + setup.drift));
}

/* GPU 0 runs at 1.5 GHz, and GPU 1 at 1.25. */
uint64_t sim_cycles_of(CUdevice device, unsigned sm) {
    const uint64_t first_cycle = (device * SIM_SMS + sm + 1) * UINT64_C(77777777777);
    return first_cycle + (read_clock_ns(CLOCK_MONOTONIC) - started_host_ns) * (uint64_t)(6 - device) / 4;
}
