#include "table/flat.h"

#include <assert.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { UNLISTED = 1 << 16, LAST };

/* Where `name` stands in a list such as "kernel|count". */
static size_t position_in(const char *list, const char *name) {
    for (const char *at = list; at && *at; at += strspn(at, "|")) {
        size_t length = strcspn(at, "|");
        if (length == strlen(name) && memcmp(at, name, length) == 0)
            return (size_t)(at - list);
        at += length;
    }
    return UNLISTED;
}

static void join(char *into, size_t bytes, const char *separator, const char *word, bool as_suffix) {
    char old[sizeof(((wclk_flat_column *)NULL)->name)];
    (void)snprintf(old, sizeof old, "%s", into);
    if (snprintf(into, bytes, "%s%s%s", as_suffix ? old : word, separator, as_suffix ? word : old) >= (int)bytes)
        abort(); /* the words are our own, and a clipped name could be another column's */
}

static wclk_flat_column column_of(const wclk_cell *cell, const char *order) {
    wclk_flat_column column = {.type = cell->type};
    (void)snprintf(column.name, sizeof column.name, "%s", cell->key);
    (void)snprintf(column.label, sizeof column.label, "%s", cell->label ? cell->label : "");
    for (const wclk_cell *around = cell->parent; around; around = around->parent) {
        join(column.name, sizeof column.name, "_", around->key, around->type == WCLK_TYPE_UNIT);
        if (around->label)
            join(column.label, sizeof column.label, ", ", around->label, true);
    }
    column.order = position_in(order, column.name);
    for (const wclk_cell *around = cell->parent; around && column.order == UNLISTED; around = around->parent)
        column.order = position_in(order, around->key);
    return column;
}

/* Returns the column of that name, which is inserted in order if it is new. */
static wclk_flat_column *find_or_add(wclk_flat *flat, const wclk_flat_column *column) {
    for (size_t i = 0; i < flat->column_count; i++)
        if (strcmp(flat->columns[i].name, column->name) == 0)
            return &flat->columns[i];
    assert(flat->column_count < WCLK_MAX_COLUMNS);
    size_t at = flat->column_count++;
    for (; at > 0 && flat->columns[at - 1].order > column->order; at--)
        flat->columns[at] = flat->columns[at - 1];
    flat->columns[at] = *column;
    return &flat->columns[at];
}

static void add_columns(wclk_flat *flat, const wclk_row *row, bool for_people) {
    for (const wclk_cell *cell = row->cells; cell < row->cells + row->count; cell++) {
        if (row == &flat->outer && (cell->type == WCLK_TYPE_SUBROWS || cell->type == WCLK_TYPE_GROUPS))
            flat->subrows = &cell->table;
        if (cell->type >= WCLK_TYPE_STRUCT || (for_people ? !cell->label : (cell->flags & WCLK_NO_CSV) != 0))
            continue;
        wclk_flat_column column = column_of(cell, for_people ? flat->table->text_order : flat->table->csv_order);
        if (for_people && cell->type == WCLK_TYPE_KERNEL)
            column.order = LAST;
        wclk_flat_column *added = find_or_add(flat, &column);
        *(row == &flat->outer ? &added->outer : &added->inner) = cell;
    }
}

static void rewind_rows(wclk_flat *flat) {
    flat->next_item = 0;
    flat->is_in_subrow = false;
}

void wclk_flat_open(wclk_flat *flat, const wclk_table *table, bool for_people) {
    flat->table = table;
    flat->column_count = 0;
    flat->subrows = NULL;
    rewind_rows(flat);
    (void)wclk_row_read(&flat->outer, table, WCLK_BLANK_ROW);
    add_columns(flat, &flat->outer, for_people);
    if (flat->subrows) {
        (void)wclk_row_read(&flat->inner, flat->subrows, WCLK_BLANK_ROW);
        add_columns(flat, &flat->inner, for_people);
    }
}

static bool read_next(wclk_row *row, const wclk_table *table, size_t *next) {
    while (table && *next < table->count)
        if (wclk_row_read(row, table, (*next)++))
            return true;
    return false;
}

bool wclk_flat_next(wclk_flat *flat) {
    if (flat->is_in_subrow && read_next(&flat->inner, flat->subrows, &flat->next_subrow))
        return true;
    if (!read_next(&flat->outer, flat->table, &flat->next_item))
        return false;
    flat->next_subrow = 0;
    flat->is_in_subrow = read_next(&flat->inner, flat->subrows, &flat->next_subrow);
    return true;
}

const wclk_cell *wclk_flat_cell(const wclk_flat *flat, size_t column) {
    static const wclk_cell null = {.is_null = true};
    const wclk_flat_column *of = &flat->columns[column];
    if (flat->is_in_subrow && of->inner)
        return of->inner;
    return of->outer ? of->outer : &null;
}

bool wclk_cell_is_empty(const wclk_cell *cell) {
    return cell->is_null || (cell->type == WCLK_TYPE_BOOL && cell->number == 0);
}

void wclk_flat_drop_empty_columns(wclk_flat *flat) {
    bool is_used[WCLK_MAX_COLUMNS] = {false};
    while (wclk_flat_next(flat))
        for (size_t i = 0; i < flat->column_count; i++)
            is_used[i] |= !wclk_cell_is_empty(wclk_flat_cell(flat, i));
    size_t kept = 0;
    for (size_t i = 0; i < flat->column_count; i++)
        if (is_used[i])
            flat->columns[kept++] = flat->columns[i];
    flat->column_count = kept;
    rewind_rows(flat);
}

wclk_figure wclk_cell_figure(const wclk_cell *cell, wclk_time_unit unit) {
    wclk_figure figure = {""};
    if (cell->is_null) {
        (void)snprintf(figure.text, sizeof figure.text, "%s", cell->if_null ? cell->if_null : "-");
        return figure;
    }
    switch (cell->type) {
    case WCLK_TYPE_ID:
        return wclk_figure_id(cell->number);
    case WCLK_TYPE_BOOL:
        return cell->number == 0 ? (wclk_figure){"no"} : (wclk_figure){"yes"};
    case WCLK_TYPE_SHARE:
        return wclk_figure_share((double)cell->number);
    case WCLK_TYPE_WHOLE_NS:
    case WCLK_TYPE_NS:
        return wclk_figure_time((double)cell->number, unit);
    case WCLK_TYPE_FINE:
        return wclk_figure_decimal(cell->number, 3);
    default:
        return wclk_figure_decimal(cell->number, cell->type == WCLK_TYPE_REAL ? 2 : 0);
    }
}
