/* The sizes that these workloads launch and their checks expect, beside those of the device suite. */
#ifndef GPU_MODES_SHAPES_H
#define GPU_MODES_SHAPES_H

#include "device/shapes.h"

enum {
    /* A series is direct launches, then replays of a graph with two, then direct launches again. */
    SERIES_DIRECT = 10,
    SERIES_REPLAYS = 10,
    SERIES_LAUNCHES = 2 * SERIES_DIRECT + 2 * SERIES_REPLAYS,

    CENSUS_LAUNCHES = 4,
    CENSUS_BLOCKS = 8192,
    CENSUS_BLOCK_WARPS = 8,
    CENSUS_WARPS = CENSUS_LAUNCHES * CENSUS_BLOCKS * CENSUS_BLOCK_WARPS,
    MOST_SMS = 256,

    LADDER_STEPS = 200,
    LADDER_FIRST_CYCLES = 20000,
    LADDER_STEP_CYCLES = 500,

    LEAN_STEPS = 7,
    BREAKING_WARPS = 5,
    LANES_OUT_OF_BOUNDS = 19,
    LEAN_ROOM = 2040, /* the spans that a lean warp is sure to keep */
    LEAN_ROOM_LAUNCHES = 5,
    EXCESS_PASSES = 20000,
    LONG_LEAN_CYCLES = (1 << 24) + 5000,

    TEN_BILLION_BLOCKS = 2000,
    TEN_BILLION_PASSES = 1250000
};

#endif
