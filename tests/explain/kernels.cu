// Sections that hold what their source suggests, and sections that do not.
#include <warpclock/device.cuh>

template <int N>
__device__ __forceinline__ float squares(float x) {
#pragma unroll
    for (int i = 0; i < N; i++)
        x = fmaf(x, x, 0.25f);
    return x;
}

extern "C" __global__ void hasty(const float *in, float *out, int n) {
    WCLK_KERNEL();
    const wclk_span fetch = WCLK_BEGIN("fetch");
    const float a = in[threadIdx.x];
    const float b = in[threadIdx.x + n];
    WCLK_END(fetch);
    WCLK_SCOPE("keep");
    out[threadIdx.x] = a * b;
}

extern "C" __global__ void awaited(const float *in, float *out, int n) {
    WCLK_KERNEL();
    WCLK_SCOPE("all");
    const wclk_span fetch = WCLK_BEGIN("fetch");
    float a = in[threadIdx.x];
    const float b = in[threadIdx.x + n];
    WCLK_END_AFTER(fetch, a, b);
    {
        WCLK_SCOPE("math", n);
        WCLK_PIN(a);
        a = squares<40>(a);
        WCLK_PIN(a);
    }
    out[threadIdx.x] = a * b;
}

extern "C" __global__ void pipelined(const float *in, float *out, int n) {
    WCLK_KERNEL();
    float now = in[threadIdx.x];
#pragma unroll 1
    for (int i = 1; i < n; i++) {
        const wclk_span prefetch = WCLK_BEGIN("prefetch");
        const float next = in[i * n + threadIdx.x];
        WCLK_END(prefetch);
        WCLK_SCOPE("math");
        WCLK_PIN(now);
        out[i * n + threadIdx.x] = squares<40>(now);
        now = next;
    }
}

// Nothing needs the result before the section that stores it.
extern "C" __global__ void sunk(const float *in, float *out, int n) {
    WCLK_KERNEL();
    float x = in[threadIdx.x];
    {
        WCLK_SCOPE("math");
        x = squares<40>(x);
    }
    WCLK_SCOPE("keep");
    if (threadIdx.x < n)
        out[threadIdx.x * n] = x;
}

extern "C" __global__ void unrolled(volatile float *out) {
    WCLK_KERNEL();
#pragma unroll
    for (int i = 0; i < 3; i++) {
        WCLK_SCOPE("store");
        out[i] = 1;
    }
    WCLK_SCOPE("nothing");
}

#ifdef __CUDA_ARCH_FEAT_SM90_ALL
__device__ __forceinline__ void multiply(float (&sum)[4], unsigned long long tile) {
    asm volatile("wgmma.fence.sync.aligned;"
                 "wgmma.mma_async.sync.aligned.m64n8k16.f32.f16.f16 {%0, %1, %2, %3}, %4, %4, 1, 1, 1, 0, 0;"
                 : "+f"(sum[0]), "+f"(sum[1]), "+f"(sum[2]), "+f"(sum[3])
                 : "l"(tile)
                 : "memory");
}

extern "C" __global__ void tensor(float *out, unsigned long long tile) {
    WCLK_KERNEL();
    float sum[4] = {};
    {
        WCLK_SCOPE("whole");
        multiply(sum, tile);
        asm volatile("wgmma.commit_group.sync.aligned;" ::: "memory");
    }
    {
        WCLK_SCOPE("split");
        multiply(sum, tile + 2);
    }
    asm volatile("wgmma.commit_group.sync.aligned; wgmma.wait_group.sync.aligned 0;"
                 : "+f"(sum[0]), "+f"(sum[1]), "+f"(sum[2]), "+f"(sum[3])::"memory");
    out[threadIdx.x] = sum[0] + sum[1] + sum[2] + sum[3];
}
#endif
