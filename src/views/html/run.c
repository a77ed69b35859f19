/* What ran, and what the report was asked for. */
#include "views/html/data.h"

/* The JSON report without its sections and timers, whose every bucket a page has no room for. */
json_t *wclk_page_run(const wclk_page *page) {
    wclk_report brief = *page->report;
    brief.rows.count = brief.timers.count = 0;
    brief.kernels.count = wclk_at_most(brief.kernels.count, WCLK_PAGE_SECTIONS);
    brief.warnings.diagnostics.count = wclk_at_most(brief.warnings.diagnostics.count, WCLK_PAGE_WARNINGS);
    brief.outliers.count = wclk_at_most(brief.outliers.count, WCLK_PAGE_OUTLIERS);
    const wclk_report_tables tables = wclk_report_tables_make(&brief, page->view, true);
    const wclk_table document = wclk_report_document(&tables);
    json_t *run = wclk_json_row(&document, 0);
    json_t *devices = json_object_get(run, "devices");
    while (json_array_size(devices) > WCLK_PAGE_DEVICES)
        (void)json_array_remove(devices, json_array_size(devices) - 1);
    return run;
}

static json_t *globs_json(const wclk_globs *globs) {
    json_t *array = json_array();
    for (size_t i = 0; i < globs->count; i++)
        wclk_page_push(&array, wclk_json_text(globs->items[i]));
    return array;
}

static json_t *ranges_json(const wclk_ranges *ranges) {
    json_t *array = json_array();
    for (size_t i = 0; i < ranges->count; i++) {
        unsigned long long first = ranges->items[i].first;
        unsigned long long last = ranges->items[i].last;
        wclk_page_push(&array, last == UINT64_MAX ? json_sprintf("%llu-", first)
                               : last == first    ? json_sprintf("%llu", first)
                                                  : json_sprintf("%llu-%llu", first, last));
    }
    return array;
}

static json_t *filters_json(const wclk_filter *filter) {
    return json_pack("{so so so so so so}", "kernel", globs_json(&filter->kernels), "section",
                     globs_json(&filter->sections), "launch", ranges_json(&filter->launches), "sm",
                     ranges_json(&filter->sms), "block", ranges_json(&filter->blocks), "warp",
                     ranges_json(&filter->warps));
}

/* How long the report's lists were before any was cut. */
static json_t *lengths_json(const wclk_report *report) {
    return json_pack("{so so so so so so}", "devices", wclk_json_count(report->recording->catalog.devices.count),
                     "sections", wclk_json_count(report->rows.count), "kernels", wclk_json_count(report->kernels.count),
                     "warnings", wclk_json_count(report->warnings.diagnostics.count), "outliers",
                     wclk_json_count(report->outliers.count), "timers", wclk_json_count(report->timers.count));
}

json_t *wclk_page_scope(const wclk_page *page) {
    const wclk_report *report = page->report;
    json_t *labels = json_array();
    for (size_t i = 0; i < page->statistics.count; i++)
        wclk_page_push(&labels, json_string(page->statistics.items[i].label));
    json_t *kernel_ids = json_array();
    for (size_t i = 0; i < wclk_at_most(report->kernels.count, WCLK_PAGE_SECTIONS); i++)
        WCLK_PAGE_PUSH_NUMBERS(&kernel_ids, report->kernels.items[i].kernel);
    uint64_t passed = 0;
    for (size_t i = 0; i < report->rows.count; i++)
        passed += report->rows.items[i].all.summary.count;
    return json_pack("{so so so so sb ss si so}", "statistics", labels, "kernel_ids", kernel_ids, "filters",
                     filters_json(&report->query->filter), "passed", wclk_json_count(passed), "self_was_skipped",
                     report->self_was_skipped, "unit_names", WCLK_UNIT_NAMES, "unit", (int)page->view->unit, "lengths",
                     lengths_json(report));
}
