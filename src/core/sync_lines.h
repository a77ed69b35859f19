/* Each device's timeline as Unix time.
 *
 * Lines through every clock sync would turn the clock syncs' errors, and any step of the host's clock, into stretched
 * or reversed spans. So they join only clock syncs that lie far apart, at a bounded slope, and the error counts how far
 * they pass from the rest. */
#ifndef WCLK_CORE_SYNC_LINES_H
#define WCLK_CORE_SYNC_LINES_H

#include "core/catalog.h"

typedef struct wclk_sync_line {
    WCLK_ARRAY(wclk_clock_sync) knots; /* none if the device has no clock syncs */
    uint64_t error_ns;                 /* from its first clock sync to its last */
    uint64_t first_ns;                 /* those two, on the device's timeline */
    uint64_t last_ns;
    double drift_ppm; /* how much faster than the host's the device's clock runs; NaN if that is not known */
    double drift_error_ppm;
} wclk_sync_line;

typedef WCLK_ARRAY(wclk_sync_line) wclk_sync_lines; /* one for each device */

/* Takes zeroed lines. Free them whatever this returns. */
wclk_status wclk_sync_lines_build(wclk_sync_lines *lines, const wclk_catalog *catalog);
void wclk_sync_lines_free(wclk_sync_lines *lines);

/* NULL if the device is unknown or has no clock syncs. */
static inline const wclk_sync_line *wclk_sync_line_of(const wclk_sync_lines *lines, uint32_t device) {
    return device < lines->count && lines->items[device].knots.count ? &lines->items[device] : NULL;
}

/* A later time never comes out earlier, so spans nest as they did. */
uint64_t wclk_sync_line_unix_ns(const wclk_sync_line *line, uint64_t device_ns);

/* It grows beyond the first and the last clock sync. */
uint64_t wclk_sync_line_error_ns(const wclk_sync_line *line, uint64_t device_ns);

#endif
