#include "agent/idle.h"

#include "capture/host_clock.h"

#include <sched.h>
#include <unistd.h>

enum { SPIN_NS = 2000000, POLL_US = 100, STANDSTILL_NS = 100000000 };

static pthread_mutex_t capture_lock = PTHREAD_MUTEX_INITIALIZER;
static int captures;

void agent_count_capture(int change) {
    (void)pthread_mutex_lock(&capture_lock);
    captures += change;
    captures = captures < 0 ? 0 : captures;
    (void)pthread_mutex_unlock(&capture_lock);
}

typedef struct idle_watch {
    wclk_context *recorder; /* may be NULL */
    uint64_t returned;
    uint64_t started_ns;
    CUevent event; /* NULL for an old driver: the legacy stream then tells of all the blocking ones */
    CUresult result;
    wclk_driver_guard guard;
} idle_watch;

static bool begin_watch(idle_watch *watch, agent_context *context) {
    *watch = (idle_watch){.recorder = context->recorder, .started_ns = wclk_host_ns(), .result = CUDA_ERROR_NOT_READY};
    watch->returned = watch->recorder ? watch->recorder->drain.passes.launches.returned : 0;
    if (wclk_driver_enter(context->cuda, &watch->guard) != WCLK_OK)
        return false;
    (void)pthread_mutex_lock(&capture_lock);
    if (captures > 0 ||
        (wclk_cu.cuCtxRecordEvent && (wclk_cu.cuEventCreate(&watch->event, CU_EVENT_DISABLE_TIMING) != CUDA_SUCCESS ||
                                      wclk_cu.cuCtxRecordEvent(context->cuda, watch->event) != CUDA_SUCCESS)))
        watch->result = CUDA_ERROR_NOT_PERMITTED;
    (void)pthread_mutex_unlock(&capture_lock);
    return true;
}

static bool is_busy(idle_watch *watch) {
    if (watch->result == CUDA_ERROR_NOT_READY)
        watch->result = watch->event ? wclk_cu.cuEventQuery(watch->event) : wclk_cu.cuStreamQuery(CU_STREAM_LEGACY);
    if (watch->result != CUDA_ERROR_NOT_READY)
        return false;
    (void)(wclk_host_ns() - watch->started_ns < SPIN_NS ? sched_yield() : usleep(POLL_US));
    return true;
}

static bool end_watch(idle_watch *watch) {
    const bool is_idle = watch->event && watch->result == CUDA_SUCCESS;
    if (is_idle && watch->recorder)
        wclk_launch_tracker_note_idle(&watch->recorder->drain.passes.launches, watch->returned);
    if (watch->event)
        (void)wclk_cu.cuEventDestroy(watch->event);
    wclk_driver_leave(&watch->guard);
    return is_idle;
}

bool agent_await_idle(agent_context *context, uint64_t deadline_host_ns) {
    idle_watch watch;
    if (!begin_watch(&watch, context))
        return false;
    while (is_busy(&watch) && wclk_host_ns() < deadline_host_ns)
        continue;
    return end_watch(&watch);
}

/* A kernel that is running may be waiting for the caller. */
void agent_let_launches_through(agent_context *context) {
    wclk_context *recorder = context->recorder;
    wclk_pass_state *passes = recorder ? &recorder->drain.passes : NULL;
    idle_watch watch;
    if (!passes || wclk_launch_tracker_is_idle(&passes->launches) || passes->launches.awaited == 0 ||
        !begin_watch(&watch, context))
        return;
    uint64_t decoded = passes->launches.decoded;
    for (uint64_t moved_ns = watch.started_ns;
         is_busy(&watch) && passes->launches.awaited > 0 && wclk_host_ns() - moved_ns < STANDSTILL_NS;) {
        if (passes->launches.decoded != decoded || wclk_gate_is_closed(&passes->gate))
            moved_ns = wclk_host_ns();
        decoded = passes->launches.decoded;
    }
    (void)end_watch(&watch);
}
