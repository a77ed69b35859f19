/* Where one span of the source begins as another ends, one clock read serves both, and the first one's record waits for
 * the second's end. No record then stands between the two, where it would hold up the work that the kernel is bound by,
 * and none is inside a span that it would not have been inside. */
#ifndef WCLK_REWRITE_ABUTTING_H
#define WCLK_REWRITE_ABUTTING_H

#include "rewrite/regions.h"

/* Sets `is_held` in such ends. Only lean markers allow it: the others' pauses are timed from a span's end. */
void wclk_abutting_find(wclk_regions *regions);

#endif
