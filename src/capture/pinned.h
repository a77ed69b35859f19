/* Zeroed host memory that the GPU can reach. It is ours and only lent to the driver, so it outlasts a fault or a reset.
 */
#ifndef WCLK_CAPTURE_PINNED_H
#define WCLK_CAPTURE_PINNED_H

#include "capture/driver.h"
#include "core/parallel.h"

#include <stdbool.h>

typedef struct wclk_pinned {
    void *memory;
    size_t bytes;
    CUdeviceptr address; /* 0 where memory cannot be pinned, as under WSL 2: then only copies reach it */
} wclk_pinned;

wclk_status wclk_pinned_new(wclk_pinned *pinned, size_t bytes);

/* The same, but these threads share the page faults, which the driver would take one by one. They may be NULL. */
wclk_status wclk_pinned_new_on(wclk_thread_pool *threads, wclk_pinned *pinned, size_t bytes);

/* With `has_context` it waits for the device. Accepts a zeroed one, and leaves it so. */
void wclk_pinned_free(wclk_pinned *pinned, bool has_context);

#endif
