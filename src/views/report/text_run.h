/* The head of a text report: what ran, on what, and how much of it was kept. */
#ifndef WCLK_VIEWS_REPORT_TEXT_RUN_H
#define WCLK_VIEWS_REPORT_TEXT_RUN_H

#include "table/grid.h"
#include "views/report/view.h"

void wclk_print_run(FILE *out, const wclk_recording *recording, const wclk_sync_lines *sync_lines, bool colour);

#endif
