#include "views/diff/change.h"

#include "core/array.h"

#include <math.h>
#include <stdlib.h>

enum { RESAMPLES = 999, TAIL_RESAMPLES = 24 }; /* the 25th from each end of 999 bounds 95% */

static const double NORMAL_95 = 1.96;

/* One side's groups, joined to as many as the other side has, and summed for a binary search. */
typedef struct side {
    const wclk_histogram *all;
    size_t groups;
    uint32_t first_bucket;
    size_t width;
    uint64_t *at_most; /* [bucket * groups + group]: how many of the group's values lie in that bucket or below */
    double sums[WCLK_MAX_REPLICATES];
} side;

static wclk_status prepare(side *made, const wclk_sample *sample, size_t groups) {
    *made = (side){.all = &sample->all, .groups = groups, .first_bucket = wclk_bucket_of(sample->all.min)};
    made->width = wclk_bucket_of(sample->all.max) - made->first_bucket + 1;
    made->at_most = calloc(made->width * groups, sizeof *made->at_most);
    if (!made->at_most)
        return wclk_out_of_memory();
    for (size_t i = 0; i < sample->group_count; i++) {
        size_t group = i * groups / sample->group_count;
        wclk_bucket bucket;
        for (uint32_t cursor = 0; wclk_histogram_next(&sample->groups[i], &cursor, &bucket);)
            made->at_most[(bucket.index - made->first_bucket) * groups + group] += bucket.count;
        made->sums[group] += (double)sample->groups[i].sum;
    }
    for (size_t i = groups; i < made->width * groups; i++)
        made->at_most[i] += made->at_most[i - groups];
    return WCLK_OK;
}

static uint64_t count_at_most(const side *of, const uint8_t *draws, size_t bucket) {
    uint64_t count = 0;
    for (size_t i = 0; i < of->groups; i++)
        count += draws[i] * of->at_most[bucket * of->groups + i];
    return count;
}

static double within(const wclk_histogram *histogram, uint64_t value) {
    return (double)(value < histogram->min ? histogram->min : value > histogram->max ? histogram->max : value);
}

/* The statistic of a sample that has group i draws[i] times. */
static double resampled(const side *of, const uint8_t *draws, double percent) {
    uint64_t count = count_at_most(of, draws, of->width - 1);
    if (isnan(percent)) {
        double sum = 0;
        for (size_t i = 0; i < of->groups; i++)
            sum += draws[i] * of->sums[i];
        return sum / (double)count;
    }
    uint64_t rank = wclk_percentile_rank(count, percent);
    uint32_t low = 0;
    for (uint32_t high = (uint32_t)of->width - 1; low < high;) {
        uint32_t middle = low + (high - low) / 2;
        if (count_at_most(of, draws, middle) < rank)
            low = middle + 1;
        else
            high = middle;
    }
    uint64_t lowest = wclk_bucket_low(of->first_bucket + low);
    return within(of->all, lowest + (wclk_bucket_high(of->first_bucket + low) - lowest) / 2);
}

static double ratio(double after, double before) {
    return after == before ? 1 : before == 0 ? INFINITY : after / before;
}

/* The factor by which a percentile may be off, being known only to its bucket. */
static double blur(const wclk_histogram *histogram, double percent) {
    if (isnan(percent))
        return 1;
    uint64_t value = wclk_histogram_percentile(histogram, percent);
    uint32_t bucket = wclk_bucket_of(value);
    return fmax(ratio(within(histogram, wclk_bucket_high(bucket)), (double)value),
                ratio((double)value, within(histogram, wclk_bucket_low(bucket))));
}

/* A bootstrap of few groups is too narrow: it takes their spread for the truth, and divides it by n for n - 1. */
static double small_sample_stretch(size_t groups) {
    static const double student_95[] = {4.303, 3.182, 2.776, 2.571, 2.447, 2.365, 2.306}; /* from 2 degrees */
    double degrees = (double)groups - 1;
    size_t row = groups - WCLK_MIN_REPLICATES;
    double t = row < WCLK_COUNT(student_95) ? student_95[row] : NORMAL_95 + (2.37 + 3.1 / degrees) / degrees;
    return t / NORMAL_95 * sqrt((double)groups / degrees);
}

static int rising(const void *left, const void *right) {
    return (*(const double *)left > *(const double *)right) - (*(const double *)left < *(const double *)right);
}

static void bootstrap(const side *before, const side *after, double percent, wclk_change *change) {
    unsigned short seed[3] = {1, 2, 3};
    double ratios[RESAMPLES];
    for (size_t i = 0; i < RESAMPLES; i++) {
        uint8_t draws[WCLK_MAX_REPLICATES] = {0};
        for (size_t j = 0; j < before->groups; j++)
            draws[(uint64_t)nrand48(seed) * before->groups >> 31]++;
        ratios[i] = ratio(resampled(after, draws, percent), resampled(before, draws, percent));
    }
    qsort(ratios, RESAMPLES, sizeof *ratios, rising);
    change->rose_steadily &= ratios[TAIL_RESAMPLES] > 1;
    if (before->groups < WCLK_MIN_REPLICATES)
        return;
    double estimate = ratio(change->after, change->before);
    double low = fmin(ratios[TAIL_RESAMPLES], estimate);
    double high = fmax(ratios[RESAMPLES - 1 - TAIL_RESAMPLES], estimate);
    if (estimate > 0 && isfinite(estimate)) {
        double stretch = small_sample_stretch(before->groups);
        double buckets = blur(before->all, percent) * blur(after->all, percent);
        low = estimate * pow(low / estimate, stretch) / buckets;
        high = estimate * pow(high / estimate, stretch) * buckets;
    }
    change->low = low - 1;
    change->high = high - 1;
}

static double statistic(const wclk_histogram *histogram, double percent) {
    return isnan(percent) ? wclk_histogram_mean(histogram) : (double)wclk_histogram_percentile(histogram, percent);
}

wclk_status wclk_changes_of(const wclk_sample *before, const wclk_sample *after, const double *percents, size_t count,
                            wclk_change *changes) {
    for (size_t i = 0; i < count; i++) {
        double from = statistic(&before->all, percents[i]);
        double to = statistic(&after->all, percents[i]);
        changes[i] = (wclk_change){from, to, ratio(to, from) - 1, NAN, NAN, to > from};
    }
    size_t groups = before->group_count < after->group_count ? before->group_count : after->group_count;
    if (groups < 2)
        return WCLK_OK;
    side sides[2] = {{0}};
    wclk_status status = prepare(&sides[0], before, groups);
    if (status == WCLK_OK)
        status = prepare(&sides[1], after, groups);
    for (size_t i = 0; i < count && status == WCLK_OK; i++)
        bootstrap(&sides[0], &sides[1], percents[i], &changes[i]);
    free(sides[0].at_most);
    free(sides[1].at_most);
    return status;
}

void wclk_sample_free(wclk_sample *sample) {
    for (size_t i = 0; i < sample->group_count; i++)
        wclk_histogram_free(&sample->groups[i]);
    free(sample->groups);
    wclk_histogram_free(&sample->all);
    *sample = (wclk_sample){0};
}
