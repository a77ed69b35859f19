#include "query/bands.h"

#include <math.h>

static const double THIN_SHARE = 0.01;
static const double GAP_RATIO = 1.12;   /* empty space this wide separates two modes */
static const double COARSEST_WIDTH = 4; /* up to here, a gap always ends a band */

typedef struct cutter {
    const wclk_histogram *histogram;
    double width; /* of a band, as a fraction of its lowest value */
    wclk_band *bands;
    size_t count;
    size_t lines;
} cutter;

static bool is_thin(const cutter *cut, uint64_t count) {
    return (double)count <= THIN_SHARE * (double)cut->histogram->count;
}

static bool lies_apart(uint64_t high, uint64_t next_low, double ratio) {
    return next_low - high > 3 && (double)next_low > (double)high * ratio;
}

static void extend(wclk_band *band, const wclk_band *next) {
    band->high = next->high;
    band->count += next->count;
}

/* False if there is no room. */
static bool append(cutter *cut, wclk_band band) {
    if (cut->count > 0) {
        wclk_band *previous = &cut->bands[cut->count - 1];
        double thin_ratio = fmax(2, pow(1 + cut->width, 4));
        if (is_thin(cut, previous->count + band.count) && (double)band.high <= thin_ratio * (double)previous->low) {
            extend(previous, &band);
            return true;
        }
        bool both_thin = is_thin(cut, previous->count) && is_thin(cut, band.count);
        band.after_gap = lies_apart(previous->high, band.low, both_thin ? 2 : GAP_RATIO);
    }
    cut->lines += 1 + band.after_gap;
    if (cut->lines > WCLK_MAX_BAND_LINES)
        return false;
    cut->bands[cut->count++] = band;
    return true;
}

static bool cut_bands(cutter *cut) {
    const wclk_histogram *histogram = cut->histogram;
    wclk_band band = {0};
    wclk_bucket bucket;
    for (uint32_t cursor = 0; wclk_histogram_next(histogram, &cursor, &bucket);) {
        wclk_band next = {bucket.low > histogram->min ? bucket.low : histogram->min,
                          bucket.high < histogram->max ? bucket.high : histogram->max, bucket.count, false};
        if (next.count == 1 && next.high == histogram->max)
            next.low = next.high;
        else if (next.count == 1 && next.low == histogram->min)
            next.high = next.low;
        bool fits = (double)(next.high - band.low) < cut->width * ((double)band.low + 1);
        if (band.count && fits && (cut->width > COARSEST_WIDTH || !lies_apart(band.high, next.low, GAP_RATIO))) {
            extend(&band, &next);
            continue;
        }
        if (band.count && !append(cut, band))
            return false;
        band = next;
    }
    return band.count == 0 || append(cut, band);
}

size_t wclk_bands_of(const wclk_histogram *histogram, wclk_band bands[WCLK_MAX_BAND_LINES]) {
    for (int step = 0;; step++) {
        cutter cut = {.histogram = histogram, .width = exp2(step / 4.0 - 8), .bands = bands};
        if (cut_bands(&cut))
            return cut.count;
    }
}
