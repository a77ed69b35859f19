/* Counts what a pass shows to have been lost, and flags the kernels that may have lost it. */
#ifndef WCLK_RING_LOSSES_H
#define WCLK_RING_LOSSES_H

#include "ring/launches.h"

typedef struct wclk_gap_times {
    uint64_t from_ns;
    uint64_t to_ns; /* 0 if there is none */
} wclk_gap_times;

/* Zeroed, it has seen none. */
typedef struct wclk_loss_account {
    /* What the device has counted since the last pass. */
    uint64_t dropped;
    uint64_t ringless_warps;
    uint64_t lean_warps;
    uint64_t lean_missed;
    bool lean_losers[WCLK_KERNEL_NUMBERS];
    /* The device counts all the spans of a chunk that it starts again, also those that had been read. The host may see
     * the new start a pass before that count. */
    uint64_t credit;
    /* Since the last pass that found the arena at ease. */
    double records;
    double spans;
    double lost_spans;
    bool is_pressed;
    wclk_gap_times gaps; /* of this pass */
    /* A loss may show a pass before its launch does, so these two last for one more. */
    int turns_warps_away[WCLK_ARENA_KINDS];
    wclk_gap_times overwritten;
} wclk_loss_account;

/* After the pools have been looked at. */
wclk_status wclk_losses_read(wclk_loss_account *account, wclk_arena *const arenas[WCLK_ARENA_KINDS],
                             wclk_staging *staging);

typedef struct wclk_loss_scene {
    wclk_sites *sites;
    uint32_t device;
    const wclk_sm *sms;
    uint32_t sm_count;
    const wclk_launches *launches;
    const wclk_launch_count *count;
    bool is_last_look; /* no launch can be under way unseen */
} wclk_loss_scene;

/* Before the pass's launches are sent: notes those that may have lost warps, and counts those that have. */
void wclk_losses_mark_launches(wclk_loss_account *account, const wclk_loss_scene *scene);

/* After the pass's spans have been sent. Losses count unless all that ran meanwhile was to be passed over. */
void wclk_losses_account(wclk_loss_account *account, const wclk_loss_scene *scene);

#endif
