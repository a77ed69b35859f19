/* Copies what is new in the arenas, while kernels write to them. docs/architecture.md explains the order. */
#ifndef WCLK_RING_CHUNK_READER_H
#define WCLK_RING_CHUNK_READER_H

#include "ring/arena.h"

/* What one pass has of the device's time. */
typedef struct wclk_pass_time {
    uint64_t near_ns;      /* roughly now: records hold only 48 bits */
    uint64_t watermark_ns; /* every warp that had entered by then is in the copies */
    uint64_t still_ns;     /* the latest time that the last still pass saw */
} wclk_pass_time;

/* The host's idea of the device's time may be off, the more so in a long run. */
#define WCLK_FUTURE_SLACK_NS (UINT64_C(600) * 1000000000)

/* Whether a pair's time lies after `after_ns`, and not in the future. */
static inline bool wclk_is_fresh_pair(const wclk_record *record, const wclk_pass_time *time, uint64_t after_ns) {
    const uint64_t ns = time_near(time->near_ns, record_b(record), 48) | WCLK_LAG_MASK;
    return record_is_pair(record, WCLK_PAIR_NOW) && ns > after_ns && ns < time->near_ns + WCLK_FUTURE_SLACK_NS;
}

/* Fills the slots' `seen`, the rings' chains and their chunks' copies, and raises the watermark. A running warp's
 * records are copied as far as it is likely to have come, or with `is_thorough` as far as it can have. An arena may be
 * NULL. */
wclk_status wclk_read_chunks(wclk_arena *const arenas[WCLK_ARENA_KINDS], wclk_staging *staging, wclk_pass_time *time,
                             bool is_thorough);

#endif
