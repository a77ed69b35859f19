/* Aligned columns for a terminal. Set `colour`, zero the rest, add cells row by row, then print. */
#ifndef WCLK_TABLE_GRID_H
#define WCLK_TABLE_GRID_H

#include "core/array.h"

#include <stdbool.h>
#include <stdio.h>

/* A cell takes one of the first five, and WCLK_LEFT unless it is set to the right. */
enum { WCLK_PLAIN, WCLK_BOLD, WCLK_DIM, WCLK_ACCENT, WCLK_ALERT, WCLK_LEFT = 8 };

typedef struct wclk_cell {
    char *text; /* NULL ends a row */
    int style;
} wclk_cell;

typedef struct wclk_table {
    bool colour;
    bool out_of_memory;
    WCLK_ARRAY(wclk_cell) cells;
} wclk_table;

/* Users' text may go in as it is. A column that no row fills takes no space. */
void wclk_table_cell(wclk_table *table, int style, const char *format, ...) __attribute__((format(printf, 3, 4)));
void wclk_table_skip(wclk_table *table, int cells);
void wclk_table_end_row(wclk_table *table);

/* Leaves the table empty, and reports any failure since it last was. */
wclk_status wclk_table_print(wclk_table *table, FILE *out, int indent);

/* Prints a piece of a line outside any table, as safely as a cell. */
void wclk_print_styled(FILE *out, bool colour, int style, const char *format, ...)
    __attribute__((format(printf, 4, 5)));

#endif
