/* A recording's frame: its header, and blocks that are compressed and checksummed. Nothing here knows what a block
 * holds. Messages leave the file's name to the caller. */
#ifndef WCLK_FORMAT_BLOCK_H
#define WCLK_FORMAT_BLOCK_H

#include "format/wire.h"

#include <zstd.h>

enum { WCLK_FORMAT_VERSION = 1, WCLK_FILE_HEADER_BYTES = 20, WCLK_BLOCK_HEADER_BYTES = 24 };

enum {
    WCLK_BLOCK_CATALOG = 1,
    WCLK_BLOCK_LAUNCHES = 2,
    WCLK_BLOCK_SPANS = 3,
    WCLK_BLOCK_SUMMARY = 4,
    WCLK_BLOCK_END = 5,
    WCLK_BLOCK_BINS = 6
};

enum { WCLK_BLOCK_REQUIRED = 1 }; /* a reader that does not know the kind must refuse the file */

typedef struct wclk_block {
    uint32_t kind;
    uint32_t flags;
    uint32_t packed_bytes;
    uint32_t unpacked_bytes;
    uint64_t link; /* in the end block, the offset of the closing catalog and summary */
} wclk_block;

/* Compresses payloads, for one thread. A zeroed one is ready. */
typedef struct wclk_packer {
    ZSTD_CCtx *zstd;
    wclk_buffer packed;
    wclk_block block;
} wclk_packer;

/* The payload is the pieces in a row. Each is entropy-coded apart, so unlike data should be in different ones. */
wclk_status wclk_pack(wclk_packer *packer, uint32_t kind, const wclk_buffer *pieces, size_t piece_count);
void wclk_packer_free(wclk_packer *packer);

typedef struct wclk_block_writer {
    int fd;
    uint32_t salt;
    uint64_t offset;
} wclk_block_writer;

/* Creates or truncates the file and writes its header. Close it even if this fails. */
wclk_status wclk_block_writer_open(wclk_block_writer *file, const char *path);
wclk_status wclk_block_write(wclk_block_writer *file, const wclk_block *block, const void *packed);
wclk_status wclk_block_writer_close(wclk_block_writer *file);

/* Why a read gave WCLK_DONE. */
typedef enum wclk_stop { WCLK_STOP_END, WCLK_STOP_CUT, WCLK_STOP_DAMAGED } wclk_stop;

typedef struct wclk_block_reader {
    int fd;
    uint32_t salt;   /* tells this file from another that takes its name */
    uint64_t offset; /* of the next block; the caller may move it */
    uint64_t end;    /* the file's size when it was opened; the caller may lower it */
    wclk_stop stop;
    ZSTD_DCtx *zstd;
    wclk_buffer packed;
    wclk_buffer unpacked;
} wclk_block_reader;

/* Opens the file and checks its header. Close it even if this fails. */
wclk_status wclk_block_reader_open(wclk_block_reader *file, const char *path);

/* The next whole and sound block, whose payload lasts until the next call. Otherwise WCLK_DONE, with `stop` set and
 * `offset` where it was. */
wclk_status wclk_block_read(wclk_block_reader *file, wclk_block *block, wclk_bytes *payload);

/* Moves past blocks until they unpack to `least_bytes` or the file ends, and leaves them to `part`, which another
 * thread may read. `part` is closed, or from an earlier call; close it in the end. Gives WCLK_DONE if no block was
 * left. */
wclk_status wclk_block_reader_split(wclk_block_reader *file, uint64_t least_bytes, wclk_block_reader *part);

/* The end block, if the file's last bytes are one; else WCLK_DONE. Leaves `offset` alone. */
wclk_status wclk_block_read_last(wclk_block_reader *file, wclk_block *block);

void wclk_block_reader_close(wclk_block_reader *file);

#endif
