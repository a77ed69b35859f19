/* Each switch's file instantiates this with a tag of its own. */
#ifndef GPU_LANES_KERNEL_CUH
#define GPU_LANES_KERNEL_CUH

#include "device/threads.cuh"
#include "harness/timers.cuh"

/* The barrier never opens if a marker waits for lanes that do not come. */
template <typename Tag>
__global__ void some_lanes() {
    WCLK_KERNEL();
    wclk_span first = WCLK_BEGIN("first lane's value");
    if (lane_id() == 0)
        WCLK_VALUE(first, 7);
    __syncwarp();
    WCLK_END(first);

    wclk_span mixed = WCLK_BEGIN("two values");
    if (lane_id() < 2)
        WCLK_VALUE(mixed, lane_id());
    __syncwarp();
    WCLK_END(mixed);

    wclk_span lower = {};
    wclk_span upper = {};
    if (lane_id() < 16)
        lower = WCLK_BEGIN("lower half");
    else
        upper = WCLK_BEGIN("upper half");
    WCLK_VALUE(lower, 8);
    WCLK_VALUE(upper, 9);
    __syncwarp();
    WCLK_END(lower);
    WCLK_END(upper);
    __syncthreads();
    WCLK_MARK("together");
}

/* Every warp's lane 5 outlasts the others, and one hangs. A block's second warp has fewer than 32 lanes. */
template <typename Tag>
__global__ void a_lane_stays() {
    WCLK_KERNEL();
    { WCLK_SCOPE("together"); }
    if (lane_id() != 5)
        return;
    const unsigned long long until_ns = now_ns() + (blockIdx.x == 2 && warp_in_block() == 1 ? 6000000000 : 100000);
    while (now_ns() < until_ns)
        __nanosleep(1000);
}

template <typename Tag>
__device__ __forceinline__ void skips_lanes(unsigned *counters) {
    WCLK_KERNEL();
    if (lane_id() >= 4)
        return;
    WCLK_SCOPE("four lanes");
    counters[thread_in_grid()]++;
}

/* A warp that an exit had split would run the later passes in several groups. */
template <typename Tag>
__global__ void calls_in_a_loop(unsigned *counters, unsigned passes) {
#pragma unroll 1
    for (unsigned i = 0; i < passes; i++)
        skips_lanes<Tag>(counters);
}

/* Each lane enters `passes` times, by one of two WCLK_KERNELs on one line. */
#define TIMED_BLOCK(name)                                                                                              \
    {                                                                                                                  \
        WCLK_KERNEL();                                                                                                 \
        WCLK_SCOPE(name);                                                                                              \
    }
template <typename Tag>
__global__ void enters_often(unsigned passes) {
    for (unsigned i = 0; i < passes; i++) {
        // clang-format off
        if (threadIdx.x < 16) TIMED_BLOCK("first lanes") else TIMED_BLOCK("the others")
        // clang-format on
    }
}

template <typename Tag>
void enter_often_in_three_calls() {
    for (int call = 0; call < 3; call++)
        enters_often<Tag><<<BLOCKS, THREADS>>>(5);
}

/* It has no markers, in a module with a device function that has. */
template <typename Tag>
__global__ void rests() {}

template <typename Tag>
__global__ void spares_block_0() {
    if (blockIdx.x == 0)
        return;
    WCLK_KERNEL();
    WCLK_MARK("entered");
}

/* One launch, and then three replays of a graph that has two. */
template <typename Tag>
void enter_often_in_seven_calls() {
    cudaStream_t stream = nullptr;
    cudaGraph_t graph = nullptr;
    cudaGraphExec_t instance = nullptr;
    CUDA_OK(cudaStreamCreate(&stream));
    enters_often<Tag><<<BLOCKS, THREADS, 0, stream>>>(5);
    CUDA_OK(cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal));
    for (int node = 0; node < 2; node++)
        enters_often<Tag><<<BLOCKS, THREADS, 0, stream>>>(5);
    rests<Tag><<<1, 1, 0, stream>>>();
    CUDA_OK(cudaStreamEndCapture(stream, &graph));
    CUDA_OK(cudaGraphInstantiate(&instance, graph, 0));
    for (int replay = 0; replay < 3; replay++)
        CUDA_OK(cudaGraphLaunch(instance, stream));
    CUDA_OK(cudaStreamSynchronize(stream));
    CUDA_OK(cudaGraphExecDestroy(instance));
    CUDA_OK(cudaGraphDestroy(graph));
}

#endif
