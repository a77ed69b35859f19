/* A report as typed tables. docs/report.md defines their columns. */
#ifndef WCLK_VIEWS_REPORT_TABLES_H
#define WCLK_VIEWS_REPORT_TABLES_H

#include "table/table.h"
#include "views/report/bars.h"

/* Each table borrows this, which borrows the report. */
typedef struct wclk_report_tables {
    const wclk_report *report;
    wclk_statistics statistics;
    uint64_t wall_ns;
    bool shows_cycles; /* to people; programs always get both units */
    bool shows_split;
    bool shows_time;
    bool has_baseline;
} wclk_report_tables;

/* `for_programs` is as in wclk_statistics_of. */
wclk_report_tables wclk_report_tables_make(const wclk_report *report, const wclk_view *view, bool for_programs);

wclk_table wclk_report_devices(const wclk_report_tables *tables);
wclk_table wclk_report_kernels(const wclk_report_tables *tables);
wclk_table wclk_report_timers(const wclk_report_tables *tables);
wclk_table wclk_report_sections(const wclk_report_tables *tables);
wclk_table wclk_report_outliers(const wclk_report_tables *tables);

/* The totals, the warnings and those five. */
wclk_table wclk_report_document(const wclk_report_tables *tables);

/* The timers and then the sections, all with a section's columns. */
wclk_table wclk_report_timers_and_sections(const wclk_report_tables *tables);

/* The CSV: that one, or the outliers if they were asked for. */
wclk_table wclk_report_main_table(const wclk_report_tables *tables);

/* It borrows the bars too. */
wclk_table wclk_report_bars(const wclk_report_tables *tables, const wclk_bars *bars);

#endif
