/* The machine code that one WCLK_KERNEL stands for, and whether two modules hold the same. */
#ifndef WCLK_CORE_KERNEL_CODE_H
#define WCLK_CORE_KERNEL_CODE_H

#include "core/cubin.h"

typedef struct wclk_kernel_code {
    const wclk_cubin *cubin;
    const wclk_cubin_symbol *site;
    /* The kernel that it is in. If it is in a device function, each kernel that holds a copy of that. */
    WCLK_ARRAY(const wclk_cubin_symbol *) kernels;
    uint32_t callees_hash; /* of the module's functions that lie outside its kernels, as under -rdc */
    bool is_anywhere;      /* no instruction names the site, as under -G, so `kernels` has all */
} wclk_kernel_code;

/* Of each WCLK_KERNEL in a cubin, which must outlast them. A zeroed one is empty. */
typedef struct wclk_kernel_codes {
    WCLK_ARRAY(wclk_kernel_code) all;
    wclk_map by_offset; /* of the site in the constant bank */
    uint64_t control_offset;
} wclk_kernel_codes;

/* Free them whatever this returns. */
wclk_status wclk_kernel_codes_read(wclk_kernel_codes *codes, const wclk_cubin *cubin);
void wclk_kernel_codes_free(wclk_kernel_codes *codes);

/* By the site's offset from the control symbol, modulo 65,536. NULL if no WCLK_KERNEL is there. */
const wclk_kernel_code *wclk_kernel_code_at(const wclk_kernel_codes *codes, uint32_t offset);

/* Whether the instructions are equal, but for the places of constants and markers, which each module lays out anew. */
bool wclk_kernel_code_is_same(const wclk_kernel_code *a, const wclk_kernel_code *b);

/* Of the instructions as they are, so code that is the same may still hash differently. */
uint32_t wclk_kernel_code_hash(const wclk_kernel_code *code);

#endif
