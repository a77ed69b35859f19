#include "capture/pass.h"

#include "capture/forks.h"
#include "capture/host_clock.h"

/* Rings that are in use may keep the arena low for good. */
enum { MOST_CLOSED_PASSES = 3 };

wclk_status wclk_pass_state_init(wclk_pass_state *state, wclk_session *session, uint32_t device,
                                 const wclk_calibration *calibration, bool sees_launches) {
    state->session = session;
    state->timer_ahead_ns = calibration->timer_ahead_ns;
    state->launches.sees_launches = sees_launches;
    state->launches.begun = state->launches.returned = !sees_launches;
    state->replays.has_unknown_graphs = state->replays.lacks_ends = !sees_launches;
    (void)pthread_mutex_init(&state->replays.lock, NULL);
    WCLK_TRY(WCLK_CU(cuCtxGetCurrent, &state->cuda));
    WCLK_TRY(WCLK_CU(cuCtxGetId, state->cuda, &state->cuda_id));
    WCLK_TRY(wclk_copier_open(&state->copier));
    WCLK_TRY(wclk_gate_init(&state->gate, &state->copier, sees_launches));
    wclk_clock_syncer_open(&state->syncer, session, device, calibration);
    const wclk_device_io io = wclk_copier_io(&state->copier);
    WCLK_TRY(wclk_decoder_open(&state->decoder, &session->catalog, device, calibration->sm_ids, &calibration->timers,
                               calibration->now_ns, &io));
    state->copier.threads = state->decoder.threads;
    return WCLK_OK;
}

void wclk_pass_state_free(wclk_pass_state *state, bool has_context) {
    if (!has_context)
        state->copier.stream = NULL;
    wclk_decoder_free(&state->decoder);
    wclk_replays_free(&state->replays, has_context);
    wclk_gate_free(&state->gate, has_context);
    wclk_clock_syncer_close(&state->syncer, has_context);
    wclk_copier_close(&state->copier);
}

/* The two clocks drift apart, by a minute in some weeks. */
static uint64_t device_now_ns(wclk_pass_state *state) {
    const uint64_t ns = wclk_clock_syncer_now(&state->syncer);
    return ns != 0 ? ns : wclk_host_ns() + (uint64_t)state->timer_ahead_ns;
}

static void stop_awaiting(wclk_launch_tracker *launches, uint64_t count) {
    uint64_t awaited = launches->awaited;
    while (!atomic_compare_exchange_weak(&launches->awaited, &awaited, awaited > count ? awaited - count : 0))
        continue;
}

static wclk_status decode(wclk_pass_state *state, const wclk_pass *pass) {
    wclk_session *session = state->session;
    wclk_copier_note_call(&state->copier, false);
    (void)pthread_mutex_lock(&session->lock);
    const uint64_t seen = session->launches.seen;
    const wclk_status status = wclk_session_decode(session, &state->decoder, pass);
    state->launches.decoded += session->launches.seen - seen;
    stop_awaiting(&state->launches, session->launches.seen - seen);
    state->launches.is_past_window =
        wclk_session_launches_to_edge(session) == 0 && !wclk_decoder_has_wanted_launches(&state->decoder);
    state->was_cut_short =
        state->decoder.was_cut_short || (pass->is_final && wclk_decoder_has_running_warps(&state->decoder));
    (void)pthread_mutex_unlock(&session->lock);
    return status;
}

/* Only a pass that began after the gate closed has seen why it did. */
static void tend_gate(wclk_pass_state *state, uint64_t started_ns, bool was_closed, bool was_awaited) {
    if (!wclk_gate_is_closed(&state->gate)) {
        state->closed_since_ns = 0; /* the watchdog may have opened it */
        return;
    }
    if (!was_closed || state->closed_since_ns == 0)
        state->closed_since_ns = started_ns;
    if (!was_closed || (wclk_gate_awaits_pass(&state->gate) && !was_awaited))
        return;
    if (state->decoder.is_low && ++state->closed_passes < MOST_CLOSED_PASSES)
        return;
    if (state->launches.awaited > 0 && (state->closed_passes > 0 || state->decoder.is_pressed))
        state->held_ns += wclk_host_ns() - state->closed_since_ns;
    state->closed_since_ns = 0;
    state->closed_passes = 0;
    wclk_gate_open(&state->gate);
}

static wclk_status make_entered(wclk_pass_state *state, void *argument) {
    const wclk_pass_kind kind = *(const wclk_pass_kind *)argument;
    wclk_launch_tracker *launches = &state->launches;
    const uint64_t idle = launches->idle;
    const uint64_t awaited = launches->awaited;
    const bool was_idle = idle == launches->begun;
    WCLK_TRY(wclk_decoder_copy(&state->decoder, device_now_ns(state), was_idle || kind != WCLK_PASS_QUICK));
    const bool saw_unknown_launch = !launches->sees_launches && wclk_decoder_saw_change(&state->decoder);
    const wclk_pass pass = {was_idle && idle == launches->begun && !saw_unknown_launch, kind == WCLK_PASS_FINAL,
                            wclk_replays_read(&state->replays, &state->syncer, state->decoder.timers.tick_ns)};
    if (saw_unknown_launch || (was_idle && !launches->sees_launches))
        launches->returned = ++launches->begun;
    if (kind == WCLK_PASS_FINAL)
        wclk_clock_syncer_settle(&state->syncer);
    else
        wclk_clock_syncer_refresh(&state->syncer);
    const uint64_t decoded = launches->decoded;
    WCLK_TRY(decode(state, &pass));
    WCLK_TRY(wclk_decoder_refill(&state->decoder));
    state->is_pressed = state->decoder.is_pressed;
    if (pass.is_still) {
        /* Some may have had no markers after all. */
        stop_awaiting(launches, awaited > launches->decoded - decoded ? awaited - (launches->decoded - decoded) : 0);
        launches->drained = idle;
    }
    return WCLK_OK;
}

static bool is_alive(const wclk_pass_state *state) {
    unsigned long long id = 0;
    return wclk_cu.cuCtxGetId(state->cuda, &id) == CUDA_SUCCESS && id == state->cuda_id;
}

wclk_status wclk_pass_run(wclk_pass_state *state, wclk_status (*job)(wclk_pass_state *state, void *argument),
                          void *argument) {
    wclk_driver_guard guard;
    wclk_hold_forks();
    wclk_copier_note_call(&state->copier, true);
    wclk_status status = is_alive(state) ? wclk_driver_enter(state->cuda, &guard) : WCLK_ERR_CUDA;
    if (status == WCLK_OK) {
        status = job(state, argument);
        if (status == WCLK_ERR_FAULT)
            state->fault = wclk_cu.cuStreamQuery(state->copier.stream); /* it sticks to the context */
        wclk_driver_leave(&guard);
    }
    if (status == WCLK_ERR_CUDA && !is_alive(state))
        (void)wclk_fail(status, "the device was reset, and the arena with it");
    wclk_copier_note_call(&state->copier, false);
    wclk_release_forks();
    return status;
}

wclk_status wclk_pass_make(wclk_pass_state *state, wclk_pass_kind kind) {
    const uint64_t started_ns = wclk_host_ns();
    const bool was_closed = wclk_gate_is_closed(&state->gate);
    const bool is_awaited = wclk_gate_awaits_pass(&state->gate);
    if (kind == WCLK_PASS_FINAL || !wclk_pass_has_all(state))
        WCLK_TRY(wclk_pass_run(state, make_entered, &kind));
    tend_gate(state, started_ns, was_closed, is_awaited);
    return WCLK_OK;
}

static wclk_status put_batch(void *session, const wclk_batch *batch) {
    return wclk_session_put(session, batch);
}

/* All that is known of a fault's time is that it came after the flight table's last entry. */
wclk_status wclk_pass_snapshot(wclk_pass_state *state, const char *cause, bool has_rings, bool is_wanted_anyway) {
    const CUresult fault = state->fault;
    const wclk_snapshot_request request = {state->flight_table, has_rings && fault == CUDA_SUCCESS,
                                           fault == CUDA_SUCCESS        ? cause
                                           : fault == CUDA_ERROR_ASSERT ? "assert"
                                                                        : "fault",
                                           fault == CUDA_SUCCESS ? wclk_clock_syncer_now(&state->syncer) : 0};
    wclk_session *session = state->session;
    wclk_status status = WCLK_OK;
    (void)pthread_mutex_lock(&session->lock);
    if (is_wanted_anyway || request.flight_table ||
        (request.has_rings && wclk_decoder_has_running_warps(&state->decoder)))
        status = wclk_decode_snapshot(&state->decoder, &request, &(wclk_sink){.context = session, .batch = put_batch});
    if (status == WCLK_OK)
        status = wclk_session_flush(session);
    (void)pthread_mutex_unlock(&session->lock);
    return status;
}

void wclk_pass_give_up(wclk_pass_state *state, wclk_status failure) {
    wclk_session_note_loss(state->session, failure, "The spans that were still on the GPU are missing");
    if (failure != WCLK_ERR_FAULT && failure != WCLK_ERR_CUDA)
        return;
    if (failure == WCLK_ERR_FAULT)
        (void)wclk_pass_snapshot(state, NULL, false, false);
    wclk_decoder_skip_copy(&state->decoder);
    (void)decode(state, &(wclk_pass){.is_final = true, .replays = wclk_replays_known(&state->replays)});
}
