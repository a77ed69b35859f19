/* Turns timers' spans into a session's batches. All of it needs the session's lock. It is inline because the agent,
 * which has nothing else of this folder, puts whole kernels through it. */
#ifndef WCLK_CAPTURE_TIMERS_TIMER_BATCHER_H
#define WCLK_CAPTURE_TIMERS_TIMER_BATCHER_H

#include "capture/session.h"

enum { WCLK_TIMER_BATCH_SPANS = 1024 };

typedef struct wclk_timer_batcher {
    wclk_session *session;
    wclk_track track;
    wclk_status failure; /* the first */
    size_t count;
    wclk_timed_span spans[WCLK_TIMER_BATCH_SPANS];
} wclk_timer_batcher;

/* A timer's name or a kernel's, and its section once it has one. */
typedef struct wclk_timer_name {
    char *text;
    uint32_t section; /* WCLK_UNKNOWN_32 until then */
    uint32_t kernel;
} wclk_timer_name;

static inline void wclk_timer_batcher_open(wclk_timer_batcher *batcher, wclk_session *session, wclk_track_kind kind) {
    batcher->session = session;
    batcher->track = (wclk_track){.launch = WCLK_UNKNOWN_64,
                                  .kind = kind,
                                  .role = WCLK_UNKNOWN_32,
                                  .warp = WCLK_UNKNOWN_32,
                                  .sm = WCLK_UNKNOWN_32,
                                  .slot = WCLK_UNKNOWN_32};
    batcher->failure = WCLK_OK;
    batcher->count = 0;
}

/* Puts what has been added, and gives the first failure since the opening. */
static inline wclk_status wclk_timer_batcher_put(wclk_timer_batcher *batcher) {
    if (batcher->count > 0 && batcher->failure == WCLK_OK)
        batcher->failure = wclk_session_put(
            batcher->session,
            &(wclk_batch){.track = batcher->track, .spans = batcher->spans, .span_count = batcher->count});
    batcher->count = 0;
    return batcher->failure;
}

static inline wclk_status wclk_timer_batcher_find_section(const wclk_timer_batcher *batcher, wclk_timer_name *name) {
    static const struct {
        const char *kernel;
        wclk_section_kind kind;
    } homes[] = {[WCLK_TRACK_STREAM] = {"(stream timers)", WCLK_SECTION_STREAM},
                 [WCLK_TRACK_HOST] = {"(host timers)", WCLK_SECTION_HOST},
                 [WCLK_TRACK_KERNEL] = {"(all kernels)", WCLK_SECTION_KERNEL}};
    wclk_catalog *catalog = &batcher->session->catalog;
    uint32_t section = 0;
    WCLK_TRY(
        wclk_catalog_add_kernel(catalog, &(wclk_kernel){.name = homes[batcher->track.kind].kernel}, &name->kernel));
    WCLK_TRY(wclk_catalog_add_section(
        catalog, &(wclk_section){.kernel = name->kernel, .kind = homes[batcher->track.kind].kind, .name = name->text},
        &section));
    name->section = section;
    return WCLK_OK;
}

/* `block` is the stream or the thread. A span whose name the catalog cannot take becomes a note. */
static inline void wclk_timer_batcher_add(wclk_timer_batcher *batcher, uint32_t device, uint32_t block,
                                          wclk_timer_name *name, uint64_t start_ns, uint64_t ns) {
    wclk_track *track = &batcher->track;
    if (name->section == WCLK_UNKNOWN_32 && wclk_timer_batcher_find_section(batcher, name) != WCLK_OK) {
        (void)wclk_catalog_add_diagnostic(&batcher->session->catalog, "timers_lost", "Some times are missing: %s.",
                                          wclk_error_message());
        return;
    }
    if (batcher->count == WCLK_TIMER_BATCH_SPANS || track->device != device || track->block != block)
        (void)wclk_timer_batcher_put(batcher);
    track->device = device;
    track->kernel = name->kernel;
    track->block = block;
    batcher->spans[batcher->count++] = (wclk_timed_span){.start_cycles = WCLK_UNKNOWN_64,
                                                         .cycles = WCLK_UNKNOWN_64,
                                                         .start_ns = start_ns,
                                                         .ps = ns * 1000,
                                                         .section = name->section};
}

#endif
