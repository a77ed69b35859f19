/* Turns one device's arenas, pass after pass and while kernels write to them, into the stream of launches and spans. It
 * knows nothing of CUDA. One thread at a time may use it. */
#ifndef WCLK_RING_DECODER_H
#define WCLK_RING_DECODER_H

#include "core/parallel.h"
#include "ring/emit.h"
#include "ring/losses.h"

typedef struct wclk_decoder {
    wclk_sites sites;
    uint32_t device; /* in the catalog, where its losses and its clock's range are kept up to date */
    wclk_timers timers;
    wclk_clock_range range;
    uint64_t measured_at_ns; /* when `timers` was last borne out */

    wclk_staging staging;
    wclk_arena *arenas[WCLK_ARENA_KINDS];
    uint32_t sm_count;
    wclk_sm *sms;
    wclk_launches launches;
    wclk_loss_account account;
    wclk_pass_time time;
    uint64_t decoded_near_ns; /* of the last pass that was decoded: a snapshot may be taken during the next copy */
    uint64_t seen_ns;         /* the latest time that has been read */
    struct wclk_decoder_worker *workers;
    wclk_thread_pool *threads;

    /* Of the last pass: */
    uint64_t records;
    bool is_behind;     /* it left records that are known to be there */
    bool is_low;        /* on room, so that launches should wait for another */
    bool was_cut_short; /* it was final, and left a launch with warps that may have been yet to start */
    bool is_pressed;    /* it read so much that the next should follow at once */
} wclk_decoder;

/* `sm_count` is the highest SM's number plus one, and `now_ns` a time of the device's that has passed. Free it whatever
 * this returns. */
wclk_status wclk_decoder_open(wclk_decoder *decoder, wclk_catalog *catalog, uint32_t device, uint32_t sm_count,
                              const wclk_timers *timers, uint64_t now_ns, const wclk_device_io *io);
void wclk_decoder_free(wclk_decoder *decoder);

/* Lays an arena out in wclk_arena_footprint bytes of device memory, and fills the fields of `control` that lead to it.
 */
wclk_status wclk_decoder_add_arena(wclk_decoder *decoder, wclk_arena_kind kind, uint64_t bytes, uint64_t address,
                                   wclk_module_control *control);

/* After a pass that was still. */
void wclk_decoder_remove_arena(wclk_decoder *decoder, wclk_arena_kind kind);

typedef struct wclk_decoder_output {
    /* Called once the catalog has all that the stream will name. May be NULL. */
    wclk_status (*catalog_grew)(void *context);
    void *context;
    /* The first takes the launches. A large pass is decoded on as many threads as there are sinks, at most
     * WCLK_MOST_THREADS. A warp may go to another sink in each pass. Spans come without their
     * start_ns, which a recording does not store: wclk_clock_apply gives it. */
    const wclk_sink *sinks;
    size_t sink_count;
    wclk_launch_count *launches;
    /* Called before launches are ended, whose spans must have gone first. May be NULL. */
    wclk_status (*spans_ended)(void *context);
    /* Called with a sink's context and on its thread, once it has had the pass's last batch. May be NULL. */
    wclk_status (*sink_ended)(void *sink_context);
} wclk_decoder_output;

typedef struct wclk_pass {
    /* No kernel that writes to the arenas ran between the copy's start and its end. Then all warps and launches are
     * over. */
    bool is_still;
    bool is_final; /* no pass will follow, so warps that are running get a partial lifetime */
    wclk_replay_hints replays;
} wclk_pass;

/* A pass is these three, in this order. Only the second touches the catalog, and only the other two the device.
 * `near_ns` is the device's time to within a minute. A pass that is still or final needs a copy that `is_thorough`. */
wclk_status wclk_decoder_copy(wclk_decoder *decoder, uint64_t near_ns, bool is_thorough);
wclk_status wclk_decoder_decode(wclk_decoder *decoder, const wclk_pass *pass, const wclk_decoder_output *output);
wclk_status wclk_decoder_refill(wclk_decoder *decoder);

/* In place of the copy, for a final pass after the device has failed. */
void wclk_decoder_skip_copy(wclk_decoder *decoder);

/* After the copy: whether any warp has come or gone since the copy before. */
bool wclk_decoder_saw_change(const wclk_decoder *decoder);

/* Whether a warp is known to be running, and whether a launch that is wanted is not over. */
bool wclk_decoder_has_running_warps(const wclk_decoder *decoder);
bool wclk_decoder_has_wanted_launches(const wclk_decoder *decoder);

/* Takes in a length of time that was measured in both units, and is long enough to give a rate. */
void wclk_decoder_measure(wclk_decoder *decoder, double cycles, double ns);

/* Brings the device's clock in the catalog up to date. */
void wclk_decoder_account_for_clock(const wclk_decoder *decoder);

#endif
