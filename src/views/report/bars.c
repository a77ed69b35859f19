#include "views/report/bars.h"

static wclk_status add_bars(wclk_bars *bars, const wclk_section_row *row, wclk_time_unit unit) {
    const wclk_histogram *cycles = wclk_span_stats_cycles(&row->all);
    const wclk_histogram *ps = wclk_span_stats_ps(&row->all);
    const bool in_cycles = cycles && (unit <= WCLK_UNIT_CYCLES || !ps);
    wclk_band bands[WCLK_MAX_BAND_LINES];
    const size_t count = cycles || ps ? wclk_bands_of(in_cycles ? cycles : ps, bands) : 0;
    for (size_t i = 0; i < count; i++)
        WCLK_TRY(WCLK_PUSH(*bars, (wclk_bar){row->section, in_cycles, bands[i]}));
    return WCLK_OK;
}

wclk_status wclk_bars_build(wclk_bars *bars, const wclk_report *report, wclk_time_unit unit) {
    for (size_t i = 0; i < report->timers.count; i++)
        WCLK_TRY(add_bars(bars, &report->timers.items[i], unit));
    for (size_t i = 0; i < report->rows.count; i++)
        if (wclk_report_is_timed(report, report->rows.items[i].section))
            WCLK_TRY(add_bars(bars, &report->rows.items[i], unit));
    return WCLK_OK;
}
