/* The markers' sites in a cubin, and the functions that use them. */
#ifndef WCLK_EXPLAIN_MODULE_H
#define WCLK_EXPLAIN_MODULE_H

#include "core/cubin.h"

/* Its strings lie in the cubin. */
typedef struct wclk_bank_site {
    uint32_t offset; /* in the constant bank */
    uint32_t use;    /* a WCLK_SITE_ constant */
    uint32_t line;
    const char *name;
    const char *file;
    const char *label;
} wclk_bank_site;

typedef struct wclk_cubin_function {
    const char *name;
    uint32_t symbol; /* its index in the ELF file */
    wclk_cubin_bytes text;
} wclk_cubin_function;

typedef struct wclk_marked_module {
    uint32_t control_offset;
    WCLK_ARRAY(wclk_bank_site) sites; /* by offset */
    WCLK_ARRAY(wclk_cubin_function) functions;
} wclk_marked_module;

/* Free it even if this fails. */
wclk_status wclk_marked_module_read(wclk_marked_module *module, const wclk_cubin *cubin);
void wclk_marked_module_free(wclk_marked_module *module);

/* Whether the function has the WCLK_KERNEL of this site. */
bool wclk_function_enters(const wclk_cubin_function *function, const wclk_bank_site *site);

/* What a recorder calls that kernel. The caller frees it. NULL if memory ran out. */
char *wclk_marked_module_kernel_name(const wclk_marked_module *module, const wclk_bank_site *site);

#endif
