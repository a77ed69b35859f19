/* Zeroed host memory that the GPU can reach. It is ours and only lent to the driver, so it outlasts a fault or a reset.
 */
#ifndef WCLK_RECORDER_PINNED_H
#define WCLK_RECORDER_PINNED_H

#include "recorder/driver.h"

#include <stdbool.h>
#include <sys/mman.h>

typedef struct wclk_pinned {
    void *memory;
    size_t bytes;
} wclk_pinned;

/* With `has_context` it waits for the device. Accepts a zeroed one, and leaves it so. */
static inline void wclk_pinned_free(wclk_pinned *pinned, bool has_context) {
    if (pinned->memory && has_context)
        (void)wclk_cu.cuMemHostUnregister(pinned->memory);
    if (pinned->memory)
        (void)munmap(pinned->memory, pinned->bytes);
    *pinned = (wclk_pinned){0};
}

static inline wclk_status wclk_pinned_new(wclk_pinned *pinned, size_t bytes) {
    void *memory = mmap(NULL, bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (memory == MAP_FAILED)
        return wclk_out_of_memory();
    /* After a fork, a write would move the pages away from under the GPU. */
    (void)madvise(memory, bytes, MADV_DONTFORK);
    (void)madvise(memory, bytes, MADV_HUGEPAGE);
    *pinned = (wclk_pinned){memory, bytes};
    wclk_status status = WCLK_CU(cuMemHostRegister, memory, bytes, CU_MEMHOSTREGISTER_DEVICEMAP);
    if (status != WCLK_OK)
        wclk_pinned_free(pinned, false);
    return status;
}

#endif
