#include "agent/watch.h"

#include "agent/findings.h"
#include "agent/process.h"
#include "agent/signals.h"
#include "recorder/host_clock.h"
#include "recorder/snapshot.h"

#include <sched.h>
#include <unistd.h>

static const uint64_t millisecond_ns = 1000000;

static bool is_recording(const agent_watch *watch) {
    return watch->context.session && watch->failure == WCLK_OK;
}

static wclk_status earlier_failure(const agent_watch *watch) {
    if (watch->failure == WCLK_OK)
        return WCLK_OK;
    return wclk_fail(watch->failure, watch->failure == WCLK_ERR_FAULT ? WCLK_KERNEL_FAILURE " has failed on this device"
                                                                      : "`warpclock record` has failed on this device");
}

static wclk_status give_up(agent_watch *watch, wclk_status status) {
    if (status != WCLK_OK) {
        watch->failure = status;
        agent_process_fail(status, "Spans are missing from here on");
        wclk_context_give_up(&watch->context);
    }
    return status;
}

static wclk_status stand_by(agent_watch *watch, bool is_live) {
    WCLK_TRY(wclk_context_stand_by(&watch->context, is_live));
    watch->is_live |= is_live;
    watch->stands_by = true;
    return WCLK_OK;
}

static wclk_status open_context(agent_watch *watch) {
    wclk_session *session = NULL;
    CUdevice device = 0;
    WCLK_TRY(agent_process_session(&session));
    WCLK_TRY(WCLK_CU(cuCtxGetDevice, &device));
    watch->device = device;
    WCLK_TRY(WCLK_CU(cuEventCreate, &watch->idle, CU_EVENT_DISABLE_TIMING));
    WCLK_TRY(wclk_context_open(&watch->context, session));
    watch->forecast.capacity_bytes = wclk_arena_shared_bytes(&watch->context.arena);
    watch->calls_to_edge = wclk_session_launches_to_edge(session);
    if (session->settings.is_live || session->settings.timeout_ns != 0)
        WCLK_TRY(stand_by(watch, session->settings.is_live));
    return wclk_context_set_paused(&watch->context, watch->is_paused);
}

wclk_status agent_watch_open(agent_watch *watch, bool is_live) {
    (void)pthread_mutex_lock(&watch->lock);
    wclk_status status = earlier_failure(watch);
    if (status == WCLK_OK && !watch->context.session)
        status = give_up(watch, open_context(watch));
    if (status == WCLK_OK)
        status = is_live ? stand_by(watch, true) : wclk_context_calibrate(&watch->context);
    (void)pthread_mutex_unlock(&watch->lock);
    return status;
}

static bool attach_entered(agent_watch *watch, CUfunction function) {
    CUmodule module = NULL;
    if (wclk_cu.cuFuncGetModule(&module, function) != CUDA_SUCCESS &&
        (wclk_cu.cuKernelGetFunction(&function, (CUkernel)function) != CUDA_SUCCESS ||
         wclk_cu.cuFuncGetModule(&module, function) != CUDA_SUCCESS))
        return false; /* the launch will fail too, and say why */
    CUdeviceptr control = wclk_module_control_of(module);
    if (!control || (!watch->context.session && give_up(watch, open_context(watch)) != WCLK_OK))
        return false;
    uint32_t number = 0;
    if (wclk_context_attach(&watch->context, control, function, &number) != WCLK_OK) {
        agent_report(WCLK_FINDING_CAUSE);
        wclk_session_note_failure(watch->context.session, "not_attached", "Some kernels were not recorded");
    }
    if (watch->context.arena.control.board && give_up(watch, stand_by(watch, false)) == WCLK_OK)
        agent_signals_catch_for_snapshots();
    return number != 0;
}

bool agent_watch_attach(agent_watch *watch, CUfunction function) {
    const uintptr_t key = (uintptr_t)function;
    uint32_t has_markers = 0;
    wclk_driver_guard guard;
    (void)pthread_mutex_lock(&watch->lock);
    if (watch->functions_are_stale && atomic_exchange(&watch->functions_are_stale, false))
        wclk_map_free(&watch->functions);
    if (!wclk_map_get(&watch->functions, &key, sizeof key, &has_markers) && watch->failure == WCLK_OK &&
        wclk_driver_enter(watch->cuda, &guard) == WCLK_OK) {
        has_markers = attach_entered(watch, function);
        wclk_driver_leave(&guard);
        (void)wclk_map_put(&watch->functions, &key, sizeof key, has_markers);
    }
    (void)pthread_mutex_unlock(&watch->lock);
    return has_markers;
}

static bool await_launch_calls(const agent_watch *watch, uint64_t deadline_ns) {
    while (atomic_load(&watch->launching) > 0)
        if (wclk_host_ns() > deadline_ns || sched_yield() != 0)
            return false;
    return true;
}

/* How long a launch may be held back. A kernel that is running may be waiting for that very launch, so never for ever;
 * and one whose stream is free is meant to run beside the others, so hardly at all unless spans are at stake. */
static uint64_t patience_ns(const agent_watch *watch, bool stream_is_free, uint64_t used_bytes) {
    if (used_bytes > watch->forecast.capacity_bytes / (stream_is_free ? 2 : 8))
        return 10000 * millisecond_ns;
    return stream_is_free ? millisecond_ns / 10 : 1000 * millisecond_ns;
}

/* Gives how full the arena is, and WCLK_OK if the context is idle or WCLK_DONE if it is not. In haste it hardly
 * waits, however full the arena is. */
static wclk_status await_idle(agent_watch *watch, bool stream_is_free, bool is_in_haste, uint64_t *used_bytes) {
    wclk_arena *arena = &watch->context.arena;
    const uint64_t start_ns = wclk_host_ns();
    if ((watch->gave_up_waiting && (is_in_haste || !watch->gave_up_in_haste) &&
         wclk_cu.cuEventQuery(watch->idle) == CUDA_ERROR_NOT_READY) ||
        !await_launch_calls(watch, start_ns + 100 * millisecond_ns)) {
        WCLK_TRY(wclk_arena_used_bytes(arena, used_bytes));
        return WCLK_DONE;
    }
    watch->gave_up_waiting = false;
    /* An event can be polled, but it cannot be recorded during a capture, nor by an old driver. */
    if (watch->captures > 0 || !wclk_cu.cuCtxRecordEvent) {
        WCLK_TRY(wclk_arena_used_bytes(arena, used_bytes));
        if (is_in_haste ||
            ((stream_is_free || watch->captures > 0) && *used_bytes <= watch->forecast.capacity_bytes / 2))
            return WCLK_DONE;
        WCLK_TRY(wclk_wait_for_device());
        return wclk_arena_used_bytes(arena, used_bytes);
    }
    CUresult result = wclk_cu.cuCtxRecordEvent(watch->cuda, watch->idle);
    for (uint64_t limit_ns = millisecond_ns / 10; result == CUDA_SUCCESS || result == CUDA_ERROR_NOT_READY;) {
        result = wclk_cu.cuEventQuery(watch->idle);
        if (result == CUDA_SUCCESS)
            return wclk_arena_used_bytes(arena, used_bytes);
        if (result != CUDA_ERROR_NOT_READY || wclk_host_ns() - start_ns < limit_ns)
            continue;
        WCLK_TRY(wclk_arena_used_bytes(arena, used_bytes));
        if (is_in_haste || patience_ns(watch, stream_is_free, *used_bytes) <= limit_ns) {
            watch->gave_up_waiting = limit_ns > millisecond_ns || is_in_haste;
            watch->gave_up_in_haste = is_in_haste;
            return WCLK_DONE;
        }
        limit_ns = patience_ns(watch, stream_is_free, *used_bytes);
    }
    return wclk_driver_check(result, WCLK_KERNEL_FAILURE);
}

static wclk_status drain_idle(agent_watch *watch) {
    uint64_t used_bytes = 0;
    WCLK_TRY(wclk_arena_used_bytes(&watch->context.arena, &used_bytes));
    agent_forecast_observe(&watch->forecast, used_bytes);
    watch->forecast.used_bytes = 0;
    WCLK_TRY(wclk_context_drain(&watch->context));
    watch->calls_to_edge = wclk_session_launches_to_edge(watch->context.session);
    return WCLK_OK;
}

static wclk_status drain_unless_busy(agent_watch *watch) {
    uint64_t used_bytes = 0;
    wclk_status status = await_idle(watch, false, false, &used_bytes);
    return status == WCLK_OK ? drain_idle(watch) : status == WCLK_DONE ? WCLK_OK : status;
}

static wclk_status make_room(agent_watch *watch, CUstream stream, agent_work work) {
    uint64_t used_bytes = 0;
    wclk_status status = await_idle(watch, wclk_cu.cuStreamQuery(stream) == CUDA_SUCCESS, watch->is_live, &used_bytes);
    if (status != WCLK_OK && status != WCLK_DONE)
        return status;
    agent_forecast_observe(&watch->forecast, used_bytes);
    bool is_needed =
        !agent_forecast_has_room(&watch->forecast, work) || used_bytes > watch->forecast.capacity_bytes / 4;
    return status == WCLK_OK && is_needed ? drain_idle(watch) : WCLK_OK;
}

/* A launch into a capture runs nothing. */
static bool is_captured(const agent_watch *watch, CUstream stream) {
    CUstreamCaptureStatus capture = CU_STREAM_CAPTURE_STATUS_NONE;
    return watch->captures > 0 &&
           (wclk_cu.cuStreamIsCapturing(stream, &capture) != CUDA_SUCCESS || capture != CU_STREAM_CAPTURE_STATUS_NONE);
}

bool agent_watch_admit(agent_watch *watch, CUstream stream, agent_work work) {
    wclk_driver_guard guard;
    (void)pthread_mutex_lock(&watch->lock);
    bool counts = is_recording(watch) && watch->context.arena.control.warps != 0 && !is_captured(watch, stream);
    /* Only a drain shows how many launches had markers. One at each edge of --skip and --launches keeps what is passed
     * over out of the way of what is wanted, and lets the markers rest once the last has been seen. */
    bool is_at_edge = watch->calls_to_edge == 0;
    if (counts && (is_at_edge || !agent_forecast_has_room(&watch->forecast, work)) &&
        wclk_driver_enter(watch->cuda, &guard) == WCLK_OK) {
        (void)give_up(watch, is_at_edge ? drain_unless_busy(watch) : make_room(watch, stream, work));
        wclk_driver_leave(&guard);
    }
    if (counts && watch->captures == 0 && wclk_ties_are_due(&watch->context.ties) &&
        wclk_driver_enter(watch->cuda, &guard) == WCLK_OK) {
        wclk_ties_refresh(&watch->context.ties);
        wclk_driver_leave(&guard);
    }
    if (counts && watch->stands_by)
        wclk_live_wake(watch->context.live);
    if (counts) {
        watch->calls_to_edge -= watch->calls_to_edge > 0;
        (void)agent_forecast_launch(&watch->forecast, work);
        atomic_fetch_add(&watch->launching, 1);
    }
    (void)pthread_mutex_unlock(&watch->lock);
    return counts;
}

void agent_watch_count_capture(agent_watch *watch, int change) {
    (void)pthread_mutex_lock(&watch->lock);
    watch->captures = watch->captures + change > 0 ? watch->captures + change : 0;
    (void)pthread_mutex_unlock(&watch->lock);
}

/* wclk_wait_for_device may keep other threads out of the driver, and so stop the copies of a live drain. */
static void poll_until_idle(agent_watch *watch) {
    if (watch->captures == 0 && wclk_cu.cuCtxRecordEvent &&
        wclk_cu.cuCtxRecordEvent(watch->cuda, watch->idle) == CUDA_SUCCESS)
        while (wclk_cu.cuEventQuery(watch->idle) == CUDA_ERROR_NOT_READY)
            (void)usleep(100);
}

static wclk_status drain_when_done(agent_watch *watch) {
    (void)await_launch_calls(watch, wclk_host_ns() + 10000 * millisecond_ns);
    if (watch->stands_by)
        poll_until_idle(watch);
    WCLK_TRY(wclk_wait_for_device());
    return drain_idle(watch);
}

static wclk_status drain_and_tie(agent_watch *watch) {
    WCLK_TRY(drain_when_done(watch));
    wclk_ties_settle(&watch->context.ties);
    return WCLK_OK;
}

static wclk_status drain_with(agent_watch *watch, wclk_status (*drain)(agent_watch *watch)) {
    wclk_driver_guard guard;
    (void)pthread_mutex_lock(&watch->lock);
    wclk_status status = earlier_failure(watch);
    if (is_recording(watch) && (status = give_up(watch, wclk_driver_enter(watch->cuda, &guard))) == WCLK_OK) {
        status = give_up(watch, drain(watch));
        wclk_driver_leave(&guard);
    }
    (void)pthread_mutex_unlock(&watch->lock);
    return status;
}

wclk_status agent_watch_drain(agent_watch *watch) {
    return drain_with(watch, drain_and_tie);
}

wclk_status agent_watch_drain_on_request(agent_watch *watch) {
    return drain_with(watch, drain_when_done);
}

void agent_watch_snapshot(agent_watch *watch, const char *cause) {
    (void)pthread_mutex_lock(&watch->reset_lock);
    wclk_status status = watch->stands_by ? wclk_snapshot(&watch->context, cause) : WCLK_DONE;
    (void)pthread_mutex_unlock(&watch->reset_lock);
    if (status != WCLK_OK && status != WCLK_DONE)
        agent_report(WCLK_FINDING_FAILURE);
}

void agent_watch_cut_short(agent_watch *watch) {
    (void)pthread_mutex_lock(&watch->reset_lock);
    if (watch->stands_by)
        wclk_live_cut_short(watch->context.live);
    (void)pthread_mutex_unlock(&watch->reset_lock);
    (void)wclk_fail(WCLK_ERR_EMPTY, "the program was ended while the GPU was busy, before any span could be read. "
                                    "Those of -DWCLK_HISTOGRAM need an idle GPU: build without it");
    agent_report(WCLK_FINDING_CAUSE);
}

static wclk_status apply_pause(agent_watch *watch) {
    WCLK_TRY(wclk_wait_for_device());
    return wclk_context_set_paused(&watch->context, watch->is_paused);
}

wclk_status agent_watch_set_paused(agent_watch *watch, bool is_paused) {
    (void)pthread_mutex_lock(&watch->lock);
    watch->is_paused = is_paused;
    (void)pthread_mutex_unlock(&watch->lock);
    return drain_with(watch, apply_pause);
}

void agent_watch_drain_if_idle(agent_watch *watch) {
    (void)drain_with(watch, drain_unless_busy);
}

void agent_watch_reset(agent_watch *watch) {
    (void)pthread_mutex_lock(&watch->lock);
    if (is_recording(watch) && watch->forecast.pending.count > 0) {
        agent_process_fail(wclk_fail(WCLK_ERR_CUDA, "a context was destroyed while its kernels were running"),
                           "Spans are missing from here on");
    }
    (void)pthread_mutex_lock(&watch->reset_lock);
    watch->stands_by = watch->is_live = false;
    wclk_context_forget(&watch->context);
    (void)pthread_mutex_unlock(&watch->reset_lock);
    agent_forecast_free(&watch->forecast);
    wclk_map_free(&watch->functions);
    watch->failure = WCLK_OK;
    watch->is_paused = watch->gave_up_waiting = false;
    watch->captures = 0;
    (void)pthread_mutex_unlock(&watch->lock);
}
