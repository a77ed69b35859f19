// launch BLOCKS THREADS: runs the kernels whose machine code tests/explain examines.
#include "../../explain/kernels.cu" // NOLINT(bugprone-suspicious-include)

#include <cstdlib>
#include <initializer_list>

int main(int count, char **arguments) {
    constexpr size_t bytes = 8 << 20;
    float *in = nullptr;
    float *out = nullptr;
    if (cudaMalloc(&in, bytes) != cudaSuccess)
        return 77;
    if (count != 3 || cudaMalloc(&out, bytes) || cudaMemset(in, 0, bytes))
        return 1;
    const unsigned blocks = strtoul(arguments[1], nullptr, 10);
    const unsigned threads = strtoul(arguments[2], nullptr, 10);
    for (auto *kernel : {hasty, awaited, pipelined, sunk, half_sunk, many_loads, epilogue, assorted})
        for (int turn = 0; turn < 5; turn++)
            kernel<<<blocks, threads>>>(in, out, 256);
    return cudaDeviceSynchronize() != cudaSuccess;
}
