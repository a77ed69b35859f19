/* Rows in Arrow's columnar layout. One thread fills a batch; after that it does not change, and any may share it. */
#ifndef WCLK_ARROW_BATCH_H
#define WCLK_ARROW_BATCH_H

#include "core/array.h"
#include "core/span.h"

#include <stdatomic.h>
#include <warpclock/arrow.h>

typedef enum wclk_arrow_type {
    WCLK_ARROW_BOOL,
    WCLK_ARROW_UINT32,
    WCLK_ARROW_INT64,
    WCLK_ARROW_DOUBLE,
    WCLK_ARROW_TEXT,
    WCLK_ARROW_DICTIONARY,     /* 16-bit indices of texts */
    WCLK_ARROW_LONG_DICTIONARY /* 32-bit ones */
} wclk_arrow_type;

typedef struct wclk_arrow_field {
    char name[64];
    wclk_arrow_type type;
} wclk_arrow_field;

/* Every row starts as valid, and a bool as false. */
typedef struct wclk_arrow_column {
    wclk_arrow_type type;
    uint8_t *validity;
    void *values; /* of a text column, the offsets */
    WCLK_ARRAY(char) text;
    struct wclk_arrow_batch *dictionary; /* one text column; this holds a reference to it */
    struct wclk_arrow_batch *lender;     /* likewise: one column, whose buffers these are; or NULL */
} wclk_arrow_column;

typedef struct wclk_arrow_batch {
    atomic_size_t references;
    void *memory;
    size_t memory_bytes;
    size_t rows; /* for its filler to keep */
    size_t most_rows;
    size_t column_count;
    wclk_arrow_column columns[];
} wclk_arrow_batch;

typedef struct wclk_arrow_layout {
    const wclk_arrow_field *fields;
    size_t field_count;
    size_t most_rows;
    /* NULL, or for each field NULL or a batch of one column with enough rows. That column then takes no memory. */
    wclk_arrow_batch *const *lenders;
} wclk_arrow_layout;

/* `spare` is NULL, or a batch that the caller alone holds and will only drop. Its memory is taken if it fits, since
 * fresh pages can cost more than filling them. */
wclk_status wclk_arrow_batch_new(wclk_arrow_batch **batch, const wclk_arrow_layout *layout, wclk_arrow_batch *spare);

/* The first adds a reference, and the second takes one away. Both accept NULL. */
wclk_arrow_batch *wclk_arrow_batch_share(wclk_arrow_batch *batch);
void wclk_arrow_batch_drop(wclk_arrow_batch *batch);

/* Rows come in order. NULL is null, and bytes that are not UTF-8 become \xNN. */
wclk_status wclk_arrow_set_text(wclk_arrow_column *column, size_t row, const char *text);

/* Sets `count` rows of a column of integers or indices to one number, or to null if that is WCLK_UNKNOWN_64. Fails past
 * what int64 holds. */
wclk_status wclk_arrow_fill(const wclk_arrow_column *column, size_t row, size_t count, uint64_t number);

/* For wclk_arrow_fill: keeps an unknown number unknown. */
static inline uint64_t wclk_arrow_widen(uint32_t number) {
    return number == WCLK_UNKNOWN_32 ? WCLK_UNKNOWN_64 : number;
}

/* Of a row's value; 0 for a bool. */
static inline size_t wclk_arrow_bytes_of(wclk_arrow_type type) {
    if (type == WCLK_ARROW_INT64 || type == WCLK_ARROW_DOUBLE)
        return sizeof(int64_t);
    return type == WCLK_ARROW_BOOL ? 0 : type == WCLK_ARROW_DICTIONARY ? sizeof(int16_t) : sizeof(int32_t);
}

/* Sets one row of a column of integers or indices to a number that it can hold. */
static inline void wclk_arrow_set(const wclk_arrow_column *column, size_t row, uint64_t number) {
    if (column->type == WCLK_ARROW_DICTIONARY)
        ((uint16_t *)column->values)[row] = (uint16_t)number;
    else if (column->type == WCLK_ARROW_INT64)
        ((uint64_t *)column->values)[row] = number;
    else
        ((uint32_t *)column->values)[row] = (uint32_t)number;
}

static inline void wclk_arrow_set_null(const wclk_arrow_column *column, size_t row) {
    column->validity[row / 8] &= (uint8_t) ~(1U << row % 8);
}

static inline void wclk_arrow_set_true(const wclk_arrow_column *column, size_t row) {
    ((uint8_t *)column->values)[row / 8] |= (uint8_t)(1U << row % 8);
}

#endif
