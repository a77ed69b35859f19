#ifndef GPU_LIVE_SIZES_H
#define GPU_LIVE_SIZES_H

enum {
    LIVE_BLOCKS = 125,
    LIVE_WARPS_PER_BLOCK = 8,
    LIVE_WARPS = LIVE_BLOCKS * LIVE_WARPS_PER_BLOCK,
    GENTLE_PASSES = 10000, /* 10 million spans in 5 s, which are some times what the arena holds */
    GENTLE_PERIOD_NS = 500000,
    HARD_PASSES = 50000,
    BILLION_PASSES = 1000000,
    HARD_PERIOD_NS = 20000 /* 50 million spans a second */
};

#endif
