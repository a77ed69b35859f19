#ifndef GPU_IDENTITY_WAIT_CUH
#define GPU_IDENTITY_WAIT_CUH

#include "sizes.h"

#include <warpclock/device.cuh>

template <int Cycles>
__device__ __forceinline__ void wait_for() {
    const long long end = clock64() + Cycles;
    while (clock64() < end) {
    }
}

#endif
