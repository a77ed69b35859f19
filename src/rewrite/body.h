/* Writes the bodies of a rewritten module's functions. */
#ifndef WCLK_REWRITE_BODY_H
#define WCLK_REWRITE_BODY_H

#include "rewrite/placement.h"

#include <stdio.h>

/* Followed by the index of a global variable's declaration: the constant that holds its address. */
#define WCLK_ADDRESS_SYMBOL "wclk_address_"

void wclk_body_write_plain(FILE *out, const wclk_ptx *ptx, const wclk_declaration *function);
wclk_status wclk_body_write_marked(FILE *out, const wclk_regions *regions, const wclk_placement *placement);

#endif
