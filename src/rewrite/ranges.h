/* Finds the code that came from a range of source lines. */
#ifndef WCLK_REWRITE_RANGES_H
#define WCLK_REWRITE_RANGES_H

#include "rewrite/regions.h"

/* Each connected piece becomes a region and a section: "NAME", or "NAME (2 of 3)". *is_unsure says that a helper's code
 * lies at a piece's edge and was left out, since its call may be on either side. */
wclk_status wclk_range_find(wclk_regions *regions, const wclk_line_range *range, bool *is_unsure);

#endif
