/* The steps of explaining one function. */
#ifndef WCLK_EXPLAIN_ANALYSIS_H
#define WCLK_EXPLAIN_ANALYSIS_H

#include "views/explain/explain.h"
#include "views/explain/markers.h"

typedef struct wclk_section_copy {
    const wclk_marker *marker;
    wclk_section_code *code;
    wclk_sass_indexes body;
} wclk_section_copy;

typedef struct wclk_analysis {
    const wclk_catalog *catalog;
    const wclk_sass *sass;
    wclk_flow flow;
    wclk_markers markers;
    WCLK_ARRAY(wclk_section_copy) copies;
    const wclk_section_copy **innermost; /* for each instruction; NULL outside all */
    bool *is_inside;                     /* for each instruction; all false between steps */
} wclk_analysis;

static inline void wclk_set_inside(wclk_analysis *analysis, const wclk_sass_indexes *body, bool is_inside) {
    for (size_t i = 0; i < body->count; i++)
        analysis->is_inside[body->items[i]] = is_inside;
}

static inline uint32_t wclk_section_at(const wclk_analysis *analysis, uint32_t at) {
    return analysis->innermost[at] ? analysis->innermost[at]->code->section : WCLK_UNKNOWN_32;
}

/* gaps.c; `gaps` is the explanation's */
void wclk_find_gaps(wclk_analysis *analysis, uint32_t kernel, wclk_gap *gaps);

/* waits.c */
void wclk_follow_loads(wclk_analysis *analysis, const wclk_section_copy *copy);
void wclk_find_split_wgmma(wclk_analysis *analysis);

/* sunk.c, for a section's longest copy */
void wclk_find_guarded_work(wclk_analysis *analysis, const wclk_section_copy *copy);

/* lines.c. The last two are for a section's longest copy. */
void wclk_claim_header_lines(wclk_analysis *analysis);
wclk_status wclk_count_lines(const wclk_analysis *analysis, const wclk_section_copy *copy);
void wclk_find_moved_work(wclk_analysis *analysis, const wclk_section_copy *copy);

#endif
