/* Each section's statistics, histogram, groups and source. */
#include "views/html/data.h"

typedef struct allowance {
    size_t groups; /* each of these is for one section or one histogram */
    size_t section_bins;
    size_t group_bins;
} allowance;

/* Joins runs of 2^shift buckets, and counts the bins. With `bins`, also lists their low, high and count. */
static size_t join_buckets(const wclk_histogram *histogram, unsigned shift, json_t **bins) {
    size_t count = 0;
    uint32_t cursor = 0;
    wclk_bucket next;
    for (bool more = wclk_histogram_next(histogram, &cursor, &next); more; count++) {
        wclk_bucket bin = next;
        while ((more = wclk_histogram_next(histogram, &cursor, &next)) && next.index >> shift == bin.index >> shift) {
            bin.high = next.high;
            bin.count += next.count;
        }
        if (bins)
            WCLK_PAGE_PUSH_NUMBERS(bins, bin.low > histogram->min ? bin.low : histogram->min,
                                   bin.high < histogram->max ? bin.high : histogram->max, bin.count);
    }
    return count;
}

static json_t *figures_json(const wclk_page *page, const wclk_histogram *histogram, double scale) {
    if (!histogram)
        return json_null();
    json_t *figures = json_array();
    for (size_t i = 0; i < page->statistics.count; i++)
        wclk_page_push(&figures, wclk_json_real(wclk_statistic_value(&page->statistics.items[i], histogram) / scale));
    wclk_page_push(&figures, wclk_json_real((double)histogram->sum / scale));
    return figures;
}

static json_t *tally_json(const wclk_page *page, const wclk_span_stats *tally, size_t most_bins) {
    const wclk_histogram *histogram = wclk_tally_drawn(tally, page->pictures.prefers_time);
    json_t *bins = json_array();
    unsigned shift = 0;
    while (histogram && join_buckets(histogram, shift, NULL) > most_bins)
        shift++;
    if (histogram)
        (void)join_buckets(histogram, shift, &bins);
    return json_pack("{so so so so so so sb so si}", "count", wclk_json_count(tally->summary.count), "share",
                     wclk_json_real(tally->share), "self_share", wclk_json_real(tally->self_share), "self_cycles",
                     wclk_json_real(tally->self_cycles), "cycles", figures_json(page, wclk_span_stats_cycles(tally), 1),
                     "ns", figures_json(page, wclk_span_stats_ps(tally), 1000), "in_cycles",
                     histogram == &tally->summary.cycles, "bins", bins, "bin_shift", (int)shift);
}

/* The first in the report's order, and the slowest wherever it stands. */
static json_t *groups_json(const wclk_page *page, const wclk_section_row *row, const allowance *allowed) {
    json_t *groups = json_array();
    size_t first = allowed->groups - (row->slowest_group >= allowed->groups);
    for (size_t i = 0; i < row->groups.count; i++) {
        if (i >= first && i != row->slowest_group)
            continue;
        const wclk_span_stats *tally = &row->groups.items[i];
        const char *name = wclk_group_name(page->report, tally->group);
        wclk_page_push(&groups,
                       json_pack("{so sb so}", "key", name ? wclk_json_text(name) : wclk_json_count(tally->group),
                                 "slowest", i == row->slowest_group, "stats",
                                 tally_json(page, tally, allowed->group_bins)));
    }
    return groups;
}

static json_t *section_json(const wclk_page *page, const wclk_section_row *row, const allowance *allowed) {
    const wclk_report *report = page->report;
    const wclk_catalog *catalog = &report->recording->catalog;
    const wclk_section *section = &catalog->sections.items[row->section];
    const wclk_section_row *list = wclk_section_is_timer(section) ? report->timers.items : report->rows.items;
    return json_pack("{sI sI sI so sb sb so ss so so sI so so so so so so}", "id", (json_int_t)row->section, "order",
                     (json_int_t)(row - list), "kernel_id", (json_int_t)section->kernel, "kernel_name",
                     wclk_json_text(catalog->kernels.items[section->kernel].name), "lost_spans",
                     catalog->kernels.items[section->kernel].lost_spans, "is_binned",
                     wclk_pictures_lack(&page->pictures, row->section), "name",
                     wclk_json_text(wclk_report_name(report, row->section)), "kind",
                     wclk_report_kind(report, row->section), "file", wclk_json_text(section->file), "line",
                     wclk_json_count(wclk_widen(section->line)), "depth", (json_int_t)row->depth, "floor_cycles",
                     wclk_json_real(wclk_span_stats_floor_cycles(&row->all)), "stats",
                     tally_json(page, &row->all, allowed->section_bins), "group_count",
                     wclk_json_count(row->groups.count), "groups", groups_json(page, row, allowed), "slowest_ratio",
                     wclk_json_real(row->slowest_ratio), "source", wclk_page_source(section));
}

static size_t count_groups(const wclk_page *page, size_t most_each) {
    size_t groups = 0;
    for (size_t i = 0; i < page->rows.count; i++)
        groups += wclk_at_most(page->rows.items[i]->groups.count, most_each);
    return groups;
}

json_t *wclk_page_sections(const wclk_page *page) {
    allowance allowed = {.groups = WCLK_PAGE_GROUPS, .section_bins = WCLK_PAGE_BINS / (page->rows.count + 1)};
    while (count_groups(page, allowed.groups) > WCLK_PAGE_GROUPS)
        allowed.groups--;
    allowed.group_bins = WCLK_PAGE_BINS / (count_groups(page, allowed.groups) + 1);
    json_t *sections = json_array();
    for (size_t i = 0; i < page->rows.count; i++)
        wclk_page_push(&sections, section_json(page, page->rows.items[i], &allowed));
    return sections;
}
