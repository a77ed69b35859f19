/* The head of a text report: what ran, on what, and how much of it was kept. */
#ifndef WCLK_VIEWS_REPORT_TEXT_RUN_H
#define WCLK_VIEWS_REPORT_TEXT_RUN_H

#include "table/grid.h"
#include "views/report/view.h"

void wclk_print_run(FILE *out, const wclk_recording *recording, bool colour);

/* Share, time, calls, mean, min, max and name of each kernel whose launches are known. */
wclk_status wclk_print_kernel_table(FILE *out, const wclk_report *report, const wclk_view *view);

#endif
