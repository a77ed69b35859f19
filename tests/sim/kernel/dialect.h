// What nvcc gives a CUDA file, as far as the device headers need it.
#ifndef WCLK_TESTS_SIM_DIALECT_H
#define WCLK_TESTS_SIM_DIALECT_H

#include "driver/device.h"

#include <algorithm>
#include <cmath>
#include <cstring>
#include <driver_types.h>

#define __CUDACC__
#define __CUDACC_RDC__ // all the files of a program are one module
#define __CUDA_ARCH__ 900

// The toolkit's headers have their own for a host compiler.
#undef __host__
#undef __device__
#undef __global__
#undef __constant__
#undef __forceinline__
#define __host__
#define __device__
#define __global__ __attribute__((visibility("default"))) // so that the driver finds its name
#define __constant__ __attribute__((used))                // bank.ld places it
#define __forceinline__ inline

#define threadIdx (sim_warp.thread)
#define blockIdx (sim_warp.place.block)
#define blockDim (sim_warp.place.block_size)
#define gridDim (sim_warp.place.grid_size)

extern "C" __attribute__((visibility("hidden"))) char sim_bank[], sim_bank_end[], sim_texts[], sim_texts_end[];

using std::max;
using std::min;

inline size_t __cvta_generic_to_global(const void *global) {
    return (size_t)global;
}

inline size_t __cvta_generic_to_constant(const void *constant) {
    return (uintptr_t)constant - (uintptr_t)sim_bank;
}

inline long long clock64() {
    return (long long)sim_read_cycles();
}

inline int __clz(int bits) {
    return bits ? __builtin_clz(bits) : 32;
}

inline int __ffs(int bits) {
    return __builtin_ffs(bits);
}

inline int __clzll(long long bits) {
    return bits ? __builtin_clzll(bits) : 64;
}

inline unsigned __umulhi(unsigned a, unsigned b) {
    return (unsigned)((uint64_t)a * b >> 32);
}

inline bool __any_sync(unsigned, bool vote) {
    return vote;
}

// The runtime, for control.cuh.
inline cudaError_t cudaPeekAtLastError() {
    return cudaSuccess;
}

inline cudaError_t cudaGetLastError() {
    return cudaSuccess;
}

namespace sim {
inline sim_image image_around(void *control) {
    return {sim_bank, sim_bank_end, sim_texts, sim_texts_end, control};
}
} // namespace sim

template <class Control>
cudaError_t cudaGetSymbolAddress(void **address, Control &control) {
    const sim_image image = sim::image_around(&control);
    *address = sim_control_of(&image);
    return cudaSuccess;
}

#endif
