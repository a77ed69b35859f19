#include <warpclock/device.cuh>

template <int Addend>
__global__ void add(float *values) {
    WCLK_KERNEL();
    WCLK_SCOPE("sum");
    values[threadIdx.x] += Addend;
}

void launch_from_second_file(float *values) {
    add<1><<<3, 64>>>(values);
}
