/* The current context's GPU. */
#ifndef WCLK_CAPTURE_DEVICE_H
#define WCLK_CAPTURE_DEVICE_H

#include "capture/driver.h"
#include "core/catalog.h"

typedef struct wclk_device_text {
    char name[256];
    char uuid[48];
} wclk_device_text;

/* All that the driver says of it. The strings are in `text`. */
wclk_status wclk_describe_current_device(wclk_device *device, wclk_device_text *text);

/* Waits for all the context's work, and leaves any capture valid. A kernel's failure is its own. No other thread can
 * copy meanwhile. */
wclk_status wclk_wait_for_device(void);

#endif
