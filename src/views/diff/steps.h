/* The steps of wclk_diff_build, one file each. */
#ifndef WCLK_VIEWS_DIFF_STEPS_H
#define WCLK_VIEWS_DIFF_STEPS_H

#include "views/diff/diff.h"

enum { WCLK_MAX_DIFF_LAUNCHES = 1 << 22, WCLK_MAX_DIFF_HISTOGRAMS = 1 << 18 }; /* of one side */

/* Makes a row, with its unit and no samples, for each timed section that passes the kernel and section filters. */
wclk_status wclk_diff_match(wclk_diff *diff);

/* Fills one side's samples and launches. A sample may stay empty. */
wclk_status wclk_diff_gather(wclk_diff *diff, int side);

wclk_status wclk_diff_warn(wclk_diff *diff);

#endif
