#include "ring/device_io.h"

#include <stdlib.h>
#include <string.h>

/* Pinning may take 0.4 ms a MiB, in the middle of a pass and while the arena fills. So blocks are small. */
enum { BLOCK_BYTES = WCLK_LARGEST_COPY_BYTES, ALIGNMENT_BYTES = 64 };

static wclk_status add_block(wclk_staging *staging) {
    WCLK_TRY(WCLK_RESERVE(staging->blocks, staging->blocks.count + 1));
    char *memory = staging->io.allocate(staging->io.context, BLOCK_BYTES);
    if (!memory)
        return wclk_out_of_memory();
    staging->blocks.items[staging->blocks.count++] = memory;
    return WCLK_OK;
}

size_t wclk_staging_room(const wclk_staging *staging) {
    return BLOCK_BYTES - staging->used_bytes % BLOCK_BYTES;
}

static void *take(wclk_staging *staging, size_t bytes) {
    const size_t room = wclk_staging_room(staging);
    const size_t at = staging->used_bytes + (bytes > room ? room : 0);
    if (staging->failure == WCLK_OK && at / BLOCK_BYTES == staging->blocks.count)
        staging->failure = add_block(staging);
    if (staging->failure != WCLK_OK)
        return NULL;
    staging->used_bytes = at + (bytes + ALIGNMENT_BYTES - 1) / ALIGNMENT_BYTES * ALIGNMENT_BYTES;
    return staging->blocks.items[at / BLOCK_BYTES] + at % BLOCK_BYTES;
}

const void *wclk_staging_read_rows(wclk_staging *staging, wclk_device_rows from) {
    void *memory = take(staging, from.row_bytes * from.rows);
    if (memory)
        staging->failure = staging->io.read(staging->io.context, memory, &from);
    return memory;
}

const void *wclk_staging_read(wclk_staging *staging, uint64_t address, size_t bytes) {
    return wclk_staging_read_rows(staging, (wclk_device_rows){address, bytes, 1, bytes});
}

void wclk_staging_write(wclk_staging *staging, uint64_t address, const void *from, size_t bytes) {
    for (size_t done = 0; done < bytes; done += WCLK_LARGEST_COPY_BYTES) {
        const size_t part = bytes - done < WCLK_LARGEST_COPY_BYTES ? bytes - done : WCLK_LARGEST_COPY_BYTES;
        void *memory = take(staging, part);
        if (memory)
            staging->failure = staging->io.write(staging->io.context, address + done,
                                                 memcpy(memory, (const char *)from + done, part), part);
    }
}

wclk_status wclk_staging_wait(wclk_staging *staging) {
    const wclk_status waited = staging->io.wait(staging->io.context);
    const wclk_status failure = staging->failure;
    staging->failure = WCLK_OK;
    return waited != WCLK_OK ? waited : failure;
}

size_t wclk_staging_bytes(const wclk_staging *staging) {
    return staging->used_bytes;
}

void wclk_staging_reset(wclk_staging *staging) {
    staging->used_bytes = 0;
}

void wclk_staging_free(wclk_staging *staging) {
    for (size_t i = 0; i < staging->blocks.count; i++)
        staging->io.release(staging->io.context, staging->blocks.items[i], BLOCK_BYTES);
    free((void *)staging->blocks.items);
    *staging = (wclk_staging){.io = staging->io};
}
