/* Gives each span of a trace its track.
 *
 * A grid may have millions of warps and a viewer has room for thousands of tracks, so warps with the same SM, number
 * and role share a track group. A warp holds one of its slots while it runs, and a later warp reuses it. A slot has one
 * subtrack, and more where its warp's spans overlap without nesting. Each subtrack is a track in the viewer. */
#ifndef WCLK_VIEWS_EXPORT_TRACE_TRACKS_H
#define WCLK_VIEWS_EXPORT_TRACE_TRACKS_H

#include "core/map.h"
#include "views/export/trace.h"

enum {
    WCLK_MAX_TRACKS = 1 << 18,
    WCLK_MAX_SIDE_BY_SIDE = 1024 /* slots of a group, and subtracks of a track_slot */
};

/* Set the first three and zero the rest. */
typedef struct wclk_tracks {
    const wclk_catalog *catalog;
    const wclk_trace_sink *sink;
    bool has_lifetimes; /* a lifetime holds a warp's slot between its spans; without them, a block has its own
                           track_group */
    uint32_t count;
    wclk_map parents; /* the tracks of devices and SMs */
    wclk_map group_ids;
    WCLK_ARRAY(struct wclk_track_group) groups;
} wclk_tracks;

/* Takes spans by start, then longest first, and sends each to the sink after any track that it needs. */
wclk_status wclk_tracks_place(wclk_tracks *tracks, const wclk_trace_span *span);

static inline wclk_status wclk_too_many_tracks(void) {
    (void)wclk_fail(WCLK_ERR_LIMIT, "the timeline needs more than %d tracks. Narrow it with --sm or --block.",
                    WCLK_MAX_TRACKS);
    return WCLK_ERR_LIMIT;
}

void wclk_tracks_free(wclk_tracks *tracks);

#endif
