/* The parts of the page's data. Each returns a new reference, or NULL if memory ran out. */
#ifndef WCLK_VIEWS_HTML_DATA_H
#define WCLK_VIEWS_HTML_DATA_H

#include "table/json.h"
#include "views/report/pictures.h"
#include "views/report/tables.h"
#include "views/sched/sched.h"

/* docs/html.md states these. */
enum {
    WCLK_PAGE_DATA_BYTES = 16000000, /* the timeline gives way until all the data fits */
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
    wclk_statistics statistics;
    WCLK_ARRAY(const wclk_section_row *) rows; /* those that the page has room for, the largest first; then timers */
    wclk_pictures pictures;
    wclk_sched_query sched_query;
    wclk_sched sched;
    char *sched_refusal; /* why `sched` is of no use, or NULL */
} wclk_page;

/* It scans the recording. */
wclk_status wclk_page_build_sched(wclk_page *page, const wclk_progress *progress);

json_t *wclk_page_run(const wclk_page *page);
json_t *wclk_page_scope(const wclk_page *page);
json_t *wclk_page_sections(const wclk_page *page);
json_t *wclk_page_maps(const wclk_page *page);
json_t *wclk_page_sched(const wclk_page *page);
json_t *wclk_page_timeline(wclk_page *page); /* may trim the page's excerpts */

/* The lines around a section, or why they are not shown. */
json_t *wclk_page_source(const wclk_section *section);

static inline size_t wclk_at_most(size_t count, size_t limit) {
    return count < limit ? count : limit;
}

/* Appends `item`, taking its reference. On failure *array becomes NULL, and stays so. */
static inline void wclk_page_push(json_t **array, json_t *item) {
    if (json_array_append_new(*array, item) == 0)
        return;
    json_decref(*array);
    *array = NULL;
}

/* -1 for unknown: shorter than null, in arrays of a million numbers. */
static inline void wclk_page_push_numbers(json_t **array, const uint64_t *numbers, size_t count) {
    for (size_t i = 0; i < count; i++)
        wclk_page_push(array, numbers[i] == WCLK_UNKNOWN_64 ? json_integer(-1) : wclk_json_count(numbers[i]));
}

#define WCLK_PAGE_PUSH_NUMBERS(array, ...)                                                                             \
    wclk_page_push_numbers(array, (const uint64_t[]){__VA_ARGS__}, WCLK_COUNT(((const uint64_t[]){__VA_ARGS__})))

#endif
