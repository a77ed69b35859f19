#include "arrow/table.h"

#include "arrow/export.h"
#include "table/flat.h"

#include <stdlib.h>
#include <string.h>

typedef struct copied_table {
    wclk_arrow_field fields[WCLK_MAX_COLUMNS];
    size_t field_count;
    wclk_arrow_batch *batch; /* NULL once it has been given */
} copied_table;

static wclk_arrow_type arrow_type_of(wclk_type type) {
    if (wclk_type_is_string(type))
        return WCLK_ARROW_TEXT;
    if (type == WCLK_TYPE_BOOL)
        return WCLK_ARROW_BOOL;
    return wclk_type_is_integer(type) ? WCLK_ARROW_INT64 : WCLK_ARROW_DOUBLE;
}

/* Gives the number of rows. A sum can pass what int64 holds, and its column is then of doubles, as it is in JSON. */
static size_t choose_fields(copied_table *copy, wclk_flat *flat) {
    size_t rows = 0;
    copy->field_count = flat->column_count;
    for (size_t i = 0; i < flat->column_count; i++) {
        memcpy(copy->fields[i].name, flat->columns[i].name, sizeof copy->fields[i].name);
        copy->fields[i].type = arrow_type_of(flat->columns[i].type);
    }
    for (; wclk_flat_next(flat); rows++) {
        for (size_t i = 0; i < flat->column_count; i++) {
            const wclk_cell *cell = wclk_flat_cell(flat, i);
            if (copy->fields[i].type == WCLK_ARROW_INT64 && !cell->is_null && fabsl(cell->number) > INT64_MAX)
                copy->fields[i].type = WCLK_ARROW_DOUBLE;
        }
    }
    return rows;
}

static wclk_status copy_cell(wclk_arrow_column *column, size_t row, const wclk_cell *cell) {
    if (column->type == WCLK_ARROW_TEXT)
        return wclk_arrow_set_text(column, row, cell->is_null ? NULL : cell->text);
    const bool is_known = !cell->is_null && isfinite(cell->number);
    const long double number = is_known ? cell->number : 0;
    if (!is_known)
        wclk_arrow_set_null(column, row);
    if (column->type == WCLK_ARROW_INT64)
        ((int64_t *)column->values)[row] = (int64_t)number;
    else if (column->type == WCLK_ARROW_DOUBLE)
        ((double *)column->values)[row] = (double)number;
    else if (number != 0)
        wclk_arrow_set_true(column, row);
    return WCLK_OK;
}

static wclk_status copy_rows(copied_table *copy, wclk_flat *flat, const wclk_table *table) {
    wclk_flat_open(flat, table, false);
    const size_t rows = choose_fields(copy, flat);
    wclk_arrow_batch *batch = NULL;
    WCLK_TRY(
        wclk_arrow_batch_new(&batch, &(wclk_arrow_layout){copy->fields, copy->field_count, .most_rows = rows}, NULL));
    copy->batch = batch;
    for (wclk_flat_open(flat, table, false); wclk_flat_next(flat); batch->rows++)
        for (size_t i = 0; i < batch->column_count; i++)
            WCLK_TRY(copy_cell(&batch->columns[i], batch->rows, wclk_flat_cell(flat, i)));
    return WCLK_OK;
}

static wclk_status give_batch(void *context, wclk_arrow_batch **batch) {
    copied_table *copy = context;
    *batch = copy->batch;
    copy->batch = NULL;
    return *batch ? WCLK_OK : WCLK_DONE;
}

static void close_copy(void *context) {
    wclk_arrow_batch_drop(((copied_table *)context)->batch);
    free(context);
}

wclk_status wclk_arrow_write_table(struct ArrowArrayStream *stream, wclk_table table) {
    wclk_flat flat;
    copied_table *copy = calloc(1, sizeof *copy);
    if (!copy)
        return wclk_out_of_memory();
    const wclk_status status = copy_rows(copy, &flat, &table);
    if (status != WCLK_OK) {
        close_copy(copy);
        return status;
    }
    return wclk_arrow_export(&(wclk_arrow_source){copy->fields, copy->field_count, copy, give_batch, close_copy},
                             stream);
}
