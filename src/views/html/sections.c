/* Sections and timers: their rows of the report's table, with what only the page needs added. */
#include "views/explain/tables.h"
#include "views/html/data.h"

#include <stdlib.h>

typedef struct budget {
    size_t groups;       /* of one section */
    size_t section_bins; /* of one histogram */
    size_t group_bins;
} budget;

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

/* Adds the members of `more` to `object`. Takes both references, and gives NULL on failure. */
static json_t *extend(json_t *object, json_t *more) {
    if (json_object_update_new(object, more) == 0)
        return object;
    json_decref(object);
    return NULL;
}

static json_t *histogram_json(const wclk_page *page, const wclk_span_stats *stats, size_t most_bins) {
    const wclk_histogram *histogram = wclk_drawn_histogram(stats, page->pictures.prefers_time);
    json_t *bins = json_array();
    unsigned shift = 0;
    while (histogram && join_buckets(histogram, shift, NULL) > most_bins)
        shift++;
    if (histogram)
        (void)join_buckets(histogram, shift, &bins);
    return json_pack("{sb so si}", "in_cycles", histogram == &stats->summary.cycles, "bins", bins, "bin_shift",
                     (int)shift);
}

/* Copies `row` with its first groups only, and the slowest wherever it stands. The caller frees the copy's array. */
static wclk_status keep_groups(wclk_section_row *copy, const wclk_section_row *row, size_t most) {
    *copy = (wclk_section_row){.section = row->section, .parent = row->parent, .all = row->all};
    const size_t first = most - (row->slowest_group >= most);
    copy->slowest_group = wclk_min(row->slowest_group, first);
    for (size_t i = 0; i < row->groups.count; i++)
        if (i < first || i == row->slowest_group)
            WCLK_TRY(WCLK_PUSH(copy->groups, row->groups.items[i]));
    return WCLK_OK;
}

/* A timer gets a section's columns too, so that the scripts treat both alike. */
static json_t *row_json(const wclk_page *page, const wclk_section_row *row, const budget *allowed) {
    wclk_table table = wclk_report_sections(&page->tables);
    table.items = row;
    table.count = 1;
    json_t *object = wclk_json_row(&table, 0);
    const json_t *groups = json_object_get(object, "groups");
    int failed = 0;
    for (size_t i = 0; i < json_array_size(groups); i++)
        failed |= json_object_update_new(json_array_get(groups, i),
                                         histogram_json(page, &row->groups.items[i], allowed->group_bins));
    return extend(object, failed ? NULL : histogram_json(page, &row->all, allowed->section_bins));
}

/* What its machine code holds, in the first function that has it, or JSON's null. */
static json_t *code_json(const wclk_page *page, uint32_t section) {
    const wclk_explanation *explanation = &page->report->explanation;
    const wclk_section_code *code = wclk_explanation_find(explanation, section);
    const wclk_table table = wclk_explain_sections(explanation, false);
    return code ? wclk_json_row(&table, (size_t)(code - explanation->sections.items)) : json_null();
}

static json_t *section_json(const wclk_page *page, const wclk_section_row *row, const budget *allowed) {
    const wclk_report *report = page->report;
    const wclk_section *section = &report->recording->catalog.sections.items[row->section];
    const wclk_section_row *list = wclk_section_is_timer(section) ? report->timers.items : report->rows.items;
    wclk_section_row kept;
    json_t *object = keep_groups(&kept, row, allowed->groups) == WCLK_OK ? row_json(page, &kept, allowed) : NULL;
    free(kept.groups.items);
    return extend(object, json_pack("{sI sI sI sb sI so so so so}", "id", (json_int_t)row->section, "order",
                                    (json_int_t)(row - list), "kernel_id", (json_int_t)section->kernel, "is_binned",
                                    wclk_pictures_lack(&page->pictures, row->section), "depth", (json_int_t)row->depth,
                                    "group_count", wclk_json_count(row->groups.count), "slowest_ratio",
                                    wclk_json_real(row->slowest_ratio), "source", wclk_page_source(section), "code",
                                    code_json(page, row->section)));
}

static size_t count_groups(const wclk_page *page, size_t most_each) {
    size_t groups = 0;
    for (size_t i = 0; i < page->rows.count; i++)
        groups += wclk_min(page->rows.items[i]->groups.count, most_each);
    return groups;
}

json_t *wclk_page_sections(const wclk_page *page) {
    budget allowed = {.groups = WCLK_PAGE_GROUPS, .section_bins = WCLK_PAGE_BINS / (page->rows.count + 1)};
    while (count_groups(page, allowed.groups) > WCLK_PAGE_GROUPS)
        allowed.groups--;
    allowed.group_bins = WCLK_PAGE_BINS / (count_groups(page, allowed.groups) + 1);
    json_t *sections = json_array();
    for (size_t i = 0; i < page->rows.count; i++)
        sections = wclk_json_append(sections, section_json(page, page->rows.items[i], &allowed));
    return sections;
}
