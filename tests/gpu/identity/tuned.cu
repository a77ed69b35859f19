/* Built twice by NVRTC, as an autotuner would. */
#include "wait.cuh"

#ifndef OWN_CYCLES
#define OWN_CYCLES SHORT_CYCLES
#endif

extern "C" __global__ void tuned() {
    WCLK_KERNEL("tuned label");
    WCLK_SCOPE("wait");
    wait_for<OWN_CYCLES>();
}
