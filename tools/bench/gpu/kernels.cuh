// The kernels whose slowdown is measured. The file that includes this one decides what their markers are.
#ifndef WCLK_BENCH_KERNELS_CUH
#define WCLK_BENCH_KERNELS_CUH

namespace {

// One span around 32 dependent FMAs, again and again. A lone warp shows a marker's latency, and a full chip the issue
// slots that it takes. The empty asm holds the FMAs in place and makes no instruction.
[[maybe_unused]] __global__ void fma_loop(float *values, int iterations, long long *loop_cycles) {
    WCLK_KERNEL();
    float x = values[threadIdx.x];
    const long long start = clock64();
#pragma unroll 1
    for (int i = 0; i < iterations; i++) {
        wclk_span span = WCLK_BEGIN("32 FMAs");
        asm volatile("" : "+f"(x));
#pragma unroll
        for (int step = 0; step < 32; step++)
            x = fmaf(x, x, 0.25F);
        asm volatile("" : "+f"(x));
        WCLK_END(span);
    }
    if (blockIdx.x == 0 && threadIdx.x == 0)
        *loop_cycles = clock64() - start;
    values[threadIdx.x] = x;
}

// Millions of short warps at the memory's full speed: what counts is a warp's entry, its exit and its bytes.
[[maybe_unused]] __global__ void saxpy(const float4 *x, float4 *y) {
    WCLK_KERNEL();
    const size_t at = (size_t)blockIdx.x * blockDim.x + threadIdx.x;
    wclk_span span = WCLK_BEGIN("saxpy");
    const float4 in = x[at];
    const float4 out = y[at];
    y[at] = make_float4(fmaf(2, in.x, out.x), fmaf(2, in.y, out.y), fmaf(2, in.z, out.z), fmaf(2, in.w, out.w));
    WCLK_END(span);
}

constexpr int tile = 64;
constexpr int depth = 16;

__device__ float4 &four(float &first) {
    return reinterpret_cast<float4 &>(first);
}

// A 64 x 64 tile of C a block, 4 x 4 a thread, three spans a step of 16.
__global__ void __launch_bounds__(256) sgemm(float *a, float *b, float *c, int n) {
    WCLK_KERNEL();
    __shared__ __align__(16) float a_tile[depth][tile + 4];
    __shared__ __align__(16) float b_tile[depth][tile];
    const int thread = (int)threadIdx.x;
    const int row = thread / 16 * 4;
    const int column = thread % 16 * 4;
    const int top = (int)blockIdx.y * tile;
    const int left = (int)blockIdx.x * tile;
    float sums[4][4] = {};
    for (int k = 0; k < n; k += depth) {
        wclk_span load = WCLK_BEGIN("load");
        const int a_row = thread / 4;
        const int a_column = thread % 4 * 4;
        const float4 from_a = four(a[(top + a_row) * n + k + a_column]);
        a_tile[a_column][a_row] = from_a.x;
        a_tile[a_column + 1][a_row] = from_a.y;
        a_tile[a_column + 2][a_row] = from_a.z;
        a_tile[a_column + 3][a_row] = from_a.w;
        four(b_tile[thread / 16][column]) = four(b[(k + thread / 16) * n + left + column]);
        WCLK_END(load);
        wclk_span barrier = WCLK_BEGIN("barrier");
        __syncthreads();
        WCLK_END(barrier);
        wclk_span multiply = WCLK_BEGIN("multiply");
#pragma unroll
        for (int step = 0; step < depth; step++) {
            const float4 u = four(a_tile[step][row]);
            const float4 v = four(b_tile[step][column]);
            const float us[4] = {u.x, u.y, u.z, u.w};
            const float vs[4] = {v.x, v.y, v.z, v.w};
#pragma unroll
            for (int i = 0; i < 16; i++)
                sums[i / 4][i % 4] += us[i / 4] * vs[i % 4];
        }
        WCLK_END(multiply);
        __syncthreads();
    }
    for (int i = 0; i < 4; i++)
        four(c[(top + row + i) * n + left + column]) = make_float4(sums[i][0], sums[i][1], sums[i][2], sums[i][3]);
}

constexpr int reverse_threads = 512;
constexpr int reverse_floats = 2 * reverse_threads;

// A block reverses its floats through shared memory. Its warps are short and meet at a barrier, so each one's entry
// and markers hold up the others.
[[maybe_unused]] __global__ void reverse(const float *in, float *out) {
    WCLK_KERNEL();
    __shared__ float staged[reverse_floats];
    const unsigned first = blockIdx.x * reverse_floats + threadIdx.x;
    wclk_span load = WCLK_BEGIN("load");
    for (unsigned i = 0; i < reverse_floats; i += reverse_threads)
        staged[threadIdx.x + i] = in[first + i];
    WCLK_END(load);
    wclk_span barrier = WCLK_BEGIN("barrier");
    __syncthreads();
    WCLK_END(barrier);
    wclk_span store = WCLK_BEGIN("store");
    for (unsigned i = 0; i < reverse_floats; i += reverse_threads)
        out[first + i] = staged[reverse_floats - 1 - threadIdx.x - i];
    WCLK_END(store);
}

constexpr int diffuse_threads = 256;
constexpr int diffuse_blocks_per_sm = 4; // which leaves a thread 64 registers
constexpr int diffuse_cells = 54;

// Heat spreads round a ring that a warp holds in registers, one span to four sweeps. The plain kernel just fits its
// launch bounds, so what the markers keep in registers is spilled.
[[maybe_unused]] __global__ void __launch_bounds__(diffuse_threads, diffuse_blocks_per_sm)
    diffuse(const float *in, float *out, int steps) {
    WCLK_KERNEL();
    const unsigned first = blockIdx.x * diffuse_threads * diffuse_cells + threadIdx.x;
    float cells[diffuse_cells];
#pragma unroll
    for (int i = 0; i < diffuse_cells; i++)
        cells[i] = in[first + i * diffuse_threads];
#pragma unroll 1
    for (int step = 0; step < steps; step++) {
        wclk_span span = WCLK_BEGIN("sweeps");
#pragma unroll 1
        for (int sweep = 0; sweep < 4; sweep++) {
            float left = __shfl_sync(~0U, cells[diffuse_cells - 1], (int)threadIdx.x + 31);
            const float beyond = __shfl_sync(~0U, cells[0], (int)threadIdx.x + 1);
#pragma unroll
            for (int i = 0; i < diffuse_cells; i++) {
                const float right = i + 1 < diffuse_cells ? cells[i + 1] : beyond;
                left = cells[i] = 0.25F * (fmaf(2, cells[i], left) + right);
            }
        }
        WCLK_END(span);
    }
#pragma unroll
    for (int i = 0; i < diffuse_cells; i++)
        out[first + i * diffuse_threads] = cells[i];
}

constexpr int norm_threads = 256;

// A row a block, four floats a thread. It is over in a few microseconds, so the latency of a warp's entry and exit
// adds to the launch's time.
[[maybe_unused]] __global__ void rms_norm(const float4 *in, const float4 *weights, float4 *out) {
    WCLK_KERNEL();
    __shared__ float warp_sums[norm_threads / 32];
    const unsigned at = blockIdx.x * norm_threads + threadIdx.x;
    wclk_span load = WCLK_BEGIN("load");
    const float4 x = in[at];
    float squares = x.x * x.x + x.y * x.y + x.z * x.z + x.w * x.w;
    for (int distance = 16; distance > 0; distance /= 2)
        squares += __shfl_xor_sync(~0U, squares, distance);
    if (threadIdx.x % 32 == 0)
        warp_sums[threadIdx.x / 32] = squares;
    WCLK_END(load);
    wclk_span barrier = WCLK_BEGIN("barrier");
    __syncthreads();
    WCLK_END(barrier);
    wclk_span scale = WCLK_BEGIN("scale");
    float total = 0;
    for (const float sum : warp_sums)
        total += sum;
    const float factor = rsqrtf(total / (4 * norm_threads) + 1e-6F);
    const float4 w = weights[threadIdx.x];
    out[at] = make_float4(factor * x.x * w.x, factor * x.y * w.y, factor * x.z * w.z, factor * x.w * w.w);
    WCLK_END(scale);
}

} // namespace

#endif
