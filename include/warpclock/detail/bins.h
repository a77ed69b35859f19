/* The tables that kernels built with WCLK_HISTOGRAM count in, as both the device and the host see them.
 * docs/architecture.md explains them. Not a public interface. Any change to this file needs a new WCLK_RING_VERSION. */
#ifndef WARPCLOCK_DETAIL_BINS_H
#define WARPCLOCK_DETAIL_BINS_H

#include "bucket.h"
#include "ring.h"

enum {
    WCLK_BIN_CYCLE_BITS = 48, /* a longer span has run backwards */
    WCLK_BIN_BUCKETS = (WCLK_BIN_CYCLE_BITS + 1 - WCLK_BUCKET_BITS) * WCLK_BUCKETS_PER_DOUBLING,
    /* Atomics on one cache line take turns, so SMs count apart. */
    WCLK_BIN_SHARDS = 32,
    WCLK_BIN_TOTALS = 256,
    WCLK_BIN_THREADS = 1024 / WCLK_BIN_TOTALS,
    WCLK_BIN_MOST_ROWS = 4096
};

typedef struct wclk_bin_totals {
    wclk_u64 sum_cycles;
    wclk_u64 max_cycles;
    wclk_u64 inverted_min_cycles;
    /* In a lifetime's row: */
    wclk_u64 sum_ns;
    wclk_u64 partial; /* warps whose lanes did not leave together */
    /* Of block 0, so not by SM: */
    wclk_u64 entries[WCLK_BIN_THREADS]; /* by the thread that led them, WCLK_BIN_THREADS to an index */
    wclk_u64 last_grid;                 /* the last grid id with this index as its remainder, plus one */
    wclk_u64 grids;                     /* how often that changed */
    /* Of every recorded block. It only rises, or grids that run side by side would change it to and fro. */
    wclk_u64 highest_grid;
    wclk_u64 rises;
    wclk_u64 unused[3];
} wclk_bin_totals;

/* One section of one kernel. */
typedef struct wclk_bin_row {
    wclk_bin_totals totals[WCLK_BIN_TOTALS];
    wclk_u64 counts[WCLK_BIN_SHARDS][WCLK_BIN_BUCKETS];
} wclk_bin_row;

/* The rows follow it. All zero is empty. */
typedef struct wclk_bins_head {
    wclk_u64 unbinned; /* spans that found no row */
    wclk_u64 moved;
    wclk_u64 moved_warps;
    wclk_u64 backwards;
    wclk_u64 unused[12];
    /* Whose each row is: the kernel's number, above 16 bits of the marker's site plus its kind. A lifetime's marker is
     * WCLK_KIND_WARP alone. */
    wclk_u64 keys[WCLK_BIN_MOST_ROWS];
} wclk_bins_head;

#endif
