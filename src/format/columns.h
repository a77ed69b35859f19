/* Launches and batches to and from a block's payload. Each field has a column of varints to itself, mostly
 * differences, which is what makes them compress. Every block stands alone. */
#ifndef WCLK_FORMAT_COLUMNS_H
#define WCLK_FORMAT_COLUMNS_H

#include "core/span.h"
#include "format/block.h"

enum { WCLK_MAX_BLOCK_COLUMNS = 21, WCLK_MAX_BATCH_PAIRS = 1 << 18, WCLK_CLOCK_HISTORIES = 256 };

/* What the next row's differences are taken from. */
typedef struct wclk_history {
    uint64_t fields[WCLK_MAX_BLOCK_COLUMNS];
    wclk_clock_pair clocks[WCLK_CLOCK_HISTORIES]; /* by SM, because their counters are far apart */
} wclk_history;

/* Holds launches or batches, not both. A zeroed one is empty. */
typedef struct wclk_column_writer {
    wclk_buffer pieces[1 + WCLK_MAX_BLOCK_COLUMNS]; /* the directory, then the columns */
    uint64_t rows;
    uint64_t weight; /* about as many spans as would take the same room */
    wclk_history history;
} wclk_column_writer;

/* If memory runs out in these two, wclk_columns_pack fails. */
void wclk_columns_put_launch(wclk_column_writer *writer, const wclk_launch *launch);
void wclk_columns_put_batch(wclk_column_writer *writer, const wclk_batch *batch);

/* Whether to pack now, so that any one more row would still have fitted a block. */
bool wclk_columns_full(const wclk_column_writer *writer);

/* Leaves the writer empty. */
wclk_status wclk_columns_pack(wclk_column_writer *writer, uint32_t kind, wclk_packer *packer);
void wclk_column_writer_free(wclk_column_writer *writer);

/* A zeroed one has no rows. */
typedef struct wclk_column_reader {
    wclk_bytes columns[WCLK_MAX_BLOCK_COLUMNS];
    uint64_t rows; /* that are left */
    wclk_history history;
    WCLK_ARRAY(wclk_timed_span) spans;
    WCLK_ARRAY(wclk_clock_pair) pairs;
} wclk_column_reader;

wclk_status wclk_columns_open(wclk_column_reader *reader, wclk_bytes payload);

/* These two need a row left, and leave the ids unchecked. A batch's spans are the reader's, until the next call. */
wclk_status wclk_columns_take_launch(wclk_column_reader *reader, wclk_launch *launch);
wclk_status wclk_columns_take_batch(wclk_column_reader *reader, wclk_batch *batch);

void wclk_column_reader_free(wclk_column_reader *reader);

#endif
