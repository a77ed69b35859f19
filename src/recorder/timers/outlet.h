/* Turns timers' spans into a session's batches. All of it needs the session's lock. It is inline because the agent,
 * which has nothing else of this folder, puts whole kernels through it. */
#ifndef WCLK_RECORDER_TIMERS_OUTLET_H
#define WCLK_RECORDER_TIMERS_OUTLET_H

#include "recorder/session.h"

enum { WCLK_OUTLET_SPANS = 1024 };

typedef struct wclk_outlet {
    wclk_session *session;
    wclk_track track;
    wclk_status failure; /* the first */
    size_t count;
    wclk_timed_span spans[WCLK_OUTLET_SPANS];
} wclk_outlet;

/* A timer's name or a kernel's, and its section once it has one. */
typedef struct wclk_outlet_name {
    char *text;
    uint32_t section; /* WCLK_UNKNOWN_32 until then */
    uint32_t kernel;
} wclk_outlet_name;

static inline void wclk_outlet_open(wclk_outlet *outlet, wclk_session *session, wclk_track_kind kind) {
    outlet->session = session;
    outlet->track = (wclk_track){.launch = WCLK_UNKNOWN_64,
                                 .kind = kind,
                                 .role = WCLK_UNKNOWN_32,
                                 .warp = WCLK_UNKNOWN_32,
                                 .sm = WCLK_UNKNOWN_32,
                                 .slot = WCLK_UNKNOWN_32};
    outlet->failure = WCLK_OK;
    outlet->count = 0;
}

/* Puts what has been added, and gives the first failure since the opening. */
static inline wclk_status wclk_outlet_put(wclk_outlet *outlet) {
    if (outlet->count > 0 && outlet->failure == WCLK_OK)
        outlet->failure = wclk_session_put(
            outlet->session,
            &(wclk_batch){.track = outlet->track, .spans = outlet->spans, .span_count = outlet->count});
    outlet->count = 0;
    return outlet->failure;
}

static inline wclk_status wclk_outlet_find_section(const wclk_outlet *outlet, wclk_outlet_name *name) {
    static const struct {
        const char *kernel;
        wclk_section_kind kind;
    } homes[] = {[WCLK_TRACK_STREAM] = {"(stream timers)", WCLK_SECTION_STREAM},
                 [WCLK_TRACK_HOST] = {"(host timers)", WCLK_SECTION_HOST},
                 [WCLK_TRACK_KERNEL] = {"(all kernels)", WCLK_SECTION_KERNEL}};
    wclk_catalog *catalog = &outlet->session->catalog;
    uint32_t section = 0;
    WCLK_TRY(wclk_catalog_add_kernel(catalog, &(wclk_kernel){.name = homes[outlet->track.kind].kernel}, &name->kernel));
    WCLK_TRY(wclk_catalog_add_section(
        catalog, &(wclk_section){.kernel = name->kernel, .kind = homes[outlet->track.kind].kind, .name = name->text},
        &section));
    name->section = section;
    return WCLK_OK;
}

/* `block` is the stream or the thread. A span whose name the catalog cannot take becomes a note. */
static inline void wclk_outlet_add(wclk_outlet *outlet, uint32_t device, uint32_t block, wclk_outlet_name *name,
                                   uint64_t start_ns, uint64_t ns) {
    wclk_track *track = &outlet->track;
    if (name->section == WCLK_UNKNOWN_32 && wclk_outlet_find_section(outlet, name) != WCLK_OK) {
        (void)wclk_catalog_add_diagnostic(&outlet->session->catalog, "timers_lost", "Some times are missing: %s.",
                                          wclk_error_message());
        return;
    }
    if (outlet->count == WCLK_OUTLET_SPANS || track->device != device || track->block != block)
        (void)wclk_outlet_put(outlet);
    track->device = device;
    track->kernel = name->kernel;
    track->block = block;
    outlet->spans[outlet->count++] = (wclk_timed_span){.start_cycles = WCLK_UNKNOWN_64,
                                                       .cycles = WCLK_UNKNOWN_64,
                                                       .start_ns = start_ns,
                                                       .ps = ns * 1000,
                                                       .section = name->section};
}

#endif
