#include "ring/device_io.h"

#include <stdlib.h>
#include <string.h>

enum { LARGEST_BLOCK_BYTES = 64 << 20, ALIGNMENT_BYTES = 64 };

static wclk_status add_block(wclk_staging *staging) {
    const size_t count = staging->blocks.count;
    const size_t bytes = count < 3 ? (size_t)WCLK_LARGEST_COPY_BYTES << count : LARGEST_BLOCK_BYTES;
    WCLK_TRY(WCLK_RESERVE(staging->blocks, count + 1));
    char *memory = staging->io.allocate(staging->io.context, bytes);
    if (!memory)
        return wclk_out_of_memory();
    staging->blocks.items[staging->blocks.count++] = (wclk_staging_block){memory, bytes};
    return WCLK_OK;
}

static void *take(wclk_staging *staging, size_t bytes) {
    if (staging->block < staging->blocks.count &&
        staging->used_bytes + bytes > staging->blocks.items[staging->block].bytes) {
        staging->block++;
        staging->used_bytes = 0;
    }
    if (staging->failure == WCLK_OK && staging->block == staging->blocks.count)
        staging->failure = add_block(staging);
    if (staging->failure != WCLK_OK)
        return NULL;
    char *memory = staging->blocks.items[staging->block].memory + staging->used_bytes;
    staging->used_bytes += (bytes + ALIGNMENT_BYTES - 1) / ALIGNMENT_BYTES * ALIGNMENT_BYTES;
    return memory;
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
    size_t bytes = staging->used_bytes;
    for (size_t i = 0; i < staging->block && i < staging->blocks.count; i++)
        bytes += staging->blocks.items[i].bytes;
    return bytes;
}

void wclk_staging_reset(wclk_staging *staging) {
    staging->block = staging->used_bytes = 0;
}

void wclk_staging_free(wclk_staging *staging) {
    for (size_t i = 0; i < staging->blocks.count; i++)
        staging->io.release(staging->io.context, staging->blocks.items[i].memory, staging->blocks.items[i].bytes);
    free(staging->blocks.items);
    *staging = (wclk_staging){.io = staging->io};
}
