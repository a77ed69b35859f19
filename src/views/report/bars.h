/* The bars of a report's histograms, as the text report draws them, for whoever draws them elsewhere. */
#ifndef WCLK_VIEWS_REPORT_BARS_H
#define WCLK_VIEWS_REPORT_BARS_H

#include "query/bands.h"
#include "views/report/view.h"

typedef struct wclk_bar {
    uint32_t section;
    bool in_cycles; /* else in picoseconds */
    wclk_band band;
} wclk_bar;

typedef WCLK_ARRAY(wclk_bar) wclk_bars;

/* Appends those of each timer and section. Marks have none. */
wclk_status wclk_bars_build(wclk_bars *bars, const wclk_report *report, wclk_time_unit unit);

#endif
