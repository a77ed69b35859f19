/* Keeps each device's latest snapshot. */
#include "views/where/where.h"

#include <string.h>

static wclk_status check_stored(const wclk_recording *recording) {
    bool has_snapshot = false;
    for (size_t i = 0; i < recording->sections.count; i++) {
        if (recording->catalog.sections.items[i].kind != WCLK_SECTION_SNAPSHOT)
            continue;
        if (recording->sections.items[i].binned)
            return wclk_fail(WCLK_ERR_ARGUMENT,
                             "a snapshot was taken, but --histograms-only kept none of its warps. Give the files from "
                             "before such a merge, or record again without that option.");
        has_snapshot |= recording->sections.items[i].count != 0;
    }
    if (has_snapshot)
        return WCLK_OK;
    return wclk_fail(WCLK_ERR_ARGUMENT,
                     "the input holds no snapshot of running warps. One is taken by `warpclock record --timeout 5s`, "
                     "on SIGUSR1 and by wclk_recorder_snapshot, and with -DWCLK_FLIGHT also at a fault.");
}

/* The order in the stream says which is latest. A fault's instant is the last sign of life, which may lie before an
 * earlier snapshot's. */
static void begin_snapshot(wclk_where_snapshot *snapshot, const char *cause, const wclk_timed_span *span) {
    snapshot->earlier += snapshot->cause != NULL;
    snapshot->cause = cause;
    snapshot->instant_ns = span->start_ns;
    snapshot->left_out_warps = span->flags & WCLK_SPAN_HAS_VALUE ? span->value : 0;
    snapshot->warps.count = 0;
    snapshot->spans.count = 0;
}

static wclk_status add_warp(wclk_where_snapshot *snapshot, const wclk_section *sections, const wclk_batch *batch) {
    const wclk_timed_span *end = batch->spans + batch->span_count - 1;
    if (sections[end->section].kind != WCLK_SECTION_OPEN || strcmp(sections[end->section].name, "(warp lifetime)") != 0)
        return wclk_fail(WCLK_ERR_FORMAT, "a warp in a snapshot does not say which of its lanes are alive");
    const bool knows_open = end->flags & WCLK_SPAN_HAS_VALUE;
    wclk_where_warp warp = {
        batch->track, knows_open ? end->value : WCLK_ALL_LANES, end->ps, snapshot->spans.count, 0, 0, knows_open};
    if (warp.live_lanes == 0)
        return WCLK_OK;
    for (const wclk_timed_span *span = batch->spans; span < end; span++) {
        uint32_t kind = sections[span->section].kind;
        if (kind == WCLK_SECTION_OPEN)
            warp.open_count++;
        else if (kind == WCLK_SECTION_RECENT && warp.open_count == 0)
            warp.recent_count++;
        else
            continue;
        WCLK_TRY(WCLK_PUSH(snapshot->spans, *span));
    }
    return WCLK_PUSH(snapshot->warps, warp);
}

static wclk_status take_batch(void *context, const wclk_batch *batch) {
    wclk_where *where = context;
    if (batch->track.kind != WCLK_TRACK_SNAPSHOT || batch->track.device >= where->snapshots.count ||
        batch->span_count == 0)
        return WCLK_OK;
    wclk_where_snapshot *snapshot = &where->snapshots.items[batch->track.device];
    const wclk_section *sections = where->recording->catalog.sections.items;
    const wclk_section *first = &sections[batch->spans[0].section];
    if (first->kind == WCLK_SECTION_SNAPSHOT) {
        begin_snapshot(snapshot, first->name, batch->spans);
        return WCLK_OK;
    }
    if (!snapshot->cause || batch->track.kernel >= where->recording->catalog.kernels.count)
        return wclk_fail(WCLK_ERR_FORMAT, "a snapshot's warp comes before the snapshot, or has no kernel");
    return add_warp(snapshot, sections, batch);
}

wclk_status wclk_where_read_snapshots(wclk_where *where, const wclk_progress *progress) {
    WCLK_TRY(check_stored(where->recording));
    for (uint32_t i = 0; i < where->recording->catalog.devices.count; i++)
        WCLK_TRY(WCLK_PUSH(where->snapshots, (wclk_where_snapshot){.device = i}));
    return wclk_recording_scan(where->recording, &(wclk_sink){where, NULL, take_batch}, progress);
}
