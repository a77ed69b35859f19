/* The lines under a kernel's title that say how far its markers changed it. */
#ifndef WCLK_VIEWS_REPORT_TEXT_DISTURBANCE_H
#define WCLK_VIEWS_REPORT_TEXT_DISTURBANCE_H

#include "views/report/view.h"

#include <stdio.h>

/* Prints nothing where nothing is known, as of a CSV. */
void wclk_print_disturbance(FILE *out, const wclk_catalog *catalog, const wclk_kernel_row *row, const wclk_view *view);

#endif
