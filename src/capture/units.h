/* The translation units that have announced themselves, and the recorders that want to hear of them. */
#ifndef WCLK_CAPTURE_UNITS_H
#define WCLK_CAPTURE_UNITS_H

#include "core/status.h"

#include <stdbool.h>

/* Gives the unit's control symbol in the current context, and a cudaError_t. With NULL it gives the last error of the
 * unit's runtime, and leaves it. If *address is not NULL it gives a CUfunction of the unit's module, or NULL. */
typedef int (*wclk_locator)(void **address);

/* <warpclock/device.cuh> calls these from static constructors and destructors. */
WCLK_API void wclk_unit_loaded(wclk_locator locate, const char *file);
WCLK_API void wclk_unit_unloading(wclk_locator locate);

typedef struct wclk_unit {
    wclk_locator locate;
    const char *file;
} wclk_unit;

typedef struct wclk_unit_watcher {
    void (*loaded)(void *context, const wclk_unit *unit);
    void *context;
    struct wclk_unit_watcher *next;
} wclk_unit_watcher;

/* Calls `visit` for every unit, while none can come or go. */
void wclk_units_visit(void (*visit)(void *context, const wclk_unit *unit), void *context);

/* Tells the watcher of every unit there is, and then of each that is loaded, on the thread that loads it. */
void wclk_units_watch(wclk_unit_watcher *watcher);
void wclk_units_unwatch(wclk_unit_watcher *watcher);

#endif
