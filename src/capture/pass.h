/* One pass of a drain: it copies what is new in the arenas, decodes it into the session and hands the chunks back. */
#ifndef WCLK_CAPTURE_PASS_H
#define WCLK_CAPTURE_PASS_H

#include "capture/gate.h"
#include "capture/replays.h"
#include "ring/snapshot.h"

/* What is known of the launches that may write to the arenas. Any thread may use it.
 *
 * Whoever is about to wait for all of them reads `returned`, and afterwards stores that in `idle`. If `begun` is still
 * the same, none is running. Where launches are not seen, a pass that finds a slot changed stands for one, and so does
 * a pass after a wait, so that the next is made. */
typedef struct wclk_launch_tracker {
    bool sees_launches;
    _Atomic uint64_t begun; /* launch calls */
    _Atomic uint64_t returned;
    _Atomic uint64_t idle;
    _Atomic uint64_t drained;   /* `idle`, once a pass has found all of those over */
    _Atomic uint64_t awaited;   /* launches with markers, until a pass has seen them */
    _Atomic uint64_t decoded;   /* launches so far */
    atomic_bool is_past_window; /* all that --skip and --launches ask for are in the recording */
} wclk_launch_tracker;

static inline void wclk_launch_tracker_note_idle(wclk_launch_tracker *tracker, uint64_t returned) {
    uint64_t idle = tracker->idle;
    while (idle < returned && !atomic_compare_exchange_weak(&tracker->idle, &idle, returned))
        continue;
}

static inline bool wclk_launch_tracker_is_idle(const wclk_launch_tracker *tracker) {
    return tracker->idle == tracker->begun;
}

typedef struct wclk_pass_state {
    wclk_session *session;
    CUcontext cuda;
    unsigned long long cuda_id; /* a reset gives the same handle another */
    int64_t timer_ahead_ns;     /* of the host's monotonic clock, roughly */
    wclk_copier copier;
    wclk_decoder decoder; /* its sites and its warps are under the session's lock */
    uint64_t closed_since_ns;
    int closed_passes;

    /* Any thread may use these. */
    wclk_clock_syncer syncer;
    wclk_gate gate;
    wclk_replays replays;
    wclk_launch_tracker launches;
    _Atomic(const wclk_flight_entry *) flight_table;
    _Atomic CUresult fault;    /* a kernel's, once it is known */
    _Atomic uint64_t held_ns;  /* for which launches waited at the gate */
    atomic_bool is_pressed;    /* as the decoder's */
    atomic_bool was_cut_short; /* the last pass left warps running, or yet to start */
} wclk_pass_state;

typedef enum wclk_pass_kind {
    WCLK_PASS_QUICK,    /* may leave a running warp's newest spans for the next */
    WCLK_PASS_THOROUGH, /* does not */
    WCLK_PASS_FINAL
} wclk_pass_kind;

/* `state` is zeroed and the context current. Free it whatever this returns. */
wclk_status wclk_pass_state_init(wclk_pass_state *state, wclk_session *session, uint32_t device,
                                 const wclk_calibration *calibration, bool sees_launches);
void wclk_pass_state_free(wclk_pass_state *state, bool has_context);

/* Whether a pass would find nothing. */
static inline bool wclk_pass_has_all(const wclk_pass_state *state) {
    return state->launches.sees_launches && state->launches.drained == state->launches.begun;
}

/* These enter the context. */
wclk_status wclk_pass_make(wclk_pass_state *state, wclk_pass_kind kind);
wclk_status wclk_pass_run(wclk_pass_state *state, wclk_status (*job)(wclk_pass_state *state, void *argument),
                          void *argument);

/* After a failure, whose message is this thread's: notes it, and keeps what can be had without the device. */
void wclk_pass_give_up(wclk_pass_state *state, wclk_status failure);

/* Adds a snapshot to the recording, unless it would be empty and is not `is_wanted_anyway`. The rings are taken as the
 * last pass left them, if `has_rings`. Any thread may call it, and it calls no CUDA function. */
wclk_status wclk_pass_snapshot(wclk_pass_state *state, const char *cause, bool has_rings, bool is_wanted_anyway);

#endif
