#include "arrow/batch.h"

#include "table/escape.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

enum { ALIGNMENT_BYTES = 64, HUGE_PAGE_BYTES = 2 << 20 };

static size_t round_up(size_t bytes, size_t unit) {
    return (bytes + unit - 1) / unit * unit;
}

static size_t bitmap_bytes(size_t rows) {
    return round_up(rows / 8 + 1, ALIGNMENT_BYTES);
}

/* With a row to spare, for a text column's last offset. */
static size_t value_bytes(wclk_arrow_type type, size_t rows) {
    if (type == WCLK_ARROW_BOOL)
        return bitmap_bytes(rows);
    return round_up((rows + 1) * wclk_arrow_bytes_of(type), ALIGNMENT_BYTES);
}

/* Huge pages spare most page faults. One that would stay mostly empty is not asked for. */
static void allocate(wclk_arrow_batch *batch, size_t bytes) {
    const size_t huge_bytes = (bytes + HUGE_PAGE_BYTES / 2) / HUGE_PAGE_BYTES * HUGE_PAGE_BYTES;
    const size_t unit = huge_bytes ? HUGE_PAGE_BYTES : ALIGNMENT_BYTES;
    batch->memory_bytes = round_up(bytes + 1, unit);
    batch->memory = aligned_alloc(unit, batch->memory_bytes);
    if (batch->memory && huge_bytes)
        (void)madvise(batch->memory, huge_bytes, MADV_HUGEPAGE);
}

static void find_memory(wclk_arrow_batch *batch, size_t bytes, wclk_arrow_batch *spare) {
    if (!spare || spare->memory_bytes < bytes || spare->memory_bytes / 2 > bytes) {
        allocate(batch, bytes);
        return;
    }
    batch->memory = spare->memory;
    batch->memory_bytes = spare->memory_bytes;
    spare->memory = NULL;
}

static size_t own_bytes(const wclk_arrow_layout *layout, size_t field) {
    if (layout->lenders && layout->lenders[field])
        return 0;
    return bitmap_bytes(layout->most_rows) + value_bytes(layout->fields[field].type, layout->most_rows);
}

static wclk_arrow_column own_column(wclk_arrow_type type, size_t rows, uint8_t *memory) {
    const size_t bytes = bitmap_bytes(rows);
    memset(memory, 0xff, bytes);
    memset(memory + bytes, 0, type == WCLK_ARROW_BOOL ? bytes : sizeof(int32_t));
    return (wclk_arrow_column){.type = type, .validity = memory, .values = memory + bytes};
}

static wclk_arrow_column borrowed_column(wclk_arrow_batch *lender) {
    const wclk_arrow_column *lent = lender->columns;
    return (wclk_arrow_column){lent->type, lent->validity, lent->values, .lender = wclk_arrow_batch_share(lender)};
}

wclk_status wclk_arrow_batch_new(wclk_arrow_batch **batch, const wclk_arrow_layout *layout, wclk_arrow_batch *spare) {
    size_t bytes = 0;
    for (size_t i = 0; i < layout->field_count; i++)
        bytes += own_bytes(layout, i);
    wclk_arrow_batch *made = calloc(1, sizeof *made + layout->field_count * sizeof *made->columns);
    if (made)
        find_memory(made, bytes, spare);
    if (!made || !made->memory) {
        free(made);
        return wclk_out_of_memory();
    }
    made->references = 1;
    made->most_rows = layout->most_rows;
    made->column_count = layout->field_count;
    uint8_t *next = made->memory;
    for (size_t i = 0; i < layout->field_count; next += own_bytes(layout, i++))
        made->columns[i] = layout->lenders && layout->lenders[i]
                               ? borrowed_column(layout->lenders[i])
                               : own_column(layout->fields[i].type, layout->most_rows, next);
    *batch = made;
    return WCLK_OK;
}

wclk_arrow_batch *wclk_arrow_batch_share(wclk_arrow_batch *batch) {
    if (batch)
        batch->references++;
    return batch;
}

void wclk_arrow_batch_drop(wclk_arrow_batch *batch) {
    if (!batch || --batch->references > 0)
        return;
    for (size_t i = 0; i < batch->column_count; i++) {
        free(batch->columns[i].text.items);
        wclk_arrow_batch_drop(batch->columns[i].dictionary);
        wclk_arrow_batch_drop(batch->columns[i].lender);
    }
    free(batch->memory);
    free(batch);
}

static wclk_status append_text(wclk_arrow_column *column, const char *text) {
    const size_t bytes = strlen(text);
    if (column->text.count + bytes > INT32_MAX)
        return wclk_fail(WCLK_ERR_LIMIT, "a column would hold over 2 GiB of names. Choose fewer rows with a filter");
    WCLK_TRY(WCLK_RESERVE(column->text, column->text.count + bytes + 1));
    memcpy(column->text.items + column->text.count, text, bytes + 1);
    column->text.count += bytes;
    return WCLK_OK;
}

wclk_status wclk_arrow_set_text(wclk_arrow_column *column, size_t row, const char *text) {
    wclk_status status = WCLK_OK;
    if (text) {
        char *valid = wclk_escaped(text, WCLK_ESCAPE_INVALID);
        status = valid ? append_text(column, valid) : wclk_out_of_memory();
        free(valid);
    } else {
        wclk_arrow_set_null(column, row);
    }
    ((int32_t *)column->values)[row + 1] = (int32_t)column->text.count;
    return status;
}

static void set_nulls(const wclk_arrow_column *column, size_t row, size_t count) {
    const size_t end = row + count;
    for (; row < end && row % 8 != 0; row++)
        wclk_arrow_set_null(column, row);
    const size_t whole_bytes = (end - row) / 8;
    memset(column->validity + row / 8, 0, whole_bytes);
    for (row += 8 * whole_bytes; row < end; row++)
        wclk_arrow_set_null(column, row);
}

wclk_status wclk_arrow_fill(const wclk_arrow_column *column, size_t row, size_t count, uint64_t number) {
    if (number == WCLK_UNKNOWN_64) {
        set_nulls(column, row, count);
        number = 0;
    }
    if (number > INT64_MAX)
        return wclk_fail(WCLK_ERR_LIMIT,
                         "the input has the number %" PRIu64 ", which a column of int64 cannot hold. `warpclock export "
                         "--format csv` can write it",
                         number);
    const wclk_arrow_column copy = *column; /* which no store can change, so that the loop is vectorised */
    for (size_t i = 0; i < count; i++)
        wclk_arrow_set(&copy, row + i, number);
    return WCLK_OK;
}
