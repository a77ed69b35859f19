/* What the next pass needs of a visit that goes on: the records that are not yet due, and enough of the earlier
 * headings to know the warp again and to place the start of a long span. */
#ifndef WCLK_RING_LIVE_CARRY_H
#define WCLK_RING_LIVE_CARRY_H

#include "ring/live/tape.h"
#include "ring/timeline.h"

/* One thread's. Zeroed but for `tape` and `timers`; the caller empties `carried`, and frees the two arrays. */
typedef struct wclk_carrier {
    wclk_tape *tape;
    const wclk_timers *timers;
    wclk_pieces carried;
    WCLK_ARRAY(struct wclk_stretch) stretches;
    char apart[128]; /* keeps two threads off one cache line */
} wclk_carrier;

/* For a visit of which nothing is to go out yet. */
wclk_status wclk_carry_whole(wclk_carrier *carrier, const wclk_visit *visit);

/* Cuts a visit that began by `due_ns` down to what its warp had done by the end of that epoch, which is one instant for
 * all its lanes. `pieces` are the visit's own. If that leaves no span or mark, it leaves no pieces. */
wclk_status wclk_carry_rest(wclk_carrier *carrier, wclk_visit *visit, wclk_piece *pieces, uint64_t due_ns);

#endif
