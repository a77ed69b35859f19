/* What the cases load, as Python would an extension. It does not link libwarpclock. */
#include <warpclock/device.cuh>

__global__ void increment(int *values) {
    WCLK_KERNEL();
    WCLK_SCOPE("add");
    values[blockIdx.x * blockDim.x + threadIdx.x]++;
}

extern "C" int launch_increment(int *values, unsigned warps, cudaStream_t stream) {
    increment<<<warps, 32, 0, stream>>>(values);
    return cudaGetLastError();
}
