/* Cuts a ring into runs: what one lane wrote for one warp, or as much of that as has been copied. */
#ifndef WCLK_RING_LANE_RUN_H
#define WCLK_RING_LANE_RUN_H

#include "ring/chunk_reader.h"
#include "ring/sites.h"

#define WCLK_NO_SEGMENT UINT32_MAX

/* Records of a run that lie together. A pair is never parted from the record whose marker wrote it. */
typedef struct wclk_lane_segment {
    const wclk_record *records;
    uint64_t near_cycles;
    uint32_t count;
    uint32_t next;
    uint32_t spans; /* and marks */
    uint8_t sm;     /* that its markers have added to their times, unless it is moved */
    bool is_moved;
    bool starts_run;   /* among its warp's segments */
    bool precedes_gap; /* so it may be of an earlier warp than what follows */
} wclk_lane_segment;

typedef WCLK_ARRAY(wclk_lane_segment) wclk_lane_segments;

/* Its times are those from before any move. */
typedef struct wclk_lane_run {
    wclk_ring *ring;
    wclk_ring_progress after;
    uint32_t first_segment;
    uint32_t last_segment;
    uint64_t first_start_cycles; /* the earliest since its last gap; UINT64_MAX if it has no record */
    uint64_t first_end_cycles;
    uint64_t last_cycles;
    uint64_t gap_from_cycles; /* where records are missing; 0 to 0 if none are */
    uint64_t gap_to_cycles;
    bool has_long_valued_span;
    bool may_go_on; /* it reaches the end of what was copied, or a pair whose record is not sure yet */
    uint32_t holes; /* records that should have been there */
    /* The rest is known only if it has been closed. */
    const wclk_record *closing;
    const wclk_record *entry_pair;
    const wclk_record *shape;
    uint64_t entry_cycles;
} wclk_lane_run;

typedef struct wclk_run_finder {
    const wclk_arena *arena;
    const wclk_sites *sites;
    const wclk_pass_time *time;
    bool is_still;                 /* no kernel ran during the copies */
    uint64_t slot_entry_cycles;    /* of the latest warp in the ring's slot */
    uint64_t latest_cycles;        /* no record is later than this */
    wclk_lane_segments *segments;  /* which it adds to */
    uint64_t *spans_read_too_late; /* counts those that the device has since counted as overwritten */
} wclk_run_finder;

/* Call it before a ring's first run of a pass. */
void wclk_check_for_restart(const wclk_run_finder *finder, wclk_ring *ring);

/* Finds the run at the ring's `read`, and leaves that as it is. Gives WCLK_DONE if there is none, but may still have
 * moved `after` on to a later chunk. */
wclk_status wclk_find_run(const wclk_run_finder *finder, wclk_ring *ring, wclk_lane_run *run);

#endif
