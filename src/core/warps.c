#include "core/warps.h"

#include <stdlib.h>

wclk_status wclk_warps_find(wclk_warps *warps, const wclk_batch *batch, uint32_t *number, bool *is_new) {
    const wclk_track *track = &batch->track;
    /* A CSV may leave out the launch or the block; then the kernel and the SM are what tell warps apart. */
    uint32_t sm = track->block == WCLK_UNKNOWN_32 ? track->sm : 0;
    const uint32_t key[] = {(uint32_t)track->launch,
                            (uint32_t)(track->launch >> 32),
                            track->device,
                            track->kernel,
                            track->block,
                            track->warp,
                            sm};
    *is_new = warps->open.count == 0 || !wclk_map_get(&warps->open, key, sizeof key, number);
    if (*is_new)
        *number = warps->unused.count ? warps->unused.items[--warps->unused.count] : warps->count++;
    if (warps->count > WCLK_MAX_OPEN_WARPS)
        return wclk_fail(WCLK_ERR_LIMIT,
                         "more than %d warps are unfinished at once. Narrow the input with --launch or "
                         "--block.",
                         WCLK_MAX_OPEN_WARPS);
    if (!batch->last)
        return *is_new ? wclk_map_put(&warps->open, key, sizeof key, *number) : WCLK_OK;
    if (!*is_new)
        (void)wclk_map_remove(&warps->open, key, sizeof key);
    return WCLK_PUSH(warps->unused, *number);
}

void wclk_warps_free(wclk_warps *warps) {
    wclk_map_free(&warps->open);
    free(warps->unused.items);
    *warps = (wclk_warps){0};
}
