/* The tables that kernels built with WCLK_HISTOGRAM count in. */
#ifndef WCLK_CAPTURE_TABLES_H
#define WCLK_CAPTURE_TABLES_H

#include "capture/pass.h"

uint32_t wclk_tables_rows_within(uint64_t bytes);

static inline size_t wclk_tables_bytes(uint32_t rows) {
    return sizeof(wclk_bins_head) + rows * sizeof(wclk_bin_row);
}

/* Moves the rows in use to the recording, and leaves the tables empty. It is a job for the drain. */
wclk_status wclk_tables_take(wclk_pass_state *passes, CUdeviceptr tables);

#endif
