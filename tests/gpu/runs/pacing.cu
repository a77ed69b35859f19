/* Programs that end well, and that a recorder could slow, stall or lose. */
#include "runs/work.cuh"

#include <algorithm>
#include <unistd.h>

struct growing;
struct growing_queued;
struct flood;
struct beside;
struct gated;
struct green;
struct before_the_loss;
struct losing;
struct after_the_loss;
struct windowed;
struct around_malloc;

template <class Step>
static double longest_seconds(int steps, Step step) {
    double longest = 0;
    for (int i = 0; i < steps; i++) {
        const double start = unix_seconds();
        step();
        longest = std::max(longest, unix_seconds() - start);
    }
    return longest;
}

WORKLOAD(growing_launches_are_kept) {
    for (unsigned passes = FEWEST_PASSES; passes <= MOST_PASSES; passes *= 2)
        for (int i = 0; i < LAUNCHES_A_SIZE; i++) {
            queue_work<growing>(1, passes);
            CUDA_OK(cudaDeviceSynchronize());
        }
}

WORKLOAD(growing_launches_are_kept_when_queued) {
    for (unsigned passes = FEWEST_PASSES; passes <= MOST_PASSES; passes *= 2)
        queue_work<growing_queued>(LAUNCHES_A_SIZE, passes);
}

/* Billions of spans a second, which no host can take. */
WORKLOAD(a_flood_is_held_and_not_lost) {
    for (int i = 0; i < HEAVY_LAUNCHES; i++)
        work<flood><<<FLOOD_BLOCKS, THREADS>>>(FLOOD_PASSES);
}

static __global__ void unmarked_service(const volatile int *flag) {
    await_host(flag);
}

/* The recorder's own start is over before anything is timed. */
template <class Tag>
static void warm_up() {
    preload(unmarked_service);
    queue_work<Tag>(1, HEAVY_PASSES);
    CUDA_OK(cudaDeviceSynchronize());
}

WORKLOAD(no_launch_waits_for_a_service_kernel) {
    volatile int *flag = new_flag();
    cudaStream_t service_stream = new_stream();
    cudaStream_t stream = new_stream();
    warm_up<beside>();
    unmarked_service<<<1, 1, 0, service_stream>>>(flag);
    note("longest launch beside a service", longest_seconds(HEAVY_LAUNCHES - 1, [&] {
             queue_work<beside>(1, HEAVY_PASSES, stream);
             CUDA_OK(cudaStreamSynchronize(stream));
         }));
    note("service was still running", cudaStreamQuery(service_stream) == cudaErrorNotReady);
    (void)cudaGetLastError();
    *flag = 1;
}

/* The flag rises only once the launch call has returned. One stall is enough to tell. */
WORKLOAD(a_kernel_that_awaits_the_host_stalls_no_launch) {
    volatile int *flag = new_flag();
    cudaStream_t stream = new_stream();
    warm_up<gated>();
    double longest = 0;
    for (int round = 1; round < HEAVY_LAUNCHES && longest < 1; round++) {
        *flag = 0;
        unmarked_service<<<1, 1, 0, stream>>>(flag);
        longest = std::max(longest, longest_seconds(1, [&] { queue_work<gated>(1, HEAVY_PASSES, stream); }));
        *flag = 1;
        CUDA_OK(cudaStreamSynchronize(stream));
    }
    note("longest gated launch call", longest);
}

#if CUDA_VERSION >= 12040
static CUgreenCtx new_green_context() {
    int driver_version = 0;
    CUDA_OK(cudaDriverGetVersion(&driver_version));
    if (driver_version < 12040)
        skip("green contexts need a driver for CUDA 12.4");
    CUdevResource all = {};
    CUdevResource share = {};
    CUdevResource rest = {};
    unsigned groups = 1;
    CUdevResourceDesc description = nullptr;
    CUgreenCtx context = nullptr;
    DRIVER_OK(cuDeviceGetDevResource, 0, &all, CU_DEV_RESOURCE_TYPE_SM);
    DRIVER_OK(cuDevSmResourceSplitByCount, &share, &groups, &all, &rest, 0, all.sm.smCount / 4);
    DRIVER_OK(cuDevResourceGenerateDesc, &description, &share, 1);
    DRIVER_OK(cuGreenCtxCreate, &context, description, 0, CU_GREEN_CTX_DEFAULT_STREAM);
    return context;
}

/* The module is first used in the primary context, and again after the green one has gone. */
WORKLOAD(a_green_contexts_launches_are_kept) {
    CUcontext primary = nullptr;
    CUcontext current = nullptr;
    DRIVER_OK(cuCtxGetCurrent, &primary);
    warm_up<green>();
    CUgreenCtx context = new_green_context();
    DRIVER_OK(cuCtxFromGreenCtx, &current, context);
    DRIVER_OK(cuCtxSetCurrent, current);
    queue_work<green>(HEAVY_LAUNCHES, HEAVY_PASSES);
    CUDA_OK(cudaDeviceSynchronize());
    DRIVER_OK(cuCtxSetCurrent, primary);
    DRIVER_OK(cuGreenCtxDestroy, context);
    queue_work<green>(HEAVY_LAUNCHES - 1, HEAVY_PASSES);
}
#else
WORKLOAD(a_green_contexts_launches_are_kept) {
    skip("green contexts need CUDA 12.4");
}
#endif

WORKLOAD(only_the_kernel_that_lost_spans_is_named) {
    work<before_the_loss><<<1, 32>>>(PASSES);
    CUDA_OK(cudaDeviceSynchronize());
    work<losing><<<FLOOD_BLOCKS, THREADS>>>(LOSING_PASSES);
    CUDA_OK(cudaDeviceSynchronize());
    work<after_the_loss><<<1, 32>>>(PASSES);
}

WORKLOAD(a_window_of_launches_stalls_none) {
    const auto launch = [] {
        queue_work<windowed>(1, PASSES);
        CUDA_OK(cudaDeviceSynchronize());
    };
    launch();
    note("longest launch around a window", longest_seconds(3 * LAUNCHES, launch));
}

/* The program budgets with what was free before its first launch, and leaves less than the default arena. */
WORKLOAD(the_arena_gives_memory_back) {
    const size_t spare_bytes = size_t{600} << 20;
    size_t free_bytes = 0;
    size_t total_bytes = 0;
    CUDA_OK(cudaMemGetInfo(&free_bytes, &total_bytes));
    if (free_bytes < 8 * (size_t{1} << 30))
        skip("with under 8 GiB free, the arena may fit beside the program's memory anyway");
    queue_work<around_malloc>(LAUNCHES, PASSES);
    CUDA_OK(cudaDeviceSynchronize());
    void *taken = nullptr;
    CUDA_OK(cudaMalloc(&taken, free_bytes - spare_bytes));
    queue_work<around_malloc>(LAUNCHES, PASSES);
}

__global__ void one_block_works(const unsigned *replay) {
    if (blockIdx.x != *replay)
        return;
    WCLK_KERNEL();
    WCLK_SCOPE("turn");
}

static __global__ void count_replay(unsigned *replay) {
    ++*replay;
}

/* Replays share their grid id, and here no block comes twice to show that a new one has begun. */
WORKLOAD(replays_with_no_block_in_common_are_told_apart) {
    auto *replay = static_cast<unsigned *>(device_zeros(sizeof(unsigned)));
    cudaStream_t stream = new_stream();
    cudaGraph_t graph = nullptr;
    cudaGraphExec_t instance = nullptr;
    CUDA_OK(cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal));
    one_block_works<<<LAUNCHES, 64, 0, stream>>>(replay);
    count_replay<<<1, 1, 0, stream>>>(replay);
    CUDA_OK(cudaStreamEndCapture(stream, &graph));
    CUDA_OK(cudaGraphInstantiate(&instance, graph, 0));
    for (int i = 0; i < LAUNCHES; i++) {
        CUDA_OK(cudaGraphLaunch(instance, stream));
        CUDA_OK(cudaStreamSynchronize(stream));
        usleep(1000);
    }
}
