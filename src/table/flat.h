/* Reads a table as plain rows and columns, for CSV, text, Markdown and any columnar format.
 *
 * A struct's members become columns. An item with subrows gives one row for each, in which a subrow's cell replaces
 * the item's cell of the same name. An item with none gives one row. Other lists are left out. */
#ifndef WCLK_TABLE_FLAT_H
#define WCLK_TABLE_FLAT_H

#include "table/figure.h"
#include "table/table.h"

typedef struct wclk_flat_column {
    char name[64];
    char label[64];
    wclk_type type;
    const wclk_cell *outer; /* either may be NULL */
    const wclk_cell *inner;
    size_t order;
} wclk_flat_column;

/* It owns no memory. Do not copy it. */
typedef struct wclk_flat {
    const wclk_table *table;
    size_t column_count;
    wclk_flat_column columns[WCLK_MAX_COLUMNS];
    const wclk_table *subrows; /* in `outer`, or NULL */
    size_t next_item;
    size_t next_subrow;
    bool is_in_subrow;
    wclk_row outer;
    wclk_row inner;
} wclk_flat;

/* Opens before the first row. Programs get the CSV's columns; people get those that have a label. */
void wclk_flat_open(wclk_flat *flat, const wclk_table *table, bool for_people);

/* Drops the columns in which every cell is null or false. It reads the table, and rewinds it. */
void wclk_flat_drop_empty_columns(wclk_flat *flat);

/* Steps to the next row. False after the last. */
bool wclk_flat_next(wclk_flat *flat);

/* Valid until the next step. */
const wclk_cell *wclk_flat_cell(const wclk_flat *flat, size_t column);

/* Whether a cell is null or false. */
bool wclk_cell_is_empty(const wclk_cell *cell);

/* Any cell but a string that is not null, as people read it. */
wclk_figure wclk_cell_figure(const wclk_cell *cell, wclk_time_unit unit);

#endif
