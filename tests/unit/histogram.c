#include "core/histogram.h"
#include "unit.h"

#include <math.h>
#include <stdlib.h>

enum { VALUES = 1000, ROUNDS = 200 };

static int compare(const void *left, const void *right) {
    uint64_t a = *(const uint64_t *)left;
    uint64_t b = *(const uint64_t *)right;
    return (a > b) - (a < b);
}

/* Of any magnitude up to a ceiling that the seed picks. */
static void fill(uint64_t seed, uint64_t *values, wclk_histogram *histogram) {
    uint64_t least_shift = wclk_random(&seed) % 64;
    for (size_t i = 0; i < VALUES; i++) {
        uint64_t shift = least_shift + wclk_random(&seed) % (64 - least_shift);
        values[i] = wclk_random(&seed) >> shift;
        EXPECT_OK(wclk_histogram_add(histogram, values[i]));
    }
}

START_TEST(buckets_tile_every_64_bit_value)
{
    uint64_t next = 0;
    for (unsigned bucket = 0; bucket < WCLK_BUCKET_COUNT; bucket++) {
        EXPECT(wclk_bucket_low(bucket) == next);
        EXPECT(wclk_bucket_of(next) == bucket && wclk_bucket_of(wclk_bucket_high(bucket)) == bucket);
        next = wclk_bucket_high(bucket) + 1;
    }
    EXPECT(wclk_bucket_high(WCLK_BUCKET_COUNT - 1) == UINT64_MAX);
}
END_TEST

START_TEST(percentiles_match_a_sort_exactly_below_256_and_within_half_a_percent_above)
{
    for (uint64_t seed = 0; seed < ROUNDS; seed++) {
        uint64_t values[VALUES];
        wclk_histogram histogram = {0};
        fill(seed, values, &histogram);
        qsort(values, VALUES, sizeof *values, compare);
        wclk_sum sum = 0;
        for (size_t rank = 1; rank <= VALUES; rank++) {
            uint64_t want = values[rank - 1];
            uint64_t got = wclk_histogram_percentile(&histogram, (double)rank / 10);
            EXPECT((got > want ? got - want : want - got) <= (want < 256 ? 0 : want / 200));
            EXPECT(got >= values[0] && got <= values[VALUES - 1]);
            sum += want;
        }
        EXPECT(histogram.count == VALUES && histogram.sum == sum);
        EXPECT(wclk_histogram_percentile(&histogram, 0) == values[0]);
        EXPECT(wclk_histogram_percentile(&histogram, 100) == values[VALUES - 1]);
        wclk_histogram_free(&histogram);
    }
}
END_TEST

START_TEST(merged_parts_equal_the_whole)
{
    for (uint64_t seed = 0; seed < ROUNDS; seed++) {
        uint64_t values[VALUES];
        wclk_histogram whole = {0};
        wclk_histogram merged = {0};
        for (uint64_t i = 0; i < 3; i++) {
            wclk_histogram part = {0};
            EXPECT_OK(wclk_histogram_merge(&merged, &part));
            fill(seed * 3 + i, values, &part);
            fill(seed * 3 + i, values, &whole);
            EXPECT_OK(wclk_histogram_merge(&merged, &part));
            wclk_histogram_free(&part);
        }
        EXPECT(merged.count == whole.count && merged.sum == whole.sum);
        EXPECT(merged.min == whole.min && merged.max == whole.max);
        wclk_bucket want;
        wclk_bucket got;
        uint32_t merged_at = 0;
        for (uint32_t at = 0; wclk_histogram_next(&whole, &at, &want);)
            EXPECT(wclk_histogram_next(&merged, &merged_at, &got) && got.low == want.low && got.count == want.count);
        EXPECT(!wclk_histogram_next(&merged, &merged_at, &got));
        wclk_histogram_free(&whole);
        wclk_histogram_free(&merged);
    }
}
END_TEST

START_TEST(the_sum_of_the_largest_values_is_exact_and_four_allocate_nothing)
{
    wclk_histogram histogram = {0};
    EXPECT(isnan(wclk_histogram_mean(&histogram)) && wclk_histogram_percentile(&histogram, 50) == 0);
    for (int i = 0; i < 4; i++)
        EXPECT_OK(wclk_histogram_add(&histogram, UINT64_MAX));
    EXPECT(histogram.sum == (wclk_sum)UINT64_MAX * 4 && wclk_histogram_bytes(&histogram) == 0);
    EXPECT(wclk_histogram_percentile(&histogram, 50) == UINT64_MAX);
    wclk_histogram_free(&histogram);
}
END_TEST

static void expect_counts(const wclk_histogram *histogram, const uint64_t *counts) {
    uint32_t cursor = 0;
    wclk_bucket bucket;
    for (uint32_t index = 0; index < WCLK_BUCKET_COUNT; index++)
        if (counts[index])
            EXPECT(wclk_histogram_next(histogram, &cursor, &bucket) && bucket.index == index &&
                   bucket.count == counts[index]);
    EXPECT(!wclk_histogram_next(histogram, &cursor, &bucket) && wclk_histogram_is_sound(histogram));
}

/* Each round clears what the last left, and passes from a list to counters and back as its values spread. */
START_TEST(every_form_keeps_the_counts_of_a_plain_array)
{
    wclk_histogram histogram = {0};
    for (uint64_t round = 0, seed = 1; round < ROUNDS; round++) {
        uint64_t counts[WCLK_BUCKET_COUNT] = {0};
        if (round % 3 == 0)
            wclk_histogram_free(&histogram);
        wclk_histogram_clear(&histogram);
        for (uint64_t left = wclk_random(&seed) % (round % 2 ? 20 : 600); left > 0; left--) {
            uint64_t value = wclk_random(&seed) % 16 ? 999 + left % 9 : wclk_random(&seed) >> (8 + round % 56);
            uint64_t times = wclk_random(&seed) % 200 ? 1 : wclk_random(&seed) >> (20 + left % 44);
            EXPECT_OK(times == 1 ? wclk_histogram_add(&histogram, value)
                                 : wclk_histogram_add_many(&histogram, value, times));
            counts[wclk_bucket_of(value)] += times;
        }
        expect_counts(&histogram, counts);
        wclk_histogram copy = {0};
        EXPECT_OK(wclk_histogram_merge(&copy, &histogram));
        expect_counts(&copy, counts);
        wclk_histogram_free(&copy);
    }
    wclk_histogram_free(&histogram);
}
END_TEST

START_TEST(it_costs_what_it_holds)
{
    wclk_histogram histogram = {0};
    for (int i = 0; i < 20; i++)
        EXPECT_OK(wclk_histogram_add(&histogram, 7));
    EXPECT(wclk_histogram_bytes(&histogram) == 2);
    EXPECT_OK(wclk_histogram_add(&histogram, UINT64_MAX));
    EXPECT(wclk_histogram_bytes(&histogram) <= 4 * histogram.count);
    for (int i = 20; i < 200000; i++)
        EXPECT_OK(wclk_histogram_add(&histogram, 7));
    EXPECT(wclk_histogram_bytes(&histogram) <= 2 * WCLK_BUCKET_COUNT + 16);
    static const uint64_t counts[WCLK_BUCKET_COUNT] = {[7] = 200000, [WCLK_BUCKET_COUNT - 1] = 1};
    expect_counts(&histogram, counts);
    wclk_histogram_free(&histogram);
}
END_TEST

WCLK_TESTS(every_form_keeps_the_counts_of_a_plain_array, it_costs_what_it_holds, buckets_tile_every_64_bit_value,
           percentiles_match_a_sort_exactly_below_256_and_within_half_a_percent_above, merged_parts_equal_the_whole,
           the_sum_of_the_largest_values_is_exact_and_four_allocate_nothing)
