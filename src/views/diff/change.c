#include "views/diff/change.h"

#include "core/array.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { RESAMPLES = 999, TAIL_RESAMPLES = 24 }; /* the 25th from each end of 999 bounds 95% */

static const double NORMAL_95 = 1.96;

/* One resample: how often it has each group. */
typedef struct draw {
    uint8_t times[WCLK_MAX_REPLICATES];
    uint32_t repeats; /* few groups allow few different resamples, and each is worked out once */
} draw;

typedef struct wclk_draws {
    size_t count;
    draw items[RESAMPLES];
} wclk_draws;

static int compare_draws(const void *left, const void *right) {
    return memcmp(left, right, WCLK_MAX_REPLICATES);
}

/* NULL if memory runs out. */
static wclk_draws *make_draws(size_t groups) {
    wclk_draws *draws = calloc(1, sizeof *draws);
    if (!draws)
        return NULL;
    unsigned short seed[3] = {1, 2, 3};
    for (size_t i = 0; i < RESAMPLES * groups; i++)
        draws->items[i / groups].times[(uint64_t)nrand48(seed) * groups >> 31]++;
    qsort(draws->items, RESAMPLES, sizeof *draws->items, compare_draws);
    for (size_t i = 0; i < RESAMPLES; i++) {
        if (draws->count == 0 || compare_draws(&draws->items[draws->count - 1], &draws->items[i]) != 0)
            draws->items[draws->count++] = draws->items[i];
        draws->items[draws->count - 1].repeats++;
    }
    return draws;
}

static double within(const wclk_histogram *histogram, uint64_t value) {
    return (double)(value < histogram->min ? histogram->min : value > histogram->max ? histogram->max : value);
}

/* One side's groups, joined to as many as the other side has, and summed for a binary search. */
typedef struct side {
    const wclk_histogram *all;
    size_t groups;
    size_t steps;      /* the buckets that are not empty */
    double *middles;   /* of each */
    uint64_t *at_most; /* [step * groups + group]: how many of the group's values lie in that bucket or below */
    double sums[WCLK_MAX_REPLICATES];
} side;

static wclk_status prepare(side *made, const wclk_sample *sample, size_t groups) {
    uint16_t step_of[WCLK_BUCKET_COUNT];
    wclk_bucket bucket;
    *made = (side){.all = &sample->all, .groups = groups};
    for (uint32_t cursor = 0; wclk_histogram_next(made->all, &cursor, &bucket);)
        step_of[bucket.index] = (uint16_t)made->steps++;
    made->middles = calloc(made->steps + 1, sizeof *made->middles);
    made->at_most = calloc(made->steps * groups + 1, sizeof *made->at_most);
    if (!made->middles || !made->at_most)
        return wclk_out_of_memory();
    for (size_t i = 0; i < sample->group_count; i++) {
        size_t group = i * groups / sample->group_count;
        for (uint32_t cursor = 0; wclk_histogram_next(&sample->groups[i], &cursor, &bucket);) {
            made->at_most[step_of[bucket.index] * groups + group] += bucket.count;
            made->middles[step_of[bucket.index]] = within(made->all, bucket.low + (bucket.high - bucket.low) / 2);
        }
        made->sums[group] += (double)sample->groups[i].sum;
    }
    for (size_t i = groups; i < made->steps * groups; i++)
        made->at_most[i] += made->at_most[i - groups];
    return WCLK_OK;
}

static uint64_t count_at_most(const side *of, const uint8_t *times, size_t step) {
    uint64_t count = 0;
    for (size_t i = 0; i < of->groups; i++)
        count += times[i] * of->at_most[step * of->groups + i];
    return count;
}

/* The first step from `low` to `high` that has the value of this rank. */
static size_t find_step(const side *of, const uint8_t *times, uint64_t rank, size_t low, size_t high) {
    for (size_t left = high - low + 1; left > 1; left -= left / 2)
        low += count_at_most(of, times, low + left / 2 - 1) < rank ? left / 2 : 0;
    return low;
}

static void resample_mean(const side *of, const wclk_draws *draws, double *values) {
    for (size_t i = 0; i < draws->count; i++) {
        double sum = 0;
        for (size_t group = 0; group < of->groups; group++)
            sum += draws->items[i].times[group] * of->sums[group];
        values[i] = sum / (double)count_at_most(of, draws->items[i].times, of->steps - 1);
    }
}

/* A mixture's percentile lies between the lowest and the highest of its groups' own. */
static void resample_percentile(const side *of, const wclk_draws *draws, double percent, double *values) {
    size_t last = of->steps - 1;
    size_t low = last;
    size_t high = 0;
    for (size_t group = 0; group < of->groups; group++) {
        uint8_t alone[WCLK_MAX_REPLICATES] = {0};
        alone[group] = 1;
        size_t step = find_step(of, alone, wclk_percentile_rank(count_at_most(of, alone, last), percent), 0, last);
        low = step < low ? step : low;
        high = step > high ? step : high;
    }
    uint64_t ranked = 0;
    uint64_t rank = 0;
    for (size_t i = 0; i < draws->count; i++) {
        uint64_t count = count_at_most(of, draws->items[i].times, last);
        rank = count == ranked ? rank : wclk_percentile_rank(count, percent);
        ranked = count;
        values[i] = of->middles[find_step(of, draws->items[i].times, rank, low, high)];
    }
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

/* The ratio that has TAIL_RESAMPLES below it or, with a `sign` of -1, above it. */
static double bound_of(const wclk_draws *draws, const double *ratios, double sign) {
    double lowest[TAIL_RESAMPLES + 1];
    for (size_t i = 0; i <= TAIL_RESAMPLES; i++)
        lowest[i] = INFINITY;
    for (size_t i = 0; i < draws->count; i++) {
        double value = sign * ratios[i];
        for (uint32_t left = draws->items[i].repeats; left > 0 && value < lowest[TAIL_RESAMPLES]; left--) {
            size_t at = TAIL_RESAMPLES;
            for (; at > 0 && lowest[at - 1] > value; at--)
                lowest[at] = lowest[at - 1];
            lowest[at] = value;
        }
    }
    return sign * lowest[TAIL_RESAMPLES];
}

static void resample(const side *of, const wclk_draws *draws, double percent, double *values) {
    if (isnan(percent))
        resample_mean(of, draws, values);
    else
        resample_percentile(of, draws, percent, values);
}

static void bootstrap(const wclk_draws *draws, const side *before, const side *after, double percent,
                      wclk_change *change) {
    double befores[RESAMPLES];
    double ratios[RESAMPLES];
    resample(before, draws, percent, befores);
    resample(after, draws, percent, ratios);
    for (size_t i = 0; i < draws->count; i++)
        ratios[i] = ratio(ratios[i], befores[i]);
    double lowest = bound_of(draws, ratios, 1);
    change->steady_change = fmin(change->steady_change, lowest - 1);
    if (before->groups < WCLK_MIN_REPLICATES)
        return;
    double estimate = ratio(change->after, change->before);
    double low = fmin(lowest, estimate);
    double high = fmax(bound_of(draws, ratios, -1), estimate);
    if (estimate > 0 && isfinite(estimate)) {
        double stretch = small_sample_stretch(before->groups);
        double buckets = blur(before->all, percent) * blur(after->all, percent);
        low = estimate * pow(low / estimate, stretch) / buckets;
        high = estimate * pow(high / estimate, stretch) * buckets;
    }
    change->low = low - 1;
    change->high = high - 1;
}

static double statistic(const wclk_sample *sample, double percent) {
    if (isnan(percent))
        return wclk_histogram_mean(&sample->all);
    return sample->has_only_mean ? NAN : (double)wclk_histogram_percentile(&sample->all, percent);
}

wclk_status wclk_changes_of(wclk_resamples *resamples, const wclk_sample *before, const wclk_sample *after,
                            const double *percents, size_t count, wclk_change *changes) {
    for (size_t i = 0; i < count; i++) {
        double from = statistic(before, percents[i]);
        double to = statistic(after, percents[i]);
        double change = isnan(to) ? NAN : ratio(to, from) - 1;
        changes[i] = (wclk_change){from, to, change, NAN, NAN, change};
    }
    size_t groups = before->group_count < after->group_count ? before->group_count : after->group_count;
    if (groups < 2)
        return WCLK_OK;
    wclk_draws **draws = &resamples->draws[groups];
    *draws = *draws ? *draws : make_draws(groups);
    side sides[2] = {{0}};
    wclk_status status = *draws ? prepare(&sides[0], before, groups) : wclk_out_of_memory();
    if (status == WCLK_OK)
        status = prepare(&sides[1], after, groups);
    for (size_t i = 0; i < count && status == WCLK_OK; i++)
        bootstrap(*draws, &sides[0], &sides[1], percents[i], &changes[i]);
    for (size_t i = 0; i < WCLK_COUNT(sides); i++) {
        free(sides[i].middles);
        free(sides[i].at_most);
    }
    return status;
}

void wclk_resamples_free(wclk_resamples *resamples) {
    for (size_t i = 0; i < WCLK_COUNT(resamples->draws); i++)
        free(resamples->draws[i]);
    *resamples = (wclk_resamples){0};
}

wclk_status wclk_sample_finish(wclk_sample *sample) {
    size_t kept = 0;
    for (size_t i = 0; i < sample->group_count; i++) {
        wclk_histogram group = sample->groups[i];
        sample->groups[i] = (wclk_histogram){0};
        sample->groups[kept] = group;
        kept += group.count != 0;
        WCLK_TRY(wclk_histogram_merge(&sample->all, &group));
    }
    sample->group_count = kept;
    return WCLK_OK;
}

void wclk_sample_free(wclk_sample *sample) {
    for (size_t i = 0; i < sample->group_count; i++)
        wclk_histogram_free(&sample->groups[i]);
    free(sample->groups);
    wclk_histogram_free(&sample->all);
    *sample = (wclk_sample){0};
}
