/* Each switch's file instantiates this with a tag of its own. */
#ifndef GPU_LANES_KERNEL_CUH
#define GPU_LANES_KERNEL_CUH

#include "device/threads.cuh"

/* The barrier never opens if a marker waits for lanes that do not come. */
template <typename Tag>
__global__ void some_lanes() {
    WCLK_KERNEL();
    wclk_span first = WCLK_BEGIN("first lane's value");
    if (lane_id() == 0)
        WCLK_VALUE(first, 7);
    __syncwarp();
    WCLK_END(first);

    wclk_span mixed = WCLK_BEGIN("two values");
    if (lane_id() < 2)
        WCLK_VALUE(mixed, lane_id());
    __syncwarp();
    WCLK_END(mixed);

    wclk_span lower = {};
    wclk_span upper = {};
    if (lane_id() < 16)
        lower = WCLK_BEGIN("lower half");
    else
        upper = WCLK_BEGIN("upper half");
    WCLK_VALUE(lower, 8);
    WCLK_VALUE(upper, 9);
    __syncwarp();
    WCLK_END(lower);
    WCLK_END(upper);
    __syncthreads();
    WCLK_MARK("together");
}

#endif
