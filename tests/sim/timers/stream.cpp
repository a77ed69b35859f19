// Programs that use stream timers.
#include "scenes.h"

static std::atomic<bool> is_released;

__global__ void nap(int ms) {
    sim::sleep(std::chrono::milliseconds(ms));
}

__global__ void marked() {
    WCLK_KERNEL();
    WCLK_SCOPE("inside");
    sim::sleep(5ms);
}

__global__ void hold() {
    SIM_EXPECT(sim::wait_until([] { return is_released.load(); }));
}

__global__ void crash() {
    hold();
    sim::fault();
}

template <class Work>
static void timed(wclk_recorder *recorder, CUstream stream, const char *name, Work work) {
    SIM_OK(wclk_stream_begin(recorder, stream, name));
    work();
    SIM_OK(wclk_stream_end(recorder, stream, name));
}

static void time_nothing(wclk_recorder *recorder, CUstream stream, const char *name) {
    timed(recorder, stream, name, [] {});
}

// Prints what event pairs just inside and just outside the timer read, in ns.
static void between_pairs() {
    wclk_recorder *recorder = sim::open_recorder();
    CUstream stream = sim::new_stream();
    CUevent events[4];
    for (CUevent &event : events)
        SIM_OK(cuEventCreate(&event, CU_EVENT_DEFAULT));
    SIM_OK(cuEventRecord(events[0], stream));
    timed(recorder, stream, "outer", [&] {
        SIM_OK(cuEventRecord(events[1], stream));
        sim::launch(nap, {1, 32, stream}, 20);
        timed(recorder, stream, "inner", [&] { sim::launch(marked, {1, 32, stream}); });
        SIM_OK(cuEventRecord(events[2], stream));
    });
    SIM_OK(cuEventRecord(events[3], stream));
    SIM_OK(wclk_recorder_close(recorder));
    sim::synchronize();
    float inside_ms = 0;
    float outside_ms = 0;
    SIM_OK(cuEventElapsedTime(&inside_ms, events[1], events[2]));
    SIM_OK(cuEventElapsedTime(&outside_ms, events[0], events[3]));
    std::printf("%.0f %.0f\n", inside_ms * 1e6, outside_ms * 1e6);
    for (CUevent event : events)
        SIM_OK(cuEventDestroy(event));
}

// A call that waited for the held stream would never return.
static void behind_a_held_kernel() {
    wclk_recorder *recorder = sim::open_recorder();
    CUstream held = sim::new_stream();
    CUstream idle = sim::new_stream();
    timed(recorder, held, "holding", [&] { sim::launch(hold, {1, 32, held}); });
    for (int i = 0; i < 100; i++) {
        time_nothing(recorder, held, "queued");
        time_nothing(recorder, idle, "free");
    }
    SIM_OK(cuStreamDestroy(held));
    is_released = true;
    SIM_OK(wclk_recorder_close(recorder));
}

static void default_streams() {
    wclk_recorder *recorder = sim::open_recorder();
    SIM_OK(wclk_stream_begin(recorder, nullptr, "legacy"));
    SIM_OK(wclk_stream_begin(recorder, CU_STREAM_PER_THREAD, "main's"));
    on_threads(1, [&](int) {
        REFUSED(wclk_stream_end(recorder, CU_STREAM_PER_THREAD, "main's"), WCLK_ERR_ARGUMENT, "no timer is open");
        time_nothing(recorder, CU_STREAM_PER_THREAD, "other's");
        SIM_OK(wclk_stream_end(recorder, CU_STREAM_LEGACY, "legacy"));
        CUcontext current = nullptr;
        SIM_EXPECT(cuCtxGetCurrent(&current) == CUDA_SUCCESS && !current);
    });
    SIM_OK(wclk_stream_end(recorder, CU_STREAM_PER_THREAD, "main's"));
    SIM_OK(wclk_recorder_close(recorder));
}

static void mistakes() {
    wclk_recorder *recorder = sim::open_recorder();
    CUstream stream = sim::new_stream();
    REFUSED(wclk_stream_begin(recorder, stream, nullptr), WCLK_ERR_ARGUMENT, "wclk_stream_begin");
    REFUSED(wclk_stream_end(nullptr, stream, "a"), WCLK_ERR_ARGUMENT, "wclk_stream_end");
    REFUSED(wclk_stream_begin(recorder, stream, ""), WCLK_ERR_ARGUMENT, "empty");
    timed(recorder, stream, "right", [&] {
        REFUSED(wclk_stream_end(recorder, stream, "wrong"), WCLK_ERR_ARGUMENT, "right", "wrong");
        REFUSED(wclk_stream_end(recorder, nullptr, "right"), WCLK_ERR_ARGUMENT, "no timer is open");
    });
    for (int depth = 0; depth < 64; depth++)
        SIM_OK(wclk_stream_begin(recorder, stream, "forgotten"));
    REFUSED(wclk_stream_begin(recorder, stream, "deeper"), WCLK_ERR_LIMIT, "deeper", "64");
    SIM_OK(wclk_recorder_close(recorder));
}

static void captured() {
    wclk_recorder *recorder = sim::open_recorder();
    CUstream stream = sim::new_stream(CU_STREAM_DEFAULT);
    CUstream other = sim::new_stream();
    timed(recorder, stream, "replay", [&] {
        CUgraphExec graph = sim::capture(stream, [&] {
            REFUSED(wclk_stream_begin(recorder, stream, "refused"), WCLK_ERR_CAPTURING, "refused", "captured");
            REFUSED(wclk_stream_end(recorder, stream, "replay"), WCLK_ERR_CAPTURING, "replay");
            on_threads(1, [&](int) {
                REFUSED(wclk_stream_begin(recorder, nullptr, "refused"), WCLK_ERR_CAPTURING, "default stream");
                time_nothing(recorder, other, "beside");
            });
            sim::launch(nap, {1, 32, stream}, 5);
        });
        sim::replay(graph, stream);
        SIM_OK(cuGraphExecDestroy(graph));
    });
    SIM_OK(wclk_recorder_close(recorder));
}

static void busy_threads() {
    wclk_recorder *recorder = sim::open_recorder();
    on_threads_while_draining(recorder, 3, [&](int thread) {
        CUstream stream = sim::new_stream();
        const std::string name = std::to_string(thread);
        for (int i = 0; i < 3000; i++)
            timed(recorder, stream, name.c_str(), [&] { time_nothing(recorder, stream, "inner"); });
    });
    SIM_OK(wclk_recorder_close(recorder));
}

// "read" is read by the begin that follows it; "lost" is behind a kernel that has not ended by then.
static wclk_recorder *lose_a_timer(void (*kernel)()) {
    wclk_recorder *recorder = sim::open_recorder();
    CUstream stream = sim::new_stream();
    time_nothing(recorder, stream, "read");
    sim::synchronize();
    timed(recorder, stream, "lost", [&] { sim::launch(kernel, {1, 32, stream}); });
    SIM_OK(wclk_host_begin(recorder, "host"));
    is_released = true;
    return recorder;
}

static void close_without_device(wclk_recorder *recorder, wclk_status failure, const char *cause) {
    SIM_EXPECT(wclk_stream_begin(recorder, nullptr, "late") == failure);
    SIM_OK(wclk_host_end(recorder, "host"));
    const wclk_status status = wclk_recorder_close(recorder);
    SIM_EXPECT(std::getenv("CUDA_INJECTION64_PATH") || (status == failure && message_has({cause})));
}

static void fault() {
    wclk_recorder *recorder = lose_a_timer(crash);
    SIM_EXPECT(cuCtxSynchronize() != CUDA_SUCCESS);
    close_without_device(recorder, WCLK_ERR_FAULT, "a launched kernel");
}

static void reset() {
    wclk_recorder *recorder = lose_a_timer(hold);
    SIM_OK(cuDevicePrimaryCtxReset(0));
    close_without_device(recorder, WCLK_ERR_CUDA, "reset");
}

static void drained_then_killed() {
    wclk_recorder *recorder = sim::open_recorder();
    CUstream stream = sim::new_stream();
    SIM_OK(wclk_host_begin(recorder, "host"));
    timed(recorder, stream, "stream", [&] { sim::launch(nap, {1, 32, stream}, 20); });
    SIM_OK(wclk_host_end(recorder, "host"));
    SIM_OK(wclk_recorder_drain(recorder));
    std::_Exit(0);
}

// It goes on once it has been sent a line.
static void live() {
    wclk_recorder *recorder = sim::open_recorder(0, WCLK_RECORD_LIVE);
    CUstream stream = sim::new_stream();
    time_nothing(recorder, stream, "done");
    timed(recorder, stream, "held", [&] { sim::launch(hold, {1, 32, stream}); });
    SIM_OK(wclk_recorder_drain(recorder));
    SIM_OK(wclk_host_begin(recorder, "undrained"));
    SIM_OK(wclk_host_end(recorder, "undrained"));
    std::puts("drained");
    SIM_EXPECT(std::fflush(stdout) == 0 && std::getchar() == '\n');
    is_released = true;
    SIM_OK(wclk_recorder_close(recorder));
}

int main(int count, char **arguments) {
    return sim::play(count, arguments,
                     {SIM_SCENE(between_pairs), SIM_SCENE(behind_a_held_kernel), SIM_SCENE(default_streams),
                      SIM_SCENE(mistakes), SIM_SCENE(captured), SIM_SCENE(busy_threads), SIM_SCENE(fault),
                      SIM_SCENE(reset), SIM_SCENE(live), SIM_SCENE(drained_then_killed)});
}
