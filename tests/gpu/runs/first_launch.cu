/* The recorder starts at the first launch, and must not push that launch's data out of L2. */
#include "runs/work.cuh"

#include <algorithm>
#include <vector>

/* The store to shared memory waits for the load, and the second clock read for that store. */
__global__ void timed_load(const int *from, int *cycles) {
    WCLK_KERNEL();
    __shared__ volatile int staged[THREADS];
    const unsigned thread = blockIdx.x * THREADS + threadIdx.x;
    wclk_span load = WCLK_BEGIN("load");
    const long long start = clock64();
    staged[threadIdx.x] = __ldcg(from + thread);
    const long long end = clock64();
    WCLK_END(load);
    if (thread % 32 == 0)
        cycles[thread / 32] = static_cast<int>(end - start) + staged[threadIdx.x];
}

/* The data is zeros, and was written last. */
static int median_load() {
    const size_t blocks = 4096;
    std::vector<int> cycles(blocks * THREADS / 32);
    auto *on_device = static_cast<int *>(device_zeros(cycles.size() * sizeof(int)));
    const auto *data = static_cast<int *>(device_zeros(blocks * THREADS * sizeof(int)));
    timed_load<<<blocks, THREADS>>>(data, on_device);
    CUDA_OK(cudaMemcpy(cycles.data(), on_device, cycles.size() * sizeof(int), cudaMemcpyDeviceToHost));
    std::sort(cycles.begin(), cycles.end());
    return cycles[cycles.size() / 2];
}

WORKLOAD(the_first_launch_finds_its_data_in_l2) {
    note("first load", median_load());
    note("later load", median_load());
}
