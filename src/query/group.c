#include "query/group.h"

#include "query/parse.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { SCHEDULERS_PER_SM = 4 };

const char *wclk_by_name(wclk_by by) {
    static const char *const names[] = {"role",   "sm",        "scheduler", "block",  "warp",
                                        "launch", "iteration", "value",     "device", "rank"};
    return names[by];
}

void wclk_keys_add(wclk_keys *keys, wclk_by by) {
    if (wclk_keys_have(keys, by))
        return;
    const size_t used = strlen(keys->names);
    (void)snprintf(keys->names + used, sizeof keys->names - used, "%s%s", used ? "," : "", wclk_by_name(by));
    keys->items[keys->count++] = by;
    keys->bits |= 1U << by;
}

wclk_status wclk_keys_parse(wclk_keys *keys, const char *text) {
    char *list = strdup(text);
    wclk_status status = list ? WCLK_OK : wclk_out_of_memory();
    for (char *rest = list; rest && status == WCLK_OK;) {
        int by = 0;
        rest += strspn(rest, " ");
        status = wclk_parse_choice(&by, WCLK_BY_NAMES, strsep(&rest, ","));
        wclk_keys_add(keys, by);
    }
    free(list);
    return status;
}

uint32_t wclk_rank_of_device(const wclk_catalog *catalog, uint32_t device) {
    if (device >= catalog->devices.count || catalog->devices.items[device].source >= catalog->sources.count)
        return WCLK_UNKNOWN_32;
    return catalog->sources.items[catalog->devices.items[device].source].rank;
}

uint64_t wclk_group_of(wclk_by by, const wclk_catalog *catalog, const wclk_slice *slice, size_t index) {
    const wclk_track *track = &slice->batch.track;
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
        return slice->nested ? slice->nested[index].value : wclk_value_of(&slice->batch.spans[index]);
    case WCLK_BY_DEVICE:
        return wclk_widen(track->device);
    case WCLK_BY_RANK:
        return wclk_widen(wclk_rank_of_device(catalog, track->device));
    default:
        return WCLK_UNKNOWN_64;
    }
}
