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
    const bool is_wide = type == WCLK_ARROW_INT64 || type == WCLK_ARROW_DOUBLE;
    return round_up((rows + 1) * (is_wide ? sizeof(int64_t) : sizeof(int32_t)), ALIGNMENT_BYTES);
}

static void *allocate(size_t bytes, bool in_huge_pages) {
    const size_t unit = in_huge_pages ? HUGE_PAGE_BYTES : ALIGNMENT_BYTES;
    void *memory = aligned_alloc(unit, round_up(bytes + 1, unit));
    if (memory && in_huge_pages)
        (void)madvise(memory, round_up(bytes + 1, unit), MADV_HUGEPAGE);
    return memory;
}

wclk_status wclk_arrow_batch_new(wclk_arrow_batch **batch, const wclk_arrow_field *fields, size_t field_count,
                                 size_t most_rows, bool will_fill) {
    size_t bytes = 0;
    for (size_t i = 0; i < field_count; i++)
        bytes += bitmap_bytes(most_rows) + value_bytes(fields[i].type, most_rows);
    wclk_arrow_batch *made = calloc(1, sizeof *made + field_count * sizeof *made->columns);
    uint8_t *next = made ? allocate(bytes, will_fill) : NULL;
    if (!next) {
        free(made);
        return wclk_out_of_memory();
    }
    made->references = 1;
    made->memory = next;
    made->most_rows = most_rows;
    made->column_count = field_count;
    for (size_t i = 0; i < field_count; i++) {
        made->columns[i] =
            (wclk_arrow_column){.type = fields[i].type, .validity = next, .values = next + bitmap_bytes(most_rows)};
        next += bitmap_bytes(most_rows) + value_bytes(fields[i].type, most_rows);
    }
    wclk_arrow_batch_clear(made);
    *batch = made;
    return WCLK_OK;
}

void wclk_arrow_batch_clear(wclk_arrow_batch *batch) {
    const size_t bytes = bitmap_bytes(batch->most_rows);
    batch->rows = 0;
    for (wclk_arrow_column *column = batch->columns; column < batch->columns + batch->column_count; column++) {
        column->text.count = 0;
        memset(column->validity, 0xff, bytes);
        memset(column->values, 0, column->type == WCLK_ARROW_BOOL ? bytes : sizeof(int32_t));
    }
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

void wclk_arrow_fill_32(wclk_arrow_column *column, size_t row, size_t count, uint32_t number) {
    uint32_t *values = (uint32_t *)column->values + row;
    if (number == WCLK_UNKNOWN_32) {
        set_nulls(column, row, count);
        number = 0;
    }
    for (size_t i = 0; i < count; i++)
        values[i] = number;
}

wclk_status wclk_arrow_fill_64(wclk_arrow_column *column, size_t row, size_t count, uint64_t number) {
    uint64_t *values = (uint64_t *)column->values + row;
    if (number == WCLK_UNKNOWN_64) {
        set_nulls(column, row, count);
        number = 0;
    }
    if (number > INT64_MAX)
        return wclk_fail(WCLK_ERR_LIMIT,
                         "the input has the number %" PRIu64 ", which a column of int64 cannot hold. `warpclock export "
                         "--format csv` can write it",
                         number);
    for (size_t i = 0; i < count; i++)
        values[i] = number;
    return WCLK_OK;
}
