#include "views/export/trace_time.h"

#include "core/order.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>

typedef struct wclk_clock_use {
    bool has_device_time;
    bool has_host_time;
    uint64_t error_ns; /* of the clock syncs, where its spans are */
} clock_use;

static const wclk_sync_line *line_for(const wclk_trace_time *time, const wclk_track *track) {
    return wclk_is_in_unix_time(track) ? NULL : wclk_sync_line_of(&time->lines, track->device);
}

wclk_status wclk_trace_time_open(wclk_trace_time *time, const wclk_catalog *catalog, const wclk_matching *matching) {
    *time = (wclk_trace_time){catalog, matching, .unix_origin_ns = UINT64_MAX, .own_origin_ns = UINT64_MAX};
    while (time->uses.count < catalog->devices.count)
        WCLK_TRY(WCLK_PUSH(time->uses, (clock_use){0}));
    return wclk_sync_lines_build(&time->lines, catalog);
}

void wclk_trace_time_free(wclk_trace_time *time) {
    wclk_sync_lines_free(&time->lines);
    free(time->uses.items);
}

void wclk_trace_time_cover(wclk_trace_time *time, const wclk_track *track, uint64_t first_ns, uint64_t last_ns) {
    const wclk_sync_line *line = line_for(time, track);
    uint64_t *origin_ns = line || wclk_is_in_unix_time(track) ? &time->unix_origin_ns : &time->own_origin_ns;
    uint64_t start_ns = wclk_trace_clock_ns(&(wclk_trace_clock){line, 0}, first_ns);
    *origin_ns = start_ns < *origin_ns ? start_ns : *origin_ns;
    if (track->device >= time->uses.count)
        return;
    clock_use *use = &time->uses.items[track->device];
    use->has_host_time |= wclk_is_in_unix_time(track);
    use->has_device_time |= !wclk_is_in_unix_time(track);
    if (line)
        use->error_ns = wclk_max(
            use->error_ns, wclk_max(wclk_sync_line_error_ns(line, first_ns), wclk_sync_line_error_ns(line, last_ns)));
}

bool wclk_trace_time_clock(const wclk_trace_time *time, const wclk_track *track, wclk_trace_clock *clock) {
    clock->line = line_for(time, track);
    bool is_unix = clock->line || wclk_is_in_unix_time(track);
    clock->origin_ns = is_unix ? time->unix_origin_ns : time->own_origin_ns;
    if (!time->matching)
        return true;
    const wclk_match *match = wclk_matching_find(time->matching, track->device, track->launch);
    clock->origin_ns = time->matching->trace->base_unix_ns - (uint64_t)(match ? match->shift_ns : 0);
    if (track->kind == WCLK_TRACK_WARP)
        return match != NULL;
    return is_unix && wclk_other_trace_covers(time->matching->trace, time->catalog, track->device);
}

typedef struct clock_counts {
    size_t synced;
    size_t unsynced;
    size_t first_unsynced;
    uint64_t error_ns;
    bool has_host_time;
    bool has_many_hosts;
} clock_counts;

static clock_counts count_clocks(const wclk_trace_time *time) {
    clock_counts found = {0};
    const char *first_host = NULL;
    for (uint32_t i = 0; i < time->uses.count; i++) {
        const clock_use *use = &time->uses.items[i];
        const wclk_device *device = &time->catalog->devices.items[i];
        bool is_synced = use->has_device_time && wclk_sync_line_of(&time->lines, i);
        if (use->has_device_time && !is_synced && found.unsynced++ == 0)
            found.first_unsynced = i;
        if (!is_synced && !use->has_host_time)
            continue;
        /* The catalog keeps one copy of equal names. */
        const char *host = time->catalog->sources.items[device->source].host;
        first_host = first_host ? first_host : host;
        found.has_many_hosts |= host != first_host;
        found.has_host_time |= use->has_host_time;
        found.synced += is_synced;
        found.error_ns = wclk_max(found.error_ns, is_synced ? use->error_ns + device->timeline_error_ns : 0);
    }
    return found;
}

wclk_status wclk_trace_time_warn(const wclk_trace_time *time, wclk_catalog *warnings) {
    if (time->matching)
        return WCLK_OK;
    const clock_counts found = count_clocks(time);
    if (found.synced && found.synced + found.has_host_time > 1)
        WCLK_TRY(
            wclk_catalog_add_diagnostic(warnings, "tie_error",
                                        "a GPU's spans lie within ±%.1f µs of their places on its host's clock. Time 0 "
                                        "is %" PRIu64 ".%09" PRIu64 " in Unix time.",
                                        ceil((double)found.error_ns / 100) / 10, time->unix_origin_ns / 1000000000,
                                        time->unix_origin_ns % 1000000000));
    if (found.has_many_hosts)
        WCLK_TRY(
            wclk_catalog_add_diagnostic(warnings, "many_hosts",
                                        "the timeline joins several hosts, whose clocks agree only as well as NTP or "
                                        "PTP makes them. That error is not measured."));
    if (!found.unsynced || found.unsynced + found.synced + found.has_host_time == 1)
        return WCLK_OK;
    return wclk_catalog_add_diagnostic(
        warnings, "untied",
        "GPU %zu%s not tied to its host's clock, so do not compare its places with those of "
        "other GPUs or the host",
        found.first_unsynced, found.unsynced > 1 ? ", like others, is" : " is");
}
