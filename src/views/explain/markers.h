/* Finds the markers in machine code, by what they store: a span's record holds both its clock reads and its site. */
#ifndef WCLK_EXPLAIN_MARKERS_H
#define WCLK_EXPLAIN_MARKERS_H

#include "views/explain/flow.h"

/* One copy of a marker. Unrolling and inlining make several. */
typedef struct wclk_marker {
    uint32_t head;   /* its site and its kind, or WCLK_NOWHERE */
    wclk_few begins; /* clock reads */
    uint32_t end;
    uint32_t store;
    uint32_t steps; /* from the end to the store */
} wclk_marker;

typedef WCLK_ARRAY(wclk_marker) wclk_markers;

/* Also flags their rare paths, which later walks leave out, and gives their other instructions WCLK_OP_MARKER. */
wclk_status wclk_find_markers(wclk_flow *flow, wclk_markers *markers);

#endif
