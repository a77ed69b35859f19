#ifndef GPU_LIVE_SIZES_H
#define GPU_LIVE_SIZES_H

enum {
    LIVE_BLOCKS = 125,
    LIVE_WARPS_PER_BLOCK = 8,
    LIVE_WARPS = LIVE_BLOCKS * LIVE_WARPS_PER_BLOCK,
    GENTLE_PASSES = 10000, /* 10 million spans in 1 s, which are some times what the arena holds */
    GENTLE_PERIOD_NS = 100000,
    HARD_PASSES = 50000, /* as fast as they can, which is billions a second */
    BILLION_PASSES = 1000000,
    BILLION_PERIOD_NS = 20000 /* 50 million spans a second */
};

#endif
