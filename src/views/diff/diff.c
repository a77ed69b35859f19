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

static bool is_matched(const wclk_diff_row *row) {
    return row->sides[WCLK_BEFORE].section && row->sides[WCLK_AFTER].section;
}

static int compare_rows(const void *left, const void *right) {
    const wclk_diff_row *a = left;
    const wclk_diff_row *b = right;
    const wclk_section *first = wclk_diff_section(a);
    const wclk_section *second = wclk_diff_section(b);
    int order = is_matched(b) - is_matched(a);
    order = order ? order : strverscmp(a->kernel, b->kernel);
    order = order ? order : strcmp(first->file, second->file);
    order = order ? order : (first->line > second->line) - (first->line < second->line);
    return order ? order : strverscmp(a->name, b->name);
}

/* Filters of tracks may have left a side, or a whole row, with no span. An empty sample owns no memory. */
static void order_rows(wclk_diff *diff) {
    size_t kept = 0;
    for (size_t i = 0; i < diff->rows.count; i++) {
        wclk_diff_row *row = &diff->rows.items[i];
        for (int side = 0; side < WCLK_SIDES; side++)
            if (row->sides[side].sample.all.count == 0)
                row->sides[side].section = NULL;
        diff->matched += is_matched(row);
        if (wclk_diff_section(row))
            diff->rows.items[kept++] = *row;
    }
    diff->rows.count = kept;
    if (kept)
        qsort(diff->rows.items, kept, sizeof(wclk_diff_row), compare_rows);
}

static wclk_verdict judge(const wclk_change *change, double limit) {
    const double rounding = 1e-12; /* in doubles, 105 / 100 - 1 is above 5% */
    if (isnan(limit))
        return WCLK_UNGATED;
    if (change->change <= limit + rounding)
        return WCLK_PASSED;
    return change->rose_steadily ? WCLK_FAILED : WCLK_UNSTEADY;
}

static wclk_status compare_sides(wclk_diff *diff, wclk_diff_row *row) {
    const wclk_measures *measures = diff->measures;
    double percents[WCLK_MAX_MEASURES] = {0};
    for (size_t i = 0; i < measures->count; i++)
        percents[i] = measures->items[i].percent;
    WCLK_TRY(wclk_changes_of(&row->sides[WCLK_BEFORE].sample, &row->sides[WCLK_AFTER].sample, percents, measures->count,
                             row->changes));
    for (size_t i = 0; i < measures->count; i++) {
        row->verdicts[i] = judge(&row->changes[i], measures->items[i].limit);
        diff->failures += row->verdicts[i] == WCLK_FAILED;
    }
    return WCLK_OK;
}

static wclk_status refuse_unmatched(const wclk_diff *diff) {
    if (diff->rows.count == 0)
        return wclk_fail(WCLK_ERR_ARGUMENT, "there is nothing to compare: on neither side does a span that has a "
                                            "duration pass the filters");
    const wclk_diff_row *row = diff->rows.items;
    return wclk_fail(WCLK_ERR_ARGUMENT,
                     "there is nothing to compare: no section has spans on both sides. Only %s has '%.200s' in the "
                     "kernel '%.200s'; both names have to match.",
                     diff->files[row->sides[WCLK_AFTER].section != NULL], row->name, row->kernel);
}

wclk_status wclk_diff_build(wclk_diff *diff) {
    WCLK_TRY(check_globs(diff));
    WCLK_TRY(wclk_diff_match(diff));
    for (int side = 0; side < WCLK_SIDES; side++)
        WCLK_TRY(wclk_diff_gather(diff, side));
    order_rows(diff);
    if (diff->matched == 0)
        return refuse_unmatched(diff);
    for (size_t i = 0; i < diff->matched; i++)
        WCLK_TRY(compare_sides(diff, &diff->rows.items[i]));
    return wclk_diff_warn(diff);
}

void wclk_diff_free(wclk_diff *diff) {
    for (size_t i = 0; i < diff->rows.count; i++)
        for (int side = 0; side < WCLK_SIDES; side++)
            wclk_sample_free(&diff->rows.items[i].sides[side].sample);
    free(diff->rows.items);
    wclk_catalog_free(&diff->warnings);
}
