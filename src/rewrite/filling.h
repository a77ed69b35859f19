/* Decides what becomes of each marker of a kernel's source: its placeholders are filled, or its lines become a region,
 * or it is left out. */
#ifndef WCLK_REWRITE_FILLING_H
#define WCLK_REWRITE_FILLING_H

#include "rewrite/regions.h"

#include <stdio.h>

/* Adds their sections, and writes to `notes` a sentence and a NUL for each one that is not filled. */
wclk_status wclk_placeholders_fill(wclk_regions *regions, FILE *notes);

#endif
