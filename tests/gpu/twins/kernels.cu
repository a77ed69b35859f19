// A program with no markers, but one under WITH_MARKERS. It prints a hash of what each kernel computes.
#include <cooperative_groups.h>
#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <unistd.h>
#ifdef WITH_MARKERS
#include <warpclock/device.cuh>
#endif

enum { BLOCKS = 8, THREADS = 128, PASSES = 10, VALUES = 1 << 14 };

__device__ __forceinline__ float swap_with_neighbour(float x, float *shared) {
    shared[threadIdx.x] = x;
    __syncthreads();
    return shared[(threadIdx.x + 32) % THREADS];
}

template <int Copy>
__global__ void passes(float *values, int count) {
    __shared__ float shared[2][THREADS];
    float x = values[blockIdx.x * THREADS + threadIdx.x];
#pragma unroll 1
    for (int i = 0; i < count; i++) {              // the loop
        x = swap_with_neighbour(x, shared[i % 2]); // the swap
        x = fmaf(x, 0.75F, Copy);
    }
    values[blockIdx.x * THREADS + threadIdx.x] = x;
}

__global__ void returns_early(float *values) {
    __shared__ float shared[THREADS];
    if (threadIdx.x % 32 % 3 == 0)
        return;
    values[threadIdx.x] = swap_with_neighbour(values[threadIdx.x], shared);
}

// nvcc leaves it to ptxas to fuse these, across the barrier. The result is the product's rounding error, or else 0.
__global__ void fuses(float *values) {
    const float x = values[threadIdx.x];
    const float square = x * x;
    const float rounded = __fmul_rn(x, fabsf(x));
    __syncthreads();
    values[THREADS + threadIdx.x] = square - rounded;
}

__device__ unsigned tally[2];
__constant__ float scale;

__global__ void uses_variables(float *values) {
    atomicAdd(&tally[1], tally[0]);
    values[threadIdx.x] = sinf(1e9F * (float)threadIdx.x);
    if (threadIdx.x == 0)
        printf("the device reads %u\n", tally[0]);
}

__global__ void uses_constant(float *values) {
    values[threadIdx.x] *= scale;
}

__device__ __noinline__ float halved(float x) {
    return x / 2;
}
__device__ float (*chosen)(float) = halved;

__global__ void calls_directly(float *values) {
    values[threadIdx.x] = halved(values[threadIdx.x]);
}

__global__ void calls_by_pointer(float *values) {
    values[threadIdx.x] = chosen(values[threadIdx.x]);
}

__global__ void takes_shared_memory(float *values, unsigned bytes) {
    extern __shared__ float dynamic[];
    const size_t count = bytes / sizeof(float);
    values[threadIdx.x] = swap_with_neighbour(values[threadIdx.x], dynamic + count - THREADS);
}

// It fills the GPU, so it cannot be launched with any more registers.
__global__ void cooperates(float *values, int count) {
    float x[12];
    for (int j = 0; j < 12; j++)
        x[j] = values[j * 1024 + threadIdx.x];
#pragma unroll 1
    for (int i = 0; i < count; i++)
        for (int j = 0; j < 12; j++)
            x[j] = fmaf(x[j], 0.5F, x[(j + 1) % 12]);
    cooperative_groups::this_grid().sync();
    for (int j = 0; j < 12 && blockIdx.x == 0; j++)
        values[j * 1024 + threadIdx.x] = x[j];
}

__global__ void in_clusters(float *values) {
#if __CUDA_ARCH__ >= 900
    unsigned rank = 0;
    asm volatile("barrier.cluster.arrive; barrier.cluster.wait; mov.u32 %0, %%cluster_ctarank;" : "=r"(rank)::"memory");
    values[blockIdx.x] = (float)rank;
#else
    values[blockIdx.x] = 0;
#endif
}

#ifdef WITH_MARKERS
__global__ void marked(float *values) {
    WCLK_KERNEL();
    WCLK_SCOPE("by hand");
    values[threadIdx.x] += 1;
}
#endif

__global__ void awaits_flag(volatile float *flag) {
    const long long deadline = clock64() + 20000000000LL;
    while (flag[0] != -1 && clock64() < deadline)
        __nanosleep(10000);
    flag[1] = flag[0];
}

__global__ void sets_flag(volatile float *flag) {
    flag[0] = -1;
}

__device__ __forceinline__ void iterate(float *values, int count) {
    float x = values[blockIdx.x * THREADS + threadIdx.x];
#pragma unroll 1
    for (int i = 0; i < count; i++)
        x = fmaf(fmaf(x, 0.75F, 1), 0.5F, x * 0.125F);
    values[blockIdx.x * THREADS + threadIdx.x] = x;
}

template <int Copy>
__global__ void by_parameter(float *values, int count) {
    iterate(values, count);
}

template <int Copy>
__global__ void by_memory(float *values, const int *count) {
    iterate(values, *count);
}

__global__ void without_first_lane(float *values, int count) {
    if (threadIdx.x % 32 != 0)
        iterate(values, count);
}

static float *values;
static float on_host[VALUES];

static void check(cudaError_t error) {
    if (error != cudaSuccess) {
        (void)fprintf(stderr, "%s\n", cudaGetErrorString(error));
        exit(error == cudaErrorNoDevice || error == cudaErrorInsufficientDriver ? 77 : 1);
    }
}

static void start() {
    for (int i = 0; i < VALUES; i++)
        on_host[i] = (float)i / 7;
    check(cudaMalloc(&values, sizeof on_host));
    check(cudaMemcpy(values, on_host, sizeof on_host, cudaMemcpyHostToDevice));
}

static void show(const char *step) {
    check(cudaGetLastError());
    check(cudaDeviceSynchronize());
    check(cudaMemcpy(on_host, values, sizeof on_host, cudaMemcpyDeviceToHost));
    uint32_t hash = 0;
    constexpr size_t bytes = sizeof on_host;
    for (size_t i = 0; i < bytes; i++)
        hash = hash * 31 + reinterpret_cast<const unsigned char *>(on_host)[i];
    printf("%s %08x\n", step, hash);
}

static void run_plain_launches() {
    for (int i = 0; i < 3; i++)
        passes<0><<<BLOCKS, THREADS>>>(values, PASSES);
    show("passes");
    passes<0><<<BLOCKS, 2048>>>(values, PASSES);
    printf("too many threads: %s\n", cudaGetErrorName(cudaGetLastError()));
    returns_early<<<1, THREADS>>>(values);
    fuses<<<1, THREADS>>>(values);
    calls_directly<<<1, THREADS>>>(values);
    calls_by_pointer<<<1, THREADS>>>(values);
#ifdef WITH_MARKERS
    marked<<<1, THREADS>>>(values);
#endif
    show("returns and calls");
    for (const unsigned bytes : {1024U, 60U << 10}) {
        check(cudaFuncSetAttribute(takes_shared_memory, cudaFuncAttributeMaxDynamicSharedMemorySize, (int)bytes));
        takes_shared_memory<<<1, THREADS, bytes>>>(values, bytes);
    }
    show("shared memory");
}

static void run_with_variables() {
    unsigned counts[2] = {};
    for (const unsigned step : {3U, 5U}) {
        const float factor = (float)step;
        check(cudaMemcpyToSymbol(tally, &step, sizeof step));
        check(cudaMemcpyToSymbol(scale, &factor, sizeof factor));
        uses_variables<<<1, THREADS>>>(values);
        uses_constant<<<1, THREADS>>>(values);
        show("variables");
    }
    check(cudaMemcpyFromSymbol(counts, tally, sizeof counts));
    printf("tally %u\n", counts[1]);
}

static void run_together() {
    int blocks = 0;
    int count = PASSES;
    void *arguments[] = {(void *)&values, &count};
    cudaDeviceProp device;
    check(cudaGetDeviceProperties(&device, 0));
    check(cudaOccupancyMaxActiveBlocksPerMultiprocessor(&blocks, cooperates, 1024, 0));
    check(cudaLaunchCooperativeKernel((void *)cooperates, blocks * device.multiProcessorCount, 1024, arguments));
    printf("blocks %d\n", blocks);
    cudaLaunchAttribute cluster = {};
    cluster.id = cudaLaunchAttributeClusterDimension;
    cluster.val.clusterDim = {2, 1, 1};
    const cudaLaunchConfig_t config = {BLOCKS, 32, 0, nullptr, &cluster, device.major >= 9};
    check(cudaLaunchKernelEx(&config, in_clusters, values));
    show("together");
}

static void replay(cudaGraph_t graph, cudaStream_t stream) {
    cudaGraphExec_t executable = nullptr;
    check(cudaGraphInstantiate(&executable, graph));
    for (int i = 0; i < 3; i++)
        check(cudaGraphLaunch(executable, stream));
    show("graph");
}

static void run_graphs() {
    cudaStream_t stream = nullptr;
    cudaGraph_t graph = nullptr;
    cudaGraphNode_t node = nullptr;
    size_t nodes = 1;
    cudaKernelNodeParams parameters = {};
    check(cudaStreamCreate(&stream));
    check(cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal));
    passes<1><<<BLOCKS, THREADS, 0, stream>>>(values, PASSES);
    check(cudaStreamEndCapture(stream, &graph));
    replay(graph, stream);
    check(cudaGraphGetNodes(graph, &node, &nodes));
    const cudaError_t error = cudaGraphKernelNodeGetParams(node, &parameters);
    printf("the node: %s, %s\n", cudaGetErrorName(error), parameters.func == (void *)passes<1> ? "its own" : "another");
    (void)cudaGetLastError();

    int count = PASSES;
    void *arguments[] = {(void *)&values, &count};
    parameters = {(void *)passes<2>, BLOCKS, THREADS, 0, arguments, nullptr};
    check(cudaGraphCreate(&graph, 0));
    check(cudaGraphAddKernelNode(&node, graph, nullptr, 0, &parameters));
    replay(graph, stream);
}

// Both are loaded first, as CUDA asks of kernels that wait for each other.
static void run_side_by_side() {
    cudaStream_t streams[2];
    cudaFuncAttributes attributes;
    for (cudaStream_t &stream : streams)
        check(cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking));
    check(cudaFuncGetAttributes(&attributes, sets_flag));
    awaits_flag<<<1, 1, 0, streams[0]>>>(values);
    sets_flag<<<1, 1, 0, streams[1]>>>(values);
    show("side by side");
    printf("the flag: %g\n", on_host[1]);
}

// The pause lets the recorder see the first launch. Its first pass of all takes longer.
template <class Launch>
static void repeat(int launches, Launch launch, unsigned pause_us = 200000) {
    for (int i = 0; i < launches; i++) {
        launch(i);
        if (i == 0) {
            check(cudaDeviceSynchronize());
            usleep(pause_us);
        }
    }
    show("repeats");
}

// LONG passes are more than a lean warp can keep.
static void run_repeats() {
    enum { SHORT = 200, LONG = 5000 };
    const int on_host_counts[] = {SHORT, LONG};
    int *counts = nullptr;
    check(cudaMalloc(&counts, sizeof on_host_counts));
    check(cudaMemcpy(counts, on_host_counts, sizeof on_host_counts, cudaMemcpyHostToDevice));
    repeat(
        60, [](int) { by_parameter<0><<<BLOCKS, THREADS>>>(values, SHORT); }, 900000);
    repeat(6, [](int i) { by_parameter<1><<<BLOCKS, THREADS>>>(values, i == 3 || i == 4 ? LONG : SHORT); });
    repeat(6, [=](int i) { by_memory<0><<<BLOCKS, THREADS>>>(values, counts + (i == 5)); });
    repeat(60, [=](int i) { by_memory<1><<<BLOCKS, THREADS>>>(values, counts + i % 2); });
    repeat(6, [](int) { without_first_lane<<<BLOCKS, THREADS>>>(values, SHORT); });
}

int main(int count, char **arguments) {
    start();
    if (count > 1 && strcmp(arguments[1], "side_by_side") == 0) {
        run_side_by_side();
        return 0;
    }
    if (count > 1 && strcmp(arguments[1], "repeats") == 0) {
        run_repeats();
        return 0;
    }
    run_plain_launches();
    run_with_variables();
    run_together();
    run_graphs();
    if (count > 1 && strcmp(arguments[1], "reset") == 0) {
        check(cudaDeviceReset());
        start();
        run_plain_launches();
    }
    return 0;
}
