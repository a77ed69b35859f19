/* The one stream that every stage passes on: launches, and batches of one warp's spans.
 * Ids index a wclk_catalog. Any other field may be WCLK_UNKNOWN_32 or WCLK_UNKNOWN_64. */
#ifndef WCLK_CORE_SPAN_H
#define WCLK_CORE_SPAN_H

#include <math.h>
#include <stdbool.h>
#include <warpclock/reader.h>

enum {
    WCLK_SPAN_HAS_VALUE = 1,
    WCLK_SPAN_PARTIAL = 2, /* a lifetime whose start was overwritten, or whose warp did not record its exit */
    WCLK_SPAN_MIXED = 4,   /* its lanes held different values, so it has none: a file drops WCLK_SPAN_HAS_VALUE */
    WCLK_SPAN_SPLIT = 8    /* its warp reached the marker in several groups of lanes, and this is one of them */
};

typedef struct wclk_timed_span {
    uint64_t start_cycles; /* on its SM's counter */
    uint64_t cycles;
    uint64_t start_ns; /* on its device's timeline */
    uint64_t ps;       /* the duration in picoseconds, because a cycle is less than a nanosecond */
    uint32_t section;
    uint32_t value;
    uint32_t flags;
} wclk_timed_span;

/* Stands for the value of a span that is WCLK_SPAN_MIXED. It sorts after every real one. */
#define WCLK_MIXED_VALUE (WCLK_UNKNOWN_64 - 1)

/* Its value, WCLK_MIXED_VALUE or WCLK_UNKNOWN_64. */
static inline uint64_t wclk_value_of(const wclk_timed_span *span) {
    if (span->flags & WCLK_SPAN_MIXED)
        return WCLK_MIXED_VALUE;
    return span->flags & WCLK_SPAN_HAS_VALUE ? span->value : WCLK_UNKNOWN_64;
}

static inline double wclk_ns_of_ps(uint64_t ps) {
    return ps == WCLK_UNKNOWN_64 ? NAN : (double)ps / 1000;
}

/* A reading of both timers at one instant, and the length of a cycle from there to the next pair. */
typedef struct wclk_clock_pair {
    uint64_t cycles;
    uint64_t ns;
    uint64_t cycle_fs; /* femtoseconds */
} wclk_clock_pair;

/* Only a warp's track has a launch. On a timer's, `block` tells one stream or thread from another, and `warp`, `sm` and
 * `slot` are unknown. */
typedef enum wclk_track_kind {
    WCLK_TRACK_WARP,
    WCLK_TRACK_STREAM,  /* stream timers, on the device's timeline */
    WCLK_TRACK_HOST,    /* host timers, in Unix time; the device only says whose process it is */
    WCLK_TRACK_KERNEL,  /* a stream's whole kernels, in Unix time */
    WCLK_TRACK_SNAPSHOT /* a snapshot's instant, and then one batch for each warp that it saw */
} wclk_track_kind;

/* Who ran a batch's spans. */
typedef struct wclk_track {
    uint64_t launch; /* a wclk_launch's number */
    uint32_t kind;   /* a wclk_track_kind */
    uint32_t device;
    uint32_t kernel;
    uint32_t role;
    uint32_t block; /* linear */
    uint32_t warp;  /* within the block */
    uint32_t sm;
    uint32_t slot; /* the hardware's warp slot */
} wclk_track;

static inline bool wclk_is_in_unix_time(const wclk_track *track) {
    return track->kind == WCLK_TRACK_HOST || track->kind == WCLK_TRACK_KERNEL;
}

enum { WCLK_BATCH_SPANS = 8192 }; /* the most in one batch */

/* Spans of one warp in the order in which they ended, so a nested span comes before its parent and the lifetime comes
 * last. A warp is its track's device, launch, block and warp. It may take many batches, and other warps' batches may
 * come between them. */
typedef struct wclk_batch {
    wclk_track track;
    bool last; /* no more of this warp will come */
    const wclk_timed_span *spans;
    size_t span_count;
    /* Rising in cycles. Where there are any, start_ns and ps are what wclk_clock_apply makes of them. */
    const wclk_clock_pair *pairs;
    size_t pair_count;
} wclk_batch;

/* A live drain sends a launch that is still running as BEGUN, with no end and no warps, and again as ENDED. A file that
 * was cut short may lack the second. */
typedef enum wclk_launch_stage { WCLK_LAUNCH_WHOLE, WCLK_LAUNCH_BEGUN, WCLK_LAUNCH_ENDED } wclk_launch_stage;

/* It comes before its first batch. Launches are streamed, never tabled: a run may have millions. */
typedef struct wclk_launch {
    uint64_t number;   /* from 0 in each source, in order of start */
    uint64_t start_ns; /* its first recorded warp's start */
    uint64_t end_ns;   /* its last recorded warp's end */
    uint64_t warps;    /* recorded */
    uint32_t device;
    uint32_t kernel;
    uint32_t grid[3];
    uint32_t block[3];
    uint64_t stage;   /* a wclk_launch_stage */
    uint64_t is_lean; /* of a rewritten kernel, whose launches may differ in that */
} wclk_launch;

/* Where a stream goes. A status other than WCLK_OK stops the producer, which returns it. `launch` may be NULL. */
typedef struct wclk_sink {
    void *context;
    wclk_status (*launch)(void *context, const wclk_launch *launch);
    wclk_status (*batch)(void *context, const wclk_batch *batch);
} wclk_sink;

#endif
