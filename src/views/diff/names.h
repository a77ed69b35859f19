/* Kernels pair by their whole names, so that a verdict does not depend on the format. Only then are they shortened.
 * `catalogs` are those of the two sides, which may be one. */
#ifndef WCLK_VIEWS_DIFF_NAMES_H
#define WCLK_VIEWS_DIFF_NAMES_H

#include "views/diff/diff.h"

/* Before the diff is built: chooses short names for both sides together. The requests and the filter may use those,
 * or the ones that a report of either side shows. */
wclk_status wclk_diff_prepare_names(wclk_catalog *const *catalogs, wclk_pair_requests *requests, wclk_filter *filter);

/* Afterwards: as wclk_show_short_names, for the diff too. */
wclk_status wclk_diff_show_short_names(wclk_diff *diff, wclk_catalog *const *catalogs);

#endif
