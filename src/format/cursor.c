#include "format/cursor.h"

#include <inttypes.h>

wclk_status wclk_item_take(wclk_column_reader *columns, uint32_t block_kind, const wclk_input *input, wclk_item *item) {
    item->is_launch = block_kind == WCLK_BLOCK_LAUNCHES;
    if (item->is_launch) {
        WCLK_TRY(wclk_columns_take_launch(columns, &item->launch));
        WCLK_TRY(wclk_input_optional_id(input, WCLK_CATALOG_DEVICES, &item->launch.device));
        return wclk_input_id(input, WCLK_CATALOG_KERNELS, item->launch.kernel, &item->launch.kernel);
    }
    WCLK_TRY(wclk_columns_take_batch(columns, &item->batch));
    wclk_timed_span *spans = columns->spans.items;
    for (size_t i = 0, count = item->batch.span_count; i < count; i++)
        WCLK_TRY(wclk_input_id(input, WCLK_CATALOG_SECTIONS, spans[i].section, &spans[i].section));
    WCLK_TRY(wclk_input_optional_id(input, WCLK_CATALOG_DEVICES, &item->batch.track.device));
    WCLK_TRY(wclk_input_optional_id(input, WCLK_CATALOG_KERNELS, &item->batch.track.kernel));
    return wclk_input_optional_id(input, WCLK_CATALOG_ROLES, &item->batch.track.role);
}

static wclk_status open_input(wclk_cursor *cursor, const wclk_input *input) {
    for (size_t i = 0; cursor->input == 0 && i < cursor->recording->inputs.count; i++)
        cursor->total_bytes += cursor->recording->inputs.items[i]->stream_end;
    cursor->is_open = true;
    return wclk_input_reopen(input, input->stream_end, &cursor->file);
}

static wclk_status next_block(wclk_cursor *cursor) {
    wclk_block block;
    wclk_bytes payload;
    wclk_status status = wclk_block_read(&cursor->file, &block, &payload);
    if (status == WCLK_DONE && cursor->file.stop != WCLK_STOP_END)
        return wclk_fail(WCLK_ERR_FORMAT,
                         "the recording is damaged: the block at byte %" PRIu64 " fails its checksum, so its spans "
                         "cannot be read. Copy or record it again.",
                         cursor->file.offset);
    if (cursor->progress)
        cursor->progress->update(cursor->progress->context, cursor->done_bytes + cursor->file.offset,
                                 cursor->total_bytes);
    WCLK_TRY(status);
    cursor->block_kind = block.kind;
    bool has_items = block.kind == WCLK_BLOCK_LAUNCHES || block.kind == WCLK_BLOCK_SPANS;
    return has_items ? wclk_columns_open(&cursor->columns, payload) : WCLK_OK;
}

static wclk_status next_in_input(wclk_cursor *cursor, const wclk_input *input, wclk_item *item) {
    if (!cursor->is_open)
        WCLK_TRY(open_input(cursor, input));
    while (cursor->columns.rows == 0)
        WCLK_TRY(next_block(cursor));
    return wclk_item_take(&cursor->columns, cursor->block_kind, input, item);
}

wclk_status wclk_cursor_start(wclk_cursor *cursor) {
    const wclk_input *first = cursor->recording->inputs.items[0];
    return wclk_input_prefix_error(first, open_input(cursor, first));
}

static void leave_input(wclk_cursor *cursor, const wclk_input *input) {
    wclk_block_reader_close(&cursor->file);
    cursor->is_open = false;
    cursor->done_bytes += input->stream_end;
}

wclk_status wclk_cursor_next(wclk_cursor *cursor, wclk_item *item) {
    for (; cursor->input < cursor->recording->inputs.count; cursor->input++) {
        const wclk_input *input = cursor->recording->inputs.items[cursor->input];
        wclk_status status = next_in_input(cursor, input, item);
        if (status != WCLK_DONE || cursor->is_part)
            return wclk_input_prefix_error(input, status);
        leave_input(cursor, input);
    }
    return WCLK_DONE;
}

static wclk_status split_input(wclk_cursor *cursor, const wclk_input *input, uint64_t least_bytes, wclk_cursor *part) {
    if (!cursor->is_open)
        WCLK_TRY(open_input(cursor, input));
    if (!part->is_part)
        *part = (wclk_cursor){.recording = cursor->recording, .is_open = true, .is_part = true, .file.fd = -1};
    part->input = cursor->input;
    return wclk_block_reader_split(&cursor->file, least_bytes, &part->file);
}

wclk_status wclk_cursor_split(wclk_cursor *cursor, uint64_t least_bytes, wclk_cursor *part) {
    for (; cursor->input < cursor->recording->inputs.count; cursor->input++) {
        const wclk_input *input = cursor->recording->inputs.items[cursor->input];
        wclk_status status = split_input(cursor, input, least_bytes, part);
        if (status != WCLK_DONE)
            return wclk_input_prefix_error(input, status);
        leave_input(cursor, input);
    }
    return WCLK_DONE;
}

void wclk_cursor_close(wclk_cursor *cursor) {
    if (cursor->is_open)
        wclk_block_reader_close(&cursor->file);
    wclk_column_reader_free(&cursor->columns);
}

wclk_status wclk_recording_scan(const wclk_recording *recording, const wclk_sink *sink, const wclk_progress *progress) {
    wclk_cursor cursor = {.recording = recording, .progress = progress};
    wclk_item item = {0};
    wclk_status read = WCLK_OK;
    wclk_status sent = WCLK_OK;
    while (sent == WCLK_OK && (read = wclk_cursor_next(&cursor, &item)) == WCLK_OK) {
        if (!item.is_launch)
            sent = sink->batch(sink->context, &item.batch);
        else if (sink->launch)
            sent = sink->launch(sink->context, &item.launch);
    }
    wclk_cursor_close(&cursor);
    return read == WCLK_OK || read == WCLK_DONE ? sent : read;
}
