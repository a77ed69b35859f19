/* Shows a block of a grid of two or three dimensions as its blockIdx. */
#ifndef WCLK_VIEWS_REPORT_BLOCK_IDX_H
#define WCLK_VIEWS_REPORT_BLOCK_IDX_H

#include "query/grids.h"
#include "table/figure.h"
#include "table/table.h"

/* " (1, 2, 0)", to follow the block's number; "" where wclk_block_idx gives none. */
wclk_figure wclk_figure_block_idx(wclk_grid_shape shape, uint64_t block);

/* Puts `block_idx`: a struct in JSON, and for people a column if any of `grids` needs it. At most once in a row. */
void wclk_put_block_idx(wclk_row *row, const wclk_grids *grids, wclk_grid_shape shape, uint64_t block);

#endif
