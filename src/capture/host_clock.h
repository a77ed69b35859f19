#ifndef WCLK_CAPTURE_HOST_CLOCK_H
#define WCLK_CAPTURE_HOST_CLOCK_H

#include <stdint.h>
#include <time.h>

static inline uint64_t wclk_clock_ns(clockid_t clock) {
    struct timespec now;
    (void)clock_gettime(clock, &now);
    return (uint64_t)now.tv_sec * 1000000000 + (uint64_t)now.tv_nsec;
}

static inline struct timespec wclk_timespec_of(uint64_t ns) {
    return (struct timespec){(time_t)(ns / 1000000000), (long)(ns % 1000000000)};
}

static inline uint64_t wclk_host_ns(void) {
    return wclk_clock_ns(CLOCK_MONOTONIC);
}

static inline uint64_t wclk_unix_ns(void) {
    return wclk_clock_ns(CLOCK_REALTIME);
}

#endif
