#include "capture/pinned.h"

#include "core/order.h"

#include <sys/mman.h>

#ifndef MADV_POPULATE_WRITE
#define MADV_POPULATE_WRITE 23
#endif

enum { HUGE_PAGE_BYTES = 2 << 20 };

static wclk_status populate(void *page) {
    (void)madvise(page, HUGE_PAGE_BYTES, MADV_POPULATE_WRITE); /* Linux 5.14; without it, pinning does the same */
    return WCLK_OK;
}

wclk_status wclk_pinned_new(wclk_pinned *pinned, size_t bytes) {
    return wclk_pinned_new_on(NULL, pinned, bytes);
}

wclk_status wclk_pinned_new_on(wclk_thread_pool *threads, wclk_pinned *pinned, size_t bytes) {
    void *memory = mmap(NULL, bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (memory == MAP_FAILED)
        return wclk_out_of_memory();
    /* After a fork, a write would move the pages away from under the GPU. */
    (void)madvise(memory, bytes, MADV_DONTFORK);
    (void)madvise(memory, bytes, MADV_HUGEPAGE);
    if (threads)
        (void)wclk_thread_pool_run(threads, populate, memory, wclk_min(bytes / HUGE_PAGE_BYTES, WCLK_MOST_THREADS),
                                   HUGE_PAGE_BYTES);
    *pinned = (wclk_pinned){memory, bytes, 0};
    if (wclk_cu.cuMemHostRegister(memory, bytes, CU_MEMHOSTREGISTER_DEVICEMAP | CU_MEMHOSTREGISTER_PORTABLE) ==
        CUDA_SUCCESS)
        (void)wclk_cu.cuMemHostGetDevicePointer(&pinned->address, memory, 0);
    return WCLK_OK;
}

void wclk_pinned_free(wclk_pinned *pinned, bool has_context) {
    if (pinned->memory && has_context)
        (void)wclk_cu.cuMemHostUnregister(pinned->memory);
    if (pinned->memory)
        (void)munmap(pinned->memory, pinned->bytes);
    *pinned = (wclk_pinned){0};
}
