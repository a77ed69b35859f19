/* Passes over the spans that need no judgement, which are nearly all records. Whatever is in doubt is left to
 * lane_run.c, so each test here may be stricter than the one there, and none may be laxer. */
#ifndef WCLK_RING_SKIM_H
#define WCLK_RING_SKIM_H

#include "ring/lane_run.h"
#include "ring/span_loops.h"

/* Private: wclk_skim_spans past its first test. */
uint32_t wclk_skim_run(const wclk_run_finder *finder, wclk_lane_run *run, wclk_ring_progress *at,
                       wclk_lane_segment *segment, const wclk_record *first, uint32_t most);

/* Takes up to `most` records into a segment that has some already, and gives how many. The one before `first` is no
 * pair. */
static inline uint32_t wclk_skim_spans(const wclk_run_finder *finder, wclk_lane_run *run, wclk_ring_progress *at,
                                       wclk_lane_segment *segment, const wclk_record *first, uint32_t most) {
    return record_begins_spans(first, first + most) ? wclk_skim_run(finder, run, at, segment, first, most) : 0;
}

#endif
