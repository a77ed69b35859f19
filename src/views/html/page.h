/* A report as one HTML file that needs nothing else. The data is JSON, and the scripts beside this file draw it. */
#ifndef WCLK_VIEWS_HTML_PAGE_H
#define WCLK_VIEWS_HTML_PAGE_H

#include "views/report/view.h"

#include <stdio.h>

/* It scans the recording again. `progress` may be NULL. */
wclk_status wclk_html_report(FILE *out, const wclk_report *report, const wclk_view *view,
                             const wclk_progress *progress);

#endif
