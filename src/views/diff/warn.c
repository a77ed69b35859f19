/* What makes two runs less alike than a comparison assumes, and what a gate did not see. */
#include "views/diff/steps.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

static const double CLOCK_TOLERANCE = 0.02;
static const double COUNT_TOLERANCE = 0.1;

enum { MOST_WARNINGS = 10000 }; /* after these, single rows draw no more */

static bool differ(double a, double b, double tolerance) {
    return fmax(a, b) > fmin(a, b) * (1 + tolerance);
}

/* NULL if there is none. A CSV's devices have no name, and are like any. */
static const wclk_device *find_unlike(const wclk_catalog *catalog, const wclk_device *device) {
    const wclk_device *unlike = NULL;
    for (size_t i = 0; i < catalog->devices.count && *device->name; i++) {
        const wclk_device *other = &catalog->devices.items[i];
        if (!*other->name || (strcmp(other->name, device->name) == 0 && other->sm_count == device->sm_count))
            return NULL;
        unlike = other;
    }
    return unlike;
}

static wclk_status warn_of_gpus(wclk_diff *diff) {
    for (int side = 0; side < WCLK_SIDES; side++) {
        const wclk_catalog *catalog = &diff->recordings[side]->catalog;
        for (size_t i = 0; i < catalog->devices.count; i++) {
            const wclk_device *device = &catalog->devices.items[i];
            const wclk_device *other = find_unlike(&diff->recordings[!side]->catalog, device);
            if (other)
                return wclk_catalog_add_diagnostic(
                    &diff->warnings, "different_gpu",
                    "%s ran on %.200s with %u SMs and %s on %.200s with %u, so a change may "
                    "be the GPU's and not the code's",
                    wclk_side_names[side], device->name, device->sm_count, wclk_side_names[!side], other->name,
                    other->sm_count);
        }
    }
    return WCLK_OK;
}

/* 0 if it is not known. */
static double mean_clock_hz(const wclk_catalog *catalog) {
    double sum_hz = 0;
    size_t count = 0;
    for (size_t i = 0; i < catalog->devices.count; i++) {
        sum_hz += (double)catalog->devices.items[i].clock_mean_hz;
        count += catalog->devices.items[i].clock_mean_hz != 0;
    }
    return count ? sum_hz / (double)count : 0;
}

static wclk_status warn_of_clocks(wclk_diff *diff) {
    double before_hz = mean_clock_hz(&diff->recordings[WCLK_BEFORE]->catalog);
    double after_hz = mean_clock_hz(&diff->recordings[WCLK_AFTER]->catalog);
    if (before_hz == 0 || after_hz == 0 || !differ(before_hz, after_hz, CLOCK_TOLERANCE))
        return WCLK_OK;
    return wclk_catalog_add_diagnostic(
        &diff->warnings, "different_clock",
        "the SM clock was %.0f MHz before and %.0f MHz after, which changes how many cycles "
        "memory takes. Lock it with nvidia-smi --lock-gpu-clocks.",
        before_hz / 1e6, after_hz / 1e6);
}

static wclk_status warn_of_sampling(wclk_diff *diff) {
    const char *before = diff->recordings[WCLK_BEFORE]->capture_filter_text;
    const char *after = diff->recordings[WCLK_AFTER]->capture_filter_text;
    if (strcmp(before, after) == 0)
        return WCLK_OK;
    return wclk_catalog_add_diagnostic(
        &diff->warnings, "different_sampling",
        "the sides chose different things to record: before, %.400s; after, %.400s. Give "
        "`warpclock record` the same options for both.",
        *before ? before : "everything", *after ? after : "everything");
}

/* A warning is for people, so it has short names in every format. */
static const char *short_name(const wclk_diff *diff, const wclk_diff_row *row) {
    const wclk_diff_side *side = wclk_diff_latest(row);
    const wclk_catalog *catalog = &diff->recordings[side - row->sides]->catalog;
    const size_t id = side->section ? (size_t)(side->section - catalog->sections.items) : SIZE_MAX;
    return id < catalog->section_aliases.count ? catalog->section_aliases.items[id] : row->name;
}

static double spans_per_launch(const wclk_diff_side *side) {
    return side->launches ? (double)side->count / (double)side->launches : NAN;
}

static wclk_status warn_of_calls(wclk_diff *diff, const wclk_diff_row *row) {
    double before = (double)row->sides[WCLK_BEFORE].launches;
    double after = (double)row->sides[WCLK_AFTER].launches;
    if (!differ(before, after, COUNT_TOLERANCE))
        return WCLK_OK;
    return wclk_catalog_add_diagnostic(
        &diff->warnings, "different_counts",
        "'%.200s' has %.0f calls before and %.0f after, so the time of one call is not the "
        "whole change",
        short_name(diff, row), before, after);
}

static wclk_status warn_of_launches(wclk_diff *diff, const wclk_diff_row *row) {
    double before = spans_per_launch(&row->sides[WCLK_BEFORE]);
    double after = spans_per_launch(&row->sides[WCLK_AFTER]);
    const char *kernel = row->sides[WCLK_AFTER].kernel->alias;
    if (row->subject == WCLK_OF_SECTION && differ(before, after, COUNT_TOLERANCE))
        WCLK_TRY(
            wclk_catalog_add_diagnostic(&diff->warnings, "different_counts",
                                        "'%.200s' has %.7g spans a launch before and %.7g after. The sampling, the "
                                        "drops or the work differ, so the time of one span is not the whole change.",
                                        row->name, before, after));
    before = (double)row->sides[WCLK_BEFORE].launches;
    after = (double)row->sides[WCLK_AFTER].launches;
    if (differ(before, after, COUNT_TOLERANCE))
        WCLK_TRY(
            wclk_catalog_add_diagnostic(&diff->warnings, "different_launches",
                                        "%.200s%sthe number of launches is %.0f before and %.0f after. More launches "
                                        "dilute a cold one and lengthen the tail: choose as many with --launch.",
                                        kernel, *kernel ? ": " : "", before, after));
    return WCLK_OK;
}

static wclk_status warn_of_row(wclk_diff *diff, const wclk_diff_row *row) {
    const char *replicates = wclk_diff_is_timer(row) ? "calls" : "launches";
    const char *kernel = row->sides[WCLK_AFTER].kernel->alias;
    WCLK_TRY(wclk_diff_is_timer(row) ? warn_of_calls(diff, row) : warn_of_launches(diff, row));
    for (size_t i = 0; i < diff->measures->count; i++)
        if (row->outcomes[i].verdict == WCLK_UNSTEADY)
            return wclk_catalog_add_diagnostic(
                &diff->warnings, "unsteady",
                "%.200s%sthe %s of '%.200s' rose by %.1f%%, above its limit, but passes because only "
                "some %s show it. Record more %s to settle it.",
                kernel, *kernel ? ": " : "", diff->measures->items[i].name, short_name(diff, row),
                100 * row->outcomes[i].change.change, replicates, replicates);
    return WCLK_OK;
}

static wclk_status warn_of_rows(wclk_diff *diff) {
    size_t counts[2] = {0}; /* sections, then timers */
    size_t without_interval[2] = {0};
    for (const wclk_diff_row *row = diff->rows.items; row < diff->rows.items + diff->matched; row++) {
        if (row->subject == WCLK_OF_TAIL)
            continue;
        if (diff->warnings.diagnostics.count < MOST_WARNINGS)
            WCLK_TRY(warn_of_row(diff, row));
        counts[wclk_diff_is_timer(row)]++;
        without_interval[wclk_diff_is_timer(row)] += isnan(row->outcomes[0].change.low) != 0;
    }
    bool has_spans = diff->recordings[WCLK_BEFORE]->has_spans && diff->recordings[WCLK_AFTER]->has_spans;
    if (without_interval[0])
        WCLK_TRY(wclk_catalog_add_diagnostic(
            &diff->warnings, "no_interval",
            "there is no interval for %zu of %zu kernel times and sections, so noise cannot be told from change. Spans "
            "of one launch "
            "are not independent, so it takes %d launches on each side%s.",
            without_interval[0], counts[0], WCLK_MIN_REPLICATES,
            has_spans ? ": launch again, or merge several runs"
                      : ", and single spans, because histograms do not tell launches apart"));
    if (without_interval[1])
        WCLK_TRY(wclk_catalog_add_diagnostic(
            &diff->warnings, "no_interval",
            "there is no interval for %zu of %zu timers, so noise cannot be told from change. It takes %d calls on "
            "each side%s.",
            without_interval[1], counts[1], WCLK_MIN_REPLICATES,
            has_spans ? ": merge several runs" : ", stored singly, because histograms do not keep their order"));
    if (diff->matched == diff->rows.count)
        return WCLK_OK;
    return wclk_catalog_add_diagnostic(
        &diff->warnings, "unmatched",
        "%zu of %zu kernel times and sections, such as '%.200s', are on one side only, so they are not compared",
        diff->rows.count - diff->matched, diff->rows.count, short_name(diff, &diff->rows.items[diff->matched]));
}

wclk_status wclk_diff_warn(wclk_diff *diff) {
    for (int side = 0; side < (wclk_diff_is_of_one_run(diff) ? 1 : WCLK_SIDES); side++) {
        char prefix[16];
        (void)snprintf(prefix, sizeof prefix, "%s: ", wclk_side_names[side]);
        WCLK_TRY(
            wclk_copy_warnings(&diff->warnings, diff->recordings[side], wclk_filter_kernels(diff->filter), prefix));
    }
    WCLK_TRY(warn_of_gpus(diff));
    WCLK_TRY(warn_of_clocks(diff));
    WCLK_TRY(warn_of_sampling(diff));
    return warn_of_rows(diff);
}
