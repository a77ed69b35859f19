// One build of the measured kernels. variant.cu is compiled once for each, and adds it to the list.
#ifndef WCLK_BENCH_VARIANT_H
#define WCLK_BENCH_VARIANT_H

#include <cstdio>
#include <cstdlib>
#include <cuda_runtime.h>
#include <vector>

enum bench_kernel { LONE_WARP, FULL_CHIP, SAXPY, SGEMM, HOPPER_GEMM, REVERSE, DIFFUSE, RMS_NORM, BENCH_KERNELS };

constexpr int loop_iterations = 2000;
constexpr int matrix_size = 4096;
constexpr size_t buffer_bytes = size_t{1} << 30;

struct bench_data {
    float *x;
    float *y;
    float *z;
    long long *loop_cycles;
    int sm_count;
};

struct bench_variant {
    const char *name;
    unsigned kernels; // a bit for each that it is measured on
    void (*launch)(bench_kernel kernel, const bench_data &data);
    cudaFuncAttributes (*attributes)(bench_kernel kernel);
};

std::vector<bench_variant> &bench_variants();

inline void check(cudaError_t error) {
    if (error == cudaSuccess)
        return;
    fprintf(stderr, "CUDA: %s\n", cudaGetErrorString(error));
    exit(error == cudaErrorNoDevice || error == cudaErrorInsufficientDriver ? 77 : 1);
}

#endif
