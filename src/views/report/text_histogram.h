/* Distributions drawn in a terminal. */
#ifndef WCLK_VIEWS_REPORT_TEXT_HISTOGRAM_H
#define WCLK_VIEWS_REPORT_TEXT_HISTOGRAM_H

#include "table/grid.h"
#include "views/report/view.h"

/* A bar for each band, with its range, its count and the percentiles that fall in it. */
wclk_status wclk_print_histogram(FILE *out, const wclk_span_stats *stats, const wclk_view *view);

#endif
