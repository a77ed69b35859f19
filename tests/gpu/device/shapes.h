/* The sizes that workloads launch and checks expect. */
#ifndef GPU_DEVICE_SHAPES_H
#define GPU_DEVICE_SHAPES_H

enum {
    /* Most kernels: more than one block, and more than one warp in each. */
    BLOCKS = 6,
    WARPS_PER_BLOCK = 4,
    THREADS = 32 * WARPS_PER_BLOCK,
    WARPS = BLOCKS * WARPS_PER_BLOCK,
    PASSES = 1000,

    /* More warps than any GPU holds at once, so that later ones take over the slots of earlier ones. */
    WAVES_BLOCKS = 6000,
    WAVES_WARPS = WAVES_BLOCKS * WARPS_PER_BLOCK,
    EXITING_LAUNCHES = 2,
    EXITING_SPANS = 3,

    /* An H100, filled once. */
    FULL_GRID_BLOCKS = 2112,
    FULL_GRID_WARPS = FULL_GRID_BLOCKS * WARPS_PER_BLOCK,

    MILLION = 1000000,
    BESIDE_LONE_SPANS = 100000,
    BESIDE_GRID_SPANS = 200,
    QUEUED_LAUNCHES = 400,

    SGEMM_SIZE = 4096,
    SGEMM_TILE = 64,
    SGEMM_STEP = 16,
    SGEMM_BLOCKS = (SGEMM_SIZE / SGEMM_TILE) * (SGEMM_SIZE / SGEMM_TILE),
    SGEMM_THREADS = 256,
    SGEMM_SPANS_PER_SECTION = SGEMM_BLOCKS * (SGEMM_THREADS / 32) * (SGEMM_SIZE / SGEMM_STEP),
    SGEMM_REPEATS = 11,

    /* At 16 bytes a span, 100 times the 2 MiB that the overflow tests' arena leaves for rings. */
    OVERFLOW_SPANS = 100 * (2 << 20) / 16,
    OVERFLOW_GRID_PASSES = OVERFLOW_SPANS / FULL_GRID_WARPS + 1,
    OVERFLOW_LAUNCHES = 20,
    OVERFLOW_LAUNCH_PASSES = OVERFLOW_SPANS / (OVERFLOW_LAUNCHES * WARPS) + 1,
    OVERFLOW_BRIEF_PASSES = 10000
};

#endif
