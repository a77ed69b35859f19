/* Takes from an arena's chunks what they have gained, while kernels write to them. It changes nothing there, so it
 * keeps its own count of how far it has come in each. */
#ifndef WCLK_RING_LIVE_HARVEST_H
#define WCLK_RING_LIVE_HARVEST_H

#include "ring/live/tape.h"
#include "ring/parallel.h"

/* Two copies of the same records, one made after the other, that end with a chunk. A copy takes time and keeps no
 * order, so only what both agree on is believed. */
typedef struct wclk_window {
    const wclk_record *early;
    const wclk_record *late;
    size_t count;
    size_t records_below; /* in its part of the arena */
    uint32_t first_index; /* in the arena */
    uint64_t near_ns;     /* as in wclk_arena_image */
    size_t threads;       /* that may work on it, at most WCLK_DECODER_THREADS */
    bool is_quiet;        /* no kernel can write any more */
} wclk_window;

/* Zeroed, it has seen nothing. */
typedef struct wclk_harvest {
    WCLK_ARRAY(struct wclk_chunk_progress) chunks;
    wclk_map chunk_at;
    wclk_pieces spare[WCLK_DECODER_THREADS]; /* each thread's, empty: fresh memory would cost page faults */
    wclk_pieces pieces;                      /* the caller takes out those that it is done with */
    uint64_t taken;                          /* spans and marks */
    uint64_t emitted;   /* over this pass: those taken or overwritten. It is exact if quiet, else as a rule too low. */
    uint64_t latest_ns; /* of all pairs that were taken */
} wclk_harvest;

/* Adds pieces, whose records it puts on the reel. It goes from the window's last chunk downwards, and the first *left
 * records are for the next window. A window is to be several of the largest chunks long, or reach the start of its
 * part. */
wclk_status wclk_harvest_window(wclk_harvest *harvest, wclk_sites *sites, const wclk_window *window, wclk_tape *reel,
                                size_t *left);

/* Leaves it zeroed. */
void wclk_harvest_free(wclk_harvest *harvest);

#endif
