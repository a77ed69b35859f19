/* Attaches modules to an arena. Every call needs the arena's context to be current. */
#ifndef WCLK_RECORDER_MODULES_H
#define WCLK_RECORDER_MODULES_H

#include "recorder/arena.h"

/* Zeroed, it has none and takes every kernel; free(controls.items) ends it. */
typedef struct wclk_modules {
    WCLK_ARRAY(CUdeviceptr) controls; /* the symbols that were set, by module number less one */
    const char *kernels;              /* as in wclk_capture_filter */
} wclk_modules;

/* Reads the descriptions of all the module's markers, so that neither an unload nor a fault can lose them, and then
 * points it at the arena. Attaching it again changes nothing. *module is its number, or 0 if it has no markers. */
wclk_status wclk_modules_attach(wclk_modules *modules, wclk_arena *arena, wclk_sites *sites, CUdeviceptr control,
                                uint32_t *module);

/* Tells every module which warps of a block to record from now on. No kernel should be running. */
wclk_status wclk_modules_set_warps(const wclk_modules *modules, wclk_arena *arena, uint32_t warps);

/* Warps that start from now on record nothing. Passes over modules that have been unloaded. */
void wclk_modules_detach(const wclk_modules *modules, const wclk_arena *arena);

/* The control symbol of a driver-API module, or 0 if it does not include the header. */
CUdeviceptr wclk_module_control_of(CUmodule module);

/* Notes a function's registers and local memory with its WCLK_KERNEL, if it has one of its own. */
void wclk_modules_describe_function(wclk_sites *sites, uint32_t module, CUdeviceptr control, CUfunction function);

#endif
