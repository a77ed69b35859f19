/* Where in a kernel the spans of its regions begin and end. */
#ifndef WCLK_REWRITE_PLACEMENT_H
#define WCLK_REWRITE_PLACEMENT_H

#include "rewrite/regions.h"

/* A node's positions, in the order in which they are passed. Its edge number i has WCLK_ON_EDGE + i. */
enum { WCLK_ON_ARRIVING, WCLK_BEFORE_JUMPING, WCLK_ON_EDGE };

typedef struct wclk_placed_marker {
    uint32_t node;
    uint32_t position;
    bool is_begin;
    uint32_t region;
    uint32_t region_nodes;
} wclk_placed_marker;

typedef WCLK_ARRAY(wclk_placed_marker) wclk_placement;

/* Sorts them by node and position, and there so that spans nest: ends from the inside out, then begins from the outside
 * in. The caller frees the items whatever this returns. */
wclk_status wclk_place_markers(const wclk_regions *regions, wclk_placement *placement);

#endif
