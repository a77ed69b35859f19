#include "capture/tables.h"

#include <stdlib.h>

enum { FEWEST_ROWS = 4 };

uint32_t wclk_tables_rows_within(uint64_t bytes) {
    const uint64_t rows = bytes / sizeof(wclk_bin_row);
    return rows < FEWEST_ROWS ? FEWEST_ROWS : rows > WCLK_BIN_MOST_ROWS ? WCLK_BIN_MOST_ROWS : (uint32_t)rows;
}

static wclk_status copy_and_clear(const wclk_copier *copier, CUdeviceptr tables, wclk_bins_image *image) {
    wclk_bins_head *head = image->head = malloc(sizeof *head);
    if (!head)
        return wclk_out_of_memory();
    WCLK_TRY(wclk_copier_read(copier, head, tables, sizeof *head));
    size_t used = 0;
    for (size_t i = 0; i < WCLK_BIN_MOST_ROWS; i++)
        used += head->keys[i] != 0;
    wclk_bin_row *row = image->rows = malloc(used * sizeof *row + 1);
    if (!row)
        return wclk_out_of_memory();
    for (uint32_t i = 0; i < WCLK_BIN_MOST_ROWS; i++) {
        if (head->keys[i] == 0)
            continue;
        WCLK_TRY(wclk_copier_read(copier, row++, tables + wclk_tables_bytes(i), sizeof *row));
        WCLK_TRY(wclk_copier_zero(copier, tables + wclk_tables_bytes(i), sizeof *row));
    }
    return wclk_copier_zero(copier, tables, sizeof *head);
}

wclk_status wclk_tables_take(wclk_pass_state *passes, CUdeviceptr tables) {
    wclk_bins_image image = {0};
    wclk_status status = copy_and_clear(&passes->copier, tables, &image);
    wclk_copier_note_call(&passes->copier, false);
    image.replays = wclk_replays_known(&passes->replays);
    image.launches = passes->replays.binned_launches;
    if (status == WCLK_OK)
        status = wclk_session_add_bins(passes->session, &passes->decoder, &image);
    for (size_t i = 0; i < WCLK_KERNEL_NUMBERS; i++)
        atomic_store_explicit(&passes->replays.binned_launches[i], 0, memory_order_relaxed);
    free(image.head);
    free(image.rows);
    return status;
}
