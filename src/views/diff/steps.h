/* The steps of wclk_diff_build, one file each. */
#ifndef WCLK_VIEWS_DIFF_STEPS_H
#define WCLK_VIEWS_DIFF_STEPS_H

#include "views/diff/diff.h"

/* Pairs kernels, and makes a row, with its unit and no values, for each kernel's time and tail and for each timed
 * section that passes the kernel and section filters. */
wclk_status wclk_diff_match(wclk_diff *diff);

/* Counts each side's launches, and spools its values by launch. A side may have none. */
wclk_status wclk_diff_gather(wclk_diff *diff);

/* Sets limits and verdicts, and counts the failures. Fails if a gate has nothing that it could judge. */
wclk_status wclk_diff_judge(wclk_diff *diff);

wclk_status wclk_diff_warn(wclk_diff *diff);

#endif
