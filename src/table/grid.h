/* Aligned columns for a terminal. Set `colour`, zero the rest, add cells row by row, then print. */
#ifndef WCLK_TABLE_GRID_H
#define WCLK_TABLE_GRID_H

#include "core/array.h"

#include <stdbool.h>
#include <stdio.h>

/* A style is one of the first five. Add WCLK_LEFT to align a cell to the left. */
enum { WCLK_PLAIN, WCLK_BOLD, WCLK_DIM, WCLK_ACCENT, WCLK_ALERT, WCLK_LEFT = 8 };

typedef struct wclk_grid_item {
    char *text; /* NULL ends a row */
    int style;
} wclk_grid_item;

typedef struct wclk_grid {
    bool colour;
    bool out_of_memory;
    WCLK_ARRAY(wclk_grid_item) cells;
} wclk_grid;

/* Users' text may go in as it is. A column that no row fills takes no space. */
void wclk_grid_cell(wclk_grid *grid, int style, const char *format, ...) __attribute__((format(printf, 3, 4)));
void wclk_grid_skip(wclk_grid *grid, int cells);
void wclk_grid_bar(wclk_grid *grid, int style, double columns); /* at most 60; any length above 0 shows */
void wclk_grid_end_row(wclk_grid *grid);

/* Prints and empties the grid. Fails if memory ran out while it was filled. */
wclk_status wclk_grid_print(wclk_grid *grid, FILE *out, int indent);

/* Prints a piece of a line outside any table, as safely as a cell. */
void wclk_print_styled(FILE *out, bool colour, int style, const char *format, ...)
    __attribute__((format(printf, 4, 5)));

#endif
