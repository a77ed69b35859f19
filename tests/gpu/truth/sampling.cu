/* A warp that is recorded runs later than one that is not, so warps that wait for each other are sampled together. */
#include "harness/workload.h"
#include "truth/sizes.h"

#include <warpclock/device.cuh>

constexpr unsigned TILE = 512;

__global__ void mirrors_tiles(const double *from, double *to) {
    WCLK_KERNEL();
    __shared__ double tile[TILE];
    const unsigned index = blockIdx.x * TILE + threadIdx.x;
    {
        WCLK_SCOPE("load");
        tile[threadIdx.x] = from[index];
    }
    {
        WCLK_SCOPE("barrier");
        __syncthreads();
    }
    WCLK_SCOPE("store");
    to[index] = tile[TILE - 1 - threadIdx.x];
}

WORKLOAD(a_sample_keeps_a_barriers_median) {
    const size_t blocks = 16384;
    const auto *from = static_cast<double *>(device_zeros(blocks * TILE * sizeof(double)));
    auto *to = static_cast<double *>(device_zeros(blocks * TILE * sizeof(double)));
    for (int i = 0; i < 5; i++)
        mirrors_tiles<<<blocks, TILE>>>(from, to);
}

__global__ void in_clusters() {
    WCLK_KERNEL();
    WCLK_MARK("here");
}

WORKLOAD(a_sample_takes_whole_clusters) {
    cudaFuncAttributes built;
    CUDA_OK(cudaFuncGetAttributes(&built, in_clusters));
    if (built.ptxVersion < 90)
        skip("clusters need sm_90");
    cudaLaunchAttribute cluster = {};
    cluster.id = cudaLaunchAttributeClusterDimension;
    cluster.val.clusterDim = {CLUSTER_BLOCKS, 1, 1};
    const cudaLaunchConfig_t config = {CLUSTERS * CLUSTER_BLOCKS, 32, 0, nullptr, &cluster, 1};
    CUDA_OK(cudaLaunchKernelEx(&config, in_clusters));
}
