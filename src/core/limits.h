/* The largest input that is accepted, from a recording or a CSV. docs/format.md states them. */
#ifndef WCLK_CORE_LIMITS_H
#define WCLK_CORE_LIMITS_H

enum {
    WCLK_MAX_STRING_BYTES = 1 << 16, /* a name, a path, a command or a message */
    WCLK_MAX_TEXT_BYTES = 1 << 28,   /* all of a catalog's distinct strings */
    WCLK_MAX_TABLE_ROWS = 1 << 16,   /* sections; and likewise kernels, roles, sources, devices and notes */
    WCLK_MAX_CLOCK_SYNCS = 1 << 22,
    WCLK_MAX_BLOCK_BYTES = 1 << 24 /* a block's unpacked payload */
};

/* The part of an arena that holds spans. Its records are numbered in 32 bits. */
#define WCLK_MIN_ARENA_BYTES (64ULL << 10)
#define WCLK_MAX_ARENA_BYTES (60ULL << 30)

#endif
