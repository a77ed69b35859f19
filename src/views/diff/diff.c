#include "core/order.h"
#include "views/diff/steps.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

const char *const wclk_side_names[] = {"before", "after"};

/* A glob need match on one side only. */
static wclk_status check_globs(const wclk_diff *diff) {
    const wclk_filter *filter = diff->filter;
    for (size_t i = 0; i < filter->kernels.count + filter->sections.count; i++) {
        wclk_filter one = {0};
        if (i < filter->kernels.count)
            one.kernels = (wclk_globs){&filter->kernels.items[i], 1, 1};
        else
            one.sections = (wclk_globs){&filter->sections.items[i - filter->kernels.count], 1, 1};
        if (wclk_filter_check(&one, &diff->recordings[WCLK_BEFORE]->catalog) != WCLK_OK)
            WCLK_TRY(wclk_filter_check(&one, &diff->recordings[WCLK_AFTER]->catalog));
    }
    return WCLK_OK;
}

/* A CSV has no launches, and -DWCLK_HISTOGRAM counts them without timing them. */
static wclk_status check_kernel_times(wclk_diff *diff) {
    const wclk_recording *before = diff->recordings[WCLK_BEFORE];
    for (size_t i = 0; i < diff->rows.count; i++) {
        const wclk_kernel *kernel = diff->rows.items[i].sides[WCLK_BEFORE].kernel;
        if (diff->rows.items[i].subject != WCLK_OF_TIME || !kernel)
            continue;
        const wclk_kernel_summary *summary = &before->kernels.items[kernel - before->catalog.kernels.items];
        if (summary->timed_calls)
            continue;
        if (!isnan(diff->measures->time_limit))
            return wclk_fail(WCLK_ERR_ARGUMENT,
                             "the gate `time` needs each kernel's elapsed time, and %s has none for '%.200s'. A CSV's "
                             "sections, -DWCLK_HISTOGRAM and a launch that never ended give none. Gate a percentile "
                             "or the mean, or choose other kernels with --kernel.",
                             diff->files[WCLK_BEFORE], kernel->alias);
        if (summary->calls)
            return wclk_catalog_add_diagnostic(
                &diff->warnings, "no_kernel_time",
                "the run before has no elapsed time for some kernels, such as '%.200s', so only their sections are "
                "compared. -DWCLK_HISTOGRAM and a launch that never ended give none.",
                kernel->alias);
    }
    return WCLK_OK;
}

static bool is_matched(const wclk_diff_row *row) {
    return row->sides[WCLK_BEFORE].kernel && row->sides[WCLK_AFTER].kernel;
}

static int compare_rows(const void *left, const void *right) {
    const wclk_diff_row *a = left;
    const wclk_diff_row *b = right;
    WCLK_ORDER_BY(is_matched(b), is_matched(a));
    for (int side = WCLK_AFTER; side >= WCLK_BEFORE; side--) {
        int order = strverscmp(a->kernels[side], b->kernels[side]);
        WCLK_ORDER_BY(order, 0);
    }
    WCLK_ORDER_BY(a->subject, b->subject);
    int order = strcmp(wclk_diff_file(wclk_diff_latest(a)), wclk_diff_file(wclk_diff_latest(b)));
    WCLK_ORDER_BY(order, 0);
    WCLK_ORDER_BY(wclk_diff_line(wclk_diff_latest(a)), wclk_diff_line(wclk_diff_latest(b)));
    return strverscmp(a->name, b->name);
}

/* A tail says something only if both sides have one, and a kernel on one SM never has. */
static bool is_worth_keeping(const wclk_diff_row *row) {
    if (row->subject != WCLK_OF_TAIL)
        return wclk_diff_latest(row)->kernel != NULL;
    return is_matched(row) && !(row->sides[WCLK_BEFORE].is_all_zero && row->sides[WCLK_AFTER].is_all_zero);
}

static void order_rows(wclk_diff *diff) {
    size_t kept = 0;
    for (size_t i = 0; i < diff->rows.count; i++) {
        wclk_diff_row *row = &diff->rows.items[i];
        if (is_worth_keeping(row)) {
            diff->matched += is_matched(row);
            diff->rows.items[kept++] = *row;
        } else {
            free(row->outcomes);
        }
    }
    diff->rows.count = kept;
    WCLK_SORT(diff->rows, compare_rows);
}

static wclk_status compare_sides(wclk_resamples *resamples, const wclk_measures *measures, const wclk_sample *samples,
                                 wclk_diff_row *row) {
    row->outcomes = calloc(measures->count, sizeof *row->outcomes);
    if (!row->outcomes)
        return wclk_out_of_memory();
    double percents[WCLK_MAX_MEASURES] = {0};
    wclk_change changes[WCLK_MAX_MEASURES];
    for (size_t i = 0; i < measures->count; i++)
        percents[i] = measures->items[i].percent;
    WCLK_TRY(
        wclk_changes_of(resamples, &samples[WCLK_BEFORE], &samples[WCLK_AFTER], percents, measures->count, changes));
    for (size_t i = 0; i < measures->count; i++)
        row->outcomes[i].change = changes[i];
    return WCLK_OK;
}

/* A side may turn out to have no value. */
static wclk_status take_sample(wclk_spool *spool, wclk_diff_side *side, wclk_sample *sample) {
    sample->groups = calloc(WCLK_MAX_REPLICATES, sizeof *sample->groups);
    if (!sample->groups)
        return wclk_out_of_memory();
    sample->group_count = WCLK_MAX_REPLICATES;
    sample->has_only_mean = side->has_only_mean;
    WCLK_TRY(wclk_spool_take(spool, side->values, sample->groups, UINT64_C(1) << side->doublings));
    WCLK_TRY(wclk_sample_finish(sample));
    if (sample->all.count == 0) {
        *side = (wclk_diff_side){0};
        return WCLK_OK;
    }
    side->count = sample->all.count;
    side->is_all_zero = sample->all.max == 0;
    side->values = (wclk_spool_chain){0};
    return wclk_spool_put(spool, &side->values, &sample->all, 1, 0, 0);
}

static wclk_status finish_row(wclk_resamples *resamples, const wclk_diff *diff, wclk_diff_row *row) {
    wclk_sample samples[WCLK_SIDES] = {0};
    wclk_status status = WCLK_OK;
    for (int side = 0; side < WCLK_SIDES && status == WCLK_OK; side++)
        status = take_sample(&diff->histograms->spool, &row->sides[side], &samples[side]);
    if (status == WCLK_OK && is_matched(row))
        status = compare_sides(resamples, diff->measures, samples, row);
    for (int side = 0; side < WCLK_SIDES; side++)
        wclk_sample_free(&samples[side]);
    return status;
}

static wclk_status compare_all(wclk_diff *diff) {
    wclk_resamples resamples = {0};
    wclk_status status = WCLK_OK;
    for (size_t i = 0; i < diff->rows.count && status == WCLK_OK; i++)
        status = finish_row(&resamples, diff, &diff->rows.items[i]);
    wclk_resamples_free(&resamples);
    return status;
}

static wclk_status refuse_unmatched(const wclk_diff *diff) {
    if (diff->rows.count == 0)
        return wclk_fail(WCLK_ERR_ARGUMENT, "there is nothing to compare: on neither side does a span that has a "
                                            "duration pass the filters");
    const wclk_diff_row *row = diff->rows.items;
    int side = row->sides[WCLK_AFTER].kernel != NULL;
    return wclk_fail(WCLK_ERR_ARGUMENT,
                     "there is nothing to compare: no kernel's time and no section is on both sides. Only %s has "
                     "'%.200s' of the kernel '%.200s'. --pair A=B pairs kernels whose names differ.",
                     diff->files[side], row->name, row->sides[side].kernel->alias);
}

wclk_status wclk_diff_build(wclk_diff *diff) {
    diff->histograms = calloc(1, sizeof *diff->histograms);
    if (!diff->histograms)
        return wclk_out_of_memory();
    diff->histograms->spool.memory_bytes = diff->memory_bytes / 4;
    WCLK_TRY(check_globs(diff));
    WCLK_TRY(wclk_diff_match(diff));
    WCLK_TRY(check_kernel_times(diff));
    WCLK_TRY(wclk_diff_gather(diff));
    WCLK_TRY(compare_all(diff));
    order_rows(diff);
    if (diff->matched == 0)
        return refuse_unmatched(diff);
    WCLK_TRY(wclk_diff_judge(diff));
    return wclk_diff_warn(diff);
}

const wclk_histogram *wclk_diff_histogram(const wclk_diff *diff, const wclk_diff_row *row, int side) {
    wclk_diff_histograms *kept = diff->histograms;
    wclk_histogram_free(&kept->latest[side]);
    if (kept->status == WCLK_OK)
        kept->status = wclk_spool_take(&kept->spool, row->sides[side].values, &kept->latest[side], 1);
    if (kept->status != WCLK_OK)
        wclk_histogram_free(&kept->latest[side]);
    return &kept->latest[side];
}

void wclk_diff_free(wclk_diff *diff) {
    for (size_t i = 0; i < diff->rows.count; i++)
        free(diff->rows.items[i].outcomes);
    if (diff->histograms) {
        wclk_spool_free(&diff->histograms->spool);
        for (int side = 0; side < WCLK_SIDES; side++)
            wclk_histogram_free(&diff->histograms->latest[side]);
        free(diff->histograms);
    }
    free(diff->rows.items);
    free(diff->pairs.items);
    wclk_catalog_free(&diff->warnings);
}
