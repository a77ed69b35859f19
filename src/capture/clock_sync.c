#include "capture/clock_sync.h"

#include "capture/copier.h"
#include "capture/host_clock.h"

#include <float.h>
#include <math.h>
#include <stdlib.h>

enum {
    PERIOD_NS = 1000000000,
    HASTE_NS = 200000,
    PATIENCE_NS = 20000000, /* another process may hold the GPU for some time slices */
    NARROW_NS = 20000,      /* a bracket that is not worth another try */
    TRIES = 3,
    THINNING_NS = 5000 /* how far the lines may pass from a sync that was left out, beyond its own error */
};

static bool time_event(const wclk_clock_syncer *syncer, CUevent event, wclk_event_time *time) {
    float ms = 0;
    if (wclk_cu.cuEventElapsedTime(&ms, syncer->latest_event, event) != CUDA_SUCCESS)
        return false;
    *time = (wclk_event_time){syncer->latest.at.ns + llround(ms * 1e6),
                              syncer->latest.at.rounding_ns + fabs(ms * 1e6) * FLT_EPSILON / 2 + 0.5};
    return true;
}

static uint64_t device_ns_of(const wclk_clock_syncer *syncer, wclk_event_time time) {
    return syncer->anchor_ns + (uint64_t)(time.ns - syncer->anchor_at.ns);
}

/* The event is stamped between the call that records it and the one that first finds it done. */
static bool bracket(wclk_clock_syncer *syncer, uint64_t deadline_ns, wclk_loose_sync *reading) {
    uint64_t before_ns = wclk_host_ns();
    uint64_t unix_ns = wclk_unix_ns();
    CUresult result = wclk_cu.cuEventRecord(syncer->spare_event, syncer->stream);
    if (result != CUDA_SUCCESS)
        return false;
    do
        result = wclk_cu.cuEventQuery(syncer->spare_event);
    while (result == CUDA_ERROR_NOT_READY && wclk_host_ns() < deadline_ns);
    uint64_t half_ns = (wclk_host_ns() - before_ns) / 2 + 1;
    *reading = (wclk_loose_sync){.unix_ns = unix_ns + half_ns, .error_ns = half_ns};
    return result == CUDA_SUCCESS;
}

static bool measure(wclk_clock_syncer *syncer, uint64_t patience_ns, wclk_loose_sync *reading) {
    const uint64_t deadline_ns = wclk_host_ns() + patience_ns;
    for (int tries = 1;; tries++) {
        if (!bracket(syncer, deadline_ns, reading))
            return false;
        if (2 * reading->error_ns <= NARROW_NS || tries == TRIES ||
            wclk_host_ns() + 2 * reading->error_ns > deadline_ns)
            break;
    }
    if (syncer->kept.count > 0 && !time_event(syncer, syncer->spare_event, &reading->at))
        return false;
    CUevent recorded = syncer->spare_event;
    syncer->spare_event = syncer->latest_event;
    syncer->latest_event = recorded;
    return true;
}

static void keep_latest(wclk_clock_syncer *syncer) {
    if (syncer->kept.count == 0 || syncer->kept.items[syncer->kept.count - 1].at.ns < syncer->latest.at.ns)
        (void)WCLK_PUSH(syncer->kept, syncer->latest);
    syncer->least_drift = -INFINITY;
    syncer->most_drift = INFINITY;
}

/* How much faster than the device's the host's clock has run since the last sync kept. */
static double drift_to(const wclk_clock_syncer *syncer, const wclk_loose_sync *reading, double extra_ns) {
    const wclk_loose_sync *from = &syncer->kept.items[syncer->kept.count - 1];
    return ((double)(int64_t)(reading->unix_ns - from->unix_ns) + extra_ns) /
           fmax((double)(reading->at.ns - from->at.ns), 1);
}

/* Steady drift needs two syncs, however long the run. So one is kept where a line would no longer pass near those left
 * out, and, for a run that is killed, whenever the run has doubled. */
static void add(wclk_clock_syncer *syncer, const wclk_loose_sync *reading) {
    if (syncer->kept.count > 0 &&
        (drift_to(syncer, reading, 0) < syncer->least_drift || drift_to(syncer, reading, 0) > syncer->most_drift))
        keep_latest(syncer);
    syncer->latest = *reading;
    if (syncer->kept.count == 0 || reading->at.ns / 2 >= syncer->kept.items[syncer->kept.count - 1].at.ns) {
        keep_latest(syncer);
        return;
    }
    double slack_ns = (double)(reading->error_ns + THINNING_NS);
    syncer->least_drift = fmax(syncer->least_drift, drift_to(syncer, reading, -slack_ns));
    syncer->most_drift = fmin(syncer->most_drift, drift_to(syncer, reading, slack_ns));
}

/* Those that cannot wait for the session go out with a later sync. */
static void publish(wclk_clock_syncer *syncer, bool may_wait) {
    if (syncer->anchor_ns == 0 || syncer->published == syncer->kept.count ||
        (may_wait ? pthread_mutex_lock : pthread_mutex_trylock)(&syncer->session->lock) != 0)
        return;
    for (; syncer->published < syncer->kept.count; syncer->published++) {
        const wclk_loose_sync *reading = &syncer->kept.items[syncer->published];
        uint64_t rounding_ns = (uint64_t)ceil(fabs(reading->at.rounding_ns - syncer->anchor_at.rounding_ns));
        (void)wclk_catalog_add_clock_sync(
            &syncer->session->catalog,
            &(wclk_clock_sync){device_ns_of(syncer, reading->at), reading->unix_ns,
                               reading->error_ns + syncer->anchor_error_ns + rounding_ns + THINNING_NS,
                               syncer->device});
    }
    (void)pthread_mutex_unlock(&syncer->session->lock);
}

static void sync_now(wclk_clock_syncer *syncer, uint64_t patience_ns, bool is_kept) {
    wclk_loose_sync reading;
    if (!syncer->session)
        return;
    syncer->due_host_ns = wclk_host_ns() + PERIOD_NS;
    (void)pthread_mutex_lock(&syncer->lock);
    if (measure(syncer, patience_ns, &reading)) {
        add(syncer, &reading);
        if (syncer->anchor_ns != 0)
            syncer->ahead_ns = device_ns_of(syncer, reading.at) + (wclk_unix_ns() - reading.unix_ns) - wclk_host_ns();
    }
    if (is_kept && syncer->kept.count > 0)
        keep_latest(syncer);
    publish(syncer, is_kept);
    (void)pthread_mutex_unlock(&syncer->lock);
}

void wclk_clock_syncer_open(wclk_clock_syncer *syncer, wclk_session *session, uint32_t device,
                            const wclk_calibration *calibration) {
    *syncer = (wclk_clock_syncer){.lock = PTHREAD_MUTEX_INITIALIZER, .session = session, .device = device};
    if (wclk_create_urgent_stream(&syncer->stream) != WCLK_OK ||
        wclk_cu.cuEventCreate(&syncer->latest_event, CU_EVENT_DEFAULT) != CUDA_SUCCESS ||
        wclk_cu.cuEventCreate(&syncer->spare_event, CU_EVENT_DEFAULT) != CUDA_SUCCESS)
        wclk_clock_syncer_close(syncer, true);
    sync_now(syncer, PATIENCE_NS, true);
    if (calibration->anchor_ns == 0 || syncer->kept.count == 0 ||
        !time_event(syncer, calibration->anchor, &syncer->anchor_at))
        return;
    syncer->anchor_ns = calibration->anchor_ns;
    syncer->anchor_error_ns = calibration->anchor_error_ns +
                              (uint64_t)ceil(2 * (syncer->anchor_at.rounding_ns - syncer->latest.at.rounding_ns));
    sync_now(syncer, PATIENCE_NS, true);
}

void wclk_clock_syncer_refresh(wclk_clock_syncer *syncer) {
    if (syncer->session && wclk_host_ns() >= syncer->due_host_ns)
        sync_now(syncer, HASTE_NS, false);
}

void wclk_clock_syncer_settle(wclk_clock_syncer *syncer) {
    sync_now(syncer, PATIENCE_NS, true);
}

uint64_t wclk_clock_syncer_place(wclk_clock_syncer *syncer, CUevent event) {
    wclk_event_time time;
    if (!syncer->session)
        return WCLK_UNKNOWN_64;
    (void)pthread_mutex_lock(&syncer->lock);
    uint64_t ns =
        syncer->anchor_ns != 0 && time_event(syncer, event, &time) ? device_ns_of(syncer, time) : WCLK_UNKNOWN_64;
    (void)pthread_mutex_unlock(&syncer->lock);
    return ns;
}

uint64_t wclk_clock_syncer_now(const wclk_clock_syncer *syncer) {
    const uint64_t ahead_ns = syncer->ahead_ns;
    return ahead_ns != 0 ? wclk_host_ns() + ahead_ns : 0;
}

void wclk_clock_syncer_close(wclk_clock_syncer *syncer, bool has_context) {
    if (syncer->latest_event && has_context)
        (void)wclk_cu.cuEventDestroy(syncer->latest_event);
    if (syncer->spare_event && has_context)
        (void)wclk_cu.cuEventDestroy(syncer->spare_event);
    if (syncer->stream && has_context)
        (void)wclk_cu.cuStreamDestroy(syncer->stream);
    free(syncer->kept.items);
    *syncer = (wclk_clock_syncer){0};
}
