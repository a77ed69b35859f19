/* Copies to and from a device, on a stream that waits for no other. Every call needs its context to be current, and one
 * thread at a time may make them. */
#ifndef WCLK_CAPTURE_COPIER_H
#define WCLK_CAPTURE_COPIER_H

#include "capture/driver.h"
#include "core/parallel.h"
#include "ring/device_io.h"

#include <stdatomic.h>
#include <stdbool.h>

typedef struct wclk_copier {
    CUstream stream;                  /* NULL once the context is gone */
    _Atomic uint64_t calling_host_ns; /* since when it has been in a driver call, or 0 */
    wclk_thread_pool *threads;        /* borrowed, to make memory to copy through; may be NULL */
} wclk_copier;

/* Streams of one priority share a few hardware queues, where ours would wait behind the program's. */
wclk_status wclk_create_urgent_stream(CUstream *stream);

wclk_status wclk_copier_open(wclk_copier *copier);
void wclk_copier_close(wclk_copier *copier);

/* The copier must stay where it is. */
wclk_device_io wclk_copier_io(wclk_copier *copier);

/* These end before they return. */
wclk_status wclk_copier_read(const wclk_copier *copier, void *to, CUdeviceptr from, size_t bytes);
wclk_status wclk_copier_write(const wclk_copier *copier, CUdeviceptr to, const void *from, size_t bytes);
wclk_status wclk_copier_zero(const wclk_copier *copier, CUdeviceptr at, size_t bytes);

/* Says that the thread is about to call the driver, or no longer does. */
void wclk_copier_note_call(wclk_copier *copier, bool is_calling);

/* How long the driver has kept it waiting: some calls of other threads shut it out while they wait for the device. Any
 * thread may ask. */
uint64_t wclk_copier_blocked_ns(const wclk_copier *copier);

#endif
