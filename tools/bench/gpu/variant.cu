// The measured kernels with one kind of marker. CMakeLists.txt defines which, its name and the kernels it is for.
#include "variant.h"

#include <warpclock/device.cuh>
#if defined(BENCH_CLOCKS) || defined(BENCH_BY_HAND)
#include "peers.cuh"
#endif

#include "hopper_gemm/gemm.cuh"
#include "kernels.cuh"

namespace {

constexpr int reverse_blocks = 1 << 16;
constexpr int diffuse_steps = 128;
constexpr int norm_rows = 256;

void launch_hopper_gemm(const bench_data &data) {
    hopper::Problem problem = {};
    check(hopper::plan(&problem, reinterpret_cast<__nv_bfloat16 *>(data.x), reinterpret_cast<__nv_bfloat16 *>(data.y),
                       reinterpret_cast<__nv_bfloat16 *>(data.z), matrix_size));
    constexpr int bytes = hopper::Pipeline<hopper::MAX_STAGES>::SHARED_BYTES;
    check(cudaFuncSetAttribute(hopper::gemm<hopper::MAX_STAGES>, cudaFuncAttributeMaxDynamicSharedMemorySize, bytes));
    hopper::gemm<hopper::MAX_STAGES><<<problem.blocks, hopper::THREADS, bytes>>>(problem);
}

void launch(bench_kernel kernel, const bench_data &data) {
    if (kernel == LONE_WARP)
        fma_loop<<<1, 32>>>(data.z, loop_iterations, data.loop_cycles);
    else if (kernel == FULL_CHIP)
        fma_loop<<<2 * data.sm_count, 1024>>>(data.z, loop_iterations, data.loop_cycles);
    else if (kernel == SAXPY)
        saxpy<<<buffer_bytes / sizeof(float4) / 256, 256>>>(reinterpret_cast<float4 *>(data.x),
                                                            reinterpret_cast<float4 *>(data.z));
    else if (kernel == SGEMM)
        sgemm<<<dim3(matrix_size / tile, matrix_size / tile), 256>>>(data.x, data.y, data.z, matrix_size);
    else if (kernel == REVERSE)
        reverse<<<reverse_blocks, reverse_threads>>>(data.x, data.z);
    else if (kernel == DIFFUSE)
        diffuse<<<diffuse_blocks_per_sm * data.sm_count, diffuse_threads>>>(data.x, data.z, diffuse_steps);
    else if (kernel == RMS_NORM)
        rms_norm<<<norm_rows, norm_threads>>>(reinterpret_cast<float4 *>(data.x), reinterpret_cast<float4 *>(data.y),
                                              reinterpret_cast<float4 *>(data.z));
    else
        launch_hopper_gemm(data);
    check(cudaGetLastError());
}

cudaFuncAttributes attributes(bench_kernel kernel) {
    const void *const functions[BENCH_KERNELS] = {
        (void *)fma_loop, (void *)fma_loop, (void *)saxpy,   (void *)sgemm, (void *)hopper::gemm<hopper::MAX_STAGES>,
        (void *)reverse,  (void *)diffuse,  (void *)rms_norm};
    cudaFuncAttributes found = {};
    check(cudaFuncGetAttributes(&found, functions[kernel]));
    return found;
}

__attribute__((constructor)) void enlist() {
    bench_variants().push_back({BENCH_NAME, BENCH_KERNEL_BITS, launch, attributes});
}

} // namespace
