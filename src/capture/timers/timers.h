/* A recorder's stream and host timers, and the thread that writes their spans so that callers need not. That thread
 * calls no CUDA function, since the program may reset the device or exit at any time. */
#ifndef WCLK_CAPTURE_TIMERS_TIMERS_H
#define WCLK_CAPTURE_TIMERS_TIMERS_H

#include "capture/context.h"
#include "capture/timers/host.h"
#include "capture/timers/stream.h"

typedef struct wclk_timer_set {
    wclk_context *context;
    bool is_live;
    wclk_flush_thread flusher;
    wclk_host_timers host;
    wclk_stream_timers stream;
    uint64_t flushed_batches; /* under the session's lock */
} wclk_timer_set;

/* `timers` is zeroed. It allocates nothing and starts no thread until a timer is used. */
void wclk_timer_set_open(wclk_timer_set *timers, wclk_context *context, bool is_live);

/* Hands the operating system every span that has finished, and does not wait for the device. The context must have been
 * entered. */
wclk_status wclk_timer_set_flush(wclk_timer_set *timers);

/* Waits for the stream timers that have ended, and puts all spans. A failure to write stays with the session. If
 * `has_context`, it must have been entered. */
void wclk_timer_set_close(wclk_timer_set *timers, bool has_context);

#endif
