#include "table/table.h"

#include <assert.h>

bool wclk_row_read(wclk_row *row, const wclk_table *table, size_t index) {
    static const max_align_t blank[WCLK_MAX_ITEM_BYTES / sizeof(max_align_t)];
    assert(table->item_bytes <= sizeof blank);
    row->table = table;
    row->index = index;
    row->is_blank = row->is_null = index == WCLK_BLANK_ROW;
    row->is_skipped = false;
    row->open = NULL;
    row->count = 0;
    const char *items = table->items;
    table->put(row, row->is_blank || !items ? (const char *)blank : items + index * table->item_bytes);
    return !row->is_skipped;
}

static wclk_cell *add_cell(wclk_row *row, const char *key, const char *label, unsigned type, bool is_null) {
    assert(row->count < WCLK_MAX_COLUMNS);
    wclk_cell *cell = &row->cells[row->count++];
    *cell = (wclk_cell){.key = key,
                        .label = label,
                        .type = (wclk_type)(type & WCLK_TYPE_MASK),
                        .flags = (type & ~(unsigned)WCLK_TYPE_MASK) | (row->open ? row->open->flags : 0),
                        .is_null = is_null || row->is_null,
                        .parent = row->open};
    return cell;
}

wclk_cell *wclk_put_number(wclk_row *row, const char *key, const char *label, unsigned type, long double number) {
    wclk_cell *cell = add_cell(row, key, label, type, isnan(number));
    cell->number = number;
    return cell;
}

wclk_cell *wclk_put_text(wclk_row *row, const char *key, const char *label, unsigned type, const char *text) {
    wclk_cell *cell = add_cell(row, key, label, type, !text);
    cell->text = text;
    return cell;
}

void wclk_put_table(wclk_row *row, const char *key, const char *label, unsigned type, const wclk_table *table) {
    add_cell(row, key, label, type, false)->table = *table;
}

void wclk_put_buckets(wclk_row *row, const wclk_histogram *histogram, bool in_ps) {
    wclk_cell *cell = add_cell(row, "buckets", NULL, WCLK_TYPE_BUCKETS, false);
    cell->buckets.histogram = histogram;
    cell->buckets.in_ps = in_ps;
}

static void put_warning(wclk_row *row, const void *item) {
    const wclk_diagnostic *warning = item;
    WCLK_PUT(row, "code", NULL, WCLK_TYPE_TEXT, warning->code);
    WCLK_PUT(row, "message", NULL, WCLK_TYPE_TEXT, warning->message);
}

void wclk_put_warnings(wclk_row *row, const wclk_diagnostic *warnings, size_t count) {
    wclk_put_table(row, "warnings", NULL, WCLK_TYPE_WARNINGS,
                   &(wclk_table){WCLK_ROWS(put_warning, NULL, warnings, count)});
}

void wclk_open_struct(wclk_row *row, const char *key, const char *label, unsigned type, const void *value) {
    row->open = add_cell(row, key, label, type, !value);
    row->is_null = row->open->is_null;
}

void wclk_close_struct(wclk_row *row) {
    row->open = row->open->parent;
    row->is_null = row->open ? row->open->is_null : row->is_blank;
}
