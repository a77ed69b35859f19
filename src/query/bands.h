/* Gathers a histogram's buckets into the few bands that a picture has room for. */
#ifndef WCLK_QUERY_BANDS_H
#define WCLK_QUERY_BANDS_H

#include "core/histogram.h"

#include <stddef.h>

enum { WCLK_MAX_BAND_LINES = 16 };

typedef struct wclk_band {
    uint64_t low; /* the range that its values occupy */
    uint64_t high;
    uint64_t count;
    bool after_gap; /* empty space separates it from the band before */
} wclk_band;

/* Bands are of one width relative to their values, the finest at which they and their gaps number at most
 * WCLK_MAX_BAND_LINES. Empty space takes no band and thin neighbours share one, so neither a far outlier nor a long
 * tail coarsens the modes. Returns how many there are. */
size_t wclk_bands_of(const wclk_histogram *histogram, wclk_band bands[WCLK_MAX_BAND_LINES]);

#endif
