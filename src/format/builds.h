/* Where kernels of one name differ in their code, each has a suffix: "tuned #5f3a09c1". Which do depends on all
 * the files that are read together, so a suffix is taken off as a row is read, and put on when all have been. */
#ifndef WCLK_FORMAT_BUILDS_H
#define WCLK_FORMAT_BUILDS_H

#include "core/catalog.h"

wclk_status wclk_take_off_suffix(wclk_catalog *catalog, wclk_kernel *row);
wclk_status wclk_put_on_suffixes(wclk_catalog *catalog);

#endif
