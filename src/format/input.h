/* One file of a recording. Messages from here leave the file's name to the caller. */
#ifndef WCLK_FORMAT_INPUT_H
#define WCLK_FORMAT_INPUT_H

#include "format/block.h"
#include "format/recording.h"
#include "format/rows.h"

typedef struct wclk_input {
    const char *path;
    uint32_t salt;
    uint64_t stream_end;      /* the offset past the last block that a scan reads */
    uint64_t summaries_start; /* the blocks that opening read */
    uint64_t summaries_end;
    bool is_finished;                                   /* those are the closing blocks, not the stream */
    WCLK_ARRAY(uint32_t) ids[WCLK_CATALOG_TABLE_COUNT]; /* from the file's ids to the merged catalog's */
    WCLK_ARRAY(uint64_t) unrecorded_calls;              /* its share of each of its kernels' */
} wclk_input;

/* Turns one of the file's ids into the merged catalog's. */
static inline wclk_status wclk_input_id(const wclk_input *input, wclk_catalog_table table, uint64_t id,
                                        uint32_t *merged) {
    if (id >= input->ids[table].count)
        return wclk_malformed("reference to its catalog");
    *merged = input->ids[table].items[id];
    return WCLK_OK;
}

/* The same in place, for an id that may be unknown. */
static inline wclk_status wclk_input_optional_id(const wclk_input *input, wclk_catalog_table table, uint32_t *id) {
    return *id == WCLK_UNKNOWN_32 ? WCLK_OK : wclk_input_id(input, table, *id, id);
}

/* Adds the rows of a catalog block to the merged catalog. */
wclk_status wclk_input_add_catalog(wclk_input *input, wclk_catalog *catalog, wclk_bytes payload);

/* Opens the file again, to be read up to `end`. Close `file` even if this fails. */
wclk_status wclk_input_reopen(const wclk_input *input, uint64_t end, wclk_block_reader *file);

/* Puts the file's name in front of a failure's message. */
wclk_status wclk_input_prefix_error(const wclk_input *input, wclk_status status);

void wclk_input_free(wclk_input *input);

#endif
