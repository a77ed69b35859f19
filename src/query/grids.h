/* Each launch's grid, to turn a block's linear index back into its blockIdx. A zeroed table is empty. It grows only
 * with the launches whose grid differs from their kernel's first. */
#ifndef WCLK_QUERY_GRIDS_H
#define WCLK_QUERY_GRIDS_H

#include "core/array.h"
#include "core/map.h"
#include "core/span.h"

/* A grid's first two sizes, which are all that the conversion needs. */
typedef struct wclk_grid_shape {
    uint32_t x; /* 0 unless the grid is known to have a second or third dimension */
    uint32_t y;
} wclk_grid_shape;

typedef struct wclk_kernel_grid {
    wclk_grid_shape first;
    bool is_set;
    bool varies;
} wclk_kernel_grid;

typedef struct wclk_grids {
    WCLK_ARRAY(wclk_kernel_grid) kernels;
    WCLK_ARRAY(wclk_grid_shape) others;
    wclk_map other_places; /* by device and launch */
    bool has_dimensions;   /* any grid has more than one */
} wclk_grids;

wclk_status wclk_grids_add(wclk_grids *grids, const wclk_launch *launch);

/* With a `launch` of WCLK_UNKNOWN_64, the shape that all the kernel's launches share. Zeroed if there is none. */
wclk_grid_shape wclk_grids_find(const wclk_grids *grids, uint32_t kernel, uint32_t device, uint64_t launch);

/* False if the block is unknown or the shape is zeroed. */
bool wclk_block_idx(wclk_grid_shape shape, uint64_t block, uint32_t xyz[3]);

void wclk_grids_free(wclk_grids *grids);

#endif
