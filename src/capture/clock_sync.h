/* Places a device's timeline on the host's real-time clock, through events on a stream of its own. An event needs no
 * SM, so a sync neither waits for a kernel nor takes its place. A sync that fails is left out.
 *
 * Any thread may call these, with the context entered and without the session's lock. Zeroed, it does nothing. */
#ifndef WCLK_CAPTURE_CLOCK_SYNC_H
#define WCLK_CAPTURE_CLOCK_SYNC_H

#include "capture/calibrate.h"
#include "capture/session.h"

#include <stdatomic.h>

/* Events give only differences, so until the anchor is known a time counts from the first sync. */
typedef struct wclk_event_time {
    int64_t ns;
    double rounding_ns; /* summed over the differences that lead to it */
} wclk_event_time;

typedef struct wclk_loose_sync {
    wclk_event_time at;
    uint64_t unix_ns;
    uint64_t error_ns;
} wclk_loose_sync;

typedef struct wclk_clock_syncer {
    pthread_mutex_t lock;
    wclk_session *session;
    uint32_t device;
    CUstream stream;
    CUevent latest_event;
    CUevent spare_event;
    _Atomic uint64_t due_host_ns;

    WCLK_ARRAY(wclk_loose_sync) kept;
    size_t published; /* those of them that are in the catalog */
    wclk_loose_sync latest;
    double least_drift; /* of a line from the last one kept that passes near all syncs since */
    double most_drift;

    wclk_event_time anchor_at;
    uint64_t anchor_ns; /* 0 until it is known */
    uint64_t anchor_error_ns;
    _Atomic uint64_t ahead_ns; /* of the host's monotonic clock at the latest sync; 0 if unknown */
} wclk_clock_syncer;

/* Makes the first sync. Without the calibration's anchor, none reaches the catalog. */
void wclk_clock_syncer_open(wclk_clock_syncer *syncer, wclk_session *session, uint32_t device,
                            const wclk_calibration *calibration);

/* Makes a sync once a second, and waits at most 200 microseconds for it. */
void wclk_clock_syncer_refresh(wclk_clock_syncer *syncer);

/* Makes a sync and keeps it, for the end of a recording. */
void wclk_clock_syncer_settle(wclk_clock_syncer *syncer);

/* Where an event that has completed lies on the device's timeline, or WCLK_UNKNOWN_64. CUDA gives differences as
 * floats, so each second from the latest sync costs up to 60 ns. */
uint64_t wclk_clock_syncer_place(wclk_clock_syncer *syncer, CUevent event);

/* The device's time now, by the latest sync, or 0. It needs no context. */
uint64_t wclk_clock_syncer_now(const wclk_clock_syncer *syncer);

void wclk_clock_syncer_close(wclk_clock_syncer *syncer, bool has_context);

#endif
