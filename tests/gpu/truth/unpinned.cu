/* Work whose result is used only in a later section stays in its own, with no pin. */
#include "harness/workload.h"
#include "truth/sizes.h"

#include <warpclock/device.cuh>

template <int N>
__device__ __forceinline__ float iterate(float x) {
#pragma unroll
    for (int i = 0; i < N; i++)
        x = fmaf(x, x, 0.2F);
    return x;
}

__global__ void unpinned(float *results) {
    WCLK_KERNEL();
    float x = static_cast<float>(threadIdx.x) / 1024;
    {
        WCLK_SCOPE("long");
        x = iterate<UNPINNED_CHAIN>(x);
    }
    {
        WCLK_SCOPE("short");
        x = iterate<16>(x);
    }
    WCLK_SCOPE("store");
    results[threadIdx.x] = x;
}

WORKLOAD(unpinned_chain_stays_in_its_section) {
    auto *results = static_cast<float *>(device_zeros(32 * sizeof(float)));
    for (int round = 0; round < ROUNDS; round++)
        unpinned<<<1, 32>>>(results);
}
