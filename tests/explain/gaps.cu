// A section is named for what follows its end, and a kernel for what follows its entry: "bare" for markers alone.
#include <warpclock/device.cuh>

extern "C" __global__ void bare_entry(float2 *y, const float2 *x) {
    WCLK_KERNEL();
    __shared__ float2 tile[512];
    {
        WCLK_SCOPE("bare: a section");
        tile[threadIdx.x] = x[blockIdx.x * 512 + threadIdx.x];
    }
    {
        WCLK_SCOPE("bare: an address");
        __syncthreads();
    }
    WCLK_SCOPE("bare: the exit");
    y[blockIdx.x * 512 + threadIdx.x] = tile[511 - threadIdx.x];
}

extern "C" __global__ void work_at_entry(unsigned *x, unsigned steps) {
    WCLK_KERNEL();
    x[threadIdx.x] = 0;
#pragma unroll 1
    for (unsigned i = 0; i < steps; i++) {
        WCLK_SCOPE("bare: a counter");
        __syncthreads();
    }
    { WCLK_SCOPE("work: a barrier"); }
    __syncthreads();
    { WCLK_SCOPE("work: a store"); }
    x[threadIdx.x + 32] = 1;
    { WCLK_SCOPE("work: a short loop"); }
    unsigned state = threadIdx.x;
#pragma unroll 1
    while (state < steps)
        state = state * 5 + 1;
    WCLK_PIN(state);
    { WCLK_SCOPE("work: a spin on the clock"); }
    const long long start = clock64();
    while (clock64() - start < steps)
        continue;
    wclk_span issue = WCLK_BEGIN("work: a wait for its load");
    unsigned loaded = 0;
    asm volatile("ld.volatile.global.u32 %0, [%1];" : "=r"(loaded) : "l"(x + 64) : "memory");
    WCLK_END(issue);
    loaded *= 3;
    WCLK_PIN(loaded);
    WCLK_SCOPE("bare: the last");
    x[threadIdx.x] = loaded + state;
}

// A span that is left open is not recorded, so its work lies in the gap before it.
extern "C" __global__ void bare_then_left_open(unsigned *x, unsigned steps) {
    WCLK_KERNEL();
    { WCLK_SCOPE("work: a section that may not end"); }
    wclk_span open = WCLK_BEGIN("work: a last store");
    if (atomicAdd(x, 1) > steps)
        return;
    WCLK_END(open);
    x[threadIdx.x] = 1;
}

extern "C" __global__ void bare_around_nested() {
    WCLK_KERNEL();
    WCLK_SCOPE("bare: outer");
    __syncthreads();
    WCLK_SCOPE("bare: inner");
    __syncthreads();
}
