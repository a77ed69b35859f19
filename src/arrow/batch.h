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
    WCLK_ARROW_DICTIONARY /* 32-bit indices of texts */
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
} wclk_arrow_column;

typedef struct wclk_arrow_batch {
    atomic_size_t references;
    void *memory;
    size_t rows; /* for its filler to keep */
    size_t most_rows;
    size_t column_count;
    wclk_arrow_column columns[];
} wclk_arrow_batch;

/* `will_fill` asks for huge pages, which spare most page faults, and would waste memory on a few rows. */
wclk_status wclk_arrow_batch_new(wclk_arrow_batch **batch, const wclk_arrow_field *fields, size_t field_count,
                                 size_t most_rows, bool will_fill);

/* Empties it, for whoever holds the only reference. Its dictionaries stay. */
void wclk_arrow_batch_clear(wclk_arrow_batch *batch);

/* The first adds a reference, and the second takes one away. Both accept NULL. */
wclk_arrow_batch *wclk_arrow_batch_share(wclk_arrow_batch *batch);
void wclk_arrow_batch_drop(wclk_arrow_batch *batch);

/* Rows come in order. NULL is null, and bytes that are not UTF-8 become \xNN. */
wclk_status wclk_arrow_set_text(wclk_arrow_column *column, size_t row, const char *text);

/* These set `count` rows to one number, or to null if it is unknown. The second fails past what int64 holds. */
void wclk_arrow_fill_32(wclk_arrow_column *column, size_t row, size_t count, uint32_t number);
wclk_status wclk_arrow_fill_64(wclk_arrow_column *column, size_t row, size_t count, uint64_t number);

static inline void wclk_arrow_set_null(const wclk_arrow_column *column, size_t row) {
    column->validity[row / 8] &= (uint8_t) ~(1U << row % 8);
}

static inline void wclk_arrow_set_true(const wclk_arrow_column *column, size_t row) {
    ((uint8_t *)column->values)[row / 8] |= (uint8_t)(1U << row % 8);
}

#endif
