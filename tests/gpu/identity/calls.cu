#include "harness/workload.h"
#include "wait.cuh"

#include <cstdlib>
#include <initializer_list>

__device__ void entered_often() {
    WCLK_KERNEL();
    WCLK_MARK("entered");
}

__global__ void enters_often() {
    for (int i = 0; i < ENTRIES; i++) {
        entered_often();
        wait_for<LONG_CYCLES>();
    }
}

__global__ void enters_after_a_pause() {
#pragma unroll 1
    for (int i = 0; i < 2; i++) {
        if (i > 0)
            wait_for<PAUSE_CYCLES>();
        entered_often();
    }
}

template <int Number>
static __global__ void replayed() {
    WCLK_KERNEL();
    WCLK_MARK("ran");
}

/* `launch` puts the graph's kernels on cudaStreamPerThread. */
static cudaGraphExec_t capture(void (*launch)()) {
    cudaGraph_t graph = nullptr;
    cudaGraphExec_t executable = nullptr;
    CUDA_OK(cudaStreamBeginCapture(cudaStreamPerThread, cudaStreamCaptureModeGlobal));
    launch();
    CUDA_OK(cudaStreamEndCapture(cudaStreamPerThread, &graph));
    CUDA_OK(cudaGraphInstantiate(&executable, graph, 0));
    return executable;
}

/* Every second replay goes to `other`. */
static void replay(void (*launch)(), cudaStream_t other = cudaStreamPerThread) {
    cudaGraphExec_t executable = capture(launch);
    for (int i = 0; i < LAUNCHES; i++)
        CUDA_OK(cudaGraphLaunch(executable, i % 2 ? other : cudaStreamPerThread));
    note("is under record", getenv("CUDA_INJECTION64_PATH") != nullptr);
}

/* Another kernel's graph must not make these entries look like replays. */
WORKLOAD(calls_are_launches) {
    replay([] { replayed<0><<<1, 64, 0, cudaStreamPerThread>>>(); });
    for (int i = 0; i < LAUNCHES; i++)
        enters_often<<<1, 64>>>();
}

WORKLOAD(a_loop_in_a_graph_is_one_call_a_replay) {
    replay([] { enters_often<<<1, 64, 0, cudaStreamPerThread>>>(); });
}

WORKLOAD(a_graph_may_change_streams) {
    cudaStream_t other = nullptr;
    CUDA_OK(cudaStreamCreate(&other));
    replay([] { enters_often<<<1, 64, 0, cudaStreamPerThread>>>(); }, other);
}

static __global__ void ends_within_the_loop() {
    WCLK_KERNEL();
    wait_for<ENTRIES / 2 * LONG_CYCLES>();
}

WORKLOAD(the_end_of_a_graph_does_not_part_a_loop_in_another_stream) {
    cudaStream_t other = nullptr;
    CUDA_OK(cudaStreamCreate(&other));
    cudaGraphExec_t ending = capture([] { ends_within_the_loop<<<1, 32, 0, cudaStreamPerThread>>>(); });
    for (int i = 0; i < LAUNCHES; i++) {
        CUDA_OK(cudaGraphLaunch(ending, cudaStreamPerThread));
        enters_often<<<1, 64, 0, other>>>();
        CUDA_OK(cudaDeviceSynchronize());
    }
}

WORKLOAD(a_long_pause_does_not_end_a_call) {
    for (int i = 0; i < LAUNCHES; i++)
        enters_after_a_pause<<<1, 64>>>();
}

/* An SM that starts all four blocks gives each the slot that it had in the replay before. */
WORKLOAD(replays_in_the_same_slots_are_calls) {
    replay([] {
        for (auto *kernel : {replayed<0>, replayed<1>, replayed<2>, replayed<3>})
            kernel<<<1, 32, 0, cudaStreamPerThread>>>();
    });
}

WORKLOAD(a_plain_graph_draws_no_warning) {
    replay([] { replayed<0><<<4, 256, 0, cudaStreamPerThread>>>(); });
}
