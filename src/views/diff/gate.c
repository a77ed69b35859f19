/* Reading gates, and judging rows by them. */
#include "views/diff/steps.h"

#include <ctype.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static bool read_number(const char **at, double *number) {
    char *end = NULL;
    *number = strtod(*at, &end);
    bool good = isdigit((unsigned char)**at) && isfinite(*number);
    *at = end;
    return good;
}

static bool read_word(const char **at, const char *word) {
    bool found = strncasecmp(*at, word, strlen(word)) == 0;
    *at += found ? strlen(word) : 0;
    return found;
}

/* The percent sign is required, because 0.05 could mean 5%. */
static bool read_gate(const char **at, wclk_measure *gate) {
    *gate = (wclk_measure){"mean", NAN, NAN};
    if (read_word(at, "time")) {
        *gate = (wclk_measure){"time", NAN, NAN};
    } else if (!read_word(at, "mean")) {
        if (!read_word(at, "p") || !read_number(at, &gate->percent) || gate->percent < 1e-4 || gate->percent > 100)
            return false;
        (void)snprintf(gate->name, sizeof gate->name, "p%.9g", gate->percent);
    }
    bool good = read_word(at, "=") && read_number(at, &gate->limit) && read_word(at, "%");
    gate->limit /= 100;
    return good && (**at == ',' || !**at);
}

static wclk_status add_gate(wclk_measures *measures, const wclk_measure *gate) {
    double *limit = &measures->time_limit;
    if (strcmp(gate->name, "time") != 0) {
        size_t i = 0;
        while (i < measures->count && strcmp(measures->items[i].name, gate->name) != 0)
            i++;
        if (i == WCLK_MAX_MEASURES)
            return wclk_fail(WCLK_ERR_LIMIT, "at most %d statistics are compared, with p50, p99 and mean",
                             WCLK_MAX_MEASURES);
        if (i == measures->count) {
            measures->items[measures->count++] = *gate;
            return WCLK_OK;
        }
        limit = &measures->items[i].limit;
    }
    if (!isnan(*limit))
        return wclk_fail(WCLK_ERR_ARGUMENT, "%s has two limits. Give it one.", gate->name);
    *limit = gate->limit;
    return WCLK_OK;
}

wclk_status wclk_gates_parse(wclk_measures *measures, const char *text) {
    for (const char *at = text;; at++) {
        wclk_measure gate;
        at += strspn(at, " ");
        if (!read_gate(&at, &gate))
            return wclk_fail(WCLK_ERR_ARGUMENT,
                             "'%s' is not a list of limits such as p50=5%%,p99.9=20%%,mean=10%%,time=5%%", text);
        WCLK_TRY(add_gate(measures, &gate));
        if (!*at)
            return WCLK_OK;
    }
}

static bool is_kernel_time(const wclk_diff_row *row) {
    const wclk_section *section = wclk_diff_latest(row)->section;
    return section ? section->kind == WCLK_SECTION_KERNEL : row->subject == WCLK_OF_TIME;
}

/* Where a kernel's launches are only summed, its mean answers for the percentiles. */
static double limit_of(const wclk_measures *measures, const wclk_diff_row *row, size_t measure) {
    bool has_only_mean = row->sides[WCLK_BEFORE].has_only_mean || row->sides[WCLK_AFTER].has_only_mean;
    if (row->subject == WCLK_OF_TAIL || (has_only_mean && measure != WCLK_MEAN_MEASURE))
        return NAN;
    if (measure == WCLK_MEAN_MEASURE && is_kernel_time(row) && !isnan(measures->time_limit))
        return measures->time_limit;
    double limit = measures->items[measure].limit;
    for (size_t i = 0; i < measures->count && has_only_mean; i++)
        limit = fmin(limit, measures->items[i].limit);
    return limit;
}

static wclk_verdict verdict_of(const wclk_change *change, double limit) {
    const double rounding = 1e-12;    /* in doubles, 105 / 100 - 1 is above 5% */
    const double steady_share = 0.25; /* two runs of one kernel differ by a little in every launch */
    if (isnan(limit))
        return WCLK_UNGATED;
    if (change->change <= limit + rounding)
        return WCLK_PASSED;
    return change->steady_change > limit * steady_share ? WCLK_FAILED : WCLK_UNSTEADY;
}

/* Returns how many of its gates failed. Those of a row that the run after lacks count as one. */
static size_t judge_row(const wclk_measures *measures, wclk_diff_row *row) {
    size_t failures = 0;
    for (size_t i = 0; i < measures->count; i++) {
        double limit = limit_of(measures, row, i);
        if (row->outcomes) {
            wclk_outcome *outcome = &row->outcomes[i];
            outcome->limit = limit;
            outcome->verdict = verdict_of(&outcome->change, limit);
            row->verdict = outcome->verdict > row->verdict ? outcome->verdict : row->verdict;
            failures += outcome->verdict == WCLK_FAILED;
        } else if (row->sides[WCLK_BEFORE].kernel && !isnan(limit)) {
            row->verdict = WCLK_FAILED;
            return 1;
        }
    }
    return failures;
}

wclk_status wclk_diff_judge(wclk_diff *diff) {
    bool has_kernel_time = false;
    for (size_t i = 0; i < diff->rows.count; i++) {
        wclk_diff_row *row = &diff->rows.items[i];
        diff->failures += judge_row(diff->measures, row);
        has_kernel_time |= is_kernel_time(row) && row->sides[WCLK_BEFORE].kernel;
    }
    if (has_kernel_time || isnan(diff->measures->time_limit))
        return WCLK_OK;
    return wclk_fail(WCLK_ERR_ARGUMENT,
                     "the gate `time` is for kernels, and none of %s passes the filters. Gate a "
                     "percentile or the mean of a timer.",
                     diff->files[WCLK_BEFORE]);
}
