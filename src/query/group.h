/* What spans can be grouped by. */
#ifndef WCLK_QUERY_GROUP_H
#define WCLK_QUERY_GROUP_H

#include "query/scan.h"

#define WCLK_BY_NAMES "role|sm|scheduler|block|warp|launch|iteration|value|device|rank"

typedef enum wclk_by {
    WCLK_BY_NOTHING = -1,
    WCLK_BY_ROLE,
    WCLK_BY_SM,
    WCLK_BY_SCHEDULER,
    WCLK_BY_BLOCK,
    WCLK_BY_WARP,
    WCLK_BY_LAUNCH,
    WCLK_BY_ITERATION,
    WCLK_BY_VALUE,
    WCLK_BY_DEVICE,
    WCLK_BY_RANK
} wclk_by;

const char *wclk_by_name(wclk_by by);

/* Whether one warp's spans may fall in different groups. */
static inline bool wclk_by_splits_warps(wclk_by by) {
    return by == WCLK_BY_ITERATION || by == WCLK_BY_VALUE;
}

/* Whether all of a device's spans fall in one group, so that its summaries are enough. */
static inline bool wclk_by_keeps_devices(wclk_by by) {
    return by == WCLK_BY_NOTHING || by == WCLK_BY_DEVICE || by == WCLK_BY_RANK;
}

/* For such a `by`, a device's group. */
uint64_t wclk_group_of_device(wclk_by by, const wclk_catalog *catalog, uint32_t device);

/* The group of the slice's span `index`: a role's or a device's id, another field's number, or WCLK_UNKNOWN_64. */
uint64_t wclk_group_of(wclk_by by, const wclk_catalog *catalog, const wclk_slice *slice, size_t index);

#endif
