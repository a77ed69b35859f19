// Built into several cubins, each with one switch. Nothing here is run.
#include <warpclock/device.cuh>

#ifdef LONGER
constexpr int CYCLES = 9000;
constexpr double FACTOR = 1.000000123456;
#else
constexpr int CYCLES = 1000;
constexpr double FACTOR = 1.000000123457;
#endif

// Moves every marker, constant and variable of the kernels below.
#ifdef SHIFTED
__constant__ int earlier_constants[25];
__device__ int earlier_variable;

__global__ void earlier(int *out) {
    WCLK_KERNEL();
    WCLK_MARK("one");
    WCLK_SCOPE("two");
    *out = earlier_constants[*out] + earlier_variable;
}
#endif

__constant__ int weights[8];
__device__ int total;

static __device__ __forceinline__ void wait_for(long long cycles) {
    const long long end = clock64() + cycles;
    while (clock64() < end) {
    }
}

extern "C" __global__ void steady(int *out) {
    WCLK_KERNEL();
    WCLK_ROLE("worker");
    for (int i = 0; i < out[0]; i++) {
        WCLK_SCOPE("step", i);
        total += weights[3] * weights[i % 8];
    }
    WCLK_MARK("done");
}

template <int Times>
__global__ void waits() {
    WCLK_KERNEL();
    WCLK_SCOPE("wait");
    wait_for((long long)Times * CYCLES);
}

template __global__ void waits<2>();

__global__ void scales(double *values) {
    WCLK_KERNEL();
    values[threadIdx.x] = values[threadIdx.x] * FACTOR + values[0];
}

__device__ __forceinline__ void inlined() {
    WCLK_KERNEL();
    WCLK_MARK("entered");
}

__global__ void holds_inlined() {
    inlined();
    wait_for(CYCLES);
}

__device__ __forceinline__ void inlined_steadily() {
    WCLK_KERNEL();
    WCLK_MARK("entered");
}

__global__ void holds_inlined_steadily() {
    inlined_steadily();
}

__device__ __noinline__ void called() {
    wait_for(CYCLES);
}

__global__ void calls() {
    WCLK_KERNEL();
    called();
}
