/* A report as one table: a row for each section, or for each group with --by, or for each span with --outliers. */
#ifndef WCLK_VIEWS_REPORT_CSV_H
#define WCLK_VIEWS_REPORT_CSV_H

#include "views/report/view.h"

#include <stdio.h>

wclk_status cli_csv_report(FILE *out, const wclk_report *report, const wclk_view *view);

#endif
