/* The __global__ functions that have been launched, and which of them each of the catalog's kernels ran in. A
 * WCLK_KERNEL in a device function does not say that itself. A zeroed table is empty; its session's lock guards it. */
#ifndef WCLK_CAPTURE_FUNCTIONS_H
#define WCLK_CAPTURE_FUNCTIONS_H

#include "capture/driver.h"
#include "ring/sites.h"

/* Zeroed where it is not known. */
typedef struct wclk_block_size {
    uint32_t threads;
    uint32_t shared_bytes; /* dynamic */
} wclk_block_size;

typedef struct wclk_function {
    const char *symbol;
    uint32_t registers; /* 0 if unknown, and so is the next */
    uint32_t local_bytes;
    uint32_t blocks_per_sm; /* 0 if unknown */
    uint32_t device;
    uint32_t module;        /* 0 if it can reach no marker */
    uint32_t number;        /* of a WCLK_KERNEL that it is known to hold, or 0 */
    bool holds_none;        /* for sure, though its module has some in device functions */
    bool is_taken;          /* by some kernel */
    wclk_baseline original; /* of a twin: its original's resources */
} wclk_function;

typedef struct wclk_functions {
    WCLK_ARRAY(wclk_function) launched;
    WCLK_ARRAY(uint32_t) of_kernel; /* an index in `launched`; a higher number if there is none, or several */
    size_t matched_functions;       /* how many there were at the last match */
} wclk_functions;

/* Asks the driver, in the current context. `function` may be a CUkernel. The symbol is the driver's, or "". */
wclk_function wclk_function_describe(CUfunction function, wclk_block_size block);

/* The catalog keeps the symbol. */
wclk_status wclk_functions_add(wclk_functions *functions, wclk_catalog *catalog, wclk_function function);

/* Gives each of the device's kernels the worst figures of the functions that hold it. If none is known to, they are
 * those of the one that it is likeliest to have run in, unless another is as likely. */
wclk_status wclk_functions_match(wclk_functions *functions, const wclk_sites *sites, uint32_t device);

/* NULL if it is not known, or if the kernel ran in several. */
const wclk_function *wclk_function_of_kernel(const wclk_functions *functions, uint32_t kernel);

void wclk_functions_free(wclk_functions *functions);

#endif
