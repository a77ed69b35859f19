/* Host timers. Each thread fills a queue of its own without a lock, and whoever holds the session's lock empties it. */
#ifndef WCLK_CAPTURE_TIMERS_HOST_H
#define WCLK_CAPTURE_TIMERS_HOST_H

#include "capture/timers/flush_thread.h"
#include "capture/timers/names.h"

#include <stdatomic.h>

typedef struct wclk_host_timers {
    uint64_t serial; /* unlike the address, it is never used again */
    wclk_session *session;
    uint32_t device;
    wclk_flush_thread *flusher;
    uint64_t unix_ahead_ns;                /* of the monotonic clock */
    _Atomic(struct wclk_thread *) joining; /* threads add themselves here */
    struct wclk_thread *threads;           /* and are moved here under the session's lock */
    wclk_timer_batcher batcher;            /* under that lock too; a thread's stack may be too small for it */
    wclk_timer_names names;
} wclk_host_timers;

/* `timers` is zeroed. */
void wclk_host_timers_open(wclk_host_timers *timers, wclk_session *session, uint32_t device,
                           wclk_flush_thread *flusher);

wclk_status wclk_host_timers_begin(wclk_host_timers *timers, const char *name);
wclk_status wclk_host_timers_end(wclk_host_timers *timers, const char *name);

/* Puts every thread's finished spans, and lets go of the threads that have exited. Takes the session's lock. */
wclk_status wclk_host_timers_write(wclk_host_timers *timers);

/* Notes the timers that are still open. No other call may be under way, but threads may be exiting. */
void wclk_host_timers_close(wclk_host_timers *timers);

#endif
