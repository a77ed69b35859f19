/* A report for a terminal. */
#ifndef WCLK_VIEWS_REPORT_TEXT_H
#define WCLK_VIEWS_REPORT_TEXT_H

#include "views/report/view.h"

#include <stdio.h>

wclk_status wclk_text_report(FILE *out, const wclk_report *report, const wclk_view *view);

#endif
