/* Says which warps a recording's processes were told to record. */
#ifndef WCLK_FORMAT_CAPTURE_FILTER_H
#define WCLK_FORMAT_CAPTURE_FILTER_H

#include "core/catalog.h"

#include <stdio.h>

/* Whether it leaves out some warps of a launch that it records. */
bool wclk_capture_filter_picks_warps(const wclk_capture_filter *filter);

bool wclk_capture_filter_is_all(const wclk_capture_filter *filter);

/* "kernels gemm*; a sample of 1 in 16". Prints nothing if every process recorded everything. */
void wclk_print_capture_filters(FILE *out, const wclk_catalog *catalog);

#endif
