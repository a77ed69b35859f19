/* Writes the text of <warpclock/detail/markers.h>, and the symbols by which a recorder knows a module, as the C++
 * macros would have them. */
#ifndef WCLK_REWRITE_PASTE_H
#define WCLK_REWRITE_PASTE_H

#include "rewrite/regions.h"

#include <stdio.h>

enum { WCLK_LEAST_ARCHITECTURE = 75, WCLK_LEAST_PTX_VERSION = 82 };

/* At the top of the module. `own` describes the kernel itself, but its name is `signature`. */
void wclk_paste_symbols(FILE *out, const wclk_regions *regions, const char *signature, const wclk_auto_section *own);

/* At the top of the kernel, and at its end. */
void wclk_paste_entry(FILE *out, const wclk_regions *regions);
void wclk_paste_exit(FILE *out, const wclk_regions *regions);

void wclk_paste_begin(FILE *out, const wclk_regions *regions, uint32_t region);
void wclk_paste_end(FILE *out, const wclk_regions *regions, uint32_t region);

/* In place of the placeholder at this node. Writes nothing for one that is not filled. */
void wclk_paste_placeholder(FILE *out, const wclk_regions *regions, uint32_t node);

#endif
