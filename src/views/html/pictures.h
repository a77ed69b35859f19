/* What a report's pictures need from single spans, in memory that does not grow with them. */
#ifndef WCLK_VIEWS_HTML_PICTURES_H
#define WCLK_VIEWS_HTML_PICTURES_H

#include "views/html/excerpt.h"
#include "views/html/section_map.h"

enum { WCLK_MAX_MAPPED_SECTIONS = 48, WCLK_TIMELINE_WARPS = 1 << 16, WCLK_TIMELINE_SPANS = 250000 };

typedef struct wclk_mapped_sm {
    uint32_t device;
    uint32_t sm;
} wclk_mapped_sm;

/* Set the first two members and zero the rest. */
typedef struct wclk_pictures {
    const wclk_report *report;
    bool prefers_time;
    wclk_time_ranges time_ranges;
    wclk_excerpt lifetimes; /* these two as measured, even where the report subtracts overhead */
    wclk_excerpt spans;
    uint64_t placed; /* spans and marks with a start in the time_ranges' unit */
    uint64_t unplaced;
    WCLK_ARRAY(wclk_section_map *) maps; /* one for each of the catalog's sections; most may be NULL */
    WCLK_ARRAY(wclk_mapped_sm) sms;      /* what a map's `sms` stand for */
    wclk_map sm_indices;
    bool has_more_sms;
    bool *is_binned; /* for each kernel */
} wclk_pictures;

/* Maps the first of `rows` that have a length. Scans the recording twice; a CSV in cycles four times.
 * `progress` may be NULL. Free the pictures whatever this returns. */
wclk_status wclk_pictures_build(wclk_pictures *pictures, const wclk_section_row *const *rows, size_t row_count,
                                const wclk_progress *progress);
void wclk_pictures_free(wclk_pictures *pictures);

/* Whether spans of this section's kernel are only in histograms, so that no picture has any of that kernel. */
static inline bool wclk_pictures_lack(const wclk_pictures *pictures, uint32_t section) {
    return pictures->is_binned[pictures->report->recording->catalog.sections.items[section].kernel];
}

#endif
