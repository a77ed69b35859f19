/* Sections whose work the compilers would like to move. machine_code.py reads what lies between their clock reads. */
#include <warpclock/device.cuh>

template <int Length>
__device__ __forceinline__ float chain(float x) {
#pragma unroll
    for (int step = 0; step < Length; step++)
        x = fmaf(x, x, 0.25F);
    return x;
}

// Nothing needs a result before the last section, so the work would sink past any branch that the compiler sees.
__global__ void unpinned(float *values) {
    WCLK_KERNEL();
    wclk_span first = WCLK_BEGIN("first");
    float x = chain<512>(static_cast<float>(threadIdx.x));
    WCLK_END(first);
    wclk_span second = WCLK_BEGIN("second");
    x = chain<16>(x);
    WCLK_END(second);
    WCLK_SCOPE("store");
    values[threadIdx.x] = x;
}

// Only one branch needs the result, and would draw the work in.
__global__ void pinned_const(float *values) {
    WCLK_KERNEL();
    wclk_span span = WCLK_BEGIN("chain");
    const float x = chain<64>(static_cast<float>(threadIdx.x));
    WCLK_PIN(x);
    WCLK_END(span);
    if (blockIdx.x == 0)
        values[threadIdx.x] = x;
}

__global__ void short_warps(float *values) {
    WCLK_KERNEL();
    __shared__ float staged[256];
    wclk_span load = WCLK_BEGIN("load");
    staged[threadIdx.x] = values[blockIdx.x * 256 + threadIdx.x];
    WCLK_END(load);
    __syncthreads();
    WCLK_SCOPE("store");
    values[blockIdx.x * 256 + threadIdx.x] = staged[255 - threadIdx.x];
}

__global__ void every_marker(unsigned *out) {
    WCLK_KERNEL();
    WCLK_ROLE("role");
    WCLK_MARK("mark", threadIdx.x);
    wclk_span span = WCLK_BEGIN("span");
    const unsigned x = out[threadIdx.x];
    WCLK_VALUE(span, x);
    WCLK_END_AFTER(span, x);
    WCLK_SCOPE("scope");
    out[threadIdx.x] = x + 1;
}
