#include "ring/chunk_reader.h"

#include "core/order.h"

#include <string.h>

enum {
    CALL_BYTES = 128 << 10, /* about what can be copied in the time that asking for a copy takes */
    FEWEST_LOOKAHEAD = 16
};

static void want(wclk_pool *pool, uint32_t chunk, uint32_t from, uint32_t to) {
    pool->chunks[chunk].copy_from = from;
    pool->chunks[chunk].copy_to = to;
    pool->wanted[chunk / 64] |= UINT64_C(1) << chunk % 64;
}

/* The first from `chunk` on, or WCLK_NO_CHUNK. */
static uint32_t next_wanted(const wclk_pool *pool, uint32_t chunk) {
    for (; chunk < pool->chunk_count; chunk = chunk / 64 * 64 + 64)
        if (pool->wanted[chunk / 64] >> chunk % 64 != 0)
            return chunk + (uint32_t)__builtin_ctzll(pool->wanted[chunk / 64] >> chunk % 64);
    return WCLK_NO_CHUNK;
}

/* The same records of chunks that follow each other, which one copy can bring. */
typedef struct rectangle {
    uint64_t rows;
    uint32_t from;
    uint32_t to;
} rectangle;

static uint64_t bytes_of(rectangle area) {
    return area.rows * (area.to - area.from) * sizeof(wclk_record);
}

/* Takes in more for as long as the bytes wasted since the first cost less than the calls that they spare. */
static rectangle grow(const wclk_pool *pool, uint32_t first, size_t most_bytes) {
    rectangle area = {1, pool->chunks[first].copy_from, pool->chunks[first].copy_to};
    for (uint32_t next = first; (next = next_wanted(pool, next + 1)) != WCLK_NO_CHUNK;) {
        const rectangle own = {1, pool->chunks[next].copy_from, pool->chunks[next].copy_to};
        const rectangle grown = {next - first + 1ULL, (uint32_t)wclk_min(own.from, area.from),
                                 (uint32_t)wclk_max(own.to, area.to)};
        if (bytes_of(grown) > most_bytes || bytes_of(grown) > bytes_of(area) + bytes_of(own) + CALL_BYTES)
            break;
        area = grown;
    }
    return area;
}

static void copy_wanted(wclk_pool *pool, wclk_staging *staging) {
    for (uint32_t at = next_wanted(pool, 0); at != WCLK_NO_CHUNK;) {
        const uint32_t first = at;
        const rectangle area = grow(pool, first, wclk_staging_room(staging));
        const size_t width = area.to - area.from;
        const wclk_record *copy = wclk_staging_read_rows(
            staging, (wclk_device_rows){wclk_chunk_address(pool, first) + area.from * sizeof *copy,
                                        width * sizeof *copy, area.rows, pool->chunk_bytes});
        for (; at < first + area.rows; at = next_wanted(pool, at)) {
            wclk_chunk *chunk = &pool->chunks[at];
            pool->wanted[at / 64] &= ~(UINT64_C(1) << at % 64);
            if (copy)
                chunk->copy = copy + (at - first) * width + (chunk->copy_from - area.from);
            else
                chunk->copy_from = chunk->copy_to = 0;
        }
    }
}

static wclk_status continue_ring(wclk_arena *arena, wclk_pool *pool, uint32_t chunk, const wclk_ring_position *link) {
    const uint64_t before = (link->cursor - pool->base) / pool->chunk_bytes;
    wclk_ring *ring = before < pool->chunk_count ? pool->chunks[before].ring : NULL;
    if (!ring || ring->last_chunk != before)
        return WCLK_DONE;
    pool->chunks[before].end = (uint32_t)(link->cursor % pool->chunk_bytes / sizeof(wclk_record)) + 1;
    pool->chunks[before].end_tag = link->key & WCLK_TAG_MASK;
    pool->chunks[before].next = ring->last_chunk = chunk;
    pool->chunks[chunk].ring = ring;
    arena->slots[ring->slot].is_active = true;
    return WCLK_OK;
}

static wclk_status begin_ring(wclk_arena *arena, wclk_pool *pool, uint32_t chunk, const wclk_ring_position *link) {
    const bool is_lanes = pool != &arena->pools[WCLK_OWNER_POOL];
    const uint64_t place = (link->cursor - wclk_arena_lanes(arena)) / sizeof(wclk_parked_ring);
    const bool has_claim = !is_lanes && arena->kind == WCLK_DEFAULT_ARENA;
    const uint64_t slot = is_lanes ? place / WCLK_ROWS : has_claim ? claimed_slot(link) : link->key & 0xffff;
    const uint64_t row = is_lanes ? place % WCLK_ROWS : 0;
    if (slot >= arena->slot_count || (is_lanes && row == 0))
        return WCLK_DONE;
    wclk_ring *ring = wclk_arena_add_ring(arena, pool, (uint32_t)slot, (uint32_t)row, chunk);
    if (!ring)
        return wclk_out_of_memory();
    /* A ring that a warp began after it had moved has another SM's time, which orders it with nothing here. */
    const bool is_moved = pair_sm(&pool->chunks[chunk].copy[1]) != ring->slot / WCLK_SLOTS_AN_SM;
    ring->born_cycles = is_moved ? 1 : record_a(&pool->chunks[chunk].copy[1]);
    ring->read.pair_ns = pool->chunks[chunk].queued_ns;
    if (has_claim) {
        ring->predecessor = claim_in(link);
        wclk_ring_note_found_key(&ring->read, link->key);
    }
    arena->lane_rows |= (uint32_t)is_lanes << row;
    arena->slots[ring->slot].is_active = true;
    return WCLK_OK;
}

/* A header is stored before its chunk's first pair, in the same sector. Gives WCLK_DONE if it is not there yet. */
static wclk_status link_chunk(wclk_arena *arena, wclk_pool *pool, uint32_t chunk, const wclk_pass_time *time) {
    wclk_ring_position link;
    memcpy(&link, pool->chunks[chunk].copy, sizeof link);
    if (!wclk_is_fresh_pair(&pool->chunks[chunk].copy[1], time, pool->chunks[chunk].queued_ns | WCLK_LAG_MASK))
        return WCLK_DONE;
    return link.cursor & WCLK_NO_RING ? begin_ring(arena, pool, chunk, &link)
                                      : continue_ring(arena, pool, chunk, &link);
}

static wclk_status link_taken(wclk_arena *arena, wclk_pool *pool, wclk_staging *staging, const wclk_pass_time *time) {
    if (pool->taken.count == 0)
        return WCLK_OK;
    for (size_t i = 0; i < pool->taken.count; i++)
        want(pool, pool->taken.items[i], 0, 2);
    copy_wanted(pool, staging);
    WCLK_TRY(wclk_staging_wait(staging));
    for (size_t before = SIZE_MAX; pool->taken.count < before;) {
        before = pool->taken.count;
        pool->taken.count = 0;
        for (size_t i = 0; i < before; i++) {
            const wclk_status status = link_chunk(arena, pool, pool->taken.items[i], time);
            if (status == WCLK_DONE)
                pool->taken.items[pool->taken.count++] = pool->taken.items[i];
            else
                WCLK_TRY(status);
        }
    }
    return WCLK_OK;
}

static void take_in_slots(wclk_arena *arena, const wclk_slot *earlier, const wclk_slot *row) {
    for (uint32_t i = 0; i < arena->slot_count; i++) {
        wclk_slot_state *slot = &arena->slots[i];
        slot->is_entering = earlier[i].warp.word[1] != row[i].warp.word[1];
        if (memcmp(&slot->seen, &row[i], offsetof(wclk_slot, unused)) == 0)
            continue;
        slot->has_new_entry |= slot->seen.warp.word[1] != row[i].warp.word[1];
        slot->has_changed = true;
        slot->seen = row[i];
    }
}

typedef struct table_copy {
    const wclk_slot *earlier;
    const wclk_slot *row;
} table_copy;

static void begin_table_copy(wclk_arena *arena, wclk_staging *staging, table_copy *copy) {
    const size_t bytes = sizeof(wclk_parked_ring);
    copy->row = wclk_staging_read(staging, arena->table, arena->slot_count * sizeof(wclk_slot));
    for (uint32_t row = 1; row < WCLK_ROWS; row++)
        if (arena->lane_rows >> row & 1)
            arena->rows[row] =
                wclk_staging_read_rows(staging, (wclk_device_rows){wclk_arena_lanes(arena) + row * bytes, bytes,
                                                                   arena->slot_count, WCLK_ROWS * bytes});
    for (size_t i = 0; i < arena->pool_count; i++)
        wclk_pool_begin_look(&arena->pools[i], staging);
}

/* A copy is not of one instant. But whatever the earlier one shows had happened before the later one began. Gives
 * WCLK_DONE if it found a ring in a row that it had not copied. */
static wclk_status read_tables(wclk_arena *const arenas[WCLK_ARENA_KINDS], wclk_staging *staging,
                               wclk_pass_time *time) {
    table_copy copies[WCLK_ARENA_KINDS] = {0};
    for (size_t i = 0; i < WCLK_ARENA_KINDS; i++)
        if (arenas[i])
            copies[i].earlier = wclk_staging_read(staging, arenas[i]->table, arenas[i]->slot_count * sizeof(wclk_slot));
    for (size_t i = 0; i < WCLK_ARENA_KINDS; i++)
        if (arenas[i])
            begin_table_copy(arenas[i], staging, &copies[i]);
    WCLK_TRY(wclk_staging_wait(staging));
    bool has_new_row = false;
    for (size_t i = 0; i < WCLK_ARENA_KINDS; i++) {
        wclk_arena *arena = arenas[i];
        if (!arena)
            continue;
        for (const wclk_slot *slot = copies[i].earlier; slot < copies[i].earlier + arena->slot_count; slot++)
            if (slot->ns > time->watermark_ns && slot->ns < time->near_ns + WCLK_FUTURE_SLACK_NS)
                time->watermark_ns = slot->ns;
        take_in_slots(arena, copies[i].earlier, copies[i].row);
        const uint32_t lane_rows = arena->lane_rows;
        for (wclk_pool *pool = arena->pools; pool < arena->pools + arena->pool_count; pool++) {
            WCLK_TRY(wclk_pool_finish_look(pool, staging));
            WCLK_TRY(link_taken(arena, pool, staging, time));
        }
        has_new_row |= arena->lane_rows != lane_rows;
    }
    return has_new_row ? WCLK_DONE : WCLK_OK;
}

/* How far to copy the chunk that a ring is still writing to. A lean warp's records are of no use before it has left,
 * which its slot shows unless another ring has taken this one's place. */
static uint32_t open_end(const wclk_arena *arena, const wclk_ring *ring, uint32_t from, bool is_thorough) {
    const uint32_t all = wclk_chunk_records(ring->pool);
    const wclk_parked_ring *parked = wclk_arena_parked(arena, ring);
    const uint32_t known = wclk_arena_known_end(arena, ring, ring->last_chunk, parked->last);
    const bool is_alone = !arena->slots[ring->slot].rings->next;
    if (wclk_arena_is_parked(arena, ring) || (arena->kind == WCLK_LEAN_ARENA && !is_thorough && is_alone))
        return known;
    if (is_thorough || (arena->slots[ring->slot].has_new_entry && known <= from && !ring->is_abandoned))
        return all;
    const uint64_t end = (uint64_t)(known > from ? known : from) + ring->lookahead + FEWEST_LOOKAHEAD;
    return end < all ? (uint32_t)end : all;
}

static void want_ring(const wclk_arena *arena, wclk_ring *ring, bool is_thorough) {
    wclk_pool *pool = ring->pool;
    /* Only its first record shows that a chunk was started again. A ring counts its loss before it writes that, so only
     * a still pass has surely seen both. */
    const uint32_t seen_overflows = is_thorough ? ring->still_overflows : ring->known_overflows;
    const bool may_have_restarted = arena->kind == WCLK_DEFAULT_ARENA && seen_overflows != pool->overflows;
    ring->known_overflows = pool->overflows;
    uint32_t from = may_have_restarted || ring->stalls > 0 ? 1 : ring->read.index;
    for (uint32_t at = ring->read.chunk; at != WCLK_NO_CHUNK; at = pool->chunks[at].next, from = 1) {
        wclk_chunk *chunk = &pool->chunks[at];
        const uint32_t unread = at == ring->read.chunk ? ring->read.index : 1;
        const uint32_t to =
            chunk->end != 0 ? chunk->end : open_end(arena, ring, unread, is_thorough || may_have_restarted);
        chunk->copy_from = chunk->copy_to = 0;
        if (to > from)
            want(pool, at, from, to);
    }
}

static void copy_rings(wclk_arena *arena, wclk_staging *staging, bool is_thorough) {
    for (wclk_slot_state *slot = arena->slots; slot < arena->slots + arena->slot_count; slot++)
        for (wclk_ring *ring = slot->is_active || slot->has_changed ? slot->rings : NULL; ring; ring = ring->next)
            want_ring(arena, ring, is_thorough);
    for (size_t i = 0; i < arena->pool_count; i++)
        copy_wanted(&arena->pools[i], staging);
}

/* A slot that still shows the same warp had no other while its chunks were copied. */
static wclk_status check_slots_again(wclk_arena *arena, wclk_staging *staging) {
    const wclk_slot *row = arena ? wclk_staging_read(staging, arena->table, arena->slot_count * sizeof *row) : NULL;
    WCLK_TRY(wclk_staging_wait(staging));
    for (uint32_t i = 0; row && i < arena->slot_count; i++)
        arena->slots[i].is_steady = arena->slots[i].seen.warp.word[1] == row[i].warp.word[1] &&
                                    arena->slots[i].seen.parked.cursor == row[i].parked.cursor;
    return WCLK_OK;
}

wclk_status wclk_read_chunks(wclk_arena *const arenas[WCLK_ARENA_KINDS], wclk_staging *staging, wclk_pass_time *time,
                             bool is_thorough) {
    wclk_status status = WCLK_DONE;
    while (status == WCLK_DONE) {
        wclk_staging_reset(staging);
        status = read_tables(arenas, staging, time);
    }
    WCLK_TRY(status);
    for (size_t i = 0; i < WCLK_ARENA_KINDS; i++)
        if (arenas[i])
            copy_rings(arenas[i], staging, is_thorough);
    WCLK_TRY(check_slots_again(arenas[WCLK_DEFAULT_ARENA], staging));
    return check_slots_again(arenas[WCLK_LEAN_ARENA], staging);
}
