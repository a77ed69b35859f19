/* The first step of a report: counts spans into rows, from the summaries where those suffice and else from a scan. */
#ifndef WCLK_VIEWS_REPORT_GATHER_H
#define WCLK_VIEWS_REPORT_GATHER_H

#include "views/report/report.h"

/* Leaves one row for each of the catalog's sections, lifetimes too, and one kernel row for each of its kernels, both
 * in the catalog's order. Self times are plain sums, and no share is set. */
wclk_status wclk_report_gather(wclk_report *report, const wclk_progress *progress);

#endif
