/* Finds the spans whose warp came to their marker in several groups of lanes.
 *
 * Each group's lowest lane writes to its own ring, so a section that was split lies in several. The ring with most of
 * its spans may also hold passes that the warp made whole: as many of its spans are split as the next ring has. */
#ifndef WCLK_RING_SPLITS_H
#define WCLK_RING_SPLITS_H

#include "core/array.h"
#include "core/span.h"

/* A span's flags hold the number of its ring here, from 1, until wclk_mark_splits clears it. */
enum { WCLK_RING_TAG_SHIFT = 16, WCLK_RING_TAG_MASK = 0x7fff };

/* Scratch space, by section. A zeroed one is ready. */
typedef WCLK_ARRAY(struct wclk_section_rings) wclk_split_counts;

/* Call the first with one warp's spans, ring after ring, and the second with the same in order of their ends. Both pass
 * over spans with no ring. */
wclk_status wclk_count_rings(wclk_split_counts *counts, const wclk_timed_span *spans, size_t count);
void wclk_mark_splits(wclk_split_counts *counts, wclk_timed_span *spans, size_t count);

#endif
