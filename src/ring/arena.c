#include "ring/arena.h"

#include "core/order.h"

#include <stddef.h>
#include <stdlib.h>

#define CHECK_OFFSET(type, field) _Static_assert(offsetof(type, field) == WCLK_OFFSET_OF_##field, #field);
/* clang-format off */
CHECK_OFFSET(wclk_module_control, zero) CHECK_OFFSET(wclk_module_control, warps)
CHECK_OFFSET(wclk_module_control, sample_from) CHECK_OFFSET(wclk_pool_control, policy)
CHECK_OFFSET(wclk_module_control, hold) CHECK_OFFSET(wclk_pool_control, table)
CHECK_OFFSET(wclk_module_control, lane_pool) CHECK_OFFSET(wclk_module_control, pool)
CHECK_OFFSET(wclk_module_control, lean_pool) CHECK_OFFSET(wclk_pool_control, queue)
CHECK_OFFSET(wclk_pool_control, counters) CHECK_OFFSET(wclk_pool_control, queue_mask)
CHECK_OFFSET(wclk_pool_control, chunk_mask) CHECK_OFFSET(wclk_pool_control, room_mask)
CHECK_OFFSET(wclk_pool_control, pair_mask) CHECK_OFFSET(wclk_kernel_site, word) CHECK_OFFSET(wclk_slot, cycles)
CHECK_OFFSET(wclk_slot, parked) CHECK_OFFSET(wclk_pool_control, dropped)
CHECK_OFFSET(wclk_pool_counters, ringless_warps) CHECK_OFFSET(wclk_pool_counters, lean_warps)
CHECK_OFFSET(wclk_pool_counters, lean_missed) CHECK_OFFSET(wclk_slot, partial_entry)
_Static_assert(sizeof(wclk_slot) == 64 && offsetof(wclk_slot, warp) == 0, "markers.h takes these for granted");
/* clang-format on */

enum {
    LANE_CHUNK_BYTES = 512,
    MOST_LANE_CHUNKS = 1 << 21,
    FEWEST_LEAN_CHUNK_BYTES = 4096,
    MOST_LEAN_CHUNK_BYTES = 1 << 22,
    FEWEST_SPARE_CHUNKS = 16
};

typedef struct layout {
    uint64_t table_bytes;
    uint32_t chunk_bytes;
    uint32_t chunk_count;
    uint32_t lane_chunk_count;
} layout;

static uint32_t power_of_two_within(uint64_t bytes, uint32_t lowest, uint32_t highest) {
    uint32_t power = highest;
    while (power > lowest && power > bytes)
        power /= 2;
    return power;
}

/* A lean warp keeps what fits half a chunk, so those are as large as can be, and all slots may want a new one at once.
 */
static layout plan(wclk_arena_kind kind, uint64_t bytes, uint32_t slots) {
    const bool is_lean = kind == WCLK_LEAN_ARENA;
    layout made = {slots * (sizeof(wclk_slot) + (is_lean ? 0 : WCLK_ROWS * sizeof(wclk_parked_ring))), 0, 0, 0};
    made.chunk_bytes = is_lean
                           ? power_of_two_within(bytes / 8 * 5 / slots, FEWEST_LEAN_CHUNK_BYTES, MOST_LEAN_CHUNK_BYTES)
                           : power_of_two_within(bytes / 4 / slots, LANE_CHUNK_BYTES, WCLK_MOST_CHUNK_BYTES);
    const uint64_t lane_chunks = is_lean ? 0 : wclk_max(bytes / 8 / LANE_CHUNK_BYTES, FEWEST_SPARE_CHUNKS);
    made.lane_chunk_count = lane_chunks < MOST_LANE_CHUNKS ? (uint32_t)lane_chunks : MOST_LANE_CHUNKS;
    const uint64_t lane_bytes = (uint64_t)made.lane_chunk_count * LANE_CHUNK_BYTES;
    const uint64_t chunks = (wclk_max(bytes, lane_bytes) - lane_bytes) / made.chunk_bytes;
    const uint64_t fewest_spare = is_lean && chunks > slots ? slots + slots / 2 : chunks / 2;
    made.chunk_count = (uint32_t)wclk_max(chunks, slots + wclk_max(fewest_spare, FEWEST_SPARE_CHUNKS));
    return made;
}

/* The table may have to move up to a 4 GiB line. */
uint64_t wclk_arena_footprint(wclk_arena_kind kind, uint64_t bytes, uint32_t sm_count) {
    const layout sizes = plan(kind, bytes, sm_count * WCLK_SLOTS_AN_SM);
    return 2 * sizes.table_bytes + wclk_pool_bytes(sizes.chunk_bytes, sizes.chunk_count) +
           (sizes.lane_chunk_count ? wclk_pool_bytes(LANE_CHUNK_BYTES, sizes.lane_chunk_count) : 0);
}

/* A launch may take three quarters of the spare chunks. This leaves it that, with a second one close behind. */
bool wclk_lean_arena_holds(uint64_t bytes, uint32_t sm_count, uint64_t warps, uint32_t records_a_warp) {
    const uint32_t slots = sm_count * WCLK_SLOTS_AN_SM;
    const layout sizes = plan(WCLK_LEAN_ARENA, bytes, slots);
    const uint64_t room = (sizes.chunk_bytes / 2 - 2 * WCLK_LEAN_RESERVE_BYTES) / sizeof(wclk_record);
    const uint64_t spare = sizes.chunk_count - slots;
    return spare > slots && records_a_warp <= room && warps <= spare / 3 * room / (records_a_warp + 1);
}

wclk_ring *wclk_arena_add_ring(wclk_arena *arena, wclk_pool *pool, uint32_t slot, uint32_t row, uint32_t chunk) {
    wclk_ring *ring = malloc(sizeof *ring);
    if (!ring)
        return NULL;
    *ring = (wclk_ring){.next = arena->slots[slot].rings,
                        .pool = pool,
                        .slot = slot,
                        .row = row,
                        .first_chunk = chunk,
                        .last_chunk = chunk,
                        .read = {.chunk = chunk, .index = 1, .sm = wclk_arena_marked_sm(arena, slot)}};
    arena->slots[slot].rings = pool->chunks[chunk].ring = ring;
    return ring;
}

/* Each slot starts with a ring, so that a first wave does not queue for chunks. */
static wclk_status write_owners_row(wclk_arena *arena, wclk_staging *staging) {
    wclk_pool *pool = &arena->pools[WCLK_OWNER_POOL];
    wclk_slot *row = calloc(arena->slot_count, sizeof *row);
    wclk_status status = row ? WCLK_OK : wclk_out_of_memory();
    for (uint32_t slot = 0; slot < arena->slot_count && status == WCLK_OK; slot++) {
        const uint64_t cursor = wclk_chunk_address(pool, slot);
        row[slot].parked = (wclk_parked_ring){cursor, WCLK_NEW_CHUNK + pool->chunks[slot].tag,
                                              (uint32_t)cursor + pool->chunks[slot].tag};
        arena->slots[slot].seen = row[slot];
        wclk_ring *ring = wclk_arena_add_ring(arena, pool, slot, 0, slot);
        if (ring)
            wclk_ring_note_found_key(&ring->read, row[slot].parked.key);
        else
            status = wclk_out_of_memory();
    }
    if (status == WCLK_OK)
        wclk_staging_write(staging, arena->table, row, arena->slot_count * sizeof *row);
    free(row);
    return status;
}

/* They lie close together, since this write pushes the program's data out of L2. */
static wclk_status write_lanes(const wclk_arena *arena, wclk_staging *staging) {
    const size_t count = (size_t)arena->slot_count * WCLK_ROWS;
    wclk_parked_ring *lanes = calloc(count, sizeof *lanes);
    if (!lanes)
        return wclk_out_of_memory();
    for (size_t i = 0; i < count; i++)
        lanes[i].cursor = wclk_arena_lanes(arena) + i * sizeof *lanes + WCLK_NO_RING;
    wclk_staging_write(staging, wclk_arena_lanes(arena), lanes, count * sizeof *lanes);
    free(lanes);
    return WCLK_OK;
}

/* Writing the queues has pushed the slots, and the page tables, out of L2. The first wave's loads would queue behind
 * the entries that miss them. */
static void warm_up(const wclk_arena *arena, wclk_staging *staging) {
    const wclk_pool *pool = &arena->pools[WCLK_OWNER_POOL];
    (void)wclk_staging_read_rows(
        staging, (wclk_device_rows){pool->base, sizeof(wclk_record), arena->slot_count, pool->chunk_bytes});
    (void)wclk_staging_read(staging, arena->table, arena->slot_count * sizeof(wclk_slot));
}

static wclk_status lay_out(wclk_arena *arena, const layout *sizes, uint64_t address, wclk_staging *staging,
                           uint64_t now_ns) {
    const uint64_t last = address + sizes->table_bytes - 1;
    arena->table = address >> 32 == last >> 32 ? address : last >> 32 << 32;
    address = arena->table + sizes->table_bytes;
    wclk_pool *owners = &arena->pools[arena->pool_count++];
    WCLK_TRY(wclk_pool_open(owners, staging, address, sizes->chunk_bytes, sizes->chunk_count, arena->slot_count));
    WCLK_TRY(write_owners_row(arena, staging));
    if (arena->kind == WCLK_LEAN_ARENA) {
        owners->control.room_mask = sizes->chunk_bytes - WCLK_LEAN_RESERVE_BYTES;
        owners->control.pair_mask = sizes->chunk_bytes - WCLK_LEAN_RESERVE_BYTES / 2;
    } else {
        address += wclk_pool_bytes(sizes->chunk_bytes, sizes->chunk_count);
        WCLK_TRY(wclk_pool_open(&arena->pools[arena->pool_count++], staging, address, LANE_CHUNK_BYTES,
                                sizes->lane_chunk_count, 0));
        WCLK_TRY(write_lanes(arena, staging));
    }
    for (size_t i = 0; i < arena->pool_count; i++)
        WCLK_TRY(wclk_pool_refill(&arena->pools[i], staging, now_ns));
    for (uint32_t slot = 0; slot < arena->slot_count; slot++)
        arena->slots[slot].rings->read.pair_ns = now_ns;
    warm_up(arena, staging);
    return WCLK_OK;
}

wclk_status wclk_arena_open(wclk_arena **arena, wclk_arena_kind kind, uint64_t bytes, uint32_t sm_count,
                            uint64_t address, wclk_staging *staging, uint64_t now_ns) {
    if (sm_count > WCLK_MOST_SMS)
        return wclk_fail(WCLK_ERR_LIMIT, "this GPU has %u SMs, and the markers can tell only %d apart", sm_count,
                         WCLK_MOST_SMS);
    const uint32_t slots = sm_count * WCLK_SLOTS_AN_SM;
    const layout sizes = plan(kind, bytes, slots);
    wclk_arena *made = calloc(1, sizeof *made);
    if (!made)
        return wclk_out_of_memory();
    made->kind = kind;
    made->slots = calloc(slots, sizeof *made->slots);
    made->slot_count = made->slots ? slots : 0;
    made->lean_missed = calloc(WCLK_KERNEL_NUMBERS, sizeof *made->lean_missed);
    wclk_status status =
        made->slots && made->lean_missed ? lay_out(made, &sizes, address, staging, now_ns) : wclk_out_of_memory();
    const wclk_status waited = wclk_staging_wait(staging);
    status = status == WCLK_OK ? waited : status;
    if (status == WCLK_OK)
        *arena = made;
    else
        wclk_arena_free(made);
    return status;
}

void wclk_arena_free(wclk_arena *arena) {
    if (!arena)
        return;
    for (uint32_t slot = 0; slot < arena->slot_count; slot++) {
        for (wclk_ring *ring = arena->slots[slot].rings, *next = NULL; ring; ring = next) {
            next = ring->next;
            free(ring);
        }
    }
    for (size_t i = 0; i < arena->pool_count; i++)
        wclk_pool_free(&arena->pools[i]);
    free(arena->slots);
    free(arena->lean_missed);
    free(arena);
}

static wclk_pool_control control_of(const wclk_pool *pool, uint64_t table) {
    wclk_pool_control control = pool->control;
    control.table = table;
    control.dropped = control.counters + offsetof(wclk_pool_counters, dropped);
    control.policy = UINT64_C(0x14f0000000000000); /* createpolicy.fractional.L2::evict_last, with all of it */
    return control;
}

void wclk_arena_describe(const wclk_arena *arena, wclk_module_control *control) {
    const bool is_lean = arena->kind == WCLK_LEAN_ARENA;
    *(is_lean ? &control->lean_pool : &control->pool) = control_of(&arena->pools[WCLK_OWNER_POOL], arena->table);
    if (!is_lean)
        control->lane_pool = control_of(&arena->pools[WCLK_LANE_POOL], wclk_arena_lanes(arena) + WCLK_NO_RING);
}

void wclk_arena_release_read(wclk_slot_state *slot) {
    for (wclk_ring **link = &slot->rings, *ring = NULL; (ring = *link);) {
        const uint32_t end = ring->is_dead ? WCLK_NO_CHUNK : ring->read.chunk;
        while (ring->first_chunk != end) {
            const wclk_chunk chunk = ring->pool->chunks[ring->first_chunk];
            wclk_pool_release(ring->pool, ring->first_chunk,
                              chunk.end != 0         ? chunk.end_tag
                              : ring->read.index > 1 ? ring->read.tag
                                                     : chunk.tag);
            ring->first_chunk = chunk.next;
        }
        if (ring->is_dead) {
            *link = ring->next;
            free(ring);
        } else {
            link = &ring->next;
        }
    }
}

uint32_t wclk_arena_known_end(const wclk_arena *arena, const wclk_ring *ring, uint32_t chunk, uint32_t tag) {
    const wclk_chunk *known = &ring->pool->chunks[chunk];
    if (known->end != 0)
        return known->end_tag == tag ? known->end : 0;
    const wclk_parked_ring *parked = wclk_arena_parked(arena, ring);
    const uint32_t offset = parked->last - (uint32_t)wclk_chunk_address(ring->pool, chunk);
    /* A ring that is starting its chunk again and again comes round to those four bits of the tag in 8 laps. */
    const bool may_be_another_lap = tag % 2 != 0 && (parked->cursor & WCLK_NO_RING);
    const bool was_parked = offset < ring->pool->chunk_bytes && parked->last % 16 == tag % 16 && !may_be_another_lap;
    return (uint32_t)wclk_max(was_parked ? offset / sizeof(wclk_record) + 1 : 0,
                              ring->written.chunk == chunk && ring->written.tag == tag ? ring->written.end : 0);
}
