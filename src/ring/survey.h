/* What has to be known of a warp's records before they can be sent: what they name, and their clock pairs. Several
 * threads may call these at once. */
#ifndef WCLK_RING_SURVEY_H
#define WCLK_RING_SURVEY_H

#include "ring/warp_run.h"

/* Leaves *kernel NULL if none has that number. */
wclk_status wclk_survey_kernel(const wclk_scan *scan, uint32_t number, wclk_kernel_sites **kernel);

/* A site that no marker has stays unknown. */
wclk_status wclk_survey_segment(const wclk_scan *scan, wclk_kernel_sites *kernel, const wclk_lane_segment *segment,
                                wclk_readings *readings);

/* A pair, or a mark with no value. */
wclk_status wclk_survey_pair(const wclk_scan *scan, const wclk_record *pair, wclk_readings *readings);

/* When its first record was written. */
uint64_t wclk_segment_first_end(const wclk_lane_segment *segment);

#endif
