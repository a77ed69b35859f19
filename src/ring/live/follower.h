/* Decodes an arena pass after pass while kernels write to it. docs/architecture.md explains how. It knows nothing of
 * CUDA.
 *
 * A pass is wclk_follow_window over all that is in use, and then wclk_follow_pass. Between two passes there must be
 * time for an epoch to end and for its stores to arrive: a millisecond is plenty. */
#ifndef WCLK_RING_LIVE_FOLLOWER_H
#define WCLK_RING_LIVE_FOLLOWER_H

#include "ring/live/carry.h"
#include "ring/live/harvest.h"
#include "ring/live/launches.h"

/* What a pass sees goes out with the pass that is so many later. */
enum { WCLK_PASSES_BEHIND = 2 };

typedef enum wclk_pass_kind {
    WCLK_PASS_RUNNING,
    WCLK_PASS_QUIET, /* ends every warp and launch, and makes the losses exact; then the arena must be emptied */
    WCLK_PASS_LAST   /* has no windows: it sends what waits, and leaves the launches that are open without an end */
} wclk_pass_kind;

/* Zeroed, it is ready for an empty arena. */
typedef struct wclk_follower {
    wclk_harvest harvest;
    wclk_tape reels[WCLK_REELS][WCLK_DECODER_THREADS];
    size_t reel;
    wclk_carrier carriers[WCLK_DECODER_THREADS];
    wclk_open_launches launches;
    uint64_t latest_ns[WCLK_PASSES_BEHIND]; /* as of the earlier passes, oldest first */
    uint64_t overwritten_before;            /* as the last pass reckoned */
    wclk_losses dropped;
    wclk_losses booked; /* as much of that as the catalog has */
    bool has_passed_over;
    bool has_kept;            /* a launch */
    WCLK_ARRAY(bool) has_run; /* by kernel */
} wclk_follower;

static inline wclk_status wclk_follow_window(wclk_follower *follower, wclk_decoder *decoder, const wclk_window *window,
                                             size_t *left) {
    return wclk_harvest_window(&follower->harvest, &decoder->sites, window, follower->reels[follower->reel], left);
}

/* The image has no records. Unless the pass is a running one, the follower must be freed after it. */
wclk_status wclk_follow_pass(wclk_follower *follower, wclk_decoder *decoder, const wclk_arena_image *image,
                             wclk_pass_kind kind, const wclk_decoder_output *output);

/* Leaves it zeroed. */
void wclk_follower_free(wclk_follower *follower);

#endif
