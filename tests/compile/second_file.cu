/* Linked with every_macro.cu. */
#include <warpclock/device.cuh>

__device__ __noinline__ void helper(wclk_ctx ctx, int only_for_markers) {
    WCLK_USE(ctx);
    WCLK_MARK("helper", only_for_markers);
}

__global__ void second_kernel() {
    WCLK_KERNEL();
    helper(WCLK_CTX(), 1);
}
