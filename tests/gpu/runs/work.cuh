/* What the workloads of this folder share. */
#ifndef GPU_RUNS_WORK_CUH
#define GPU_RUNS_WORK_CUH

#include "harness/timers.cuh"
#include "harness/workload.h"
#include "runs/sizes.h"

#include <chrono>
#include <warpclock/device.cuh>

template <class Tag>
__global__ void work(unsigned passes) {
    WCLK_KERNEL();
#pragma unroll 1
    for (unsigned i = 0; i < passes; i++) {
        WCLK_SCOPE("pass");
    }
}

template <class Tag>
void queue_work(int launches, unsigned passes, cudaStream_t stream = nullptr) {
    for (int i = 0; i < launches; i++)
        work<Tag><<<BLOCKS, THREADS, 0, stream>>>(passes);
}

/* Ends when the host raises the flag, or after 8 s. */
__device__ inline void await_host(const volatile int *flag) {
    for (const unsigned long long deadline_ns = now_ns() + 8000000000; !*flag && now_ns() < deadline_ns;)
        __nanosleep(1000);
}

inline volatile int *new_flag() {
    void *flag = nullptr;
    CUDA_OK(cudaHostAlloc(&flag, sizeof(int), cudaHostAllocMapped));
    *static_cast<int *>(flag) = 0;
    return static_cast<int *>(flag);
}

inline cudaStream_t new_stream() {
    cudaStream_t stream = nullptr;
    CUDA_OK(cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking));
    return stream;
}

/* Loading a kernel at its first launch would wait for those that are running. */
template <class Kernel>
void preload(Kernel *kernel) {
    cudaFuncAttributes attributes;
    CUDA_OK(cudaFuncGetAttributes(&attributes, kernel));
}

inline double unix_seconds() {
    return std::chrono::duration<double>(std::chrono::system_clock::now().time_since_epoch()).count();
}

#endif
