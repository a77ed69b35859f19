/* Puts the tracks of all devices and hosts on a trace's one timeline.
 *
 * Hosts, and devices with clock syncs, are in Unix time. The other devices keep their own. Each of the two counts from
 * its first start, unless the spans are to go into another trace, which then sets the time. */
#ifndef WCLK_VIEWS_EXPORT_TRACE_TIME_H
#define WCLK_VIEWS_EXPORT_TRACE_TIME_H

#include "core/sync_lines.h"
#include "views/export/launch_match.h"

typedef struct wclk_trace_time {
    const wclk_catalog *catalog;
    const wclk_matching *matching; /* may be NULL */
    wclk_sync_lines lines;
    WCLK_ARRAY(struct wclk_clock_use) uses; /* for each device */
    uint64_t unix_origin_ns;
    uint64_t own_origin_ns;
} wclk_trace_time;

/* How one batch's times become the trace's. */
typedef struct wclk_trace_clock {
    const wclk_sync_line *line; /* NULL where they need none */
    uint64_t origin_ns;
} wclk_trace_clock;

/* Free it whatever this returns. */
wclk_status wclk_trace_time_open(wclk_trace_time *time, const wclk_catalog *catalog, const wclk_matching *matching);
void wclk_trace_time_free(wclk_trace_time *time);

/* Give it every batch's first and last start before asking for a clock. */
void wclk_trace_time_cover(wclk_trace_time *time, const wclk_track *track, uint64_t first_ns, uint64_t last_ns);

/* False if the track has no place in the other trace. */
bool wclk_trace_time_clock(const wclk_trace_time *time, const wclk_track *track, wclk_trace_clock *clock);

/* Says how well the clocks agree, if the trace has more than one. */
wclk_status wclk_trace_time_warn(const wclk_trace_time *time, wclk_catalog *warnings);

static inline uint64_t wclk_trace_clock_ns(const wclk_trace_clock *clock, uint64_t ns) {
    return (clock->line ? wclk_sync_line_unix_ns(clock->line, ns) : ns) - clock->origin_ns;
}

#endif
