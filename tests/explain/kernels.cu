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

// Only the branch needs the result, so the arithmetic sinks into it.
extern "C" __global__ void sunk(const float *in, float *out, int n) {
    WCLK_KERNEL();
    float x = in[threadIdx.x];
    {
        WCLK_SCOPE("math");
        x = squares<80>(x);
    }
    WCLK_SCOPE("keep");
    if (threadIdx.x < n)
        out[threadIdx.x * n] = x; // NOLINT(bugprone-implicit-widening-of-multiplication-result)
}

extern "C" __global__ void half_sunk(const float *in, float *out, int n) {
    WCLK_KERNEL();
    float x;
    {
        WCLK_SCOPE("work");
        x = in[threadIdx.x];
        out[threadIdx.x + n] = x;
        x = squares<80>(x);
    }
    WCLK_SCOPE("keep");
    if (threadIdx.x < n)
        out[threadIdx.x] = x;
}

// Most of the loads are first used long after the section's end, but by then the warp has waited for them.
extern "C" __global__ void many_loads(const float *in, float *out, int n) {
    WCLK_KERNEL("a label");
    float row[64];
    const wclk_span fetch = WCLK_BEGIN("fetch");
#pragma unroll
    for (int i = 0; i < 64; i++)
        row[i] = in[threadIdx.x + i * 32];
    WCLK_END(fetch);
    WCLK_SCOPE("sum");
    float sum = 0;
#pragma unroll
    for (const float x : row)
        sum += x;
    out[threadIdx.x + n] = sum;
}

extern "C" __global__ void epilogue(const float *in, float *out, int n) {
    __shared__ float tile[1024];
    WCLK_KERNEL();
    tile[threadIdx.x] = in[threadIdx.x];
    __syncthreads();
    const float x = tile[threadIdx.x ^ 1];
    const wclk_span wait = WCLK_BEGIN("only waits");
    WCLK_END_AFTER(wait, x);
    WCLK_SCOPE("guarded");
    if (threadIdx.x < n) {
#pragma unroll
        for (int i = 0; i < 48; i++)
            out[threadIdx.x + i * 1024] = squares<2>(x + static_cast<float>(i));
    }
}

__device__ __noinline__ float helper(float x) {
    return squares<20>(x);
}

extern "C" __global__ void assorted(const float *in, float *out, int n) {
    WCLK_KERNEL();
    volatile float local[16];
    float x = in[threadIdx.x];
    WCLK_PIN(x);
    {
        WCLK_SCOPE("stack");
        local[n & 15] = x;
        WCLK_MARK("mark", n);
        x = local[threadIdx.x & 15];
        WCLK_PIN(x);
    }
    {
        WCLK_SCOPE("loop");
#pragma unroll 1
        for (int i = 0; i < n; i++)
            x = squares<300>(x);
        WCLK_PIN(x);
    }
    WCLK_SCOPE("call");
    out[threadIdx.x] = helper(x);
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

// A dense switch is a jump through a table.
extern "C" __global__ void chosen(volatile float *out, int n) {
    WCLK_KERNEL();
    WCLK_SCOPE("switch");
    // clang-format off
    switch (n) {
    case 0: out[0] = 1; break;
    case 1: out[1] = out[9]; break;
    case 2: out[2] = 3; out[12] = 4; break;
    case 3: out[3] = out[10] + 2; break;
    case 4: out[4] = 5; break;
    case 5: out[5] = out[11] * 3; break;
    case 6: out[6] = 7; out[13] = 8; break;
    default: break;
    }
    // clang-format on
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
