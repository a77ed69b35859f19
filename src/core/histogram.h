/* A distribution of 64-bit values, such as cycles or picoseconds. A zeroed one is empty.
 *
 * It costs what it holds. A few scattered values are a sorted list of their buckets, at 2 bytes a value. More are a
 * 2-byte counter for each bucket of their range, and what passes 65,535 is carried into wide counters, which only the
 * busiest buckets have. */
#ifndef WCLK_CORE_HISTOGRAM_H
#define WCLK_CORE_HISTOGRAM_H

#include "core/status.h"

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <warpclock/detail/bucket.h>

/* Holds the sum of any 2^64 values. */
__extension__ typedef unsigned __int128 wclk_sum;

typedef struct wclk_histogram {
    union {
        wclk_sum sum;
        uint64_t sum_words[2]; /* private */
    };
    uint64_t count;
    uint64_t min; /* min and max are 0 while it is empty */
    uint64_t max;
    /* The rest is private. */
    union {
        uint16_t *cells; /* the list, or cells[i] counts bucket first + i */
        uint16_t few[4]; /* the list, while capacity is 0 */
    };
    struct wclk_carries *carries;
    uint16_t first;
    uint16_t width;    /* 0 for a list */
    uint16_t capacity; /* of `cells` */
    bool is_counting;  /* each value from min to max is known to have a counter */
} wclk_histogram;

typedef struct wclk_bucket {
    uint64_t low; /* both bounds are inside the bucket */
    uint64_t high;
    uint64_t count;
    uint32_t index; /* as wclk_bucket_of numbers it */
} wclk_bucket;

wclk_status wclk_histogram_add_many(wclk_histogram *histogram, uint64_t value, uint64_t times);

/* Private: the counter of this bucket has wrapped so many times more. */
wclk_status wclk_histogram_carry(wclk_histogram *histogram, uint32_t bucket, uint64_t wraps);

static inline wclk_status wclk_histogram_add(wclk_histogram *histogram, uint64_t value) {
    if (__builtin_expect(value < histogram->min || value > histogram->max || !histogram->is_counting, 0))
        return wclk_histogram_add_many(histogram, value, 1);
    /* A word at a time, because GCC takes a 128-bit addend through the stack. */
    enum { LOW = __BYTE_ORDER__ == __ORDER_BIG_ENDIAN__ };
    if (__builtin_expect((histogram->sum_words[LOW] += value) < value, 0))
        histogram->sum_words[!LOW]++;
    histogram->count++;
    if (__builtin_expect(++histogram->cells[wclk_bucket_of(value) - histogram->first] == 0, 0))
        return wclk_histogram_carry(histogram, wclk_bucket_of(value), 1);
    return WCLK_OK;
}

/* Adds values to a histogram with fewer tests: those from `min` to before `end`, and fewer than 2^16 of them. The
 * histogram is not whole, and must be left alone, until the tally has been closed. */
typedef struct wclk_histogram_tally {
    uint64_t min;
    uint64_t end;
    uint64_t sum;
    uint16_t *cells;
    uint64_t first;
} wclk_histogram_tally;

static inline wclk_histogram_tally wclk_histogram_tally_open(const wclk_histogram *histogram) {
    const uint64_t most = UINT64_C(1) << 48; /* so that the sum fits */
    const uint64_t end = !histogram->is_counting ? 0 : histogram->max < most ? histogram->max + 1 : most;
    return (wclk_histogram_tally){histogram->min, end, 0, histogram->cells, histogram->first};
}

static inline bool wclk_histogram_tally_takes(const wclk_histogram_tally *tally, uint64_t value) {
    return value >= tally->min && value < tally->end;
}

/* To add a value, raise this by one and add the value to `sum`. Not if it is at UINT16_MAX. */
static inline uint16_t *wclk_histogram_tally_cell(const wclk_histogram_tally *tally, uint64_t value) {
    /* As wclk_bucket_of, in the form that takes the fewest instructions. */
    const uint64_t top_bit = (uint64_t)(63 ^ __builtin_clzll(value | WCLK_BUCKETS_PER_DOUBLING));
    const uint64_t shift = top_bit - WCLK_BUCKET_BITS;
    return tally->cells + ((shift << WCLK_BUCKET_BITS) + (value >> shift) - tally->first);
}

/* The same in half the instructions, for a tally whose `min` is at least WCLK_BUCKETS_PER_DOUBLING. The bucket of such
 * a value is the exponent and the leading bits of its double. */
static inline uint16_t *wclk_histogram_tally_large_cell(const wclk_histogram_tally *tally, uint64_t value) {
    enum { MANTISSA_BITS = 52, BIAS = (1022 + WCLK_BUCKET_BITS) << WCLK_BUCKET_BITS };
    const union {
        double real;
        uint64_t bits;
    } as = {(double)(int64_t)value};
    return tally->cells + ((as.bits >> (MANTISSA_BITS - WCLK_BUCKET_BITS)) - BIAS - tally->first);
}

/* `count` values were added. */
static inline void wclk_histogram_tally_close(const wclk_histogram_tally *tally, wclk_histogram *histogram,
                                              uint64_t count) {
    histogram->sum += tally->sum;
    histogram->count += count;
}

/* For values that are known only by their bucket. The caller then sets sum, min and max. */
wclk_status wclk_histogram_count_in(wclk_histogram *histogram, uint32_t bucket, uint64_t count);

/* Makes room at once for `count` more values in the buckets from `first` to `last`. That only saves copying. */
wclk_status wclk_histogram_reserve(wclk_histogram *histogram, uint32_t first, uint32_t last, uint64_t count);

/* Afterwards `into` is what it would be had it been given all of `from`'s values too. */
wclk_status wclk_histogram_merge(wclk_histogram *into, const wclk_histogram *from);

/* NaN if it is empty. */
double wclk_histogram_mean(const wclk_histogram *histogram);

/* The nearest rank, from 1 to `count`, of `percent` (0 to 100, read to 7 decimals, so 99.9 is exactly that). */
uint64_t wclk_percentile_rank(uint64_t count, double percent);

/* The nearest-rank percentile: exact below 256 and at the first and last rank, within 0.5% elsewhere, and never
 * outside min..max. 0 if it is empty. */
uint64_t wclk_histogram_percentile(const wclk_histogram *histogram, double percent);

/* Walks the buckets that are not empty, in rising order. Start with *cursor = 0. False after the last. */
bool wclk_histogram_next(const wclk_histogram *histogram, uint32_t *cursor, wclk_bucket *bucket);

/* Whether its counters, count, sum, min and max agree, as they do in one that only these functions made. */
bool wclk_histogram_is_sound(const wclk_histogram *histogram);

/* What it has allocated. */
size_t wclk_histogram_bytes(const wclk_histogram *histogram);

/* Empties it and keeps its counters, to be filled again. */
void wclk_histogram_clear(wclk_histogram *histogram);

/* Leaves it empty. */
void wclk_histogram_free(wclk_histogram *histogram);

#endif
