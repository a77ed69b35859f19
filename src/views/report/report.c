#include "views/report/report.h"

#include "core/map.h"
#include "views/explain/explain.h"
#include "views/report/disturbance.h"
#include "views/report/gather.h"
#include "views/report/order.h"

#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

/* A section this close to an empty one holds at most one dependent instruction. */
enum { AT_FLOOR_CYCLES = 4 };

static const wclk_section *section_of(const wclk_report *report, uint32_t section) {
    return &report->recording->catalog.sections.items[section];
}

const char *wclk_report_name(const wclk_report *report, uint32_t section) {
    return report->between_name ? report->between_name : section_of(report, section)->name;
}

const char *wclk_report_kind(const wclk_report *report, uint32_t section) {
    return report->between_name ? "between" : wclk_kind_name(section_of(report, section)->kind);
}

bool wclk_report_is_timed(const wclk_report *report, uint32_t section) {
    const wclk_section *entry = section_of(report, section);
    return report->between_name || entry->kind == WCLK_SECTION_SPAN || wclk_section_is_timer(entry);
}

uint64_t wclk_outlier_at_ns(const wclk_report *report, const wclk_outlier *outlier) {
    if (outlier->span.start_ns == WCLK_UNKNOWN_64 || outlier->track.device >= report->recording->catalog.devices.count)
        return WCLK_UNKNOWN_64;
    return outlier->span.start_ns - report->origin_ns[outlier->track.device];
}

double wclk_span_stats_floor_cycles(const wclk_span_stats *stats) {
    const wclk_section_summary *summary = &stats->summary;
    return summary->floor_count == summary->count ? (double)summary->floor_cycles / (double)summary->count : NAN;
}

static double sum_cycles(const wclk_span_stats *stats) {
    return stats && wclk_span_stats_cycles(stats) ? (double)stats->summary.cycles.sum : NAN;
}

/* `lifetimes` may be NULL. */
static void finish_stats(wclk_span_stats *stats, const wclk_span_stats *lifetimes) {
    if (stats->self_count != stats->summary.count)
        stats->self_cycles = NAN;
    if (isnan(stats->self_cycles) || !wclk_span_stats_ps(stats))
        stats->self_ns = NAN;
    double warp_cycles = lifetimes ? sum_cycles(lifetimes) + lifetimes->other_roles_cycles : NAN;
    warp_cycles = warp_cycles > 0 ? warp_cycles : NAN;
    stats->share = (sum_cycles(stats) - (double)stats->overlap.repeated_cycles) / warp_cycles;
    if (stats->share > 1 && stats->overlap.checked < stats->summary.count) {
        stats->share = NAN;
        stats->overlaps_unchecked = true;
    }
    stats->self_share = stats->self_cycles / warp_cycles;
}

/* A kernel with WCLK_KERNEL in several places has a lifetime section for each; this joins them into one row. */
typedef struct lifetimes {
    wclk_section_row row;
    wclk_map groups;
} lifetimes;

static wclk_status add_stats(wclk_span_stats *into, const wclk_span_stats *from) {
    into->other_roles_cycles += from->other_roles_cycles;
    into->self_count += from->self_count;
    into->self_cycles += from->self_cycles;
    return wclk_section_summary_merge(&into->summary, &from->summary);
}

/* The group of the lifetimes that a group's share is of. */
static wclk_group warps_of(const wclk_keys *by, const wclk_span_stats *stats) {
    wclk_group warps = {0};
    for (size_t i = 0; i < by->count; i++)
        warps.of[i] = wclk_by_splits_warps(by->items[i]) ? 0 : stats->group.of[i];
    return warps;
}

static wclk_status add_lifetimes(lifetimes *into, const wclk_section_row *row, const wclk_keys *by) {
    for (size_t i = 0; i < row->groups.count; i++) {
        const wclk_span_stats *group = &row->groups.items[i];
        const wclk_group warps = warps_of(by, group);
        uint32_t index = (uint32_t)into->row.groups.count;
        (void)wclk_map_get(&into->groups, &warps, sizeof warps, &index);
        if (index >= into->row.groups.count) {
            WCLK_TRY(WCLK_PUSH(into->row.groups, (wclk_span_stats){0}));
            WCLK_TRY(wclk_map_put(&into->groups, &warps, sizeof warps, index));
        }
        WCLK_TRY(add_stats(&into->row.groups.items[index], group));
    }
    return add_stats(&into->row.all, &row->all);
}

static void finish_row(wclk_section_row *row, const lifetimes *kernel, const wclk_keys *by) {
    finish_stats(&row->all, &kernel->row.all);
    for (size_t i = 0; i < row->groups.count; i++) {
        wclk_span_stats *group = &row->groups.items[i];
        const wclk_group warps = warps_of(by, group);
        uint32_t index = 0;
        bool has_warps = wclk_map_get(&kernel->groups, &warps, sizeof warps, &index);
        finish_stats(group, has_warps ? &kernel->row.groups.items[index] : NULL);
    }
}

/* A call with a known end is timed, unless it was built with -DWCLK_HISTOGRAM, which bins it and counts its warps. */
static bool has_unended_calls(const wclk_kernel_summary *launches) {
    uint64_t untimed = launches->calls > launches->timed_calls ? launches->calls - launches->timed_calls : 0;
    if (launches->binned_calls < launches->calls)
        return untimed > launches->binned_calls;
    return untimed && (launches->timed_calls || launches->warps == 0);
}

/* Warps that still ran have spans and no lifetime, so a share of the others' lifetimes would read high. */
static wclk_status take_lifetimes(wclk_report *report, lifetimes *kernels, const wclk_section_row *row) {
    uint32_t kernel = section_of(report, row->section)->kernel;
    const wclk_kernel_summary *launches = &report->kernels.items[kernel].launches;
    const wclk_section_summary *lives = &row->all.summary;
    const char *name = report->recording->catalog.kernels.items[kernel].name;
    if (lives->count != 0 && has_unended_calls(launches))
        return wclk_catalog_add_diagnostic(
            &report->warnings, "unended_calls",
            "%.200s has calls with no known end, so it has no shares of warp time. A warp was still running, lost its "
            "last record, was pre-empted, or left by a PTX exit. --launch can choose any other calls.",
            name);
    if (launches->binned_calls > launches->timed_calls && lives->partial > lives->count / 100)
        WCLK_TRY(wclk_catalog_add_diagnostic(
            &report->warnings, "first_lanes",
            "In %.200s, a warp's lanes often leave apart, and under -DWCLK_HISTOGRAM its lifetime ends with its first "
            "lane. If others go on, shares of warp time read high. A default build waits for the last.",
            name));
    return add_lifetimes(&kernels[kernel], row, &report->query->by);
}

static wclk_status work_out_shares(wclk_report *report) {
    lifetimes *kernels = calloc(report->kernels.count + 1, sizeof *kernels);
    if (!kernels)
        return wclk_out_of_memory();
    wclk_status status = WCLK_OK;
    for (uint32_t i = 0; i < report->rows.count && status == WCLK_OK; i++)
        if (section_of(report, i)->kind == WCLK_SECTION_LIFETIME)
            status = take_lifetimes(report, kernels, &report->rows.items[i]);
    for (uint32_t i = 0; i < report->rows.count && status == WCLK_OK; i++)
        finish_row(&report->rows.items[i], &kernels[section_of(report, i)->kernel], &report->query->by);
    for (size_t i = 0; i < report->kernels.count; i++) {
        wclk_span_stats *all = &kernels[i].row.all;
        finish_stats(all, all);
        report->kernels.items[i].warp_cycles = all->summary.count ? sum_cycles(all) : NAN;
        report->kernels.items[i].uncovered_share = all->self_share;
        wclk_row_free(&kernels[i].row);
        wclk_map_free(&kernels[i].groups);
    }
    free(kernels);
    return status;
}

static void share_out_kernel_time(wclk_report *report) {
    double sum_ns = 0;
    for (size_t i = 0; i < report->kernels.count; i++)
        sum_ns += (double)report->kernels.items[i].launches.sum_ns;
    for (size_t i = 0; i < report->kernels.count; i++) {
        wclk_kernel_row *kernel = &report->kernels.items[i];
        kernel->share = kernel->launches.timed_calls && sum_ns > 0 ? (double)kernel->launches.sum_ns / sum_ns : NAN;
    }
}

static wclk_status warn_at_floor(wclk_report *report, const wclk_section_row *row) {
    const wclk_section *section = section_of(report, row->section);
    double floor_cycles = wclk_span_stats_floor_cycles(&row->all);
    if (section->kind != WCLK_SECTION_SPAN || !wclk_span_stats_cycles(&row->all) || isnan(floor_cycles))
        return WCLK_OK;
    uint64_t median = wclk_histogram_percentile(&row->all.summary.cycles, 50);
    const wclk_kernel *kernel = &report->recording->catalog.kernels.items[section->kernel];
    double empty = report->query->subtract_overhead ? 0 : floor_cycles;
    if ((double)median > empty + AT_FLOOR_CYCLES)
        return WCLK_OK;
    return wclk_catalog_add_diagnostic(
        &report->warnings, "at_floor",
        "%.200s: '%.200s' has a median of %" PRIu64 " cycles and an empty section reads %.0f, so its work was probably "
        "moved out of it or is still in flight%s",
        kernel->name, section->name, median, empty,
        kernel->is_rewritten ? ", or it had nothing to wait for."
                             : ". End it with WCLK_END_AFTER(span, result), and hold its inputs with WCLK_PIN.");
}

static bool has_known_key(const wclk_section_row *row, size_t key) {
    for (size_t i = 0; i < row->groups.count; i++)
        if (row->groups.items[i].group.of[key] != WCLK_UNKNOWN_64)
            return true;
    return false;
}

static wclk_status warn_of_row(wclk_report *report, const wclk_section_row *row) {
    const wclk_section_summary *summary = &row->all.summary;
    const char *name = wclk_report_name(report, row->section);
    if ((summary->cycles.count && !wclk_span_stats_cycles(&row->all)) ||
        (summary->ps.count && !wclk_span_stats_ps(&row->all)))
        WCLK_TRY(wclk_catalog_add_diagnostic(&report->warnings, "mixed_units",
                                             "of the %" PRIu64 " spans of '%.200s', %" PRIu64
                                             " have cycles and %" PRIu64
                                             " a time. A unit is shown only if all have it: report the inputs apart.",
                                             summary->count, name, summary->cycles.count, summary->ps.count));
    if (report->query->self && isnan(row->all.self_cycles))
        WCLK_TRY(wclk_catalog_add_diagnostic(
            &report->warnings, "no_self_time",
            "self time needs each span's warp and its start in cycles, and some lack them"));
    if (row->all.overlaps_unchecked)
        WCLK_TRY(wclk_catalog_add_diagnostic(&report->warnings, "overlapping",
                                             "the spans of '%.200s' overlap within a warp, and histograms do not tell "
                                             "by how much, so it has no share of "
                                             "warp time. Record it without -DWCLK_HISTOGRAM.",
                                             name));
    for (size_t key = 0; key < report->query->by.count && row->groups.count; key++)
        if (!has_known_key(row, key))
            WCLK_TRY(wclk_catalog_add_diagnostic(&report->warnings, "no_groups", "no span of '%.200s' has a known %s",
                                                 name, wclk_by_name(report->query->by.items[key])));
    return warn_at_floor(report, row);
}

/* If no call is timed, the table shows no times at all and needs no warning. */
static wclk_status warn_of_untimed_calls(wclk_report *report) {
    wclk_kernel_summary all = {0};
    for (size_t i = 0; i < report->kernels.count; i++)
        wclk_kernel_summary_merge(&all, &report->kernels.items[i].launches);
    if (all.timed_calls == 0 || all.timed_calls >= all.calls)
        return WCLK_OK;
    return wclk_catalog_add_diagnostic(&report->warnings, "untimed_calls",
                                       "%" PRIu64 " of %" PRIu64
                                       " calls have no known start and end, so the kernels' times "
                                       "and shares cover only the rest",
                                       all.calls - all.timed_calls, all.calls);
}

bool wclk_has_snapshot(const wclk_recording *recording) {
    for (size_t i = 0; i < recording->sections.count; i++)
        if (recording->catalog.sections.items[i].kind == WCLK_SECTION_SNAPSHOT &&
            recording->sections.items[i].count > recording->sections.items[i].binned)
            return true;
    return false;
}

uint64_t wclk_lifetimes_alone(const wclk_recording *recording) {
    uint64_t count = 0;
    if (recording->spans || recording->dropped || recording->set_aside)
        return 0;
    for (size_t i = 0; i < recording->sections.count; i++)
        if (recording->catalog.sections.items[i].kind == WCLK_SECTION_LIFETIME)
            count += recording->sections.items[i].count;
    return count;
}

static bool shows_lifetimes_alone(const wclk_report *report) {
    bool has_any = !wclk_filter_picks_tracks(&report->query->filter);
    for (size_t i = 0; i < report->kernels.count; i++)
        has_any |= report->kernels.items[i].warp_cycles > 0;
    return has_any && !report->query->filter.sections.count && wclk_lifetimes_alone(report->recording);
}

static bool is_at_floor(const wclk_report *report, const wclk_section_row *row) {
    const double empty = report->query->subtract_overhead ? 0 : wclk_span_stats_floor_cycles(&row->all);
    return wclk_span_stats_cycles(&row->all) &&
           (double)wclk_histogram_percentile(&row->all.summary.cycles, 50) <= empty + AT_FLOOR_CYCLES;
}

static wclk_status warn_of_code(wclk_report *report) {
    for (size_t i = 0; i < report->rows.count; i++) {
        const wclk_section_row *row = &report->rows.items[i];
        WCLK_TRY(wclk_warn_of_code(&report->explanation, row->section, is_at_floor(report, row), &report->warnings));
    }
    return WCLK_OK;
}

static wclk_status warn(wclk_report *report) {
    const wclk_query *query = report->query;
    const wclk_mark_pairing *pairing = &report->pairing;
    for (size_t i = 0; i < report->kernels.count; i++) {
        const wclk_kernel_row *row = &report->kernels.items[i];
        WCLK_TRY(wclk_warn_of_disturbance(&report->warnings, &report->recording->catalog, row->kernel, row->fits_lean));
    }
    for (size_t i = 0; i < report->rows.count; i++)
        WCLK_TRY(warn_of_row(report, &report->rows.items[i]));
    WCLK_TRY(warn_of_code(report));
    WCLK_TRY(warn_of_untimed_calls(report));
    if (wclk_has_snapshot(report->recording))
        WCLK_TRY(
            wclk_catalog_add_diagnostic(&report->warnings, "snapshot",
                                        "the recording has a snapshot of where each warp stood, which is in no figure "
                                        "here. `warpclock where` shows it."));
    if (pairing->unpaired_from || pairing->unpaired_to)
        return wclk_catalog_add_diagnostic(&report->warnings, "unpaired",
                                           "%" PRIu64 " '%.200s' and %" PRIu64
                                           " '%.200s' marks have no partner with the same "
                                           "launch%s and value, and are left out",
                                           pairing->unpaired_from, query->between.from, pairing->unpaired_to,
                                           query->between.to, query->between.across_blocks ? "" : ", block");
    if (report->rows.count || report->timers.count)
        return WCLK_OK;
    if (shows_lifetimes_alone(report) && !wclk_has_snapshot(report->recording))
        return wclk_catalog_add_diagnostic(&report->warnings, "no_spans",
                                           "the input holds warps' lifetimes and no section, so only whole kernels "
                                           "are reported. `sched` shows where and when the warps ran.");
    if (query->filter.sections.count || wclk_filter_picks_tracks(&query->filter))
        return wclk_fail(WCLK_ERR_ARGUMENT,
                         "no span passes all the filters. `--by launch`, sm, block or warp lists the "
                         "numbers that the input has.");
    if (wclk_has_snapshot(report->recording))
        return WCLK_OK;
    return wclk_catalog_add_diagnostic(&report->warnings, "no_spans",
                                       "there are no spans to report: the input holds no section that a warp ended");
}

static wclk_status check_query(const wclk_query *query) {
    if (query->between.across_blocks && !query->between.from)
        return wclk_fail(WCLK_ERR_ARGUMENT, "--across-blocks needs --between A B");
    if (query->between.from && (query->subtract_overhead || query->self || query->filter.sections.count))
        return wclk_fail(WCLK_ERR_ARGUMENT, "--between reports marks in place of sections, so it does not go with "
                                            "--section, --self or --subtract-overhead");
    if (query->within && (query->between.from || !wclk_keys_have(&query->by, WCLK_BY_ITERATION)))
        return wclk_fail(WCLK_ERR_ARGUMENT, "--within needs --by iteration, and does not go with --between");
    if (query->outliers > WCLK_MAX_OUTLIERS)
        return wclk_fail(WCLK_ERR_LIMIT, "--outliers lists at most %d spans", WCLK_MAX_OUTLIERS);
    return WCLK_OK;
}

wclk_status wclk_report_build(wclk_report *report, const wclk_recording *recording, const wclk_query *query,
                              const wclk_progress *progress) {
    *report = (wclk_report){.recording = recording, .query = query};
    WCLK_TRY(check_query(query));
    WCLK_TRY(wclk_filter_check(&query->filter, &recording->catalog));
    const char *within = query->within;
    WCLK_TRY(wclk_filter_check(&(wclk_filter){.sections = {&within, within != NULL, 1}}, &recording->catalog));
    if (query->between.from &&
        asprintf(&report->between_name, "%s -> %s", query->between.from, query->between.to) < 0) {
        report->between_name = NULL;
        return wclk_out_of_memory();
    }
    WCLK_TRY(wclk_copy_warnings(&report->warnings, recording, wclk_filter_kernels(&query->filter), ""));
    WCLK_TRY(wclk_sync_lines_build(&report->sync_lines, &recording->catalog));
    WCLK_TRY(wclk_explain(&report->explanation, &recording->catalog));
    WCLK_TRY(wclk_report_gather(report, progress));
    WCLK_TRY(work_out_shares(report));
    WCLK_TRY(wclk_report_weigh_markers(report));
    WCLK_TRY(wclk_report_order(report));
    share_out_kernel_time(report);
    return warn(report);
}

void wclk_report_free(wclk_report *report) {
    for (size_t i = 0; i < report->rows.count; i++)
        wclk_row_free(&report->rows.items[i]);
    for (size_t i = 0; i < report->timers.count; i++)
        wclk_row_free(&report->timers.items[i]);
    free(report->rows.items);
    free(report->timers.items);
    free(report->kernels.items);
    free(report->outliers.items);
    free(report->origin_ns);
    wclk_grids_free(&report->grids);
    free(report->between_name);
    wclk_explanation_free(&report->explanation);
    wclk_sync_lines_free(&report->sync_lines);
    wclk_catalog_free(&report->warnings);
    *report = (wclk_report){0};
}
