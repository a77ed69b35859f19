#include "views/diff/bands.h"

/* The side with fewer spans is counted several times, or its modes would be binned as the other side's thin tail. */
static wclk_status blend(const wclk_histogram *const *sides, wclk_histogram *both) {
    uint64_t most = 0;
    for (int side = 0; side < WCLK_SIDES; side++) {
        WCLK_TRY(wclk_histogram_merge(both, sides[side]));
        most = sides[side]->count > most ? sides[side]->count : most;
    }
    for (int side = 0; side < WCLK_SIDES && most < UINT64_MAX / 2; side++) {
        const wclk_histogram *all = sides[side];
        uint64_t again = all->count ? most / all->count - 1 : 0;
        wclk_bucket bucket;
        for (uint32_t cursor = 0; wclk_histogram_next(all, &cursor, &bucket);)
            WCLK_TRY(wclk_histogram_count_in(both, bucket.index, again * bucket.count));
    }
    return WCLK_OK;
}

static double share_in(const wclk_histogram *histogram, const wclk_band *band) {
    uint64_t count = 0;
    wclk_bucket bucket;
    for (uint32_t cursor = 0; wclk_histogram_next(histogram, &cursor, &bucket) && bucket.low <= band->high;)
        count += bucket.high >= band->low ? bucket.count : 0;
    return (double)count / (double)histogram->count;
}

wclk_status wclk_diff_bands_of(const wclk_diff *diff, const wclk_diff_row *row, wclk_diff_bands *bands) {
    const wclk_histogram *sides[] = {wclk_diff_histogram(diff, row, WCLK_BEFORE),
                                     wclk_diff_histogram(diff, row, WCLK_AFTER)};
    WCLK_TRY(diff->histograms->status);
    wclk_histogram both = {0};
    wclk_status status = blend(sides, &both);
    bands->count = status == WCLK_OK ? wclk_bands_of(&both, bands->items) : 0;
    wclk_histogram_free(&both);
    bands->largest_share = 0;
    for (size_t i = 0; i < bands->count; i++)
        for (int side = 0; side < WCLK_SIDES; side++) {
            bands->shares[i][side] = share_in(sides[side], &bands->items[i]);
            bands->largest_share = fmax(bands->largest_share, bands->shares[i][side]);
        }
    return status;
}
