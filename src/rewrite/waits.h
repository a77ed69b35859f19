/* Finds where a kernel waits for other warps, for copies or for its tensor cores. */
#ifndef WCLK_REWRITE_WAITS_H
#define WCLK_REWRITE_WAITS_H

#include "rewrite/loops.h"

/* Each becomes a region. Waits with next to nothing between them become one, such as "cp.async+barrier". */
wclk_status wclk_waits_find(wclk_regions *regions, const wclk_nest *nests);

#endif
