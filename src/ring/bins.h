/* Turns the tables of kernels built with WCLK_HISTOGRAM into summaries. */
#ifndef WCLK_RING_BINS_H
#define WCLK_RING_BINS_H

#include "core/summary.h"
#include "ring/decoder.h"

#include <warpclock/detail/bins.h>

/* A copy of the tables, taken while no kernel wrote to them. */
typedef struct wclk_bins_image {
    wclk_bins_head *head;
    wclk_bin_row *rows; /* one for each key that is not 0, in their order */
    wclk_replay_hints replays;
    /* By kernel number: the launches, since the last copy, of the functions that hold it. Only with `is_in_graph`. */
    const _Atomic uint64_t *launches;
} wclk_bins_image;

typedef struct wclk_bins_output {
    void *context;
    wclk_status (*section)(void *context, uint32_t device, uint32_t section, const wclk_section_summary *summary);
    wclk_status (*kernel)(void *context, uint32_t device, uint32_t kernel, const wclk_kernel_summary *summary);
    wclk_launch_count *launches;
} wclk_bins_output;

/* Launches cannot be taken apart here, so all are kept if any is wanted. */
wclk_status wclk_decode_bins(wclk_decoder *decoder, const wclk_bins_image *image, const wclk_bins_output *output);

#endif
