/* The device memory that one kind of marker writes to, and what the host knows of the rings in it. */
#ifndef WCLK_RING_ARENA_H
#define WCLK_RING_ARENA_H

#include "ring/pool.h"

typedef enum wclk_arena_kind { WCLK_DEFAULT_ARENA, WCLK_LEAN_ARENA, WCLK_ARENA_KINDS } wclk_arena_kind;

enum { WCLK_SLOTS_AN_SM = 64, WCLK_ROWS = 32 };

/* How far a ring has been read, and what was learned up to there. */
typedef struct wclk_ring_progress {
    uint32_t chunk;
    uint32_t index;
    uint32_t spans;        /* read from this use of the chunk */
    uint8_t tag;           /* of this use; not known while `index` is 1 */
    bool follows_gap;      /* records before the next were overwritten */
    bool is_moved;         /* its warp is on another SM */
    bool has_found_key;    /* no records have been lost since that was worked out */
    uint32_t found_key;    /* what the owner of the next records found in the slot */
    uint32_t sm;           /* of its latest pair, and so of its markers; 0 in a lean ring */
    wclk_record first;     /* of this use */
    uint64_t cycles;       /* of its latest record; 0 if it has had none */
    uint64_t epoch_cycles; /* of its latest pair */
    uint64_t pair_ns;
    uint64_t entry_cycles; /* of its last WARP record */
    uint64_t exit_cycles;
} wclk_ring_progress;

static inline void wclk_ring_note_found_key(wclk_ring_progress *at, uint32_t key) {
    at->found_key = key;
    at->has_found_key = true;
}

/* Records before `end` are there, in this use of the chunk. */
typedef struct wclk_written {
    uint32_t chunk;
    uint32_t tag;
    uint32_t end;
} wclk_written;

/* A chain of chunks that one lane after another writes to, all in one slot. */
typedef struct wclk_ring {
    struct wclk_ring *next; /* in its slot */
    wclk_pool *pool;
    uint32_t slot;
    uint32_t row;
    uint32_t first_chunk;
    uint32_t last_chunk;
    wclk_ring_progress read;
    wclk_written glimpsed; /* in this pass. Its copy is not of one instant, so that counts only from the next */
    wclk_written written;
    uint32_t lookahead;       /* records to copy beyond those that are known to be there */
    uint32_t known_overflows; /* its pool's, when its chunk was last checked for a new start */
    uint32_t still_overflows; /* and at the last still pass that read it */
    uint32_t stalls;          /* passes in a row that found a record missing */
    uint32_t reviewed_chunk;  /* where `read` was after the last pass */
    uint32_t reviewed_index;
    uint64_t born_cycles;
    /* The warp whose records come next, where that is known before its WARP record is. */
    wclk_warp_id holder;
    uint64_t holder_start_cycles;
    bool knows_entry;       /* which that start then is */
    wclk_claim predecessor; /* which its first owner found in the slot, in place of a ring */
    wclk_warp_id founder;   /* that owner, once it has been read, if it is known */
    bool has_been_read;
    bool is_nameless;  /* only its next WARP record can say whose its records are */
    bool is_contested; /* nor whether they are of a WCLK_KERNEL or of one inside it */
    bool has_unread;   /* a run waits for the next pass */
    bool is_displaced; /* another ring was parked over it */
    bool is_abandoned; /* a later warp has found its holder gone */
    bool is_dead;      /* nothing will write to it */
} wclk_ring;

enum { WCLK_ABSENT_WARPS = 4 }; /* that a slot waits for. A launch has no time if one of its own is given up */

typedef struct wclk_slot_state {
    wclk_ring *rings; /* the newest first */
    wclk_slot seen;   /* in the last pass */
    bool has_changed; /* since the pass before */
    bool has_new_entry;
    bool is_entering;       /* its warp came while the slots were copied, so the rest of `seen` may be the last one's */
    bool is_steady;         /* no warp came or left while the chunks were copied */
    bool is_active;         /* there may be something to read, even if it has not changed */
    uint64_t idle_ns;       /* the near_ns of the last pass that found nothing running or unread in it */
    uint64_t entry_seen_ns; /* the near_ns of the pass that first saw its warp */
    uint64_t latest_entry_cycles; /* of the warps that have been taken in */
    wclk_warp_id latest_warp;
    /* Two ways in which a lean warp that left by a PTX exit shows. Either may miss one. */
    uint32_t unclosed_warps;
    uint32_t unclosed_runs;
    /* The absent warps, and one that has come back. The latest first. */
    wclk_warp_id claimants[WCLK_ABSENT_WARPS + 1];
    uint64_t stray_lanes_until_ns; /* it may have lanes with open runs here */
} wclk_slot_state;

enum { WCLK_OWNER_POOL, WCLK_LANE_POOL, WCLK_POOLS };

typedef struct wclk_arena {
    wclk_arena_kind kind;
    uint64_t table; /* of wclk_slot */
    uint32_t slot_count;
    wclk_slot_state *slots;
    wclk_pool pools[WCLK_POOLS];
    size_t pool_count;
    uint32_t lane_rows;                      /* a bit for each that has had a ring */
    const wclk_parked_ring *rows[WCLK_ROWS]; /* this pass's copies of those */
    uint64_t *lean_missed;                   /* by kernel number, as last read */
} wclk_arena;

/* The device memory that an arena of `bytes` takes. That is more for a small one, since every slot needs a chunk. */
uint64_t wclk_arena_footprint(wclk_arena_kind kind, uint64_t bytes, uint32_t sm_count);

/* Whether a lean arena of `bytes` is sure to keep all of such a launch. */
bool wclk_lean_arena_holds(uint64_t bytes, uint32_t sm_count, uint64_t warps, uint32_t records_a_warp);

/* Lays it out in that much memory, which need not be zeroed. `now_ns` is a time of the device's that has passed. */
wclk_status wclk_arena_open(wclk_arena **arena, wclk_arena_kind kind, uint64_t bytes, uint32_t sm_count,
                            uint64_t address, wclk_staging *staging, uint64_t now_ns);

/* Accepts NULL. */
void wclk_arena_free(wclk_arena *arena);

/* Fills the fields that lead to it. */
void wclk_arena_describe(const wclk_arena *arena, wclk_module_control *control);

/* NULL if memory ran out. */
wclk_ring *wclk_arena_add_ring(wclk_arena *arena, wclk_pool *pool, uint32_t slot, uint32_t row, uint32_t chunk);

/* Frees the chunks that have been read, and the rings that are dead. */
void wclk_arena_release_read(wclk_slot_state *slot);

/* The address of each slot's WCLK_ROWS parked rings, by lane. The first is unused: lane 0 is always an owner. */
static inline uint64_t wclk_arena_lanes(const wclk_arena *arena) {
    return arena->table + arena->slot_count * sizeof(wclk_slot);
}

/* The SM that markers in this slot add to their times. */
static inline uint32_t wclk_arena_marked_sm(const wclk_arena *arena, uint32_t slot) {
    return arena->kind == WCLK_LEAN_ARENA ? 0 : slot / WCLK_SLOTS_AN_SM;
}

static inline const wclk_parked_ring *wclk_arena_parked(const wclk_arena *arena, const wclk_ring *ring) {
    return ring->row == 0 ? &arena->slots[ring->slot].seen.parked : &arena->rows[ring->row][ring->slot];
}

/* In its last chunk. */
static inline bool wclk_arena_is_parked(const wclk_arena *arena, const wclk_ring *ring) {
    return wclk_arena_parked(arena, ring)->cursor - wclk_chunk_address(ring->pool, ring->last_chunk) <
           ring->pool->chunk_bytes;
}

/* The records in that chunk, with the header, that its ring is known to have written under `tag`; 0 if none are. */
uint32_t wclk_arena_known_end(const wclk_arena *arena, const wclk_ring *ring, uint32_t chunk, uint32_t tag);

#endif
