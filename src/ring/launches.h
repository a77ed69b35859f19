/* Gives each warp its launch. A launch is a kernel and a grid id, but the id repeats on every replay of a graph. */
#ifndef WCLK_RING_LAUNCHES_H
#define WCLK_RING_LAUNCHES_H

#include "ring/repeats.h"

/* Launches are numbered as they are decoded, and those outside the window are passed over. Zeroed, it passes all. */
typedef struct wclk_launch_count {
    uint64_t seen; /* the next number */
    uint64_t kept;
    uint64_t first_wanted;
    uint64_t most_wanted; /* 0 for all */
} wclk_launch_count;

static inline bool wclk_launch_is_wanted(const wclk_launch_count *count, uint64_t number) {
    return number >= count->first_wanted &&
           (count->most_wanted == 0 || number - count->first_wanted < count->most_wanted);
}

/* What a launch's warps have added up to. */
typedef struct wclk_launch_tally {
    wclk_launch launch;   /* its `warps` are those that have come, each time that they have */
    uint64_t lowest_warp; /* of those beyond `seen` */
    uint64_t distinct_warps;
    uint64_t least_previous_entry_ns;
    uint64_t partial_warps; /* that are over, with no known entry or no known exit */
    bool may_lack_spans;
    bool has_moved_warps;
    bool has_unfinished_warps; /* in this pass: they are running, or have left by a PTX exit */
    bool has_new_absence;      /* in this pass, so the next may bring the rest of that warp's records */
} wclk_launch_tally;

typedef struct wclk_open_launch {
    wclk_launch_tally tally;
    wclk_launch_tally before_arrivals; /* to go back to, if a replay is among them */
    wclk_kernel_sites *kernel;
    struct wclk_open_launch *next_of_grid;
    wclk_warp_run *arrivals;   /* of this pass, if they may hold a replay */
    WCLK_ARRAY(uint64_t) seen; /* a bit for each warp of the first blocks */
    uint64_t running_warps;
    uint64_t calls_before;    /* the hints' `launch_calls`, in the pass before its first */
    uint64_t previous_end_ns; /* of the replay before, if that was still open */
    uint16_t grid;
    bool is_wanted;
    bool is_active;       /* in this pass */
    bool has_arrivals;    /* in this pass */
    bool may_repeat;      /* so they are listed, and parted by their times */
    bool is_replayed;     /* a later launch has its grid id */
    bool has_met_loss;    /* its arena lost records while it was open */
    bool has_unseen_warp; /* unless all have come */
    bool is_over;
    bool is_sent;
} wclk_open_launch;

/* Zeroed, it has none. */
typedef struct wclk_launches {
    WCLK_ARRAY(wclk_open_launch *) open; /* by number */
    wclk_open_launch **by_grid;
    wclk_repeats repeats;
    uint64_t latest_start_ns;
    uint64_t launch_calls; /* the hints', in the last pass */
} wclk_launches;

/* Every warp gets a launch, and every new launch a number. A replay ends the warps of the launch before it. */
wclk_status wclk_launches_take_in(wclk_launches *launches, const wclk_sites *sites, wclk_sm *sms, uint32_t sm_count,
                                  const wclk_replay_hints *hints, wclk_launch_count *count);

/* Whether as many have come as its grid holds. */
bool wclk_launch_has_all_warps(const wclk_open_launch *open);

/* Whether all its warps have come and gone, and none can have lost a span to a full arena. */
bool wclk_launch_is_whole(const wclk_open_launch *open);

/* Not if a loss has left only some of its warps, nor if a warp may have run on unseen, as before a PTX exit. */
bool wclk_launch_has_known_end(const wclk_open_launch *open);

/* Decides which are over: all if the device is still, and otherwise those that nothing more can be expected of. */
void wclk_launches_judge(wclk_launches *launches, const wclk_sites *sites, const wclk_replay_hints *hints,
                         uint64_t now_ns, bool is_still);

/* The first comes before the pass's spans, and the second after them. */
wclk_status wclk_launches_announce(const wclk_launches *launches, uint32_t device, const wclk_sink *sink);
wclk_status wclk_launches_end(wclk_launches *launches, uint32_t device, const wclk_sink *sink);

/* Whether wclk_launches_end has anything to send. */
bool wclk_launches_have_late_ends(const wclk_launches *launches);

void wclk_launches_free(wclk_launches *launches);

#endif
