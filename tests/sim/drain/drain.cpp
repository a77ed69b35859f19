// Programs that are hard on the drain: several GPUs, a long queue of launches, and a want of memory.
#include "sim.h"

__global__ void count_up(unsigned first, unsigned spans) {
    WCLK_KERNEL();
    for (unsigned i = 0; i < spans; i++)
        WCLK_SCOPE("step", first + i);
}

// GPU 1's values begin at 1000.
static void launch_on(int gpu, CUstream stream = nullptr) {
    sim::use_gpu(gpu);
    sim::launch(count_up, {4, 64, stream}, 1000 * gpu, 50);
}

static void two_gpus() {
    for (int i = 0; i < 6; i++)
        launch_on(i % 2);
}

static void order(CUstream first, int first_gpu, CUstream second) {
    CUevent event = nullptr;
    sim::use_gpu(first_gpu);
    SIM_OK(cuEventCreate(&event, CU_EVENT_DISABLE_TIMING));
    SIM_OK(cuEventRecord(event, first));
    SIM_OK(cuStreamWaitEvent(second, event, 0));
    SIM_OK(cuEventDestroy(event));
}

// GPU 1's first launch is into a capture that GPU 0's context began.
static void graph_over_two_gpus() {
    sim::use_gpu(1);
    CUstream joined = sim::new_stream();
    sim::use_gpu(0);
    CUstream origin = sim::new_stream();
    CUgraphExec graph = sim::capture(origin, [&] {
        launch_on(0, origin);
        order(origin, 0, joined);
        launch_on(1, joined);
        order(joined, 1, origin);
        sim::use_gpu(0);
    });
    for (int i = 0; i < 3; i++)
        sim::replay(graph, origin);
    sim::synchronize(origin);
    SIM_OK(cuGraphExecDestroy(graph));
}

static void child_graph() {
    CUstream stream = sim::new_stream();
    CUgraph child = sim::capture_graph(stream, [&] { launch_on(0, stream); });
    CUgraph parent = nullptr;
    CUgraphNode node = nullptr;
    SIM_OK(cuGraphCreate(&parent, 0));
    SIM_OK(cuGraphAddChildGraphNode(&node, parent, nullptr, 0, child));
    SIM_OK(cuGraphDestroy(child));
    CUgraphExec graph = sim::instantiate(parent);
    for (int i = 0; i < 3; i++)
        sim::replay(graph, stream);
    sim::synchronize(stream);
    SIM_OK(cuGraphExecDestroy(graph));
}

static void three_launches() {
    for (int i = 0; i < 3; i++)
        launch_on(0);
}

// They are all queued before the first has run, and write 15 MiB.
static void long_queue() {
    CUstream stream = sim::new_stream();
    for (int i = 0; i < 600; i++)
        sim::launch(count_up, {4, 64, stream}, 0, 200);
    sim::synchronize(stream);
}

extern "C" __global__ void floods(unsigned spans) {
    WCLK_KERNEL();
    for (unsigned i = 0; i < spans; i++)
        WCLK_SCOPE("step");
}

// Nothing is held inside a graph.
static void flood(unsigned spans) {
    CUstream stream = sim::new_stream();
    CUgraphExec graph = sim::capture(stream, [&] {
        for (int i = 0; i < 30; i++)
            sim::launch(floods, {256, 128, stream}, spans);
    });
    sim::replay(graph, stream);
    sim::synchronize(stream);
    SIM_OK(cuGraphExecDestroy(graph));
}

static void flood_of_spans() {
    flood(3);
}

static void flood_of_warps() {
    flood(0);
}

static void takes_nearly_all_memory() {
    CUdeviceptr memory = 0;
    three_launches();
    sim::synchronize();
    SIM_OK(cuMemAlloc(&memory, 470 << 20));
    SIM_OK(cuMemFree(memory));
}

// A sampled launch is known to be over only once the GPU has been found idle.
static void sampled_by_the_host_api() {
    wclk_recorder_options options = {};
    wclk_recorder *recorder = nullptr;
    options.size = sizeof options;
    options.path = "api.wclk";
    options.sample_one_in = 4;
    sim::use_gpu(0);
    SIM_OK(wclk_recorder_open(&recorder, &options));
    sim::launch(count_up, {64, 32}, 0, 1);
    SIM_OK(wclk_recorder_close(recorder));
}

int main(int count, char **arguments) {
    return sim::play(count, arguments,
                     {SIM_SCENE(two_gpus), SIM_SCENE(graph_over_two_gpus), SIM_SCENE(child_graph),
                      SIM_SCENE(three_launches), SIM_SCENE(long_queue), SIM_SCENE(takes_nearly_all_memory),
                      SIM_SCENE(sampled_by_the_host_api), SIM_SCENE(flood_of_spans), SIM_SCENE(flood_of_warps)});
}
