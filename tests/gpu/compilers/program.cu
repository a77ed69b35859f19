// Two files with a kernel each. With a path as its argument, the program records itself through the host API.
#include <cstdio>
#include <warpclock/device.cuh>
#include <warpclock/warpclock.h>

void launch_from_second_file(float *values);

__global__ void twice(float *values) {
    WCLK_KERNEL();
    wclk_span load = WCLK_BEGIN("load");
    float value = values[threadIdx.x];
    WCLK_END_AFTER(load, value);
    WCLK_SCOPE("store");
    values[threadIdx.x] = 2 * value;
}

static int fail(const char *message) {
    (void)std::fprintf(stderr, "%s\n", message);
    return 1;
}

int main(int count, char **arguments) {
    float *values = nullptr;
    if (cudaMalloc(&values, 64 * sizeof *values) != cudaSuccess) {
        (void)std::puts("SKIP: there is no usable GPU");
        return 77;
    }
    cudaFuncAttributes attributes;
    if (cudaFuncGetAttributes(&attributes, twice) == cudaErrorNoKernelImageForDevice) {
        (void)std::puts("SKIP: the program has no code for this GPU");
        return 77;
    }
    wclk_recorder *recorder = nullptr;
    wclk_recorder_options options = {};
    options.size = sizeof options;
    options.path = arguments[1];
    if (count > 1 && wclk_recorder_open(&recorder, &options) != WCLK_OK)
        return fail(wclk_error_message());
    for (int i = 0; i < 5; i++)
        twice<<<4, 64>>>(values);
    launch_from_second_file(values);
    const cudaError_t error = cudaDeviceSynchronize();
    if (error != cudaSuccess)
        return fail(cudaGetErrorString(error));
    return recorder && wclk_recorder_close(recorder) != WCLK_OK ? fail(wclk_error_message()) : 0;
}
