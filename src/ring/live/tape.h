/* Holds records that have left the arena. They never move, so pieces can point to them from pass to pass. */
#ifndef WCLK_RING_LIVE_TAPE_H
#define WCLK_RING_LIVE_TAPE_H

#include "ring/scan.h"

#include <string.h>

/* A pass writes on one reel, which has a tape for each thread, and then comes the next. A piece that would outlast its
 * reel is copied. */
enum { WCLK_REELS = 4 };

/* Zeroed, it is empty. */
typedef struct wclk_tape {
    WCLK_ARRAY(wclk_record *) slabs;
    size_t end; /* in records, over all slabs */
} wclk_tape;

/* Room for no more records than a chunk and a heading have. NULL if memory ran out. */
wclk_record *wclk_tape_room(wclk_tape *tape, size_t count);

/* Gives the end of the copy. */
static inline wclk_record *records_copy(wclk_record *to, const wclk_record *from, size_t count) {
    return mempcpy(to, from, count * sizeof *to);
}

void wclk_tape_free(wclk_tape *tape);

#endif
