/* The last step of a report: drops what is not shown and orders the rest. */
#ifndef WCLK_VIEWS_REPORT_ORDER_H
#define WCLK_VIEWS_REPORT_ORDER_H

#include "views/report/report.h"

/* Takes rows and kernel rows in the catalog's order, and leaves them as wclk_report describes. */
wclk_status wclk_report_order(wclk_report *report);

void wclk_row_free(wclk_section_row *row);

#endif
