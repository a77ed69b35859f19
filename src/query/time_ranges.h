/* When each launch ran, and each kernel's launches together, learned from the spans because a CSV lists no launches.
 * A zeroed table is empty and counts nanoseconds. */
#ifndef WCLK_QUERY_TIME_RANGES_H
#define WCLK_QUERY_TIME_RANGES_H

#include "core/map.h"
#include "query/scan.h"

enum { WCLK_MAX_TIME_RANGES = 1 << 18 }; /* of each scope; later ones are not tabled */

typedef enum wclk_scope { WCLK_SCOPE_LAUNCH, WCLK_SCOPE_RUN, WCLK_SCOPES } wclk_scope;

typedef struct wclk_time_range {
    uint64_t start;
    uint64_t end;
    uint32_t device;
    uint32_t kernel;
    uint32_t launch_index; /* of a launch: how many of its kernel came before it on its device */
    uint32_t launches;     /* of a run */
} wclk_time_range;

typedef struct wclk_time_ranges {
    bool in_cycles; /* for input with no start_ns: each SM's cycles then count from its first span */
    WCLK_ARRAY(wclk_time_range) of[WCLK_SCOPES];
    wclk_map indices[WCLK_SCOPES];
    WCLK_ARRAY(uint64_t) first_cycles;
    wclk_map sms;
} wclk_time_ranges;

/* What all spans of a track share. It lasts until the next addition. */
typedef struct wclk_frame {
    bool in_cycles;
    uint64_t first_cycles;
    const wclk_time_range *time_range[WCLK_SCOPES]; /* NULL past the limit */
} wclk_frame;

/* For a table that counts cycles, give it every slice before the first addition. */
wclk_status wclk_time_ranges_add_sm(wclk_time_ranges *time_ranges, const wclk_slice *slice);

wclk_status wclk_time_ranges_add(wclk_time_ranges *time_ranges, const wclk_slice *slice);
wclk_frame wclk_time_ranges_frame(const wclk_time_ranges *time_ranges, const wclk_track *track);
void wclk_time_ranges_free(wclk_time_ranges *time_ranges);

/* In the table's unit, or WCLK_UNKNOWN_64 if the span has no place. */
static inline uint64_t wclk_frame_start(const wclk_frame *frame, const wclk_timed_span *span) {
    if (!frame->in_cycles)
        return span->ps == WCLK_UNKNOWN_64 ? WCLK_UNKNOWN_64 : span->start_ns;
    if (span->cycles == WCLK_UNKNOWN_64 || span->start_cycles == WCLK_UNKNOWN_64)
        return WCLK_UNKNOWN_64;
    return span->start_cycles - frame->first_cycles;
}

#endif
