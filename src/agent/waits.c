#include "agent/waits.h"

#include "agent/idle.h"
#include "capture/host_clock.h"

enum {
    SECOND_NS = 1000000000,
    TABLES_PERIOD_NS = 100000000,
    ALLOWED_SHARE = 10, /* of the run's time, beyond a first second, for which waits may be drawn out */
    ALLOCATION_SLACK_BYTES = 4 << 20,
    ROOM_PATIENCE_S = 10
};

/* The wait that this thread is in. */
static _Thread_local struct {
    agent_context *context;
    wclk_context *recorder;
    uint64_t returned;
    bool is_for_all;
} call;

void agent_wait_begins(agent_context *context, const agent_stream *stream, bool is_partial) {
    call.context = context;
    call.recorder = context ? context->recorder : NULL;
    if (!call.recorder)
        return;
    call.returned = call.recorder->drain.passes.launches.returned;
    call.is_for_all = !is_partial && (!stream || context->stream == agent_stream_key(*stream));
}

/* So a fault or a SIGKILL costs the last launch that was waited for, at most. A pass takes far longer than a short
 * kernel, hence the allowance. */
static void await_earlier_pass(agent_context *context, wclk_context *recorder) {
    const uint64_t begun = recorder->drain.passes.launches.begun;
    const uint64_t started_ns = wclk_host_ns();
    if (atomic_exchange(&context->asked_at, begun) == begun ||
        recorder->waited_ns > SECOND_NS + (started_ns - recorder->session->settings.started_host_ns) / ALLOWED_SHARE)
        return;
    (void)wclk_drain_await(&recorder->drain, context->asked_pass, SECOND_NS / 10);
    context->asked_pass = wclk_drain_ask(&recorder->drain);
    recorder->waited_ns += wclk_host_ns() - started_ns;
}

/* The lock keeps launches out. */
static void read_tables(agent_context *context, wclk_context *recorder) {
    if (!recorder->buffers.has_tables || wclk_host_ns() - context->tables_host_ns < TABLES_PERIOD_NS ||
        pthread_mutex_trylock(&context->lock) != 0)
        return;
    if (wclk_launch_tracker_is_idle(&recorder->drain.passes.launches) && pthread_mutex_trylock(&recorder->lock) == 0) {
        (void)wclk_buffers_take_tables(&recorder->buffers, &recorder->drain);
        (void)pthread_mutex_unlock(&recorder->lock);
        context->tables_host_ns = wclk_host_ns();
    }
    (void)pthread_mutex_unlock(&context->lock);
}

void agent_wait_ended(bool has_succeeded) {
    wclk_context *recorder = call.recorder;
    call.recorder = NULL;
    if (!recorder || !has_succeeded || wclk_pass_has_all(&recorder->drain.passes))
        return;
    if (call.is_for_all)
        wclk_launch_tracker_note_idle(&recorder->drain.passes.launches, call.returned);
    await_earlier_pass(call.context, recorder);
    read_tables(call.context, recorder);
}

void agent_wait_before_copy(agent_stream stream) {
    agent_context *context = agent_context_of_stream(stream.handle, stream.current);
    wclk_context *recorder = context ? context->recorder : NULL;
    if (!recorder || wclk_launch_tracker_is_idle(&recorder->drain.passes.launches) || agent_stream_is_capturing(stream))
        return;
    agent_wait_begins(context, &stream, false);
    agent_wait_ended(wclk_cu.cuStreamSynchronize(stream.handle) == CUDA_SUCCESS);
}

static bool lacks_only(uint64_t held_bytes, uint64_t bytes) {
    size_t free_bytes = 0;
    size_t total_bytes = 0;
    return wclk_cu.cuMemGetInfo(&free_bytes, &total_bytes) == CUDA_SUCCESS &&
           bytes + ALLOCATION_SLACK_BYTES > free_bytes && bytes <= free_bytes + held_bytes;
}

void agent_make_room(agent_context *context, uint64_t bytes) {
    wclk_context *recorder = context ? context->recorder : NULL;
    wclk_driver_guard guard;
    if (!recorder || recorder->buffers.held_bytes == 0 || wclk_driver_enter(context->cuda, &guard) != WCLK_OK)
        return;
    if (lacks_only(recorder->buffers.held_bytes, bytes)) {
        const wclk_launch_tracker *launches = &recorder->drain.passes.launches;
        (void)pthread_mutex_lock(&context->lock);
        if (!wclk_launch_tracker_is_idle(launches))
            (void)agent_await_idle(context, wclk_host_ns() + (uint64_t)ROOM_PATIENCE_S * SECOND_NS);
        if (wclk_launch_tracker_is_idle(launches) && wclk_context_release_memory(recorder) == WCLK_OK)
            context->lacks_memory = true;
        (void)pthread_mutex_unlock(&context->lock);
    }
    wclk_driver_leave(&guard);
}
