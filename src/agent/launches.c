#include "agent/launches.h"

#include "agent/binned_launches.h"
#include "agent/diagnostics.h"
#include "agent/graphs.h"
#include "agent/idle.h"
#include "agent/kernel_times.h"
#include "agent/process.h"
#include "capture/host_clock.h"
#include "core/order.h"

enum {
    MOST_CONTEXTS = 32, /* that one graph runs in */
    PROVEN_LAUNCHES = 8,
    EDGE_PATIENCE_S = 10
};

/* The launch call that this thread is in. */
static _Thread_local struct {
    agent_stream stream;
    agent_launchable launched;
    wclk_context *recorders[MOST_CONTEXTS];
    size_t recorder_count;
    agent_context *replaying; /* where its end is to be marked */
    uint64_t graph;           /* its serial, if it launches one */
    uint64_t place;           /* in its context's order */
    uint32_t marked_kernels;
    bool is_timed;
} call;

uintptr_t agent_stream_key(agent_stream stream) {
    if (stream.handle == CU_STREAM_PER_THREAD)
        return (uintptr_t)&call ^ (uintptr_t)stream.current << 16;
    return stream.handle == CU_STREAM_LEGACY ? (uintptr_t)stream.current : (uintptr_t)stream.handle;
}

/* Whichever context began the capture. A stream that cannot be asked fails the launch too. */
bool agent_stream_is_capturing(agent_stream stream) {
    CUstreamCaptureStatus capture = CU_STREAM_CAPTURE_STATUS_NONE;
    return wclk_cu.cuStreamIsCapturing(stream.handle, &capture) != CUDA_SUCCESS ||
           capture != CU_STREAM_CAPTURE_STATUS_NONE;
}

/* Histogram tables cannot be taken apart, so they are read at each edge of --skip and --launches, and before a graph
 * that may run across one. `kernels` lacks those of device functions, so some are counted twice, which only brings a
 * reading forward. */
static void read_tables_at_edge(agent_context *context, wclk_context *recorder, uint32_t kernels) {
    wclk_session *session = recorder->session;
    const uint64_t most_kernels = kernels + agent_binned_kernels(call.launched);
    if (context->launches_to_edge < most_kernels) {
        if (recorder->drain.passes.launches.begun > 0 &&
            agent_await_idle(context, wclk_host_ns() + EDGE_PATIENCE_S * UINT64_C(1000000000)))
            (void)wclk_context_drain(recorder);
        (void)pthread_mutex_lock(&session->lock);
        context->launches_to_edge = wclk_session_launches_to_edge(session);
        (void)pthread_mutex_unlock(&session->lock);
        if (context->launches_to_edge == 0)
            (void)wclk_context_end_markers(recorder);
    }
    context->launches_to_edge -= wclk_min(context->launches_to_edge, most_kernels);
}

static void make_ready(agent_context *context, wclk_context *recorder, uint32_t kernels) {
    const bool may_have_markers = kernels > 0;
    const wclk_capture_filter *choice = &recorder->session->settings.choice;
    const bool has_edges = may_have_markers && recorder->buffers.has_tables &&
                           (choice->skipped_launches != 0 || choice->most_launches != 0);
    const bool is_past_window = recorder->drain.passes.launches.is_past_window;
    const bool needs_memory = context->lacks_memory && may_have_markers;
    wclk_driver_guard guard;
    if (!(has_edges || is_past_window || needs_memory) || wclk_driver_enter(context->cuda, &guard) != WCLK_OK)
        return;
    if (is_past_window) {
        (void)wclk_context_end_markers(recorder);
    } else if (needs_memory) {
        context->lacks_memory = false;
        const wclk_status status = wclk_context_regain_memory(recorder);
        if (status != WCLK_OK)
            agent_process_fail(status, "The program took the arena's memory, and its later launches are missing");
    } else {
        read_tables_at_edge(context, recorder, kernels);
    }
    wclk_driver_leave(&guard);
}

/* A wait takes the device 2 microseconds, and would keep a kernel from overlapping the one before. So those are spared,
 * and every second launch once a few have run, until room has been low for the first time. */
static bool needs_gate(agent_context *context, wclk_pass_state *passes, bool overlaps) {
    if (wclk_gate_is_closed(&passes->gate))
        return true;
    if (wclk_launch_tracker_is_idle(&passes->launches))
        return false;
    return passes->gate.was_closed ||
           (!overlaps && (passes->launches.decoded < PROVEN_LAUNCHES || ++context->queued % 2 == 0));
}

/* Whether --skip or --launches has an edge at these. The launches on its other side have their markers on too, and must
 * not crowd out those that are wanted. */
static bool is_at_edge(const wclk_capture_filter *choice, uint32_t kernels) {
    static _Atomic uint64_t launched;
    if (choice->skipped_launches == 0 && choice->most_launches == 0)
        return false;
    const uint64_t first = atomic_fetch_add(&launched, kernels);
    const uint64_t end = choice->skipped_launches + choice->most_launches;
    return (choice->skipped_launches != 0 && choice->skipped_launches - first < kernels) || end - first < kernels;
}

/* CUDA puts a graph's launch behind its last one in any stream, but not behind the event that marks that one's end,
 * which could then fall inside it. So this gives an event for the stream to wait for, or NULL. */
static CUevent take_place(agent_context *context, wclk_replays *replays, uintptr_t stream) {
    agent_launch_order *order = &context->order;
    const bool is_in_stream = order->stream == 0 || order->stream == stream;
    const bool is_replayed = call.graph != 0 && call.graph == order->graph && context->cuda == call.stream.current;
    CUevent end = is_replayed && !is_in_stream && stream != AGENT_SEVERAL_STREAMS ? order->end : NULL;
    const uintptr_t joined = is_in_stream || end ? stream : AGENT_SEVERAL_STREAMS;
    if (atomic_exchange(&order->stream, joined) != joined && joined == AGENT_SEVERAL_STREAMS)
        wclk_replays_begin_overlap(replays);
    order->graph = 0;
    order->calls++;
    if (stream != AGENT_SEVERAL_STREAMS)
        call.place = order->calls;
    return end;
}

static void note_late_launch(const wclk_context *recorder) {
    (void)wclk_fail(WCLK_ERR_BUSY,
                    "the GPU was still busy when the program began to exit, and the recording ended then");
    wclk_session_note_failure(recorder->session, "cut_short", "Launches that came during the exit are missing");
}

/* `kernels` may have markers. Gives whether they are recorded. */
static bool admit(agent_context *context, uintptr_t stream, uint32_t kernels, bool overlaps) {
    wclk_context *recorder = context->recorder;
    if (!recorder || recorder->is_ended || recorder->is_paused || call.recorder_count == MOST_CONTEXTS)
        return false;
    wclk_pass_state *passes = &recorder->drain.passes;
    if (kernels > 0 && recorder->drain.end == WCLK_DONE)
        note_late_launch(recorder);
    (void)pthread_mutex_lock(&context->lock);
    make_ready(context, recorder, kernels);
    const bool has_edge = is_at_edge(&recorder->session->settings.choice, kernels);
    const bool is_gated = kernels > 0 && (has_edge || needs_gate(context, passes, overlaps));
    const bool is_idle = wclk_launch_tracker_is_idle(&passes->launches);
    context->stream = is_idle || context->stream == stream ? stream : AGENT_SEVERAL_STREAMS;
    if (is_idle && atomic_exchange(&context->order.stream, 0) == AGENT_SEVERAL_STREAMS)
        wclk_replays_end_overlap(&passes->replays);
    CUevent last_end = kernels > 0 ? take_place(context, &passes->replays, stream) : NULL;
    passes->launches.begun++;
    passes->launches.awaited += kernels;
    (void)pthread_mutex_unlock(&context->lock);
    call.recorders[call.recorder_count++] = recorder;
    if (last_end && wclk_cu.cuStreamWaitEvent(call.stream.handle, last_end, 0) != CUDA_SUCCESS)
        passes->replays.lacks_ends = true;
    if (has_edge)
        wclk_gate_close_on(&passes->gate, call.stream.handle);
    if (is_gated)
        wclk_gate_put_on(&passes->gate, call.stream.handle);
    return !recorder->is_ended;
}

/* Every kernel takes a grid id, with markers or without. */
static void count_call(wclk_context *recorder) {
    if (recorder && !wclk_pass_has_all(&recorder->drain.passes))
        recorder->drain.passes.replays.launch_calls++;
}

static agent_context *begin_call(agent_stream stream) {
    call.stream = stream;
    call.graph = 0;
    call.recorder_count = call.marked_kernels = 0;
    call.replaying = NULL;
    call.is_timed = false;
    agent_process_note_activity();
    agent_context *context = agent_context_of_stream(stream.handle, stream.current);
    if (context) {
        agent_context_prepare(context);
        agent_kernel_times_launching(context);
        count_call(context->recorder);
    }
    return context;
}

/* A launch into a capture is attached too, since the body of a conditional node cannot be walked. */
void agent_launch_kernel(agent_stream stream, CUfunction function, wclk_block_size block, bool overlaps) {
    agent_context *context = begin_call(stream);
    const wclk_marking marking = context ? agent_context_attach(context, function, block) : WCLK_UNMARKED;
    if ((marking == WCLK_UNMARKED && !agent_kernel_times_are_on()) || agent_stream_is_capturing(stream))
        return;
    call.is_timed = true;
    call.launched = (agent_launchable){context, function};
    if (marking != WCLK_UNMARKED && admit(context, agent_stream_key(stream), marking >= WCLK_MAYBE_MARKED, overlaps))
        call.marked_kernels = marking == WCLK_MARKED;
}

/* Its nodes may be in any context. */
void agent_launch_graph(agent_stream stream, CUgraphExec graph) {
    agent_context *own = begin_call(stream);
    const agent_graph_marks marks = agent_graph_marks_of(graph);
    if (!own || marks.marking == WCLK_UNMARKED || agent_stream_is_capturing(stream))
        return;
    call.graph = marks.serial;
    call.launched = (agent_launchable){.handle = graph};
    const uint32_t kernels = marks.marked_kernels > 0 ? marks.marked_kernels : marks.marking >= WCLK_MAYBE_MARKED;
    for (agent_context *context = agent_first_context(); context; context = context->next) {
        wclk_context *recorder = context->recorder;
        if (!recorder || (marks.only_context && context != marks.only_context))
            continue;
        wclk_replays *replays = &recorder->drain.passes.replays;
        if (marks.is_unknown)
            replays->has_unknown_graphs = replays->lacks_ends = true;
        const bool is_recorded =
            admit(context, context == own ? agent_stream_key(stream) : AGENT_SEVERAL_STREAMS, kernels, false);
        if (is_recorded)
            call.marked_kernels = marks.only_context ? marks.marked_kernels : 0;
        if (kernels > 0 && is_recorded && context == own)
            call.replaying = own;
        else if (kernels > 0)
            replays->lacks_ends = true;
    }
}

static void mark_end_of_replay(agent_context *context) {
    wclk_replays *replays = &context->recorder->drain.passes.replays;
    agent_launch_order *order = &context->order;
    if (order->stream == AGENT_SEVERAL_STREAMS || context->cuda != call.stream.current) {
        replays->lacks_ends = true;
        return;
    }
    CUevent end = wclk_replays_mark_end(replays, call.stream.handle);
    (void)pthread_mutex_lock(&context->lock);
    if (end && order->calls == call.place) {
        order->graph = call.graph;
        order->end = end;
    }
    (void)pthread_mutex_unlock(&context->lock);
}

void agent_launch_returned(bool has_succeeded) {
    if (has_succeeded && call.replaying)
        mark_end_of_replay(call.replaying);
    if (has_succeeded && call.marked_kernels > 0)
        agent_process_count_launches(call.marked_kernels);
    if (has_succeeded && call.is_timed)
        agent_kernel_times_launched();
    if (has_succeeded && call.recorder_count > 0)
        agent_binned_count(call.launched);
    for (size_t i = 0; i < call.recorder_count; i++)
        call.recorders[i]->drain.passes.launches.returned++;
    call.recorder_count = call.marked_kernels = 0;
    call.replaying = NULL;
    call.is_timed = false;
}
