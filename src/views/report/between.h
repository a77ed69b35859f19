/* The latency from one mark to another. Each `to` mark pairs with the latest `from` mark, at or before it, of the same
 * launch, block and value, so one producer's mark serves all of its consumers. */
#ifndef WCLK_VIEWS_REPORT_BETWEEN_H
#define WCLK_VIEWS_REPORT_BETWEEN_H

#include "query/scan.h"

enum { WCLK_MAX_PAIRED_MARKS = 1 << 22 };

typedef struct wclk_between {
    const char *from; /* globs */
    const char *to;
    bool across_blocks; /* then latencies have no cycles, since SMs share no counter */
} wclk_between;

/* Sets `from` and then `to`, which borrow the name. */
wclk_status wclk_between_add_mark(wclk_between *between, const char *name);

typedef struct wclk_mark_pairing {
    uint64_t pairs;
    uint64_t unpaired_from;
    uint64_t unpaired_to;
} wclk_mark_pairing;

/* As wclk_scan_spans, but each slice is one pair: a span with the track, section and value of its `to` mark. */
wclk_status wclk_scan_between(const wclk_recording *recording, const wclk_scan_options *options,
                              const wclk_between *between, const wclk_visitor *visitor, wclk_mark_pairing *pairing);

#endif
