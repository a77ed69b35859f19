#include "core/histogram.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { MAX_LISTED = 256, CELL_BITS = 16 }; /* a longer list would be slow to insert into */

/* counts[i] is how often the counter of bucket first + i has wrapped. */
typedef struct wclk_carries {
    uint32_t first;
    uint32_t width;
    uint64_t counts[];
} wclk_carries;

static uint32_t lesser(uint32_t a, uint32_t b) {
    return a < b ? a : b;
}

static uint32_t greater(uint32_t a, uint32_t b) {
    return a > b ? a : b;
}

static const uint16_t *list_of(const wclk_histogram *histogram) {
    return histogram->capacity ? histogram->cells : histogram->few;
}

static uint64_t counter_at(const wclk_histogram *histogram, uint32_t at) {
    const wclk_carries *carries = histogram->carries;
    uint32_t carry_at = carries ? histogram->first + at - carries->first : 0;
    return histogram->cells[at] + (carries && carry_at < carries->width ? carries->counts[carry_at] << CELL_BITS : 0);
}

wclk_status wclk_histogram_carry(wclk_histogram *histogram, uint32_t bucket, uint64_t wraps) {
    wclk_carries *old = histogram->carries;
    if (!old || bucket - old->first >= old->width) {
        uint32_t first = old ? lesser(bucket, old->first) : bucket;
        uint32_t end = old ? greater(bucket + 1, old->first + old->width + old->width / 8) : bucket + 1;
        end = lesser(end, histogram->first + histogram->width);
        wclk_carries *wider = calloc(1, sizeof *wider + (end - first) * sizeof *wider->counts);
        if (!wider)
            return wclk_out_of_memory();
        wider->first = first;
        wider->width = end - first;
        if (old)
            memcpy(wider->counts + (old->first - first), old->counts, old->width * sizeof *old->counts);
        free(old);
        histogram->carries = wider;
    }
    histogram->carries->counts[bucket - histogram->carries->first] += wraps;
    return WCLK_OK;
}

static void insert(wclk_histogram *histogram, uint32_t bucket, size_t copies) {
    uint16_t *list = histogram->capacity ? histogram->cells : histogram->few;
    size_t at = histogram->count;
    for (; at > 0 && list[at - 1] > bucket; at--)
        list[at - 1 + copies] = list[at - 1];
    for (size_t i = 0; i < copies; i++)
        list[at + i] = (uint16_t)bucket;
}

/* Room has been reserved. */
static inline wclk_status store(wclk_histogram *histogram, uint32_t bucket, uint64_t count) {
    if (histogram->width == 0) {
        insert(histogram, bucket, count);
    } else {
        uint16_t *cell = &histogram->cells[bucket - histogram->first];
        if (*cell + count > UINT16_MAX)
            WCLK_TRY(wclk_histogram_carry(histogram, bucket, (*cell + count) >> CELL_BITS));
        *cell = (uint16_t)(*cell + count);
    }
    histogram->count += count;
    return WCLK_OK;
}

static wclk_status store_all(wclk_histogram *into, const wclk_histogram *from) {
    wclk_bucket bucket;
    for (uint32_t cursor = 0; wclk_histogram_next(from, &cursor, &bucket);)
        WCLK_TRY(store(into, bucket.index, bucket.count));
    return WCLK_OK;
}

/* Moves the values to new cells: a list if `width` is 0, else counters. On failure the histogram is as it was. */
static wclk_status move_to(wclk_histogram *histogram, uint32_t first, uint32_t width, uint32_t capacity) {
    wclk_histogram old = *histogram;
    uint16_t *cells = calloc(capacity, sizeof *cells);
    if (!cells)
        return wclk_out_of_memory();
    histogram->cells = cells;
    histogram->is_counting = false;
    histogram->first = (uint16_t)first;
    histogram->width = (uint16_t)width;
    histogram->capacity = (uint16_t)capacity;
    if (old.width && width) {
        memcpy(cells + (old.first - first), old.cells, old.width * sizeof *cells);
    } else {
        histogram->count = 0;
        (void)store_all(histogram, &old); /* cannot fail: too few values to wrap a counter */
    }
    if (old.capacity)
        free(old.cells);
    return WCLK_OK;
}

static bool has_room(const wclk_histogram *histogram, uint32_t first, uint32_t last, uint64_t total) {
    if (histogram->width)
        return first >= histogram->first && last - histogram->first < histogram->width;
    return total <= (histogram->capacity ? histogram->capacity : sizeof histogram->few / sizeof *histogram->few);
}

wclk_status wclk_histogram_reserve(wclk_histogram *histogram, uint32_t first, uint32_t last, uint64_t count) {
    if (count > UINT64_MAX - histogram->count)
        return wclk_fail(WCLK_ERR_LIMIT, "a histogram would hold more than 2^64 values");
    uint64_t total = histogram->count + count;
    if (has_room(histogram, first, last, total))
        return WCLK_OK;
    uint32_t end = last + 1;
    if (histogram->width) {
        /* The slack keeps a steady drift from copying the counters at every new bucket. */
        uint32_t slack = histogram->width / 8U;
        uint32_t old_end = histogram->first + histogram->width;
        first = first >= histogram->first ? histogram->first : first - lesser(first, slack);
        end = end <= old_end ? old_end : lesser(end + slack, WCLK_BUCKET_COUNT);
    } else if (histogram->count) {
        first = lesser(first, list_of(histogram)[0]);
        end = greater(end, list_of(histogram)[histogram->count - 1] + 1U);
    }
    if (total > MAX_LISTED || total >= end - first)
        return move_to(histogram, first, end - first, end - first);
    return move_to(histogram, 0, 0, lesser(greater((uint32_t)total, 2 * (uint32_t)histogram->count), MAX_LISTED));
}

wclk_status wclk_histogram_count_in(wclk_histogram *histogram, uint32_t bucket, uint64_t count) {
    if (count == 0)
        return WCLK_OK;
    WCLK_TRY(wclk_histogram_reserve(histogram, bucket, bucket, count));
    return store(histogram, bucket, count);
}

wclk_status wclk_histogram_add_many(wclk_histogram *histogram, uint64_t value, uint64_t times) {
    if (times == 0)
        return WCLK_OK;
    WCLK_TRY(wclk_histogram_count_in(histogram, wclk_bucket_of(value), times));
    histogram->min = value < histogram->min || histogram->count == times ? value : histogram->min;
    histogram->max = value > histogram->max ? value : histogram->max;
    histogram->sum += (wclk_sum)value * times;
    histogram->is_counting = histogram->width != 0;
    return WCLK_OK;
}

wclk_status wclk_histogram_merge(wclk_histogram *into, const wclk_histogram *from) {
    if (from->count == 0)
        return WCLK_OK;
    WCLK_TRY(wclk_histogram_reserve(into, wclk_bucket_of(from->min), wclk_bucket_of(from->max), from->count));
    WCLK_TRY(store_all(into, from));
    into->min = into->count == from->count || from->min < into->min ? from->min : into->min;
    into->max = from->max > into->max ? from->max : into->max;
    into->sum += from->sum;
    return WCLK_OK;
}

double wclk_histogram_mean(const wclk_histogram *histogram) {
    return histogram->count == 0 ? NAN : (double)histogram->sum / (double)histogram->count;
}

/* In integers: in doubles, 99.9% of 1,000 lies just above 999 and would round up to the maximum. */
uint64_t wclk_percentile_rank(uint64_t count, double percent) {
    const uint64_t whole = 1000000000;
    uint64_t parts = percent >= 100 ? whole : percent > 0 ? (uint64_t)llround(percent * 1e7) : 0;
    uint64_t rank = (uint64_t)(((wclk_sum)count * parts + whole - 1) / whole);
    return rank == 0 ? 1 : rank;
}

uint64_t wclk_histogram_percentile(const wclk_histogram *histogram, double percent) {
    uint64_t rank = wclk_percentile_rank(histogram->count, percent);
    if (rank == 1)
        return histogram->min;
    if (rank == histogram->count)
        return histogram->max;
    wclk_bucket bucket = {0};
    for (uint32_t cursor = 0; wclk_histogram_next(histogram, &cursor, &bucket) && rank > bucket.count;)
        rank -= bucket.count;
    uint64_t middle = bucket.low + (bucket.high - bucket.low) / 2;
    return middle < histogram->min ? histogram->min : middle > histogram->max ? histogram->max : middle;
}

bool wclk_histogram_next(const wclk_histogram *histogram, uint32_t *cursor, wclk_bucket *bucket) {
    uint32_t at = *cursor;
    uint32_t index = 0;
    uint64_t count = 0;
    if (histogram->width) {
        for (; at < histogram->width && count == 0; at++)
            count = counter_at(histogram, at);
        index = histogram->first + at - 1;
    } else {
        for (const uint16_t *list = list_of(histogram); at < histogram->count && list[at] == list[*cursor];
             at++, count++)
            index = list[at];
    }
    *cursor = at;
    if (count)
        *bucket = (wclk_bucket){wclk_bucket_low(index), wclk_bucket_high(index), count, index};
    return count != 0;
}

bool wclk_histogram_is_sound(const wclk_histogram *histogram) {
    wclk_bucket first;
    uint32_t cursor = 0;
    if (!wclk_histogram_next(histogram, &cursor, &first))
        return histogram->count == 0;
    wclk_bucket last = first;
    wclk_sum counted = first.count;
    while (wclk_histogram_next(histogram, &cursor, &last))
        counted += last.count;
    return counted == histogram->count && histogram->min <= histogram->max &&
           first.index == wclk_bucket_of(histogram->min) && last.index == wclk_bucket_of(histogram->max) &&
           histogram->sum >= counted * histogram->min && histogram->sum <= counted * histogram->max;
}

size_t wclk_histogram_bytes(const wclk_histogram *histogram) {
    const wclk_carries *carries = histogram->carries;
    return histogram->capacity * sizeof *histogram->cells +
           (carries ? sizeof *carries + carries->width * sizeof *carries->counts : 0);
}

void wclk_histogram_clear(wclk_histogram *histogram) {
    if (histogram->width)
        memset(histogram->cells, 0, histogram->width * sizeof *histogram->cells);
    free(histogram->carries);
    histogram->carries = NULL;
    histogram->is_counting = false;
    histogram->sum = histogram->count = histogram->min = histogram->max = 0;
}

void wclk_histogram_free(wclk_histogram *histogram) {
    if (histogram->capacity)
        free(histogram->cells);
    free(histogram->carries);
    *histogram = (wclk_histogram){0};
}
