/* The timers of a text report. */
#ifndef WCLK_VIEWS_REPORT_TEXT_TIMERS_H
#define WCLK_VIEWS_REPORT_TEXT_TIMERS_H

#include "views/report/view.h"

#include <stdio.h>

/* A table for each kind that the report has, all on the same columns. */
wclk_status wclk_print_timer_tables(FILE *out, const wclk_report *report, const wclk_view *view);

#endif
