/* The markers' sites in a cubin. */
#ifndef WCLK_EXPLAIN_MODULE_H
#define WCLK_EXPLAIN_MODULE_H

#include "core/kernel_code.h"

/* Its strings lie in the cubin. */
typedef struct wclk_bank_site {
    uint32_t offset; /* from the control symbol, as a record holds it */
    uint32_t use;    /* a WCLK_SITE_ constant */
    uint32_t line;
    const char *name;
    const char *file;
    const char *label;
} wclk_bank_site;

typedef struct wclk_marked_module {
    WCLK_ARRAY(wclk_bank_site) sites;
    wclk_kernel_codes codes;
} wclk_marked_module;

/* Reads a file as wclk_cubin_open reads memory. */
wclk_status wclk_cubin_load(wclk_cubin **cubin, const char *path);

/* Free it even if this fails. */
wclk_status wclk_marked_module_read(wclk_marked_module *module, const wclk_cubin *cubin);
void wclk_marked_module_free(wclk_marked_module *module);

/* A kernel's index in the ELF file's table of symbols, by which nvdisasm knows it; 0 if it has none. */
uint32_t wclk_function_index(const wclk_cubin *cubin, const wclk_cubin_symbol *kernel);

#endif
