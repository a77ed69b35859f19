/* Stream timers. A begin and an end each put an event on the stream, and later calls read those that have completed. */
#ifndef WCLK_CAPTURE_TIMERS_STREAM_H
#define WCLK_CAPTURE_TIMERS_STREAM_H

#include "capture/clock_sync.h"
#include "capture/timers/flush_thread.h"
#include "capture/timers/names.h"

typedef WCLK_ARRAY(struct wclk_stream_span) wclk_stream_spans;

typedef struct wclk_stream_timers {
    wclk_session *session;
    uint32_t device;
    wclk_clock_syncer *syncer;
    wclk_flush_thread *flusher;
    wclk_timer_names names;

    pthread_mutex_t lock; /* never held while waiting for the session or for a stream */
    wclk_map numbers;     /* of streams, by the driver's id */
    WCLK_ARRAY(struct wclk_stream) streams;
    WCLK_ARRAY(uint32_t) busy; /* the streams with events to read */
    size_t turn;               /* which of them is next */
    WCLK_ARRAY(struct wclk_stamp *) stamps;
    struct wclk_stamp *spare;
    wclk_stream_spans finished;

    pthread_mutex_t writing; /* taken first; keeps writers in order */
    wclk_timer_batcher batcher;
} wclk_stream_timers;

/* `timers` is zeroed. */
void wclk_stream_timers_open(wclk_stream_timers *timers, wclk_session *session, uint32_t device,
                             wclk_clock_syncer *syncer, wclk_flush_thread *flusher);

/* These need the context to have been entered. `id` is cuStreamGetId's. */
wclk_status wclk_stream_timers_begin(wclk_stream_timers *timers, CUstream stream, unsigned long long id,
                                     const char *name);
wclk_status wclk_stream_timers_end(wclk_stream_timers *timers, CUstream stream, unsigned long long id,
                                   const char *name);

/* Reads every event that has completed, and says whether others are left. It needs the context too. */
bool wclk_stream_timers_collect(wclk_stream_timers *timers);

/* Puts the spans that have been read. Takes the session's lock, and calls no CUDA function. */
wclk_status wclk_stream_timers_write(wclk_stream_timers *timers);

/* Notes the timers that are still open or unread. No other call may be under way. */
void wclk_stream_timers_close(wclk_stream_timers *timers, bool has_context);

#endif
