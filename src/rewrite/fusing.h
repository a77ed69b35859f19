/* ptxas fuses a product into its sums, which then round once, if they are its only uses in a run of straight code. A
 * marker has branches and so cuts a run in two, which would change the results. So a product is worked out again after
 * a marker that parts it from a sum, and names its rounding before one that parts it from another use. */
#ifndef WCLK_REWRITE_FUSING_H
#define WCLK_REWRITE_FUSING_H

#include "rewrite/placement.h"

#include <stdio.h>

/* Follows a kernel as it is written. */
typedef struct wclk_fusing {
    const wclk_graph *graph;
    struct wclk_fusing_node *nodes;
    wclk_map definitions; /* for each register, the latest node that wrote it */
} wclk_fusing;

/* Whether it is a product or a sum that names no rounding. */
bool wclk_may_be_fused(wclk_substring opcode);

/* Free it whatever this returns. */
wclk_status wclk_fusing_start(wclk_fusing *fusing, const wclk_graph *graph, const wclk_placement *placement);
void wclk_fusing_free(wclk_fusing *fusing);

/* For each instruction in turn, after any markers before it: writes the products that it needs again, and gives whether
 * it must name its rounding. */
bool wclk_fusing_arrive(wclk_fusing *fusing, FILE *out, uint32_t node);

#endif
