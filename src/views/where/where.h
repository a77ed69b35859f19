/* Where the warps of each device's latest snapshot stood, in groups with the odd ones first. */
#ifndef WCLK_VIEWS_WHERE_WHERE_H
#define WCLK_VIEWS_WHERE_WHERE_H

#include "format/recording.h"
#include "query/filter.h"

#define WCLK_ALL_LANES UINT32_MAX

typedef struct wclk_where_warp {
    wclk_track track;
    uint32_t live_lanes;
    uint64_t lifetime_ps;
    /* In its snapshot's spans: the recent ones, oldest first, and then the open ones, innermost first. */
    size_t first_span;
    uint32_t recent_count;
    uint32_t open_count;
    bool knows_open; /* without WCLK_FLIGHT, open sections are unknown and all lanes stand for the live ones */
} wclk_where_warp;

typedef struct wclk_where_snapshot {
    uint32_t device;
    const char *cause; /* NULL if the device has no snapshot */
    uint64_t instant_ns;
    uint64_t left_out_warps;
    uint64_t earlier; /* snapshots of this device that it replaced */
    WCLK_ARRAY(wclk_where_warp) warps;
    WCLK_ARRAY(wclk_timed_span) spans;
} wclk_where_snapshot;

/* The lanes of one warp that are in the same open sections. A warp that has not diverged has one position. */
typedef struct wclk_warp_position {
    const wclk_where_snapshot *snapshot;
    const wclk_where_warp *warp;
    const wclk_timed_span *innermost; /* NULL in no section, or in an unknown one */
    double ns;                        /* in that section, or else since the warp's last span; NaN if unknown */
    uint32_t lanes;
    uint32_t place; /* equal for one kernel, role and chain of sections; in no section, also one last span */
    uint32_t group;
    bool is_suspect; /* a fault stopped some SM, and on this one no section was begun after `innermost` */
} wclk_warp_position;

/* The positions at one place. Two kinds are split off into groups of their own: those that have been there much longer
 * than the rest on their device, and a position that may have faulted. */
typedef struct wclk_where_group {
    const wclk_warp_position *positions; /* longest first */
    size_t count;
    size_t outlasted;    /* if it was split off for its time, how many positions the rest has; else 0 */
    double outlasted_ns; /* the longest of them */
    size_t peers;        /* if it was split off as a suspect, how many others at that place are on its SM */
    double shortest_ns;
    bool is_one_device;
} wclk_where_group;

typedef struct wclk_where {
    const wclk_recording *recording;
    WCLK_ARRAY(wclk_where_snapshot) snapshots; /* one for each of the catalog's devices */
    WCLK_ARRAY(wclk_warp_position) positions;
    WCLK_ARRAY(wclk_where_group) groups;  /* smallest first; of equal ones a suspect, and then the longest */
    WCLK_ARRAY(wclk_diagnostic) warnings; /* the recording's among them */
    uint64_t warps;                       /* that passed the filter */
    bool is_filtered;
    bool lacks_open; /* some warp's open sections are unknown */
} wclk_where;

/* Fails with WCLK_ERR_ARGUMENT, before it scans, if no snapshot is stored. Free `where` whatever this returns. */
wclk_status wclk_where_build(wclk_where *where, const wclk_recording *recording, const wclk_filter *filter,
                             const wclk_progress *progress);
void wclk_where_free(wclk_where *where);

/* The first step of wclk_where_build: fills where->snapshots. */
wclk_status wclk_where_read_snapshots(wclk_where *where, const wclk_progress *progress);

static inline const wclk_timed_span *wclk_position_recent(const wclk_warp_position *position) {
    return position->snapshot->spans.items + position->warp->first_span;
}

/* The span or mark that the warp ended last, by whichever lanes; NULL if there is none. */
static inline const wclk_timed_span *wclk_position_last_ended(const wclk_warp_position *position) {
    return position->warp->recent_count ? wclk_position_recent(position) + position->warp->recent_count - 1 : NULL;
}

/* Whether these lanes are in one of their warp's open spans, whose value is a mask of lanes. */
static inline bool wclk_position_is_in(const wclk_warp_position *position, const wclk_timed_span *open) {
    return (open->value & position->lanes) != 0;
}

/* The next open span outwards from `span` that these lanes are in; NULL after the outermost. */
const wclk_timed_span *wclk_position_around(const wclk_warp_position *position, const wclk_timed_span *span);

/* NaN if that is unknown. */
double wclk_where_ns_since_end(const wclk_where_snapshot *snapshot, const wclk_timed_span *span);

bool wclk_where_has_cause(const wclk_where_snapshot *snapshot, const char *cause);

/* How many of a group's positions belong to other warps of `member`'s block. */
size_t wclk_where_count_in_block(const wclk_where_group *group, const wclk_warp_position *member);

/* WCLK_UNKNOWN_32 if its process had none. */
uint32_t wclk_where_rank(const wclk_where *where, uint32_t device);

#endif
