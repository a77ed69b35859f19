#include "format/append.h"

#include "format/input.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <unistd.h>

/* In a finished file the block takes the place of the end block, which then follows it. If the block does not fit on
 * the disk, the file is left as it was. */
static wclk_status append_block(const wclk_input *input, const wclk_packer *packer) {
    const uint64_t place = input->is_finished ? input->summaries_end - WCLK_BLOCK_HEADER_BYTES : input->stream_end;
    const wclk_block end = {.kind = WCLK_BLOCK_END, .flags = WCLK_BLOCK_REQUIRED, .link = input->summaries_start};
    wclk_block_writer file = {open(input->path, O_WRONLY | O_APPEND | O_CLOEXEC), input->salt, place};
    wclk_status status = file.fd < 0 || ftruncate(file.fd, (off_t)place) != 0
                             ? wclk_fail(WCLK_ERR_IO, "cannot write the recording: %s", strerror(errno))
                             : wclk_block_write(&file, &packer->block, packer->packed.items);
    if (status == WCLK_OK && input->is_finished)
        status = wclk_block_write(&file, &end, NULL);
    file.offset = place;
    if (status != WCLK_OK && ftruncate(file.fd, (off_t)place) == 0 && input->is_finished)
        (void)wclk_block_write(&file, &end, NULL);
    const wclk_status closed = wclk_block_writer_close(&file);
    return status != WCLK_OK ? status : closed;
}

static wclk_status append_rows(const wclk_recording *recording, wclk_catalog_table table, wclk_catalog_view rows) {
    const wclk_input *input = recording->inputs.items[0];
    if (wclk_recording_warning(recording, "damaged"))
        return wclk_fail(WCLK_ERR_FORMAT, "%s is damaged, so nothing can be added to it", input->path);
    wclk_buffer body = {0};
    wclk_buffer payload = {0};
    wclk_packer packer = {0};
    for (size_t i = 0; i < rows.count; i++) {
        wclk_catalog_row_put(&body, table, (const char *)rows.rows + i * rows.row_bytes);
        wclk_payload_put_row(&payload, table, (uint32_t)(input->ids[table].count + i), &body);
    }
    wclk_status status = wclk_pack(&packer, WCLK_BLOCK_CATALOG, &payload, 1);
    if (status == WCLK_OK)
        status = append_block(input, &packer);
    free(body.items);
    free(payload.items);
    wclk_packer_free(&packer);
    return wclk_input_prefix_error(input, status);
}

wclk_status wclk_append_warning(const wclk_recording *recording, const char *code, const char *message) {
    const wclk_diagnostic warning = {code, message};
    return append_rows(recording, WCLK_CATALOG_DIAGNOSTICS, (wclk_catalog_view){&warning, 1, sizeof warning});
}

wclk_status wclk_append_listings(const wclk_recording *recording) {
    const size_t stored = recording->inputs.items[0]->ids[WCLK_CATALOG_LISTINGS].count;
    const wclk_catalog *catalog = &recording->catalog;
    if (catalog->listings.count == stored)
        return WCLK_OK;
    return append_rows(recording, WCLK_CATALOG_LISTINGS,
                       (wclk_catalog_view){catalog->listings.items + stored, catalog->listings.count - stored,
                                           sizeof *catalog->listings.items});
}
