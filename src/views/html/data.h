/* The parts of the page's data. Each returns a new reference, or NULL if memory ran out. */
#ifndef WCLK_VIEWS_HTML_DATA_H
#define WCLK_VIEWS_HTML_DATA_H

#include "core/order.h"
#include "table/json.h"
#include "views/html/pictures.h"
#include "views/report/tables.h"
#include "views/sched/sched.h"

/* docs/html.md states these. */
enum {
    WCLK_PAGE_DATA_BYTES = 16000000, /* the timeline is cut until all the data fits */
    WCLK_PAGE_SECTIONS = 512,        /* and likewise kernels */
    WCLK_PAGE_TIMERS = 256,
    WCLK_PAGE_DEVICES = 2048,
    WCLK_PAGE_WARNINGS = 4096,
    WCLK_PAGE_GROUPS = 4096, /* of all sections together */
    WCLK_PAGE_BINS = 100000, /* of all sections' histograms; and as many for the groups' */
    WCLK_PAGE_OUTLIERS = 1000,
    WCLK_PAGE_TEXT_BYTES = 2000 /* a name */
};

typedef struct wclk_page {
    const wclk_report *report;
    const wclk_view *view;
    wclk_report_tables tables;
    WCLK_ARRAY(const wclk_section_row *) rows; /* those that the page has room for, the largest first; then timers */
    wclk_pictures pictures;
    wclk_sched_query sched_query;
    wclk_sched sched;
} wclk_page;

/* How much of one table a page holds. */
typedef struct wclk_page_limit {
    const char *table; /* its key; NULL ends a list of limits, and stands for every other table */
    size_t rows;
    size_t bytes; /* of JSON; the row that passes this is the last */
    size_t skipped_rows;
} wclk_page_limit;

/* A document as its verb's JSON has it, with each table cut to its limit. `lengths` gives their rows before the cut. */
json_t *wclk_page_document(const wclk_table *document, const wclk_page_limit *limits);

/* It scans the recording. */
wclk_status wclk_page_build_sched(wclk_page *page, const wclk_progress *progress);

json_t *wclk_page_run(const wclk_page *page);
json_t *wclk_page_query(const wclk_page *page);
json_t *wclk_page_sections(const wclk_page *page);
json_t *wclk_page_maps(const wclk_page *page);
json_t *wclk_page_sched(const wclk_page *page);
json_t *wclk_page_timeline(wclk_page *page); /* may trim the page's excerpts */

/* The lines around a section, or why they are not shown. */
json_t *wclk_page_source(const wclk_section *section);

/* As wclk_json_append, for an object: takes both references, and gives NULL on failure. */
static inline json_t *wclk_page_set(json_t *object, const char *key, json_t *value) {
    if (json_object_set_new(object, key, value) == 0)
        return object;
    json_decref(object);
    return NULL;
}

/* Unknown becomes -1, which is shorter than null in arrays of a million numbers. On failure *array becomes NULL. */
static inline void wclk_page_push_numbers(json_t **array, const uint64_t *numbers, size_t count) {
    for (size_t i = 0; i < count; i++)
        *array =
            wclk_json_append(*array, numbers[i] == WCLK_UNKNOWN_64 ? json_integer(-1) : wclk_json_count(numbers[i]));
}

#define WCLK_PAGE_PUSH_NUMBERS(array, ...)                                                                             \
    wclk_page_push_numbers(array, (const uint64_t[]){__VA_ARGS__}, WCLK_COUNT(((const uint64_t[]){__VA_ARGS__})))

#endif
