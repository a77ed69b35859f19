/* Both sides of a section, binned on one axis. */
#ifndef WCLK_VIEWS_DIFF_BANDS_H
#define WCLK_VIEWS_DIFF_BANDS_H

#include "query/bands.h"
#include "views/diff/diff.h"

typedef struct wclk_diff_bands {
    wclk_band items[WCLK_MAX_BAND_LINES];
    double shares[WCLK_MAX_BAND_LINES][WCLK_SIDES]; /* of each side's own spans */
    size_t count;
    double largest_share;
} wclk_diff_bands;

wclk_status wclk_diff_bands_of(const wclk_diff *diff, const wclk_diff_row *row, wclk_diff_bands *bands);

#endif
