/* Walks a recording's launches and batches one at a time, with the merged catalog's ids. */
#ifndef WCLK_FORMAT_CURSOR_H
#define WCLK_FORMAT_CURSOR_H

#include "format/columns.h"
#include "format/input.h"

typedef struct wclk_item {
    bool is_launch;
    wclk_launch launch;
    wclk_batch batch; /* its spans last until the next item */
} wclk_item;

/* Takes one row from a launch block or a span block of `input`. */
wclk_status wclk_item_take(wclk_column_reader *columns, uint32_t block_kind, const wclk_input *input, wclk_item *item);

/* Set the first two and zero the rest. */
typedef struct wclk_cursor {
    const wclk_recording *recording;
    const wclk_progress *progress;
    size_t input;
    bool is_open;
    bool is_part;
    uint64_t done_bytes; /* of the inputs before this one */
    uint64_t total_bytes;
    uint32_t block_kind;
    wclk_block_reader file;
    wclk_column_reader columns;
} wclk_cursor;

/* Opens the first file now, rather than at the first item. */
wclk_status wclk_cursor_start(wclk_cursor *cursor);

/* WCLK_DONE after the last item. After a failure the cursor can only be closed. */
wclk_status wclk_cursor_next(wclk_cursor *cursor, wclk_item *item);

/* In place of wclk_cursor_next, for reading on several threads: makes `part` a cursor over the next blocks of one file,
 * until they unpack to `least_bytes`. `part` is zeroed, or an earlier one that has been read to its end. Close it in
 * the end. Gives WCLK_DONE after the last part. */
wclk_status wclk_cursor_split(wclk_cursor *cursor, uint64_t least_bytes, wclk_cursor *part);

void wclk_cursor_close(wclk_cursor *cursor);

#endif
