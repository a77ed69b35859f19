#include "table/flat.h"
#include "table/grid.h"
#include "table/write.h"

wclk_status wclk_write_text(FILE *out, const wclk_table *table, const wclk_text_style *style) {
    wclk_flat flat;
    wclk_flat_open(&flat, table, true);
    if (!style->keeps_empty_columns)
        wclk_flat_drop_empty_columns(&flat);
    wclk_grid grid = {.colour = style->colour};
    for (const wclk_flat_column *column = flat.columns; column < flat.columns + flat.column_count; column++)
        if (wclk_type_is_string(column->type))
            wclk_grid_cell(&grid, WCLK_DIM | WCLK_LEFT, "%s", column->label);
        else
            wclk_grid_cell(&grid, WCLK_DIM, "%*s", style->min_width, column->label);
    wclk_grid_end_row(&grid);
    for (size_t row = 0; (!table->shown_rows || row < table->shown_rows) && wclk_flat_next(&flat); row++) {
        for (size_t i = 0; i < flat.column_count; i++) {
            const wclk_cell *cell = wclk_flat_cell(&flat, i);
            bool is_string = wclk_type_is_string(flat.columns[i].type);
            wclk_grid_cell(&grid, (is_string ? WCLK_LEFT : 0) | (cell->flags & WCLK_FAINT ? WCLK_DIM : WCLK_PLAIN),
                           "%s", is_string && !cell->is_null ? cell->text : wclk_cell_figure(cell, style->unit).text);
        }
        wclk_grid_end_row(&grid);
    }
    return wclk_grid_print(&grid, out, style->indent);
}
