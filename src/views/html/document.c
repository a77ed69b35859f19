/* A verb's typed tables, cut to the rows that a page has room for. */
#include "views/html/data.h"

#include <string.h>

static bool is_table(const wclk_cell *cell) {
    return cell->type == WCLK_TYPE_TABLE || cell->type == WCLK_TYPE_WARNINGS;
}

static void put_with_empty_tables(wclk_row *row, const void *document) {
    (void)wclk_row_read(row, document, 0);
    for (wclk_cell *cell = row->cells; cell < row->cells + row->count; cell++)
        if (is_table(cell))
            cell->table.count = 0;
}

static json_t *rows_json(const wclk_table *table, const wclk_page_limit *limit) {
    json_t *rows = json_array();
    const size_t count = wclk_min(table->count - limit->skipped_rows, limit->rows);
    for (size_t i = 0, bytes = 0; i < count && bytes < limit->bytes; i++) {
        json_t *row = wclk_json_row(table, limit->skipped_rows + i);
        bytes += json_dumpb(row, NULL, 0, JSON_COMPACT);
        rows = wclk_json_append(rows, row);
    }
    return rows;
}

json_t *wclk_page_document(const wclk_table *document, const wclk_page_limit *limits) {
    json_t *object = wclk_json_row(&(wclk_table){WCLK_ROWS(put_with_empty_tables, NULL, document, 1)}, 0);
    json_t *lengths = json_object();
    wclk_row row;
    (void)wclk_row_read(&row, document, 0);
    for (const wclk_cell *cell = row.cells; cell < row.cells + row.count; cell++) {
        if (!is_table(cell))
            continue;
        const wclk_page_limit *limit = limits;
        while (limit->table && strcmp(limit->table, cell->key) != 0)
            limit++;
        object = wclk_page_set(object, cell->key, rows_json(&cell->table, limit));
        lengths = wclk_page_set(lengths, cell->key, wclk_json_count(cell->table.count - limit->skipped_rows));
    }
    return wclk_page_set(object, "lengths", lengths);
}
