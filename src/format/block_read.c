#include "core/limits.h"
#include "format/block.h"
#include "format/header.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

static wclk_status cannot_read(void) {
    return wclk_fail(WCLK_ERR_IO, "cannot read the file: %s", strerror(errno));
}

static wclk_status stop(wclk_block_reader *file, wclk_stop why) {
    file->stop = why;
    return WCLK_DONE;
}

static wclk_status read_at(wclk_block_reader *file, uint64_t offset, uint8_t *bytes, size_t count) {
    if (offset > file->end || count > file->end - offset)
        return stop(file, WCLK_STOP_CUT);
    for (size_t done = 0; done < count;) {
        ssize_t got = pread(file->fd, bytes + done, count - done, (off_t)(offset + done));
        if (got == 0)
            return stop(file, WCLK_STOP_CUT);
        if (got < 0 && errno != EINTR)
            return cannot_read();
        done += got > 0 ? (size_t)got : 0;
    }
    return WCLK_OK;
}

wclk_status wclk_block_reader_open(wclk_block_reader *file, const char *path) {
    /* O_NONBLOCK, or opening a named pipe would wait for a writer. */
    *file = (wclk_block_reader){.fd = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK), .offset = WCLK_FILE_HEADER_BYTES};
    struct stat about;
    if (file->fd < 0 || fstat(file->fd, &about) != 0)
        return cannot_read();
    if (!S_ISREG(about.st_mode))
        return wclk_fail(WCLK_ERR_IO, "this is %s. A recording must be a regular file.",
                         S_ISDIR(about.st_mode) ? "a directory" : "a pipe or a device");
    file->end = (uint64_t)about.st_size;
    uint8_t header[WCLK_FILE_HEADER_BYTES];
    ssize_t got = pread(file->fd, header, file->end < sizeof header ? file->end : sizeof header, 0);
    if (got < 0)
        return cannot_read();
    file->zstd = ZSTD_createDCtx();
    return file->zstd ? wclk_file_header_decode(header, (size_t)got, &file->salt) : wclk_out_of_memory();
}

static wclk_status read_header(wclk_block_reader *file, uint64_t offset, wclk_block *block) {
    uint8_t header[WCLK_BLOCK_HEADER_BYTES];
    WCLK_TRY(read_at(file, offset, header, sizeof header));
    return wclk_block_header_decode(header, block, file->salt, offset) ? WCLK_OK : stop(file, WCLK_STOP_DAMAGED);
}

static wclk_status check_header(const wclk_block *block) {
    bool known = block->kind >= WCLK_BLOCK_CATALOG && block->kind <= WCLK_BLOCK_BINS;
    if (!known && block->flags & WCLK_BLOCK_REQUIRED)
        return wclk_fail(WCLK_ERR_VERSION,
                         "a newer warpclock made this recording: it has a block of kind %u, which this one cannot "
                         "read. Upgrade warpclock.",
                         block->kind);
    if (block->unpacked_bytes > WCLK_MAX_BLOCK_BYTES || block->packed_bytes > 2 * WCLK_MAX_BLOCK_BYTES)
        return wclk_fail(WCLK_ERR_LIMIT, "a block is larger than %d MiB, which is the limit",
                         WCLK_MAX_BLOCK_BYTES >> 20);
    return WCLK_OK;
}

static wclk_status read_payload(wclk_block_reader *file, const wclk_block *block) {
    uint8_t *packed = wclk_room(&file->packed, block->packed_bytes);
    uint8_t *unpacked = wclk_room(&file->unpacked, block->unpacked_bytes);
    if (!packed || !unpacked)
        return WCLK_ERR_MEMORY;
    WCLK_TRY(read_at(file, file->offset + WCLK_BLOCK_HEADER_BYTES, packed, block->packed_bytes));
    size_t bytes = ZSTD_decompressDCtx(file->zstd, unpacked, block->unpacked_bytes, packed, block->packed_bytes);
    return bytes == block->unpacked_bytes ? WCLK_OK : stop(file, WCLK_STOP_DAMAGED);
}

wclk_status wclk_block_read(wclk_block_reader *file, wclk_block *block, wclk_bytes *payload) {
    if (file->offset == file->end)
        return stop(file, WCLK_STOP_END);
    WCLK_TRY(read_header(file, file->offset, block));
    WCLK_TRY(check_header(block));
    WCLK_TRY(read_payload(file, block));
    *payload = (wclk_bytes){file->unpacked.items, file->unpacked.items + block->unpacked_bytes, false};
    file->offset += WCLK_BLOCK_HEADER_BYTES + block->packed_bytes;
    return WCLK_OK;
}

/* A header that is not sound is left to `part` too, which will say so once it has read what comes before. */
static uint64_t end_of_part(wclk_block_reader *file, uint64_t least_bytes) {
    uint64_t end = file->offset;
    for (uint64_t bytes = 0; bytes < least_bytes && end < file->end;) {
        wclk_block block;
        if (read_header(file, end, &block) != WCLK_OK)
            return file->end;
        bytes += block.unpacked_bytes;
        end += (uint64_t)WCLK_BLOCK_HEADER_BYTES + block.packed_bytes;
    }
    return end < file->end ? end : file->end;
}

wclk_status wclk_block_reader_split(wclk_block_reader *file, uint64_t least_bytes, wclk_block_reader *part) {
    if (file->offset == file->end)
        return stop(file, WCLK_STOP_END);
    if (part->fd >= 0)
        (void)close(part->fd);
    part->fd = fcntl(file->fd, F_DUPFD_CLOEXEC, 0); /* the file may have lost its name */
    if (part->fd < 0)
        return cannot_read();
    part->salt = file->salt;
    part->offset = file->offset;
    part->end = file->offset = end_of_part(file, least_bytes);
    part->zstd = part->zstd ? part->zstd : ZSTD_createDCtx();
    return part->zstd ? WCLK_OK : wclk_out_of_memory();
}

wclk_status wclk_block_read_last(wclk_block_reader *file, wclk_block *block) {
    if (file->end < WCLK_FILE_HEADER_BYTES + WCLK_BLOCK_HEADER_BYTES)
        return WCLK_DONE;
    WCLK_TRY(read_header(file, file->end - WCLK_BLOCK_HEADER_BYTES, block));
    return block->kind == WCLK_BLOCK_END ? WCLK_OK : WCLK_DONE;
}

void wclk_block_reader_close(wclk_block_reader *file) {
    if (file->fd >= 0)
        (void)close(file->fd);
    ZSTD_freeDCtx(file->zstd);
    free(file->packed.items);
    free(file->unpacked.items);
    *file = (wclk_block_reader){.fd = -1};
}
