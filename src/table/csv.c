#include "table/csv_out.h"
#include "table/flat.h"
#include "table/write.h"

static void write_cell(wclk_csv_writer *csv, const wclk_cell *cell) {
    if (cell->is_null)
        wclk_csv_ready(csv, "");
    else if (cell->type == WCLK_TYPE_WORD)
        wclk_csv_ready(csv, cell->text);
    else if (wclk_type_is_string(cell->type))
        wclk_csv_text(csv, cell->text);
    else
        wclk_csv_real(csv, cell->number);
}

wclk_status wclk_write_csv(FILE *out, const wclk_table *table) {
    wclk_csv_writer csv = {.out = out};
    wclk_flat flat;
    wclk_flat_open(&flat, table, false);
    for (size_t i = 0; i < flat.column_count; i++)
        wclk_csv_ready(&csv, flat.columns[i].name);
    wclk_csv_end_row(&csv);
    while (wclk_flat_next(&flat)) {
        for (size_t i = 0; i < flat.column_count; i++)
            write_cell(&csv, wclk_flat_cell(&flat, i));
        wclk_csv_end_row(&csv);
    }
    return csv.out_of_memory ? wclk_out_of_memory() : WCLK_OK;
}
