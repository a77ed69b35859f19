/* The PTX that a cubin with line information holds. */
#ifndef WCLK_REWRITE_EMBEDDED_H
#define WCLK_REWRITE_EMBEDDED_H

#include "core/cubin.h"
#include "rewrite/ptx.h"

/* Gives WCLK_DONE if the cubin holds none. *ptx must be zeroed, and is to be freed whatever this returns. */
wclk_status wclk_embedded_ptx_read(wclk_ptx *ptx, wclk_cubin_bytes file);

/* Whether options for ptxas hold --fmad=false, however it is spelt. */
bool wclk_options_forbid_fusing(wclk_cubin_bytes options);

#endif
