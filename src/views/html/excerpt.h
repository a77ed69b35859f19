/* The spans that a timeline has room for.
 *
 * Keeping every nth span would draw idle time that never was. So spans are ranked, and the first are kept: every
 * kernel's first launch before any second one, within that SM by SM, and within an SM by start. What is kept is then
 * whole up to one known point. Set `wanted` above 0 and zero the rest. */
#ifndef WCLK_VIEWS_HTML_EXCERPT_H
#define WCLK_VIEWS_HTML_EXCERPT_H

#include "core/array.h"
#include "core/span.h"

typedef struct wclk_span_priority {
    uint32_t launch_index; /* as in wclk_time_range */
    uint32_t sm;
    uint32_t device;
    uint64_t start;
} wclk_span_priority;

typedef struct wclk_ranked_span {
    wclk_span_priority rank;
    wclk_track track;
    wclk_timed_span span;
} wclk_ranked_span;

typedef struct wclk_excerpt {
    size_t wanted;
    WCLK_ARRAY(wclk_ranked_span) kept;
    bool is_cut;
    wclk_span_priority cut; /* every span that ranks before this is kept */
} wclk_excerpt;

wclk_status wclk_excerpt_offer(wclk_excerpt *excerpt, const wclk_span_priority *rank, const wclk_track *track,
                               const wclk_timed_span *span);

/* Sorts by rank and keeps at most `count`. Call it with `wanted` after the last offer. */
void wclk_excerpt_trim(wclk_excerpt *excerpt, size_t count);

#endif
