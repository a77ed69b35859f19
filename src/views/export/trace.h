/* A stream as trace viewers need it: in order of start, from time 0, on tracks where spans nest or lie apart. */
#ifndef WCLK_VIEWS_EXPORT_TRACE_H
#define WCLK_VIEWS_EXPORT_TRACE_H

#include "views/export/launch_match.h"

enum { WCLK_TRACE_UNENDED = 1 << 16 }; /* among a span's flags: its launch had not ended, so it may have no lifetime */

typedef struct wclk_trace_span {
    uint64_t start_ns;
    uint64_t end_ns;
    uint64_t cycles;
    uint64_t launch;
    uint32_t device;
    uint32_t sm;
    uint32_t block; /* of a timer: its stream or thread */
    uint32_t warp;
    uint32_t role;
    uint32_t section;
    uint32_t value;
    uint32_t flags;
} wclk_trace_span;

typedef enum wclk_trace_level { WCLK_TRACE_DEVICE, WCLK_TRACE_SM, WCLK_TRACE_WARP } wclk_trace_level;

/* Ids are dense from 1. Only tracks of warps hold spans. For timers, a process takes the level of a device (host timers
 * only), a kind of timer that of an SM, and a stream or a thread that of a warp. */
typedef struct wclk_trace_track {
    wclk_trace_level level;
    uint32_t id;
    uint32_t parent; /* 0 for a device */
    uint32_t rank;   /* its place among its siblings, below 2^31 */
    const char *name;
    const char *parent_name;      /* for an SM, else NULL */
    const wclk_trace_span *first; /* the span that needs it */
} wclk_trace_track;

/* A track comes after its parent and before its first span. Spans come by start, then longest first. */
typedef struct wclk_trace_sink {
    void *context;
    wclk_status (*track)(void *context, const wclk_trace_track *track);
    wclk_status (*span)(void *context, const wclk_trace_span *span, uint32_t sm_track, uint32_t track);
} wclk_trace_sink;

/* With `matching`, times are those of its trace, and only what has a place there is sent. It may be NULL. */
wclk_status wclk_trace(wclk_selection *selection, const wclk_matching *matching, const wclk_trace_sink *sink);

/* A lifetime goes by its kernel's name. */
const char *wclk_trace_name(const wclk_catalog *catalog, uint32_t section);

enum { WCLK_TRACE_ARGUMENTS = 7 };
extern const char *const wclk_trace_argument_names[WCLK_TRACE_ARGUMENTS];

/* What a viewer shows of a span when it is clicked. WCLK_UNKNOWN_64 is to be left out. */
void wclk_trace_arguments(const wclk_catalog *catalog, const wclk_trace_span *span,
                          uint64_t values[WCLK_TRACE_ARGUMENTS]);

#endif
