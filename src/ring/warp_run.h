/* Joins the runs in one SM's rings into warps, in the order in which those came to each slot. */
#ifndef WCLK_RING_WARP_RUN_H
#define WCLK_RING_WARP_RUN_H

#include "ring/lane_run.h"
#include "ring/sm_clock.h"

#include <pthread.h>

enum { WCLK_RECENT_SPANS = 8 };

typedef struct wclk_recent_spans {
    uint64_t count;
    wclk_timed_span spans[WCLK_RECENT_SPANS]; /* a circle */
} wclk_recent_spans;

/* One warp's one pass through a WCLK_KERNEL's block, and its records of this pass of the drain. */
typedef struct wclk_warp_run {
    wclk_kernel_sites *kernel;
    struct wclk_open_launch *launch; /* NULL until it has been given one */
    union {
        struct wclk_warp_run *next_arrival; /* while it is being given one */
        wclk_recent_spans *recent;          /* afterwards; NULL unless it has outlasted a pass */
    };
    const wclk_record *shape;
    uint64_t start_cycles;
    uint64_t end_cycles;       /* so far */
    uint64_t displaced_cycles; /* when another took its slot, if it is absent */
    uint64_t start_ns;
    uint64_t end_ns;
    uint64_t previous_entry_ns; /* its last one in this slot, with no other warp there since; or 0 */
    wclk_warp_id id;
    uint32_t role;
    uint32_t first_segment;
    uint32_t last_segment;
    uint32_t next_carried; /* of its slot, plus one */
    uint32_t owner_lanes;  /* that have entered */
    uint32_t owners_left;  /* those of them that have run an exit */
    uint32_t records;      /* in all passes */
    int16_t lane_balance;  /* as ring.h has it. Lean: -1 from its owner's exit to its last lane's */
    uint8_t slot;          /* within the SM */
    bool is_lean : 1;
    bool has_entry : 1;
    bool has_exit : 1;           /* nothing is known to have come after an exit */
    bool has_no_lane_inside : 1; /* as far as its slot shows, though no exit was of all */
    bool has_lost_slot : 1;      /* as one of its exits found */
    bool may_lack_exit : 1;      /* of lanes that found no ring */
    bool may_lack_spans : 1;     /* a ring of its had a gap, or it had none for a while */
    bool is_new : 1;             /* it was given its launch in this pass */
    bool is_marked : 1;          /* and was not yet among the warps that that had seen */
    bool has_several_lanes : 1;  /* so its segments are in no order */
    bool is_moved : 1;
    bool may_wrap : 1; /* it was seen running for half the range of the clock's low 32 bits */
    bool has_lost : 1;
    bool is_cut_short : 1;  /* it was running at the final pass */
    bool is_over : 1;       /* no more of it is expected */
    bool is_absent : 1;     /* but more may come: see absent_warps.h */
    bool is_still_away : 1; /* since an earlier pass */
    bool was_partial : 1;   /* as its launch counted it then */
} wclk_warp_run;

/* Of each, where lanes entered apart. */
static inline bool wclk_has_owners_exit(const wclk_warp_run *warp) {
    return warp->owners_left != 0 && warp->owners_left == warp->owner_lanes;
}

/* Lanes that leave by a PTX exit write nothing, and may have run for any time after the others. */
static inline bool wclk_has_all_exits(const wclk_warp_run *warp) {
    return wclk_has_owners_exit(warp) && warp->lane_balance >= 0;
}

static inline bool wclk_lacks_an_end(const wclk_warp_run *warp) {
    return warp->is_over && !(warp->has_entry && warp->has_exit);
}

static inline bool wclk_outlasts_pass(const wclk_warp_run *warp) {
    return !warp->is_over || warp->is_absent;
}

/* Of a warp that has moved to another SM. Its launch needs that for its end. */
typedef struct wclk_moved_exit {
    const wclk_kernel_sites *kernel;
    uint16_t grid;
    uint64_t ns; /* by globaltimer, which all SMs share */
} wclk_moved_exit;

/* Zeroed, it has seen nothing. */
typedef struct wclk_sm {
    wclk_sm_clock clock;
    WCLK_ARRAY(wclk_warp_run) warps; /* those that outlasted the last pass, and then this one's */
    wclk_lane_segments segments;
    /* Of this pass: */
    WCLK_ARRAY(wclk_moved_exit) moved_exits;
    uint64_t unseen_before_cycles; /* a warp of any launch may have come and gone unseen before this; or 0 */
    bool is_behind;                /* records that are known to be there have not been read */
    bool has_set_aside;
    bool was_overwritten; /* a ring started its chunk again before all of that had been read */
    uint64_t records;
    uint64_t spans;
    uint64_t spans_read_too_late;
    uint64_t gap_from_cycles;
    uint64_t gap_to_cycles;
    wclk_losses losses;
} wclk_sm;

/* What the threads that scan SMs share. */
typedef struct wclk_scan {
    wclk_arena *const *arenas;
    wclk_sites *sites;
    pthread_mutex_t *sites_lock;
    const wclk_pass_time *time;
    wclk_timers timers;
    bool is_still; /* no kernel ran during the copies */
    bool is_final;
} wclk_scan;

/* One thread's. Zeroed at first, then used for one SM after another. */
typedef struct wclk_sm_scanner {
    wclk_readings readings;
    WCLK_ARRAY(wclk_lane_run) runs;
    wclk_clock_range range;
} wclk_sm_scanner;

/* Fills the SM's warps and brings its clock up to date. Adds to the catalog what their records name. */
wclk_status wclk_scan_sm(const wclk_scan *scan, wclk_sm_scanner *scanner, wclk_sm *sm, uint32_t number);

/* Keeps only the warps that outlast the pass. */
void wclk_sm_carry_over(wclk_sm *sm);

void wclk_sm_free(wclk_sm *sm);
void wclk_sm_scanner_free(wclk_sm_scanner *scanner);

#endif
