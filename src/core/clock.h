/* Cycles to time, through a warp's clock pairs. The recorder and the reader share it, so a recording stores no time
 * for a span and both still agree to the picosecond. */
#ifndef WCLK_CORE_CLOCK_H
#define WCLK_CORE_CLOCK_H

#include "core/span.h"

/* globaltimer moves in steps, so the time between two places on it is too coarse for a short span. Those are timed by
 * the local length of a cycle instead. */
enum { WCLK_SHORT_SPAN_CYCLES = 1 << 18 };

/* Fills each span's start_ns and ps from its start_cycles and cycles. Needs at least one pair. */
void wclk_clock_apply(const wclk_clock_pair *pairs, size_t pair_count, wclk_timed_span *spans, size_t span_count);

/* Fills only `ps`, to the same figure, of at least one span. The pairs rise. *first is a hint, and becomes the lowest
 * that wclk_clock_find gives for any span's start. Gives the highest for any end. */
size_t wclk_clock_measure(const wclk_clock_pair *pairs, size_t pair_count, wclk_timed_span *spans, size_t span_count,
                          size_t *first);

/* The last pair at or before `cycles`, or the first. Quick if that is `hint` or soon after it. */
size_t wclk_clock_find(const wclk_clock_pair *pairs, size_t count, size_t hint, uint64_t cycles);

#endif
