/* Chunks of one size, and the queue through which the host hands the free ones to the device. */
#ifndef WCLK_RING_POOL_H
#define WCLK_RING_POOL_H

#include "ring/device_io.h"
#include "ring/record.h"

#define WCLK_NO_CHUNK UINT32_MAX

typedef struct wclk_chunk {
    struct wclk_ring *ring; /* NULL until its header has been read */
    uint32_t next;          /* in its ring */
    uint32_t end;           /* the records in it, with the header, once its ring has moved on; until then 0 */
    uint64_t queued_ns;     /* a pair in it that is no later than this is from an earlier use */
    /* This pass's copy of its records from `copy_from` to before `copy_to`. */
    const wclk_record *copy;
    uint32_t copy_from;
    uint32_t copy_to;
    uint8_t tag; /* as it was handed out */
    uint8_t end_tag;
    bool is_free; /* and not in the queue */
} wclk_chunk;

/* The start of a wclk_pool_counters. */
typedef struct wclk_pool_counts {
    uint32_t ticket;
    uint32_t low_ticket;
    uint64_t dropped;
    uint64_t ringless_warps;
    uint64_t lean_warps;
} wclk_pool_counts;

static inline bool wclk_pool_has_lost_since(const wclk_pool_counts *now, const wclk_pool_counts *before) {
    return now->dropped != before->dropped || now->ringless_warps != before->ringless_warps ||
           now->lean_warps != before->lean_warps;
}

typedef struct wclk_pool {
    wclk_pool_control control;
    uint64_t base;
    uint32_t chunk_bytes;
    uint32_t chunk_count;
    uint32_t capacity; /* those of them that the queue starts with */
    wclk_chunk *chunks;
    uint64_t *wanted;           /* a bit for each, while it waits for its copy to be begun */
    WCLK_ARRAY(uint32_t) taken; /* by the device, and in no ring yet */

    /* Positions count cells from the first. The device takes from `head` to before `tail`. A cell that it passed while
     * it was being filled may keep its chunk until the queue comes round, so those from `oldest` on are watched. */
    uint32_t *cells;
    uint64_t raced_to; /* before the ticket was last set, the device may have taken any cell up to here */
    uint64_t oldest;
    uint64_t head;
    uint64_t tail;
    bool has_moved;        /* since the last refill */
    uint8_t losing_passes; /* to come, whose warps may be among those that found no chunk */
    bool ran_dry;          /* so the ticket is past the tail, and has to be set back */
    uint32_t overflows;    /* looks that found that rings may have started a chunk again */
    wclk_pool_counts counts;
    wclk_pool_counts accounted; /* those that have been added to the device's losses */
    const wclk_pool_counts *counts_copy;
    /* Threads that scan SMs raise it, so it lies apart from what they read. */
    char before_free_count[64];
    _Atomic uint32_t free_count;
    char after_free_count[64];
} wclk_pool;

/* The device memory that a pool needs. */
uint64_t wclk_pool_bytes(uint32_t chunk_bytes, uint32_t chunk_count);

/* Lays a pool out from `address` on. Its first `reserved` chunks are the caller's to give to rings, and the rest are
 * free. Free it whatever this returns. */
wclk_status wclk_pool_open(wclk_pool *pool, wclk_staging *staging, uint64_t address, uint32_t chunk_bytes,
                           uint32_t chunk_count, uint32_t reserved);
void wclk_pool_free(wclk_pool *pool);

static inline uint64_t wclk_chunk_address(const wclk_pool *pool, uint32_t chunk) {
    return pool->base + (uint64_t)chunk * pool->chunk_bytes;
}

static inline uint32_t wclk_chunk_records(const wclk_pool *pool) {
    return pool->chunk_bytes / sizeof(wclk_record);
}

/* Learning which chunks the device has taken has two steps, with a wait between them that others share. */
void wclk_pool_begin_look(wclk_pool *pool, wclk_staging *staging);
wclk_status wclk_pool_finish_look(wclk_pool *pool, wclk_staging *staging);

/* `tag` is the last that was used in it. Several threads may release chunks at once. */
void wclk_pool_release(wclk_pool *pool, uint32_t chunk, uint32_t tag);

/* Begins to put free chunks in the queue, right after a look. `seen_ns` is the latest time that has been read. */
wclk_status wclk_pool_refill(wclk_pool *pool, wclk_staging *staging, uint64_t seen_ns);

/* Whether the next launch should wait for another pass. */
bool wclk_pool_is_low(const wclk_pool *pool);

#endif
