#include "ring/pool.h"

#include "core/order.h"

#include <stddef.h>
#include <stdlib.h>

_Static_assert(sizeof(wclk_pool_counts) == offsetof(wclk_pool_counters, lean_missed), "");

enum {
    CELLS_A_COPY = WCLK_LARGEST_COPY_BYTES / sizeof(wclk_queue_cell),
    GROUP_CHUNKS = 32, /* neighbours are handed out together, so that one copy brings them back */
    COUNTERS_BYTES = (sizeof(wclk_pool_counters) + 255) / 256 * 256
};

/* An exit compares tickets within half the queue, and a launch may take three quarters of the chunks. */
static uint32_t cells_for(uint32_t chunk_count) {
    uint32_t cells = 2;
    while (cells / 2 < chunk_count - chunk_count / 4)
        cells *= 2;
    return cells;
}

uint64_t wclk_pool_bytes(uint32_t chunk_bytes, uint32_t chunk_count) {
    return COUNTERS_BYTES + cells_for(chunk_count) * sizeof(wclk_queue_cell) + (chunk_count + 1ULL) * chunk_bytes;
}

wclk_status wclk_pool_open(wclk_pool *pool, wclk_staging *staging, uint64_t address, uint32_t chunk_bytes,
                           uint32_t chunk_count, uint32_t reserved) {
    const uint32_t cells = cells_for(chunk_count);
    const size_t head_bytes = COUNTERS_BYTES + cells * sizeof(wclk_queue_cell);
    *pool = (wclk_pool){.control = {address + COUNTERS_BYTES, address, cells - 1, chunk_bytes - 1,
                                    chunk_bytes - WCLK_RESERVE_BYTES, .pair_mask = chunk_bytes - WCLK_RESERVE_BYTES},
                        .base = (address + head_bytes + chunk_bytes - 1) / chunk_bytes * chunk_bytes,
                        .chunk_bytes = chunk_bytes,
                        .chunk_count = chunk_count,
                        .capacity = chunk_count - reserved,
                        .chunks = calloc(chunk_count, sizeof(wclk_chunk)),
                        .wanted = calloc(chunk_count / 64 + 1, sizeof(uint64_t)),
                        .cells = malloc(cells * sizeof(uint32_t))};
    void *zeros = calloc(1, head_bytes);
    if (zeros)
        wclk_staging_write(staging, address, zeros, head_bytes);
    free(zeros);
    if (!zeros || !pool->chunks || !pool->wanted || !pool->cells)
        return wclk_out_of_memory();
    for (uint32_t i = 0; i < cells; i++)
        pool->cells[i] = WCLK_NO_CHUNK;
    for (uint32_t i = 0; i < chunk_count; i++) {
        wclk_pool_release(pool, i, 2 * i); /* so that two rings seldom park the same key */
        pool->chunks[i].is_free = i >= reserved;
    }
    pool->free_count = pool->capacity;
    return WCLK_OK;
}

void wclk_pool_free(wclk_pool *pool) {
    free(pool->chunks);
    free(pool->wanted);
    free(pool->cells);
    free(pool->taken.items);
    *pool = (wclk_pool){0};
}

void wclk_pool_release(wclk_pool *pool, uint32_t chunk, uint32_t tag) {
    pool->chunks[chunk] = (wclk_chunk){.next = WCLK_NO_CHUNK, .tag = ((tag | 1) + 1) & WCLK_TAG_MASK, .is_free = true};
    pool->free_count++;
}

static uint32_t *cell_at(const wclk_pool *pool, uint64_t position) {
    return &pool->cells[position & pool->control.queue_mask];
}

static uint64_t cell_address(const wclk_pool *pool, uint64_t position) {
    return pool->control.queue + (position & pool->control.queue_mask) * sizeof(wclk_queue_cell);
}

void wclk_pool_begin_look(wclk_pool *pool, wclk_staging *staging) {
    pool->counts_copy = wclk_staging_read(staging, pool->control.counters, sizeof(wclk_pool_counts));
}

static wclk_status find_taken(wclk_pool *pool, wclk_staging *staging, uint64_t from, uint64_t to) {
    for (uint64_t count = 0; from < to; from += count) {
        count = pool->control.queue_mask + 1ULL - (from & pool->control.queue_mask);
        count = count < to - from ? count : to - from;
        count = count < CELLS_A_COPY ? count : CELLS_A_COPY;
        const wclk_queue_cell *copy = wclk_staging_read(staging, cell_address(pool, from), count * sizeof *copy);
        WCLK_TRY(wclk_staging_wait(staging));
        for (uint64_t i = 0; i < count; i++) {
            uint32_t *cell = cell_at(pool, from + i);
            if (*cell == WCLK_NO_CHUNK || copy[i].cursor != 0)
                continue;
            WCLK_TRY(WCLK_PUSH(pool->taken, *cell));
            *cell = WCLK_NO_CHUNK;
        }
    }
    return WCLK_OK;
}

/* A ticket that has gone all the way round looks like one that has not, but for the cell that it points to. */
wclk_status wclk_pool_finish_look(wclk_pool *pool, wclk_staging *staging) {
    const bool has_lost = wclk_pool_has_lost_since(pool->counts_copy, &pool->counts);
    pool->counts = *pool->counts_copy;
    const uint64_t ticket = pool->head + ((pool->counts.ticket - pool->head) & pool->control.queue_mask);
    const bool may_be_anywhere = has_lost || pool->head < pool->raced_to;
    if (ticket == pool->head && pool->oldest == pool->head && !may_be_anywhere)
        return WCLK_OK;
    const uint64_t seen_to = ticket < pool->tail && !may_be_anywhere ? ticket + 1 : pool->tail;
    WCLK_TRY(find_taken(pool, staging, pool->oldest, seen_to));
    if (seen_to < pool->tail && *cell_at(pool, ticket) == WCLK_NO_CHUNK)
        WCLK_TRY(find_taken(pool, staging, seen_to, pool->tail));
    const uint64_t next = wclk_min(ticket, pool->tail);
    for (pool->head = next; pool->head < pool->tail; pool->head++)
        if (*cell_at(pool, pool->head) != WCLK_NO_CHUNK)
            break;
    if (next < pool->raced_to && pool->head < pool->tail)
        pool->head = next; /* the ticket has yet to pass those empty cells, which are filled again */
    while (pool->oldest < pool->head && *cell_at(pool, pool->oldest) == WCLK_NO_CHUNK)
        pool->oldest++;
    pool->has_moved = true;
    pool->ran_dry = pool->head == pool->tail;
    pool->overflows += has_lost || pool->ran_dry;
    return WCLK_OK;
}

typedef struct cell_batch {
    uint64_t position;
    WCLK_ARRAY(wclk_queue_cell) cells;
} cell_batch;

static void write_cells(const wclk_pool *pool, wclk_staging *staging, cell_batch *batch) {
    wclk_staging_write(staging, cell_address(pool, batch->position), batch->cells.items,
                       batch->cells.count * sizeof(wclk_queue_cell));
    batch->cells.count = 0;
}

static wclk_status fill_cell(wclk_pool *pool, wclk_staging *staging, cell_batch *batch, uint64_t position,
                             uint32_t chunk, uint64_t seen_ns) {
    if (position != batch->position + batch->cells.count || (position & pool->control.queue_mask) == 0)
        write_cells(pool, staging, batch);
    batch->position = batch->cells.count == 0 ? position : batch->position;
    WCLK_TRY(WCLK_PUSH(
        batch->cells, (wclk_queue_cell){wclk_chunk_address(pool, chunk), WCLK_NEW_CHUNK + pool->chunks[chunk].tag, 0}));
    *cell_at(pool, position) = chunk;
    pool->chunks[chunk].is_free = false;
    pool->chunks[chunk].queued_ns = seen_ns;
    pool->free_count--;
    return WCLK_OK;
}

static wclk_status enqueue(wclk_pool *pool, wclk_staging *staging, cell_batch *batch, uint32_t chunk,
                           uint64_t seen_ns) {
    while (*cell_at(pool, pool->tail) != WCLK_NO_CHUNK)
        pool->tail++;
    WCLK_TRY(fill_cell(pool, staging, batch, pool->tail++, chunk, seen_ns));
    if (pool->tail - pool->oldest > pool->control.queue_mask + 1ULL)
        pool->oldest = pool->tail - pool->control.queue_mask - 1;
    return WCLK_OK;
}

/* A ring that drew a cell that was taken out of turn would overwrite its own spans, with chunks to spare. */
static wclk_status fill_holes(wclk_pool *pool, wclk_staging *staging, cell_batch *batch, uint64_t seen_ns) {
    uint32_t chunk = 0;
    for (uint64_t position = pool->head; position < pool->raced_to && pool->free_count > 0; position++) {
        if (*cell_at(pool, position) != WCLK_NO_CHUNK)
            continue;
        while (!pool->chunks[chunk].is_free)
            chunk++;
        WCLK_TRY(fill_cell(pool, staging, batch, position, chunk, seen_ns));
    }
    return WCLK_OK;
}

/* Those of each group that has at least `fewest` free. */
static wclk_status enqueue_groups(wclk_pool *pool, wclk_staging *staging, cell_batch *batch, uint32_t fewest,
                                  uint64_t seen_ns) {
    for (uint32_t first = 0; first < pool->chunk_count && pool->free_count >= fewest; first += GROUP_CHUNKS) {
        const uint32_t end = first + GROUP_CHUNKS < pool->chunk_count ? first + GROUP_CHUNKS : pool->chunk_count;
        uint32_t count = 0;
        for (uint32_t i = first; i < end; i++)
            count += pool->chunks[i].is_free;
        for (uint32_t i = first; i < end && count >= fewest; i++)
            if (pool->chunks[i].is_free)
                WCLK_TRY(enqueue(pool, staging, batch, i, seen_ns));
    }
    return WCLK_OK;
}

static uint64_t stock(const wclk_pool *pool) {
    return pool->tail - pool->head;
}

/* Where the full cells that end at the tail begin. Those that the ticket passed before they were filled are among them.
 */
static uint64_t unbroken_from(const wclk_pool *pool) {
    uint64_t position = pool->tail;
    while (position > pool->oldest && *cell_at(pool, position - 1) != WCLK_NO_CHUNK)
        position--;
    return position;
}

/* Launches wait once a quarter is gone. Where rings hold that much for good, they wait at each sixteenth. */
static uint64_t takes_until_low(const wclk_pool *pool) {
    const uint64_t kept = pool->capacity - pool->capacity / 4;
    const uint64_t fewest = pool->capacity / 16 + 1;
    const uint64_t most = pool->capacity / 4 + 1;
    return stock(pool) < kept + fewest ? fewest : stock(pool) - kept < most ? stock(pool) - kept : most;
}

bool wclk_pool_is_low(const wclk_pool *pool) {
    return stock(pool) < pool->capacity - pool->capacity / 16 && pool->taken.count > pool->capacity / 32;
}

/* Setting the ticket races with the device, which does no harm: only the exchange of a cell takes a chunk. */
wclk_status wclk_pool_refill(wclk_pool *pool, wclk_staging *staging, uint64_t seen_ns) {
    cell_batch batch = {0};
    const uint32_t most_withheld = pool->capacity / 32;
    wclk_status status = fill_holes(pool, staging, &batch, seen_ns);
    if (status == WCLK_OK && pool->free_count > most_withheld)
        status = enqueue_groups(pool, staging, &batch, GROUP_CHUNKS / 2, seen_ns);
    if (status == WCLK_OK && (pool->free_count > most_withheld || stock(pool) < pool->capacity / 2))
        status = enqueue_groups(pool, staging, &batch, 1, seen_ns);
    write_cells(pool, staging, &batch);
    free(batch.cells.items);
    bool sets_ticket = pool->ran_dry;
    if (pool->ran_dry || pool->head < pool->raced_to) {
        const uint64_t head = unbroken_from(pool);
        sets_ticket |= head > pool->head;
        pool->head = sets_ticket ? head : pool->head;
    }
    const uint32_t ticket = (uint32_t)(pool->head & pool->control.queue_mask);
    const uint32_t low_ticket = (uint32_t)((pool->head + takes_until_low(pool)) & pool->control.queue_mask);
    if (low_ticket != pool->counts.low_ticket)
        wclk_staging_write(staging, pool->control.counters + sizeof ticket, &low_ticket, sizeof low_ticket);
    if (sets_ticket && stock(pool) > 0) {
        wclk_staging_write(staging, pool->control.counters, &ticket, sizeof ticket);
        pool->raced_to = pool->tail;
    }
    pool->has_moved = false;
    pool->ran_dry = sets_ticket && stock(pool) == 0;
    return status;
}
