// Kernels that markers disturb in different ways. It prints what CUDA itself says of each.
#include <algorithm>
#include <cstdio>
#include <warpclock/device.cuh>
#ifdef WITH_API
#include <warpclock/warpclock.h>
#endif

enum { THREADS = 128, BLOCKS = 128, WIDTH = THREADS * BLOCKS, ROWS = 1024, CALLS = 9, HOPS = 256, LIVE_VALUES = 96 };

namespace {

// A marker in the loop ends its unrolling, and with that the overlap of its loads.
__global__ void inner_loop(float *x) {
    WCLK_KERNEL();
    const float *column = x + (size_t)blockIdx.x * THREADS + threadIdx.x;
    float sum = 0;
    for (size_t row = 0; row < ROWS; row++) {
        WCLK_SCOPE("row");
        sum += __ldg(column + row * WIDTH);
    }
    x[threadIdx.x] = sum;
}

__global__ void outer_loop(float *x) {
    WCLK_KERNEL();
    WCLK_SCOPE("all");
    float value = x[threadIdx.x];
    for (int i = 0; i < 400000; i++)
        value = fmaf(value, value, 0.125F);
    x[threadIdx.x] = value;
}

struct shuffle {
    __device__ void operator()(float *x) const {
        WCLK_KERNEL();
        WCLK_SCOPE("stack");
        volatile float stack[16] = {};
        stack[threadIdx.x % 16] = x[0];
        x[threadIdx.x] = stack[blockIdx.x % 16];
    }
};

// No name tells which instance of `entry` holds which of these.
template <int Words>
struct sized {
    __device__ void operator()(float *x) const {
        WCLK_KERNEL();
        WCLK_SCOPE("stack");
        volatile float stack[Words] = {};
        stack[threadIdx.x % Words] = x[0];
        x[threadIdx.x] = stack[blockIdx.x % Words];
    }
};

template <class Functor>
__global__ void entry(float *x) {
    Functor()(x);
}

__global__ void unmarked_neighbour(float *x) {
    x[threadIdx.x] = 0;
}

// Each load's latency hides the markers that follow it.
template <bool HasInner>
__global__ void chase(float *x) {
    WCLK_KERNEL();
    unsigned at = 0;
    wclk_span loop = WCLK_BEGIN("chase");
#pragma unroll 1
    for (int i = 0; i < HOPS; i++) {
        unsigned next = 0;
        asm volatile("ld.global.cg.u32 %0, [%1];" : "=r"(next) : "l"(x + WIDTH + at) : "memory");
        if (HasInner)
            WCLK_SCOPE("empty");
        at = next;
    }
    WCLK_END_AFTER(loop, at);
    x[0] = (float)at;
}

// Short warps on a full GPU, where markers cost far more than on an idle SM.
__global__ void all_in_sections(float *x) {
    WCLK_KERNEL();
    __shared__ float tile[512];
    {
        WCLK_SCOPE("load");
        tile[threadIdx.x] = x[blockIdx.x * 512 + threadIdx.x];
    }
    {
        WCLK_SCOPE("barrier");
        __syncthreads();
    }
    WCLK_SCOPE("store");
    x[blockIdx.x * 512 + threadIdx.x] = tile[511 - threadIdx.x];
}

__device__ __forceinline__ void takes_the_slot() {
    WCLK_KERNEL();
}

// The first lane has the last span, and the others work on for far longer.
template <bool by_ptx_exit, bool is_nested>
__global__ void outlasted(float *x) {
    WCLK_KERNEL();
    if (is_nested)
        takes_the_slot();
    if (threadIdx.x != 0) {
        for (const long long start = clock64(); clock64() - start < 1000000;) {
        }
        if (by_ptx_exit)
            asm volatile("exit;");
        return;
    }
    WCLK_SCOPE("store");
    x[0] = 1;
}

__global__ void without_blocks() {
    WCLK_KERNEL();
}

__global__ void too_wide(float *x) {
    WCLK_KERNEL();
    float values[LIVE_VALUES];
#pragma unroll
    for (int i = 0; i < LIVE_VALUES; i++)
        values[i] = x[threadIdx.x + i];
    for (unsigned step = 0; step < gridDim.x; step++) {
        WCLK_SCOPE("step");
#pragma unroll
        for (float &value : values)
            value = fmaf(value, value, 0.125F);
    }
#pragma unroll
    for (int i = 0; i < LIVE_VALUES; i++)
        x[threadIdx.x + i] = values[i];
}

// The launches queue up, since on an idle stream events would time the launch call too.
void run(const char *name, void (*kernel)(float *), int blocks, int threads, float *x, int calls) {
    cudaEvent_t events[2 * CALLS];
    float ms[CALLS];
    for (size_t i = 0; i < (size_t)calls; i++) {
        cudaEventCreate(&events[2 * i]);
        cudaEventCreate(&events[2 * i + 1]);
        cudaEventRecord(events[2 * i]);
        kernel<<<blocks, threads>>>(x);
        cudaEventRecord(events[2 * i + 1]);
    }
    cudaDeviceSynchronize();
    for (size_t i = 0; i < (size_t)calls; i++)
        cudaEventElapsedTime(&ms[i], events[2 * i], events[2 * i + 1]);
    std::sort(ms, ms + calls);
    cudaFuncAttributes about = {};
    int blocks_per_sm = 0;
    cudaFuncGetAttributes(&about, kernel);
    cudaOccupancyMaxActiveBlocksPerMultiprocessor(&blocks_per_sm, kernel, threads, 0);
    std::printf("%s %.0f %d %zu %d\n", name, ms[calls / 2] * 1e6, about.numRegs, about.localSizeBytes, blocks_per_sm);
}

} // namespace

// With any argument it runs one kernel, for -G makes the others slow.
int main(int count, char **) {
    float *x = nullptr;
    if (cudaMalloc(&x, sizeof(float) * WIDTH * ROWS) != cudaSuccess)
        return 77;
    cudaMemset(x, 0, sizeof(float) * WIDTH * ROWS);
#ifdef WITH_API
    wclk_recorder *recorder = nullptr;
    if (wclk_recorder_open(&recorder, nullptr) != WCLK_OK)
        return 1;
#endif
    unmarked_neighbour<<<1, THREADS>>>(x);
    run("shuffle::operator()", entry<shuffle>, BLOCKS, THREADS, x, 1);
    if (count == 1) {
#ifndef WITH_API
        entry<sized<8>><<<1, THREADS>>>(x);
        run("sized<32>::operator()", entry<sized<32>>, 1, THREADS, x, 1);
        run("sized<8>::operator()", entry<sized<8>>, 1, THREADS, x, 1);
#endif
        run("inner_loop", inner_loop, BLOCKS, THREADS, x, CALLS);
        run("outer_loop", outer_loop, BLOCKS, THREADS, x, CALLS);
        run("chase<false>", chase<false>, 1, 32, x, CALLS);
        run("chase<true>", chase<true>, 1, 32, x, CALLS);
        run("all_in_sections", all_in_sections, 4096, 512, x, 1);
        outlasted<false, false><<<1, 32>>>(x);
        outlasted<true, false><<<1, 32>>>(x);
        outlasted<false, true><<<1, 32>>>(x);
        outlasted<true, true><<<1, 32>>>(x);
        too_wide<<<1, 1024>>>(x);
        without_blocks<<<0, THREADS>>>();
    }
#ifdef WITH_API
    return wclk_recorder_close(recorder) != WCLK_OK;
#else
    return cudaDeviceSynchronize() != cudaSuccess;
#endif
}
