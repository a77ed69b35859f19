// Which warp this is, for the markers of WCLK_HISTOGRAM and WCLK_FLIGHT. Not a public interface.
#ifndef WARPCLOCK_DETAIL_IDENTITY_CUH
#define WARPCLOCK_DETAIL_IDENTITY_CUH

#include "ptx.cuh"

namespace wclk_detail {

struct identity {
    wclk_u32 block;
    wclk_u32 thread;
};

WCLK_INLINE_ identity identify() {
    return {blockIdx.x + gridDim.x * (blockIdx.y + gridDim.y * blockIdx.z),
            threadIdx.x + blockDim.x * (threadIdx.y + blockDim.y * threadIdx.z)};
}

WCLK_INLINE_ wclk_u32 kernel_number(wclk_u32 kernel_address) {
    return (read_bank(kernel_address + WCLK_OFFSET_OF_word) >> 16) % WCLK_KERNEL_NUMBERS;
}

} // namespace wclk_detail

#endif
