/* What ran, and what the report was asked for. */
#include "views/html/data.h"

/* Sections and timers are a part of their own, in sections.c. */
json_t *wclk_page_run(const wclk_page *page) {
    static const wclk_page_limit limits[] = {{"warnings", WCLK_PAGE_WARNINGS, SIZE_MAX, 0},
                                             {"devices", WCLK_PAGE_DEVICES, SIZE_MAX, 0},
                                             {"kernels", WCLK_PAGE_SECTIONS, SIZE_MAX, 0},
                                             {"outliers", WCLK_PAGE_OUTLIERS, SIZE_MAX, 0},
                                             {NULL, 0, 0, 0}};
    const wclk_table document = wclk_report_document(&page->tables);
    return wclk_page_document(&document, limits);
}

static json_t *globs_json(const wclk_globs *globs) {
    json_t *array = json_array();
    for (size_t i = 0; i < globs->count; i++)
        array = wclk_json_append(array, wclk_json_text(globs->items[i]));
    return array;
}

static json_t *ranges_json(const wclk_ranges *ranges) {
    json_t *array = json_array();
    for (size_t i = 0; i < ranges->count; i++) {
        unsigned long long first = ranges->items[i].first;
        unsigned long long last = ranges->items[i].last;
        array = wclk_json_append(array, last == UINT64_MAX ? json_sprintf("%llu-", first)
                                        : last == first    ? json_sprintf("%llu", first)
                                                           : json_sprintf("%llu-%llu", first, last));
    }
    return array;
}

static json_t *filters_json(const wclk_filter *filter) {
    return json_pack("{so so so so so so so}", "kernel", globs_json(&filter->kernels), "section",
                     globs_json(&filter->sections), "launch", ranges_json(&filter->launches), "sm",
                     ranges_json(&filter->sms), "block", ranges_json(&filter->blocks), "warp",
                     ranges_json(&filter->warps), "role", globs_json(&filter->roles));
}

json_t *wclk_page_query(const wclk_page *page) {
    const wclk_report *report = page->report;
    json_t *statistics = json_array();
    for (size_t i = 0; i < page->tables.statistics.count; i++) {
        const wclk_statistic *statistic = &page->tables.statistics.items[i];
        statistics =
            wclk_json_append(statistics, json_pack("{ss ss}", "key", statistic->key, "label", statistic->label));
    }
    json_t *kernel_ids = json_array();
    for (size_t i = 0; i < wclk_min(report->kernels.count, WCLK_PAGE_SECTIONS); i++)
        WCLK_PAGE_PUSH_NUMBERS(&kernel_ids, report->kernels.items[i].kernel);
    uint64_t passed = 0;
    for (size_t i = 0; i < report->rows.count; i++)
        passed += report->rows.items[i].all.summary.count;
    return json_pack("{so so so so sb ss si}", "statistics", statistics, "kernel_ids", kernel_ids, "filters",
                     filters_json(&report->query->filter), "passed", wclk_json_count(passed), "self_was_skipped",
                     report->self_was_skipped, "unit_names", WCLK_UNIT_NAMES, "unit", (int)page->view->unit);
}
