#include "recorder/ties.h"

#include "recorder/host_clock.h"

#include <float.h>
#include <math.h>
#include <stdlib.h>

enum {
    PERIOD_NS = 1000000000,
    HASTE_NS = 200000,
    PATIENCE_NS = 20000000, /* another process may hold the GPU for some time slices */
    NARROW_NS = 20000,      /* a bracket that is not worth another try */
    TRIES = 3,
    THINNING_NS = 5000 /* how far the lines may pass from a tie that was left out, beyond its own error */
};

static bool time_event(const wclk_ties *ties, CUevent event, wclk_event_time *time) {
    float ms = 0;
    if (wclk_cu.cuEventElapsedTime(&ms, ties->latest_event, event) != CUDA_SUCCESS)
        return false;
    *time = (wclk_event_time){ties->latest.at.ns + llround(ms * 1e6),
                              ties->latest.at.rounding_ns + fabs(ms * 1e6) * FLT_EPSILON / 2 + 0.5};
    return true;
}

static uint64_t device_ns_of(const wclk_ties *ties, wclk_event_time time) {
    return ties->anchor_ns + (uint64_t)(time.ns - ties->anchor_at.ns);
}

/* The event is stamped between the call that records it and the one that first finds it done. */
static bool bracket(wclk_ties *ties, uint64_t deadline_ns, wclk_loose_tie *tie) {
    uint64_t before_ns = wclk_host_ns();
    uint64_t unix_ns = wclk_unix_ns();
    CUresult result = wclk_cu.cuEventRecord(ties->spare_event, ties->stream);
    if (result != CUDA_SUCCESS)
        return false;
    do
        result = wclk_cu.cuEventQuery(ties->spare_event);
    while (result == CUDA_ERROR_NOT_READY && wclk_host_ns() < deadline_ns);
    uint64_t half_ns = (wclk_host_ns() - before_ns) / 2 + 1;
    *tie = (wclk_loose_tie){.unix_ns = unix_ns + half_ns, .error_ns = half_ns};
    return result == CUDA_SUCCESS;
}

static bool measure(wclk_ties *ties, uint64_t patience_ns, wclk_loose_tie *tie) {
    const uint64_t deadline_ns = wclk_host_ns() + patience_ns;
    for (int tries = 1;; tries++) {
        if (!bracket(ties, deadline_ns, tie))
            return false;
        if (2 * tie->error_ns <= NARROW_NS || tries == TRIES || wclk_host_ns() + 2 * tie->error_ns > deadline_ns)
            break;
    }
    if (ties->kept.count > 0 && !time_event(ties, ties->spare_event, &tie->at))
        return false;
    CUevent recorded = ties->spare_event;
    ties->spare_event = ties->latest_event;
    ties->latest_event = recorded;
    return true;
}

static void keep_latest(wclk_ties *ties) {
    if (ties->kept.count == 0 || ties->kept.items[ties->kept.count - 1].at.ns < ties->latest.at.ns)
        (void)WCLK_PUSH(ties->kept, ties->latest);
    ties->least_drift = -INFINITY;
    ties->most_drift = INFINITY;
}

/* How much faster than the device's the host's clock has run since the last tie kept. */
static double drift_to(const wclk_ties *ties, const wclk_loose_tie *tie, double extra_ns) {
    const wclk_loose_tie *from = &ties->kept.items[ties->kept.count - 1];
    return ((double)(int64_t)(tie->unix_ns - from->unix_ns) + extra_ns) / fmax((double)(tie->at.ns - from->at.ns), 1);
}

/* Steady drift needs two ties, however long the run. So one is kept where a line would no longer pass near those left
 * out, and, for a run that is killed, whenever the run has doubled. */
static void add(wclk_ties *ties, const wclk_loose_tie *tie) {
    if (ties->kept.count > 0 &&
        (drift_to(ties, tie, 0) < ties->least_drift || drift_to(ties, tie, 0) > ties->most_drift))
        keep_latest(ties);
    ties->latest = *tie;
    if (ties->kept.count == 0 || tie->at.ns / 2 >= ties->kept.items[ties->kept.count - 1].at.ns) {
        keep_latest(ties);
        return;
    }
    double slack_ns = (double)(tie->error_ns + THINNING_NS);
    ties->least_drift = fmax(ties->least_drift, drift_to(ties, tie, -slack_ns));
    ties->most_drift = fmin(ties->most_drift, drift_to(ties, tie, slack_ns));
}

/* Those that cannot wait for the session go out with a later tie. */
static void publish(wclk_ties *ties, bool may_wait) {
    if (ties->anchor_ns == 0 || ties->published == ties->kept.count ||
        (may_wait ? pthread_mutex_lock : pthread_mutex_trylock)(&ties->session->lock) != 0)
        return;
    for (; ties->published < ties->kept.count; ties->published++) {
        const wclk_loose_tie *tie = &ties->kept.items[ties->published];
        uint64_t rounding_ns = (uint64_t)ceil(fabs(tie->at.rounding_ns - ties->anchor_at.rounding_ns));
        (void)wclk_catalog_add_clock_sync(
            &ties->session->catalog,
            &(wclk_clock_sync){device_ns_of(ties, tie->at), tie->unix_ns,
                               tie->error_ns + ties->anchor_error_ns + rounding_ns + THINNING_NS, ties->device});
    }
    (void)pthread_mutex_unlock(&ties->session->lock);
}

static void tie_now(wclk_ties *ties, uint64_t patience_ns, bool is_kept) {
    wclk_loose_tie tie;
    if (!ties->session)
        return;
    ties->due_host_ns = wclk_host_ns() + PERIOD_NS;
    (void)pthread_mutex_lock(&ties->lock);
    if (measure(ties, patience_ns, &tie))
        add(ties, &tie);
    if (is_kept && ties->kept.count > 0)
        keep_latest(ties);
    publish(ties, is_kept);
    (void)pthread_mutex_unlock(&ties->lock);
}

void wclk_ties_open(wclk_ties *ties, wclk_session *session, uint32_t device) {
    *ties = (wclk_ties){.lock = PTHREAD_MUTEX_INITIALIZER, .session = session, .device = device};
    if (wclk_cu.cuStreamCreate(&ties->stream, CU_STREAM_NON_BLOCKING) != CUDA_SUCCESS ||
        wclk_cu.cuEventCreate(&ties->anchor, CU_EVENT_DEFAULT) != CUDA_SUCCESS ||
        wclk_cu.cuEventCreate(&ties->latest_event, CU_EVENT_DEFAULT) != CUDA_SUCCESS ||
        wclk_cu.cuEventCreate(&ties->spare_event, CU_EVENT_DEFAULT) != CUDA_SUCCESS)
        wclk_ties_close(ties);
    tie_now(ties, PATIENCE_NS, true);
}

void wclk_ties_anchor(wclk_ties *ties, uint64_t anchor_ns, uint64_t error_ns) {
    tie_now(ties, PATIENCE_NS, true);
    (void)pthread_mutex_lock(&ties->lock);
    if (ties->kept.count > 0 && time_event(ties, ties->anchor, &ties->anchor_at)) {
        ties->anchor_ns = anchor_ns;
        ties->anchor_error_ns =
            error_ns + (uint64_t)ceil(2 * (ties->anchor_at.rounding_ns - ties->latest.at.rounding_ns));
        publish(ties, true);
    }
    (void)pthread_mutex_unlock(&ties->lock);
}

bool wclk_ties_are_due(const wclk_ties *ties) {
    return ties->session && wclk_host_ns() >= ties->due_host_ns;
}

void wclk_ties_refresh(wclk_ties *ties) {
    if (wclk_ties_are_due(ties))
        tie_now(ties, HASTE_NS, false);
}

void wclk_ties_settle(wclk_ties *ties) {
    tie_now(ties, PATIENCE_NS, true);
}

uint64_t wclk_ties_place(wclk_ties *ties, CUevent event) {
    wclk_event_time time;
    if (!ties->session)
        return WCLK_UNKNOWN_64;
    (void)pthread_mutex_lock(&ties->lock);
    uint64_t ns = ties->anchor_ns != 0 && time_event(ties, event, &time) ? device_ns_of(ties, time) : WCLK_UNKNOWN_64;
    (void)pthread_mutex_unlock(&ties->lock);
    return ns;
}

uint64_t wclk_ties_now(wclk_ties *ties) {
    if (!ties->session)
        return 0;
    (void)pthread_mutex_lock(&ties->lock);
    uint64_t ns =
        ties->anchor_ns != 0 ? device_ns_of(ties, ties->latest.at) + (wclk_unix_ns() - ties->latest.unix_ns) : 0;
    (void)pthread_mutex_unlock(&ties->lock);
    return ns;
}

void wclk_ties_close(wclk_ties *ties) {
    const CUevent events[] = {ties->anchor, ties->latest_event, ties->spare_event};
    for (size_t i = 0; i < WCLK_COUNT(events); i++)
        if (events[i])
            (void)wclk_cu.cuEventDestroy(events[i]);
    if (ties->stream)
        (void)wclk_cu.cuStreamDestroy(ties->stream);
    wclk_ties_forget(ties);
}

void wclk_ties_forget(wclk_ties *ties) {
    free(ties->kept.items);
    *ties = (wclk_ties){0};
}
