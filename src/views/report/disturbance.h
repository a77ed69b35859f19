/* How far the markers changed each kernel. docs/disturbance.md defines the figures. */
#ifndef WCLK_VIEWS_REPORT_DISTURBANCE_H
#define WCLK_VIEWS_REPORT_DISTURBANCE_H

#include "table/table.h"
#include "views/report/report.h"

/* Sets the markers' shares and `fits_lean`. The kernel rows are in the catalog's order, and have their warp time. */
wclk_status wclk_report_weigh_markers(wclk_report *report);

/* Whether its baseline shows it over 10% slower, with more local memory, or with fewer blocks an SM. */
bool wclk_is_disturbed(const wclk_kernel *kernel);

/* Whether there are kernels with markers, and all were built with -G. */
bool wclk_is_all_debug(const wclk_catalog *catalog);

wclk_status wclk_warn_of_disturbance(wclk_catalog *warnings, const wclk_catalog *catalog, uint32_t id, bool fits_lean);

/* Puts its registers, local memory and occupancy, its slowdown and its baseline; for people too if `is_shown`. */
void wclk_put_resources(wclk_row *row, const wclk_kernel *kernel, bool is_shown);

typedef struct wclk_time_change {
    char text[160];
} wclk_time_change;

/* "52% slower (198 µs to 301 µs)", of a kernel whose baseline was timed. */
wclk_time_change wclk_change_in_time(const wclk_kernel *kernel);

/* Of all kernels. */
uint64_t wclk_unrecorded_calls(const wclk_catalog *catalog);

#endif
