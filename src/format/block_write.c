#include "core/limits.h"
#include "format/block.h"
#include "format/header.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <time.h>
#include <unistd.h>

enum {
    ZSTD_LEVEL = 1,
    OWN_TABLE_BYTES = 512, /* a smaller piece would not repay an entropy table of its own */
    FLUSH_BYTES = 32       /* more than a flush adds to the output */
};

/* Columns of spans either repeat at length or are noise, whose short chance matches cost more time than all else. A
 * stride alone would turn off the entropy coding that noise needs. The block is right whatever zstd makes of these. */
static void seek_only_long_matches(ZSTD_CCtx *zstd) {
    const ZSTD_cParameter literal_compression_mode = ZSTD_c_experimentalParam5;
    if (ZSTD_isError(ZSTD_CCtx_setParameter(zstd, literal_compression_mode, 1)))
        return;
    (void)ZSTD_CCtx_setParameter(zstd, ZSTD_c_targetLength, 8);
    (void)ZSTD_CCtx_setParameter(zstd, ZSTD_c_minMatch, 7);
    (void)ZSTD_CCtx_setParameter(zstd, ZSTD_c_hashLog, 10);
}

static wclk_status start_frame(wclk_packer *packer, size_t unpacked_bytes) {
    if (!packer->zstd)
        packer->zstd = ZSTD_createCCtx();
    if (!packer->zstd || ZSTD_isError(ZSTD_CCtx_reset(packer->zstd, ZSTD_reset_session_and_parameters)) ||
        ZSTD_isError(ZSTD_CCtx_setParameter(packer->zstd, ZSTD_c_compressionLevel, ZSTD_LEVEL)) ||
        ZSTD_isError(ZSTD_CCtx_setParameter(packer->zstd, ZSTD_c_checksumFlag, 1)) ||
        ZSTD_isError(ZSTD_CCtx_setPledgedSrcSize(packer->zstd, unpacked_bytes)))
        return wclk_out_of_memory();
    return WCLK_OK;
}

wclk_status wclk_pack(wclk_packer *packer, uint32_t kind, const wclk_buffer *pieces, size_t piece_count) {
    size_t unpacked_bytes = 0;
    for (size_t i = 0; i < piece_count; i++) {
        if (pieces[i].failed)
            return wclk_out_of_memory();
        unpacked_bytes += pieces[i].count;
    }
    if (unpacked_bytes > WCLK_MAX_BLOCK_BYTES)
        return wclk_fail(WCLK_ERR_LIMIT, "a block would be larger than %d MiB", WCLK_MAX_BLOCK_BYTES >> 20);
    WCLK_TRY(start_frame(packer, unpacked_bytes));
    if (kind == WCLK_BLOCK_SPANS)
        seek_only_long_matches(packer->zstd);
    WCLK_TRY(WCLK_RESERVE(packer->packed, ZSTD_compressBound(unpacked_bytes) + piece_count * FLUSH_BYTES));
    ZSTD_outBuffer out = {packer->packed.items, packer->packed.capacity, 0};
    for (size_t i = 0; i < piece_count; i++) {
        ZSTD_inBuffer in = {pieces[i].items, pieces[i].count, 0};
        ZSTD_EndDirective then = in.size >= OWN_TABLE_BYTES ? ZSTD_e_flush : ZSTD_e_continue;
        then = i + 1 == piece_count ? ZSTD_e_end : then;
        size_t left = ZSTD_compressStream2(packer->zstd, &out, &in, then);
        if (ZSTD_isError(left) || in.pos != in.size || (then == ZSTD_e_end && left != 0))
            return wclk_fail(WCLK_ERR_MEMORY, "zstd could not pack a block: %s", ZSTD_getErrorName(left));
    }
    packer->block = (wclk_block){kind, WCLK_BLOCK_REQUIRED, (uint32_t)out.pos, (uint32_t)unpacked_bytes, 0};
    return WCLK_OK;
}

void wclk_packer_free(wclk_packer *packer) {
    ZSTD_freeCCtx(packer->zstd);
    free(packer->packed.items);
}

static wclk_status cannot_write(void) {
    bool full = errno == ENOSPC || errno == EDQUOT || errno == EFBIG;
    return wclk_fail(WCLK_ERR_IO, "cannot write the recording: %s. %s", strerror(errno),
                     full ? "Free some space, or write it to another disk." : "Choose another path.");
}

static wclk_status write_all(wclk_block_writer *file, const uint8_t *bytes, size_t count) {
    while (count != 0) {
        ssize_t written = write(file->fd, bytes, count);
        if (written < 0 && errno == EINTR)
            continue;
        if (written < 0)
            return cannot_write();
        bytes += written;
        count -= (size_t)written;
        file->offset += (uint64_t)written;
    }
    return WCLK_OK;
}

wclk_status wclk_block_writer_open(wclk_block_writer *file, const char *path) {
    struct timespec now = {0};
    (void)clock_gettime(CLOCK_REALTIME, &now);
    *file = (wclk_block_writer){.fd = open(path, O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0666),
                                .salt = (uint32_t)now.tv_nsec ^ (uint32_t)getpid() << 16};
    if (file->fd < 0)
        return cannot_write();
    uint8_t header[WCLK_FILE_HEADER_BYTES];
    wclk_file_header_encode(header, file->salt);
    return write_all(file, header, sizeof header);
}

wclk_status wclk_block_write(wclk_block_writer *file, const wclk_block *block, const void *packed) {
    uint8_t header[WCLK_BLOCK_HEADER_BYTES];
    wclk_block_header_encode(header, block, file->salt, file->offset);
    WCLK_TRY(write_all(file, header, sizeof header));
    return write_all(file, packed, block->packed_bytes);
}

/* A network file system may report a full disk only here. */
wclk_status wclk_block_writer_close(wclk_block_writer *file) {
    return file->fd < 0 || close(file->fd) == 0 ? WCLK_OK : cannot_write();
}
