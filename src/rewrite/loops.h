/* Finds a kernel's natural loops: those that can be entered only at their head. */
#ifndef WCLK_REWRITE_LOOPS_H
#define WCLK_REWRITE_LOOPS_H

#include "rewrite/regions.h"

/* The innermost loops around a node, by their heads; 0 for none. */
typedef struct wclk_nest {
    uint32_t loop;
    uint32_t spin; /* one that only polls an mbarrier, and so is a wait */
    uint32_t loop_nodes;
} wclk_nest;

/* Fills `nests`, which comes zeroed with one for each node. If they are wanted, each loop but a spin becomes a region.
 */
wclk_status wclk_loops_find(wclk_regions *regions, bool are_wanted, wclk_nest *nests);

bool wclk_polls_mbarrier(const wclk_statement *statement);

#endif
