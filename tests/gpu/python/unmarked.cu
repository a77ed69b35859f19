/* The extension's other file, for `auto`. */
__global__ void repeat(int *values, int passes) {
    volatile int *value = &values[blockIdx.x * blockDim.x + threadIdx.x];
#pragma unroll 1
    for (int i = 0; i < passes; i++)
        *value = *value + 1;
}

extern "C" int launch_repeat(int *values, unsigned warps, int passes) {
    repeat<<<warps, 32>>>(values, passes);
    return cudaGetLastError();
}
