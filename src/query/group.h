/* What spans can be grouped by. */
#ifndef WCLK_QUERY_GROUP_H
#define WCLK_QUERY_GROUP_H

#include "query/scan.h"

#define WCLK_BY_NAMES "role|sm|scheduler|block|warp|launch|iteration|value|device|rank"

typedef enum wclk_by {
    WCLK_BY_ROLE,
    WCLK_BY_SM,
    WCLK_BY_SCHEDULER,
    WCLK_BY_BLOCK,
    WCLK_BY_WARP,
    WCLK_BY_LAUNCH,
    WCLK_BY_ITERATION,
    WCLK_BY_VALUE,
    WCLK_BY_DEVICE,
    WCLK_BY_RANK,
    WCLK_BY_COUNT
} wclk_by;

/* Keys in the order in which they were asked for. A zeroed list makes no groups. */
typedef struct wclk_keys {
    wclk_by items[WCLK_BY_COUNT];
    size_t count;
    unsigned bits;                    /* one for each of the items */
    char names[sizeof WCLK_BY_NAMES]; /* "value,iteration" */
} wclk_keys;

/* For each key of a list: a role's or a device's id, another field's number, WCLK_MIXED_VALUE or WCLK_UNKNOWN_64. */
typedef struct wclk_group {
    uint64_t of[WCLK_BY_COUNT];
} wclk_group;

const char *wclk_by_name(wclk_by by);

/* Does nothing if the key is there already. */
void wclk_keys_add(wclk_keys *keys, wclk_by by);

/* Adds a list such as "value,iteration". */
wclk_status wclk_keys_parse(wclk_keys *keys, const char *text);

static inline bool wclk_keys_have(const wclk_keys *keys, wclk_by by) {
    return keys->bits >> by & 1;
}

/* Whether the spans of one batch may fall in different groups. */
static inline bool wclk_by_splits_warps(wclk_by by) {
    return by == WCLK_BY_ITERATION || by == WCLK_BY_VALUE;
}

/* Whether all of a device's spans fall in one group, so that its summaries are enough. */
static inline bool wclk_keys_keep_devices(const wclk_keys *keys) {
    return !(keys->bits & ~(1U << WCLK_BY_DEVICE | 1U << WCLK_BY_RANK));
}

/* WCLK_UNKNOWN_32 if it is not known. */
uint32_t wclk_rank_of_device(const wclk_catalog *catalog, uint32_t device);

/* One key of the slice's span `index`. Where the slice has nesting, a span with no value takes its parent's. */
uint64_t wclk_group_of(wclk_by by, const wclk_catalog *catalog, const wclk_slice *slice, size_t index);

#endif
