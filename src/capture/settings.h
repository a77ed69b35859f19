/* What a user may ask of a recorder, and how `record` hands that to the agent. */
#ifndef WCLK_CAPTURE_SETTINGS_H
#define WCLK_CAPTURE_SETTINGS_H

#include "core/catalog.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

/* Zeroed, it records everything. */
typedef struct wclk_settings {
    uint64_t arena_bytes;
    wclk_capture_filter choice;
    bool histograms_only;
    bool is_live;
    bool all_kernels;
    uint64_t started_host_ns; /* where the wall time begins, on the monotonic clock; 0 for the recorder's opening */
    uint64_t timeout_ns;      /* from then until the process is ended; 0 for never */
} wclk_settings;

#define WCLK_SETTINGS_VARIABLE "WARPCLOCK_SETTINGS"
#define WCLK_KERNELS_VARIABLE "WARPCLOCK_KERNELS"

static inline wclk_status wclk_settings_export(const wclk_settings *settings) {
    const wclk_capture_filter *choice = &settings->choice;
    char numbers[192];
    (void)snprintf(numbers, sizeof numbers, "%" PRIu64 " %" PRIu64 " %" PRIu64 " %u %u %d %d %d %" PRIu64 " %" PRIu64,
                   settings->arena_bytes, choice->skipped_launches, choice->most_launches, choice->one_in,
                   choice->warps, settings->histograms_only, settings->is_live, settings->all_kernels,
                   settings->started_host_ns, settings->timeout_ns);
    if (setenv(WCLK_SETTINGS_VARIABLE, numbers, 1) != 0 ||
        setenv(WCLK_KERNELS_VARIABLE, choice->kernels ? choice->kernels : "", 1) != 0)
        return wclk_out_of_memory();
    return WCLK_OK;
}

static inline wclk_settings wclk_settings_import(void) {
    char *text = getenv(WCLK_SETTINGS_VARIABLE);
    uint64_t numbers[10] = {0};
    for (size_t i = 0; text && i < WCLK_COUNT(numbers); i++)
        numbers[i] = strtoull(text, &text, 10);
    return (wclk_settings){
        numbers[0],
        {getenv(WCLK_KERNELS_VARIABLE), numbers[1], numbers[2], (uint32_t)numbers[3], (uint32_t)numbers[4]},
        numbers[5] != 0,
        numbers[6] != 0,
        numbers[7] != 0,
        numbers[8],
        numbers[9]};
}

#endif
