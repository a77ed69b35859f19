/* How often the interval holds the true change, in seeded simulations whose spans depend on their launch. */
#include "views/diff/change.h"

#include "unit.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>

enum { TRIALS = 200, SPANS = 200 };

static double uniform(uint64_t *seed) {
    return ((double)(wclk_random(seed) >> 11) + 0.5) / 0x1p53;
}

static double normal(uint64_t *seed) {
    double radius = sqrt(-2 * log(uniform(seed)));
    return radius * cos(2 * M_PI * uniform(seed));
}

/* Durations are log-normal about their launch's level, and levels vary by 5%. */
static wclk_sample simulate(uint64_t *seed, size_t launches, double cycles, double span_spread) {
    wclk_sample sample = {.groups = calloc(launches, sizeof(wclk_histogram)), .group_count = launches};
    EXPECT(sample.groups);
    for (wclk_histogram *launch = sample.groups; launch < sample.groups + launches; launch++) {
        double level = cycles * exp(0.05 * normal(seed));
        for (int i = 0; i < SPANS; i++)
            EXPECT_OK(wclk_histogram_add(launch, (uint64_t)llround(level * exp(span_spread * normal(seed)))));
        EXPECT_OK(wclk_histogram_merge(&sample.all, launch));
    }
    return sample;
}

/* Prints the coverage of p50, p99 and the mean, which docs/diff.md quotes. */
static void check_coverage(size_t launches_before, size_t launches_after, double span_spread) {
    static const double percents[] = {50, 99, NAN};
    int covered[WCLK_COUNT(percents)] = {0};
    double mean_width = 0;
    wclk_resamples resamples = {0};
    uint64_t seed = launches_before + launches_after;
    for (int trial = 0; trial < TRIALS; trial++) {
        wclk_sample before = simulate(&seed, launches_before, 1000, span_spread);
        wclk_sample after = simulate(&seed, launches_after, 1100, span_spread);
        wclk_change changes[WCLK_COUNT(percents)];
        EXPECT_OK(wclk_changes_of(&resamples, &before, &after, percents, WCLK_COUNT(percents), changes));
        for (size_t i = 0; i < WCLK_COUNT(percents); i++)
            covered[i] += changes[i].low <= 0.1 && 0.1 <= changes[i].high;
        mean_width += log((1 + changes[2].high) / (1 + changes[2].low)) / TRIALS;
        wclk_sample_free(&before);
        wclk_sample_free(&after);
    }
    wclk_resamples_free(&resamples);
    printf("%2zu and %2zu launches, spans spread by %4.1f%%: p50 %d, p99 %d, mean %d of %d\n", launches_before,
           launches_after, 100 * span_spread, covered[0], covered[1], covered[2], TRIALS);
    (void)fflush(stdout);
    EXPECT(covered[0] >= 0.9 * TRIALS && covered[2] >= 0.9 * TRIALS);
    /* p99 can be little more than the slowest launch, which is slower where there are more. diff warns of that. */
    EXPECT(covered[1] >= (launches_before == launches_after ? 0.9 : 0.75) * TRIALS);
    /* A boundless interval would cover too. Student's for three launches is 7.6 standard errors wide on average. */
    EXPECT(mean_width < 9 * sqrt(2.0 / (double)launches_before) * hypot(0.05, span_spread / sqrt(SPANS)));
}

START_TEST(the_interval_holds_the_true_change_when_launches_differ_more_than_spans)
{
    check_coverage(3, 3, 0.002);
    check_coverage(10, 10, 0.002);
    check_coverage(4, 15, 0.002);
}
END_TEST

START_TEST(the_interval_holds_the_true_change_when_spans_differ_more_than_launches)
{
    check_coverage(3, 3, 0.2);
    check_coverage(10, 10, 0.2);
    check_coverage(4, 15, 0.2);
}
END_TEST

WCLK_TESTS(the_interval_holds_the_true_change_when_launches_differ_more_than_spans,
           the_interval_holds_the_true_change_when_spans_differ_more_than_launches)
