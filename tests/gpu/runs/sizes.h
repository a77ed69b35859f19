/* The sizes that these workloads launch and their checks expect. */
#ifndef GPU_RUNS_SIZES_H
#define GPU_RUNS_SIZES_H

enum {
    BLOCKS = 132,
    THREADS = 256,
    WARPS = BLOCKS * THREADS / 32,

    /* What a run does before it ends. */
    LAUNCHES = 100,
    PASSES = 10,
    SERVICE_SPANS = 10,

    FEWEST_PASSES = 8,
    MOST_PASSES = 1024,
    LAUNCHES_A_SIZE = 10,

    HEAVY_LAUNCHES = 40,
    HEAVY_PASSES = 500,
    FLOOD_BLOCKS = 8 * BLOCKS,
    FLOOD_PASSES = 100,
    LOSING_PASSES = 5000,

    WORKERS = 2,
    WORKER_LAUNCHES = 10,
    WORKER_WARPS = 4
};

#endif
