/* Keeps histograms out of memory: packed, and beyond a few megabytes in a nameless file under TMPDIR. */
#ifndef WCLK_VIEWS_DIFF_SPOOL_H
#define WCLK_VIEWS_DIFF_SPOOL_H

#include "core/histogram.h"
#include "format/wire.h"

#include <stdio.h>

/* Set the first and zero the rest. */
typedef struct wclk_spool {
    size_t memory_bytes;
    wclk_buffer unfiled; /* the latest records */
    wclk_buffer read;
    FILE *file;
    uint64_t filed_bytes;
} wclk_spool;

/* The latest of a chain of records. A zeroed one is empty. */
typedef struct wclk_spool_chain {
    uint64_t offset;
    uint64_t bytes;
} wclk_spool_chain;

/* Adds histograms to a chain, with the keys `first_key`, `first_key + key_step` and so on. */
wclk_status wclk_spool_put(wclk_spool *spool, wclk_spool_chain *chain, const wclk_histogram *histograms, size_t count,
                           uint64_t first_key, uint64_t key_step);

/* Merges each of the chain's histograms into into[key / key_step]. */
wclk_status wclk_spool_take(wclk_spool *spool, wclk_spool_chain chain, wclk_histogram *into, uint64_t key_step);

void wclk_spool_free(wclk_spool *spool);

#endif
