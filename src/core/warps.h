/* Gives each warp whose batches are still coming a small number, to index a consumer's per-warp state.
 * A zeroed table is empty. */
#ifndef WCLK_CORE_WARPS_H
#define WCLK_CORE_WARPS_H

#include "core/array.h"
#include "core/map.h"
#include "core/span.h"

enum { WCLK_MAX_OPEN_WARPS = 1 << 19 };

typedef struct wclk_warps {
    wclk_map open;
    WCLK_ARRAY(uint32_t) unused;
    uint32_t count; /* numbers made so far */
} wclk_warps;

/* Call it once for each batch. Numbers are dense from 0, and one is given again after its warp's last batch, so the
 * caller resets its state whenever *is_new. */
wclk_status wclk_warps_find(wclk_warps *warps, const wclk_batch *batch, uint32_t *number, bool *is_new);

void wclk_warps_free(wclk_warps *warps);

#endif
