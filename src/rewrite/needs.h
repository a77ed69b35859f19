/* What a kernel needs of its module, if it is to run from another. */
#ifndef WCLK_REWRITE_NEEDS_H
#define WCLK_REWRITE_NEEDS_H

#include "rewrite/ptx.h"

typedef struct wclk_needs {
    bool *is_needed; /* for each declaration: the kernel, the functions that it calls, and their variables */
    bool sets_registers;
} wclk_needs;

/* Gives WCLK_DONE if the kernel has markers. Fails with WCLK_ERR_ARGUMENT if it could go wrong in another module. The
 * caller frees is_needed whatever this returns. */
wclk_status wclk_needs_find(wclk_needs *needs, const wclk_ptx *ptx, const wclk_declaration *kernel);

#endif
