#include "views/report/block_idx.h"

#include <stdio.h>

wclk_figure wclk_figure_block_idx(wclk_grid_shape shape, uint64_t block) {
    wclk_figure figure = {""};
    uint32_t xyz[3];
    if (wclk_block_idx(shape, block, xyz))
        (void)snprintf(figure.text, sizeof figure.text, " (%u, %u, %u)", xyz[0], xyz[1], xyz[2]);
    return figure;
}

void wclk_put_block_idx(wclk_row *row, const wclk_grids *grids, wclk_grid_shape shape, uint64_t block) {
    /* A cell borrows its text, and a writer has done with one row before it asks for the next. */
    static _Thread_local wclk_figure shown;
    uint32_t xyz[3] = {0};
    bool is_known = wclk_block_idx(shape, block, xyz);
    if (!grids->has_dimensions)
        return;
    shown = wclk_figure_block_idx(shape, block);
    WCLK_PUT(row, "block_idx", "(x, y, z)", WCLK_TYPE_WORD | WCLK_FOR_PEOPLE, is_known ? shown.text + 1 : NULL);
    wclk_open_struct(row, "block_idx", NULL, WCLK_TYPE_STRUCT | WCLK_NO_CSV, is_known ? xyz : NULL);
    WCLK_PUT(row, "x", NULL, WCLK_TYPE_ID, xyz[0]);
    WCLK_PUT(row, "y", NULL, WCLK_TYPE_ID, xyz[1]);
    WCLK_PUT(row, "z", NULL, WCLK_TYPE_ID, xyz[2]);
    wclk_close_struct(row);
}
