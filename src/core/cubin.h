/* A cubin: the ELF file that holds a module's machine code. Once made, it does not change, and threads may share it. */
#ifndef WCLK_CORE_CUBIN_H
#define WCLK_CORE_CUBIN_H

#include "core/array.h"
#include "core/map.h"

typedef struct wclk_cubin_bytes {
    const unsigned char *start;
    size_t count;
} wclk_cubin_bytes;

/* A function or a variable that the cubin defines. */
typedef struct wclk_cubin_symbol {
    const char *name;
    uint32_t section;
    uint64_t offset;        /* in its section */
    wclk_cubin_bytes bytes; /* its code, or its first value; empty if the file holds none */
    bool is_function;
    bool is_kernel;
    bool is_weak;
} wclk_cubin_symbol;

typedef struct wclk_cubin {
    wclk_cubin_bytes file;
    WCLK_ARRAY(wclk_cubin_symbol) symbols;
    wclk_map symbol_by_name;
} wclk_cubin;

/* Copies the file. Fails with WCLK_ERR_FORMAT unless it is 64-bit ELF whose tables lie within it. */
wclk_status wclk_cubin_open(wclk_cubin **cubin, wclk_cubin_bytes file);
void wclk_cubin_close(wclk_cubin *cubin);

/* NULL if there is none. */
const wclk_cubin_symbol *wclk_cubin_find(const wclk_cubin *cubin, const char *name);

/* A section's contents by its index or its name. Empty if there is none. */
wclk_cubin_bytes wclk_cubin_section_at(const wclk_cubin *cubin, uint32_t index);
wclk_cubin_bytes wclk_cubin_section(const wclk_cubin *cubin, const char *name);

/* Of the section whose name begins so. Empty unless there is exactly one. */
wclk_cubin_bytes wclk_cubin_sole_section(const wclk_cubin *cubin, const char *beginning);

/* The .text section of the function with this symbol. Without -rdc it also holds what the function calls. */
wclk_cubin_bytes wclk_cubin_text(const wclk_cubin *cubin, const char *function);

/* WCLK_KERNEL declares a static local, whose symbol the C++ ABI makes of "_ZZ", its function's symbol and this. */
#define WCLK_KERNEL_SYMBOL_END "12wclk_kernel_"
bool wclk_is_kernel_site(const wclk_cubin_symbol *symbol);

/* A 32-bit constant that only a twin has. In a lean one it holds the hash of the default one's code, so that the two
 * are one kernel in a recording. */
#define WCLK_TWIN_SYMBOL "wclk_twin"

#endif
