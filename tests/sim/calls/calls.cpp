// Kernels whose warps come again under one grid id. Only one of a block's two warps is recorded, so the decoder waits
// for more of a launch however long a busy host keeps that one from running.
#include "sim.h"

enum { REPLAYS = 6, ENTRIES = 5, THREADS = 64 };

// An event's time is only as exact as the host is prompt, so replays begin and end well away from any marker.
__global__ void unmarked() {
    sim::sleep(std::chrono::milliseconds(40));
}

__device__ void helper() {
    WCLK_KERNEL();
    WCLK_MARK("entered");
}

__global__ void loops() {
    unmarked();
    for (int i = 0; i < ENTRIES && threadIdx.x == 0; i++) {
        helper();
        sim::sleep(std::chrono::microseconds(200));
    }
    unmarked();
}

// All its warps are recorded, so only the agent's knowledge keeps its launch open.
__global__ void dawdles() {
    for (int i = 0; i < 3; i++) {
        unmarked();
        helper();
        unmarked();
    }
}

__global__ void plain() {
    if (threadIdx.x != 0)
        return;
    WCLK_KERNEL();
    WCLK_MARK("entered");
}

static std::atomic<bool> is_between_entries, may_enter_again;

__global__ void ends_between_entries() {
    WCLK_KERNEL();
    SIM_EXPECT(sim::wait_until([] { return is_between_entries.load(); }));
    unmarked();
}

__global__ void enters_twice() {
    if (threadIdx.x != 0)
        return;
    helper();
    is_between_entries = true;
    SIM_EXPECT(sim::wait_until([] { return may_enter_again.load(); }));
    unmarked();
    helper();
}

template <class Launches>
static void replay(Launches launches, CUstream stream = sim::new_stream()) {
    CUgraphExec graph = sim::capture(stream, [=] { launches(stream); });
    for (int i = 0; i < REPLAYS; i++)
        sim::replay(graph, stream);
    sim::synchronize(stream);
    SIM_OK(cuGraphExecDestroy(graph));
}

static void loop() {
    sim::launch(loops, {1, THREADS});
}

static void loop_in_graph() {
    replay([](CUstream stream) { sim::launch(loops, {1, THREADS, stream}); });
}

static void long_pauses() {
    CUstream stream = sim::new_stream();
    for (int i = 0; i < 2; i++)
        sim::launch(dawdles, {1, 1, stream});
    CUgraphExec graph = sim::capture(stream, [=] { sim::launch(dawdles, {1, 1, stream}); });
    for (int i = 0; i < 2; i++)
        sim::replay(graph, stream);
    sim::synchronize(stream);
    SIM_OK(cuGraphExecDestroy(graph));
}

static void plain_graph() {
    replay([](CUstream stream) { sim::launch(plain, {1, THREADS, stream}); });
}

// Four blocks a replay bring each back to its slot.
static void four_kernels() {
    replay([](CUstream stream) {
        for (auto *kernel : {unmarked, plain, unmarked, unmarked})
            sim::launch(kernel, {1, THREADS, stream});
    });
}

static void loop_in_graph_on_two_streams() {
    const CUstream streams[] = {sim::new_stream(), sim::new_stream()};
    CUgraphExec graph = sim::capture(streams[0], [&] { sim::launch(loops, {1, THREADS, streams[0]}); });
    for (int i = 0; i < REPLAYS; i++)
        sim::replay(graph, streams[i % 2]);
    for (CUstream stream : streams)
        sim::synchronize(stream);
    SIM_OK(cuGraphExecDestroy(graph));
}

// Marked work in another stream keeps the agent from marking the ends of replays.
static void loop_in_graph_beside_a_stream() {
    sim::launch(plain, {1, THREADS, sim::new_stream()});
    loop_in_graph();
}

// The agent marks the end of the first graph before it can know that more will run beside it.
template <bool IsInGraph>
static void graph_ends_within_a_loop() {
    const CUstream first = sim::new_stream(), second = sim::new_stream();
    const auto launch_loop = [=] { sim::launch(enters_twice, {1, THREADS, second}); };
    CUgraphExec ending = sim::capture(first, [=] { sim::launch(ends_between_entries, {1, 1, first}); });
    CUgraphExec looping = IsInGraph ? sim::capture(second, launch_loop) : nullptr;
    sim::replay(ending, first);
    if (looping)
        sim::replay(looping, second);
    else
        launch_loop();
    sim::synchronize(first);
    may_enter_again = true;
    sim::synchronize(second);
    SIM_OK(cuGraphExecDestroy(ending));
    if (looping)
        SIM_OK(cuGraphExecDestroy(looping));
}

// The simulator has no anchor by which a recorder could find the module itself.
template <void (*Scene)()>
static void with_api() {
    wclk_recorder *recorder = sim::open_recorder(4 << 20);
    SIM_OK(wclk_recorder_attach_module(recorder, sim::this_module()));
    Scene();
    SIM_OK(wclk_recorder_close(recorder));
}

int main(int count, char **arguments) {
    sim::start();
    for (auto *kernel : {loops, dawdles, plain, unmarked, ends_between_entries, enters_twice})
        (void)sim::function_of(kernel);
    sim_list_functions(sim::this_module());
    return sim::play(count, arguments,
                     {{"loop", with_api<loop>},
                      {"loop_in_graph", with_api<loop_in_graph>},
                      {"plain_graph", with_api<plain_graph>},
                      {"four_kernels", with_api<four_kernels>},
                      {"two_graphs", graph_ends_within_a_loop<true>},
                      {"graph_beside_a_loop", graph_ends_within_a_loop<false>},
                      SIM_SCENE(long_pauses),
                      SIM_SCENE(loop_in_graph_on_two_streams),
                      SIM_SCENE(loop_in_graph_beside_a_stream)});
}
