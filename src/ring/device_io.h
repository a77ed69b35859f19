/* How the decoder reaches a device's memory, and the host memory that it copies through. */
#ifndef WCLK_RING_DEVICE_IO_H
#define WCLK_RING_DEVICE_IO_H

#include "core/array.h"

#include <stdint.h>

/* Rows of device memory. On the host they lie with nothing between them. */
typedef struct wclk_device_rows {
    uint64_t address;
    size_t row_bytes;
    size_t rows;
    size_t pitch_bytes;
} wclk_device_rows;

/* Copies happen in the order in which they were asked for, beside any kernel, and have all ended when `wait` returns.
 */
typedef struct wclk_device_io {
    void *context;
    wclk_status (*read)(void *context, void *to, const wclk_device_rows *from);
    wclk_status (*write)(void *context, uint64_t to, const void *from, size_t bytes);
    wclk_status (*wait)(void *context);
    void *(*allocate)(void *context, size_t bytes); /* memory to copy through; NULL if there is none */
    void (*release)(void *context, void *memory, size_t bytes);
} wclk_device_io;

enum { WCLK_LARGEST_COPY_BYTES = 8 << 20 };

/* Grows to what the largest pass copied. Zeroed but for `io`, it is empty. */
typedef struct wclk_staging {
    wclk_device_io io;
    WCLK_ARRAY(char *) blocks; /* of one size, and no copy lies in two */
    size_t used_bytes;
    wclk_status failure; /* the first since the last wait */
} wclk_staging;

/* These begin a copy of at most WCLK_LARGEST_COPY_BYTES, and leave a failure for the wait. What is read is there after
 * that, and lasts until the staging is reset. */
const void *wclk_staging_read_rows(wclk_staging *staging, wclk_device_rows from);
const void *wclk_staging_read(wclk_staging *staging, uint64_t address, size_t bytes);

/* The largest copy that would leave no memory unused before it. */
size_t wclk_staging_room(const wclk_staging *staging);

/* Of any size. */
void wclk_staging_write(wclk_staging *staging, uint64_t address, const void *from, size_t bytes);

wclk_status wclk_staging_wait(wclk_staging *staging);

/* About what has been copied since the last reset. */
size_t wclk_staging_bytes(const wclk_staging *staging);

/* No copy may be under way. */
void wclk_staging_reset(wclk_staging *staging);
void wclk_staging_free(wclk_staging *staging);

#endif
