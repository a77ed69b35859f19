#include "format/input.h"

#include "format/builds.h"

#include <stdlib.h>

/* A kernel may have been compiled differently in each file; the worst case is the one to show. */
static wclk_status add_kernel(wclk_catalog *catalog, wclk_kernel *row, uint32_t *id) {
    WCLK_TRY(wclk_take_off_suffix(catalog, row));
    WCLK_TRY(wclk_catalog_add_kernel(catalog, row, id));
    wclk_kernel *kernel = &catalog->kernels.items[*id];
    /* Adding one wraps an unknown figure to 0, so that any known one beats it. */
    kernel->registers = row->registers + 1 > kernel->registers + 1 ? row->registers : kernel->registers;
    kernel->local_bytes = row->local_bytes + 1 > kernel->local_bytes + 1 ? row->local_bytes : kernel->local_bytes;
    kernel->lost_spans |= row->lost_spans;
    kernel->ambiguous_calls |= row->ambiguous_calls;
    kernel->is_lean |= row->is_lean;
    kernel->exceeds_lean |= row->exceeds_lean;
    kernel->leaves_apart |= row->leaves_apart;
    kernel->is_rewritten |= row->is_rewritten;
    kernel->is_debug |= row->is_debug;
    kernel->has_slow_markers |= row->has_slow_markers;
    if (row->blocks_per_sm - 1 < kernel->blocks_per_sm - 1)
        kernel->blocks_per_sm = row->blocks_per_sm;
    if ((kernel->baseline.ns == 0 && wclk_baseline_is_known(&row->baseline)) ||
        wclk_slowdown(&row->baseline) > wclk_slowdown(&kernel->baseline))
        kernel->baseline = row->baseline;
    return WCLK_OK;
}

static wclk_status add_row(const wclk_input *input, wclk_catalog *catalog, wclk_catalog_table table,
                           wclk_catalog_row *row, uint32_t *id) {
    switch (table) {
    case WCLK_CATALOG_SOURCES:
        return wclk_catalog_add_source(catalog, &row->source, id);
    case WCLK_CATALOG_DEVICES:
        WCLK_TRY(wclk_input_id(input, WCLK_CATALOG_SOURCES, row->device.source, &row->device.source));
        return wclk_catalog_add_device(catalog, &row->device, id);
    case WCLK_CATALOG_KERNELS:
        return add_kernel(catalog, &row->kernel, id);
    case WCLK_CATALOG_SECTIONS:
        WCLK_TRY(wclk_input_id(input, WCLK_CATALOG_KERNELS, row->section.kernel, &row->section.kernel));
        return wclk_catalog_add_section(catalog, &row->section, id);
    case WCLK_CATALOG_ROLES:
        return wclk_catalog_add_role(catalog, row->role, id);
    case WCLK_CATALOG_CLOCK_SYNCS:
        WCLK_TRY(wclk_input_id(input, WCLK_CATALOG_DEVICES, row->clock_sync.device, &row->clock_sync.device));
        return wclk_catalog_add_clock_sync(catalog, &row->clock_sync);
    case WCLK_CATALOG_LISTINGS:
        WCLK_TRY(wclk_input_id(input, WCLK_CATALOG_KERNELS, row->listing_piece.kernel, &row->listing_piece.kernel));
        return wclk_catalog_add_listing_piece(catalog, &row->listing_piece, id);
    default:
        return wclk_catalog_add_diagnostic(catalog, row->diagnostic.code, "%s", row->diagnostic.message);
    }
}

/* A row that comes again brings what has been learned since. Its strings and its references stay. */
static wclk_status update_row(wclk_catalog *catalog, wclk_catalog_table table, wclk_catalog_row *row, uint32_t id) {
    if (table == WCLK_CATALOG_SOURCES) {
        row->source.command = catalog->sources.items[id].command;
        row->source.host = catalog->sources.items[id].host;
        WCLK_TRY(wclk_catalog_intern(catalog, &row->source.capture_filter.kernels));
        catalog->sources.items[id] = row->source;
    } else if (table == WCLK_CATALOG_DEVICES) {
        row->device.source = catalog->devices.items[id].source;
        row->device.name = catalog->devices.items[id].name;
        row->device.uuid = catalog->devices.items[id].uuid;
        catalog->devices.items[id] = row->device;
    } else if (table == WCLK_CATALOG_KERNELS) {
        return add_kernel(catalog, &row->kernel, &id);
    }
    return WCLK_OK;
}

/* Files add up, and a row that comes again takes the place of the one before. */
static wclk_status count_unrecorded(wclk_input *input, wclk_catalog *catalog, uint64_t id, uint64_t calls) {
    if (id == input->unrecorded_calls.count)
        WCLK_TRY(WCLK_PUSH(input->unrecorded_calls, 0));
    catalog->kernels.items[input->ids[WCLK_CATALOG_KERNELS].items[id]].unrecorded_calls +=
        calls - input->unrecorded_calls.items[id];
    input->unrecorded_calls.items[id] = calls;
    return WCLK_OK;
}

static wclk_status merge_row(wclk_input *input, wclk_catalog *catalog, wclk_catalog_table table, uint64_t id,
                             wclk_catalog_row row) {
    if (id < input->ids[table].count)
        return update_row(catalog, table, &row, input->ids[table].items[id]);
    if (id > input->ids[table].count)
        return wclk_malformed("catalog row");
    uint32_t merged = 0;
    WCLK_TRY(add_row(input, catalog, table, &row, &merged));
    /* One file's rows all differ, which also keeps these lists within the catalog's limits. */
    if (id >= wclk_catalog_view_of(catalog, table).count)
        return wclk_malformed("catalog, with a row twice");
    return WCLK_PUSH(input->ids[table], merged);
}

static wclk_status apply_row(wclk_input *input, wclk_catalog *catalog, wclk_catalog_table table, uint64_t id,
                             wclk_bytes body) {
    wclk_catalog_row row;
    WCLK_TRY(wclk_catalog_row_take(body, table, &row));
    if (table != WCLK_CATALOG_KERNELS)
        return merge_row(input, catalog, table, id, row);
    const uint64_t unrecorded_calls = row.kernel.unrecorded_calls;
    row.kernel.unrecorded_calls = 0;
    WCLK_TRY(merge_row(input, catalog, table, id, row));
    return count_unrecorded(input, catalog, id, unrecorded_calls);
}

wclk_status wclk_input_add_catalog(wclk_input *input, wclk_catalog *catalog, wclk_bytes payload) {
    while (payload.at < payload.end) {
        uint64_t table = 0;
        uint64_t id = 0;
        wclk_bytes body;
        WCLK_TRY(wclk_payload_take_row(&payload, &table, &id, &body));
        if (table < WCLK_CATALOG_TABLE_COUNT)
            WCLK_TRY(apply_row(input, catalog, (wclk_catalog_table)table, id, body));
    }
    return WCLK_OK;
}

wclk_status wclk_input_reopen(const wclk_input *input, uint64_t end, wclk_block_reader *file) {
    WCLK_TRY(wclk_block_reader_open(file, input->path));
    if (file->salt != input->salt || file->end < end)
        return wclk_fail(WCLK_ERR_IO, "the file was replaced after it was opened. Open it anew; a recording moves the "
                                      "one before it to FILE.old.");
    file->end = end;
    return WCLK_OK;
}

wclk_status wclk_input_prefix_error(const wclk_input *input, wclk_status status) {
    if (status == WCLK_OK || status == WCLK_DONE)
        return status;
    return wclk_fail(status, "%s: %s", input->path, wclk_error_message());
}

void wclk_input_free(wclk_input *input) {
    for (size_t table = 0; table < WCLK_CATALOG_TABLE_COUNT; table++)
        free(input->ids[table].items);
    free(input->unrecorded_calls.items);
    free(input);
}
