/* Kernels of which each including file gets a copy. */
#ifndef GPU_IDENTITY_TWICE_CUH
#define GPU_IDENTITY_TWICE_CUH

#include "wait.cuh"

static __global__ void alike() {
    WCLK_KERNEL();
    WCLK_SCOPE("wait");
    wait_for<SHORT_CYCLES>();
}

static __global__ void unlike() {
    WCLK_KERNEL();
    WCLK_SCOPE("wait");
    wait_for<OWN_CYCLES>();
}

void launch_second_files_alike();
void launch_second_files_unlike();

#endif
