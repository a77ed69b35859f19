#include "query/group.h"

enum { SCHEDULERS_PER_SM = 4 };

const char *wclk_by_name(wclk_by by) {
    static const char *const names[] = {"role",   "sm",        "scheduler", "block",  "warp",
                                        "launch", "iteration", "value",     "device", "rank"};
    return by == WCLK_BY_NOTHING ? "" : names[by];
}

static uint64_t rank_of(const wclk_catalog *catalog, uint32_t device) {
    if (device >= catalog->devices.count || catalog->devices.items[device].source >= catalog->sources.count)
        return WCLK_UNKNOWN_64;
    return wclk_widen(catalog->sources.items[catalog->devices.items[device].source].rank);
}

uint64_t wclk_group_of_device(wclk_by by, const wclk_catalog *catalog, uint32_t device) {
    return by == WCLK_BY_RANK ? rank_of(catalog, device) : wclk_widen(device);
}

uint64_t wclk_group_of(wclk_by by, const wclk_catalog *catalog, const wclk_slice *slice, size_t index) {
    const wclk_track *track = &slice->batch.track;
    const wclk_timed_span *span = &slice->batch.spans[index];
    switch (by) {
    case WCLK_BY_ROLE:
        return wclk_widen(track->role);
    case WCLK_BY_SM:
        return wclk_widen(track->sm);
    case WCLK_BY_SCHEDULER:
        return track->slot == WCLK_UNKNOWN_32 ? WCLK_UNKNOWN_64 : track->slot % SCHEDULERS_PER_SM;
    case WCLK_BY_BLOCK:
        return wclk_widen(track->block);
    case WCLK_BY_WARP:
        return wclk_widen(track->warp);
    case WCLK_BY_LAUNCH:
        return track->launch;
    case WCLK_BY_ITERATION:
        return track->warp == WCLK_UNKNOWN_32 ? WCLK_UNKNOWN_64 : slice->iterations[index];
    case WCLK_BY_VALUE:
        return span->flags & WCLK_SPAN_HAS_VALUE ? span->value : WCLK_UNKNOWN_64;
    case WCLK_BY_DEVICE:
    case WCLK_BY_RANK:
        return wclk_group_of_device(by, catalog, track->device);
    default:
        return WCLK_UNKNOWN_64;
    }
}
