#include "format/append.h"

#include "format/input.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <unistd.h>

static wclk_status append_block(const wclk_input *input, const wclk_packer *packer) {
    wclk_block_writer file = {open(input->path, O_WRONLY | O_APPEND | O_CLOEXEC), input->salt, input->stream_end};
    const wclk_status status = file.fd < 0 || ftruncate(file.fd, (off_t)file.offset) != 0
                                   ? wclk_fail(WCLK_ERR_IO, "cannot write the recording: %s", strerror(errno))
                                   : wclk_block_write(&file, &packer->block, packer->packed.items);
    const wclk_status closed = wclk_block_writer_close(&file);
    return status != WCLK_OK ? status : closed;
}

wclk_status wclk_append_warning(const wclk_recording *recording, const char *code, const char *message) {
    const wclk_input *input = recording->inputs.items[0];
    if (input->is_finished || wclk_recording_warning(recording, "damaged"))
        return wclk_fail(WCLK_ERR_FORMAT, "%s is finished or damaged, so nothing can be added to it", input->path);
    wclk_buffer body = {0};
    wclk_buffer payload = {0};
    wclk_packer packer = {0};
    wclk_catalog_row_put(&body, WCLK_CATALOG_DIAGNOSTICS, &(wclk_diagnostic){code, message});
    wclk_payload_put_row(&payload, WCLK_CATALOG_DIAGNOSTICS, (uint32_t)input->ids[WCLK_CATALOG_DIAGNOSTICS].count,
                         &body);
    wclk_status status = wclk_pack(&packer, WCLK_BLOCK_CATALOG, &payload, 1);
    if (status == WCLK_OK)
        status = append_block(input, &packer);
    free(body.items);
    free(payload.items);
    wclk_packer_free(&packer);
    return wclk_input_prefix_error(input, status);
}
