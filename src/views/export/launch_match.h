/* Finds each recorded launch among the kernel events of another profiler's trace of the same run. */
#ifndef WCLK_VIEWS_EXPORT_LAUNCH_MATCH_H
#define WCLK_VIEWS_EXPORT_LAUNCH_MATCH_H

#include "import/other_trace.h"
#include "views/export/selection.h"

typedef struct wclk_match {
    int64_t shift_ns; /* moves the launch from where its clock syncs put it to inside its event */
    uint64_t correlation;
} wclk_match;

/* Set `trace` and zero the rest. */
typedef struct wclk_matching {
    wclk_other_trace *trace;
    WCLK_ARRAY(wclk_match) matches;
    wclk_map indices; /* by device and launch */
} wclk_matching;

/* Reorders the trace's events. Fails if no launch is matched, and else says in the selection's warnings how it went. */
wclk_status wclk_matching_build(wclk_matching *matching, wclk_selection *selection);
void wclk_matching_free(wclk_matching *matching);

/* NULL if the launch has no event. */
const wclk_match *wclk_matching_find(const wclk_matching *matching, uint32_t device, uint64_t launch);

#endif
