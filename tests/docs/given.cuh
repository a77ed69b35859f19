// What the manual's kernels leave to their reader. Nothing is linked, so declarations do.
#include "given.h"

#include <warpclock/device.cuh>

constexpr int TILE = 32;
constexpr int N = 64;

struct Tiles {
    float a[TILE][TILE];
    float b[TILE][TILE];
};

struct pipeline {
    __device__ unsigned full() const;
    unsigned parity;
};

struct stage_ring {
    __device__ void acquire(int tile);
    __device__ void start_copy(int tile);
    __device__ void await(int tile);
    __device__ void release(int tile);
};

// Some names are the C library's too, so these hide in a namespace that holds the blocks.
namespace manual {
extern __device__ pipeline pipe;
extern __device__ float x;
extern __device__ float acc[4];

__device__ void load_tile(const float *a, const float *b, int k);
__device__ void load_tile(Tiles &tiles, const float *a, const float *b, int n, int k);
__device__ float multiply_tile();
__device__ float multiply_tile(const Tiles &tiles);
__device__ void barrier_wait(unsigned barrier, unsigned parity);
__device__ void issue_stage(float *sums);
template <int pending>
__device__ void wgmma_wait(float *) {}
} // namespace manual
