#include "table/grid.h"
#include "views/diff/bands.h"
#include "views/diff/print.h"

enum { BAR_COLUMNS = 26 };

static void add_band(wclk_grid *grid, const wclk_diff_bands *bands, size_t index, bool in_cycles) {
    const wclk_band *band = &bands->items[index];
    if (band->after_gap) {
        wclk_grid_cell(grid, WCLK_DIM, "⋮");
        wclk_grid_end_row(grid);
    }
    wclk_grid_cell(grid, WCLK_PLAIN, "%s", wclk_figure_duration(band->low, in_cycles, WCLK_UNIT_TIME).text);
    if (band->high == band->low)
        wclk_grid_skip(grid, 1);
    else
        wclk_grid_cell(grid, WCLK_LEFT, "–  %s", wclk_figure_duration(band->high, in_cycles, WCLK_UNIT_TIME).text);
    for (int side = 0; side < WCLK_SIDES; side++) {
        double share = bands->shares[index][side];
        wclk_grid_cell(grid, WCLK_DIM, "%s", share > 0 ? wclk_figure_share(share).text : "");
        wclk_grid_bar(grid, side == WCLK_AFTER ? WCLK_ACCENT : WCLK_PLAIN, share / bands->largest_share * BAR_COLUMNS);
    }
    wclk_grid_end_row(grid);
}

wclk_status wclk_print_histogram_pair(FILE *out, const wclk_diff *diff, const wclk_diff_row *row, bool colour,
                                      int indent) {
    wclk_diff_bands bands;
    WCLK_TRY(wclk_diff_bands_of(diff, row, &bands));
    wclk_grid grid = {.colour = colour};
    wclk_grid_cell(&grid, WCLK_DIM, "%9s", row->in_cycles ? "cycles" : "time");
    wclk_grid_cell(&grid, WCLK_DIM, "%10s", "");
    for (int side = 0; side < WCLK_SIDES; side++) {
        wclk_grid_cell(&grid, WCLK_DIM, "%6s", wclk_side_names[side]);
        wclk_grid_cell(&grid, WCLK_DIM | WCLK_LEFT, "%-*s", side == WCLK_BEFORE ? BAR_COLUMNS : 0,
                       wclk_figure_quantity(row->sides[side].count, "span").text);
    }
    wclk_grid_end_row(&grid);
    for (size_t i = 0; i < bands.count; i++)
        add_band(&grid, &bands, i, row->in_cycles);
    return wclk_grid_print(&grid, out, indent);
}
