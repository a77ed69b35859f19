/* Reads what modules say of their markers, and tells them where to write. Every call needs the context to be current,
 * and one thread at a time may make them. */
#ifndef WCLK_CAPTURE_MODULES_H
#define WCLK_CAPTURE_MODULES_H

#include "capture/copier.h"
#include "core/cubin.h"
#include "ring/kernel_name.h"
#include "ring/sites.h"

#include <pthread.h>

/* One WCLK_KERNEL. */
typedef struct wclk_kernel_switch {
    CUdeviceptr site;                           /* its wclk_kernel_site */
    char mangled_name[WCLK_MANGLED_WORD_BYTES]; /* its function's, without scope or arguments */
    const char *signature;
    uint32_t number;
    uint32_t use;
    bool is_wanted;
} wclk_kernel_switch;

typedef enum wclk_holding { WCLK_MAY_HOLD, WCLK_HOLDS, WCLK_LACKS } wclk_holding;

/* What is known of a module besides its markers. A zeroed one is for a file of the program's, where C++ makes one name
 * mean one kernel. */
typedef struct wclk_module_origin {
    const wclk_cubin *cubin; /* or NULL. Equal ones have one address, and outlast the recorder. */
    /* For one with a cubin: sets a WCLK_KERNEL's build if it can, and may give a better name, which the caller frees.
     */
    wclk_status (*identify)(const wclk_cubin *cubin, wclk_site *site, char **name);
    /* Likewise: whether the function with this symbol has the WCLK_KERNEL at a wclk_site's `offset`. */
    wclk_holding (*holds)(const wclk_cubin *cubin, const char *symbol, uint32_t offset);
    bool may_be_rebuilt; /* a kernel whose code is not known is taken to differ from its namesakes in other modules */
    bool is_rewritten;   /* it is a twin */
} wclk_module_origin;

typedef struct wclk_module {
    CUdeviceptr control;
    wclk_module_origin origin;
    WCLK_ARRAY(wclk_kernel_switch) kernels;
    bool was_searched; /* by wclk_module_has_shared_kernels, which gave: */
    bool has_shared_kernels;
    bool are_kernels_placed; /* by wclk_modules_place_kernels */
} wclk_module;

typedef struct wclk_modules {
    const wclk_copier *copier;
    wclk_sites *sites;
    pthread_mutex_t *sites_lock;
    const char *wanted_kernels;   /* as in wclk_capture_filter; NULL for all */
    uint32_t recorder;            /* unlike any other's in this context */
    WCLK_ARRAY(wclk_module) read; /* by number less one */
    wclk_map by_descriptions;     /* the first of those to have had them */
} wclk_modules;

/* Reads the descriptions of all the module's markers, so that neither an unload nor a fault can lose them. *number is 0
 * if it has none, or is another recorder's. Gives WCLK_DONE for one that has been published before. */
wclk_status wclk_modules_read(wclk_modules *modules, CUdeviceptr control, const wclk_module_origin *origin,
                              uint32_t *number);

/* Gives a module `control`, and turns on those of its wanted kernels whose use has a bit in `uses`. Warps that start
 * from then on follow it. One that has been unloaded is passed over, unless it `is_new`. */
wclk_status wclk_modules_publish(const wclk_modules *modules, uint32_t number, const wclk_module_control *control,
                                 uint32_t uses, bool is_new);

/* Tells the sites of an attached module's WCLK_KERNELs whether they are in device functions, by the names of its
 * __global__ ones. It does nothing with a driver that cannot list those. */
void wclk_modules_place_kernels(wclk_modules *modules, uint32_t number, CUmodule handle);

/* After their kernels have been turned off and have ended: lets another recorder take them. */
void wclk_modules_detach(const wclk_modules *modules);

void wclk_modules_free(wclk_modules *modules);

/* The control symbol of a driver-API module, or 0 if it does not include the header. */
CUdeviceptr wclk_module_control_of(CUmodule module);

bool wclk_module_is_twin(CUmodule module);

/* The WCLK_KERNEL in a function's own body, or NULL. */
const wclk_kernel_switch *wclk_module_kernel_of(const wclk_module *module, CUmodule handle, CUfunction function);

/* Whether some WCLK_KERNEL that is wanted may be in a device function, where any kernel may reach it. */
bool wclk_module_has_shared_kernels(const wclk_module *module, CUmodule handle);

#endif
