#include "query/grids.h"

#include <stdlib.h>

static wclk_grid_shape shape_of(const uint32_t grid[3]) {
    for (size_t i = 0; i < 3; i++)
        if (grid[i] == 0 || grid[i] == WCLK_UNKNOWN_32)
            return (wclk_grid_shape){0};
    return grid[1] > 1 || grid[2] > 1 ? (wclk_grid_shape){grid[0], grid[1]} : (wclk_grid_shape){0};
}

wclk_status wclk_grids_add(wclk_grids *grids, const wclk_launch *launch) {
    const wclk_grid_shape shape = shape_of(launch->grid);
    while (grids->kernels.count <= launch->kernel)
        WCLK_TRY(WCLK_PUSH(grids->kernels, (wclk_kernel_grid){0}));
    wclk_kernel_grid *kernel = &grids->kernels.items[launch->kernel];
    if (!kernel->is_set)
        *kernel = (wclk_kernel_grid){.first = shape, .is_set = true};
    grids->has_dimensions |= shape.x != 0;
    if (shape.x == kernel->first.x && shape.y == kernel->first.y)
        return WCLK_OK;
    kernel->varies = true;
    const uint64_t key[] = {launch->device, launch->number};
    WCLK_TRY(WCLK_PUSH(grids->others, shape));
    return wclk_map_put(&grids->other_places, key, sizeof key, (uint32_t)grids->others.count - 1);
}

wclk_grid_shape wclk_grids_find(const wclk_grids *grids, uint32_t kernel, uint32_t device, uint64_t launch) {
    const uint64_t key[] = {device, launch};
    uint32_t place = 0;
    if (kernel >= grids->kernels.count || (launch == WCLK_UNKNOWN_64 && grids->kernels.items[kernel].varies))
        return (wclk_grid_shape){0};
    return wclk_map_get(&grids->other_places, key, sizeof key, &place) ? grids->others.items[place]
                                                                       : grids->kernels.items[kernel].first;
}

bool wclk_block_idx(wclk_grid_shape shape, uint64_t block, uint32_t xyz[3]) {
    if (shape.x == 0 || block >= WCLK_UNKNOWN_32)
        return false;
    xyz[0] = (uint32_t)(block % shape.x);
    xyz[1] = (uint32_t)(block / shape.x % shape.y);
    xyz[2] = (uint32_t)(block / shape.x / shape.y);
    return true;
}

void wclk_grids_free(wclk_grids *grids) {
    free(grids->kernels.items);
    free(grids->others.items);
    wclk_map_free(&grids->other_places);
    *grids = (wclk_grids){0};
}
