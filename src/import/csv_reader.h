/* Finds a CSV's header and delimiter, and gives its rows by the columns that warpclock knows. */
#ifndef WCLK_IMPORT_CSV_READER_H
#define WCLK_IMPORT_CSV_READER_H

#include "import/csv_number.h"
#include "import/observer.h"

#include <stdio.h>

typedef enum wclk_csv_column {
    WCLK_CSV_COLUMN_KERNEL,
    WCLK_CSV_COLUMN_SECTION,
    WCLK_CSV_COLUMN_FILE,
    WCLK_CSV_COLUMN_LINE,
    WCLK_CSV_COLUMN_KIND,
    WCLK_CSV_COLUMN_RANK,
    WCLK_CSV_COLUMN_DEVICE,
    WCLK_CSV_COLUMN_LAUNCH,
    WCLK_CSV_COLUMN_BLOCK,
    WCLK_CSV_COLUMN_WARP,
    WCLK_CSV_COLUMN_SM,
    WCLK_CSV_COLUMN_SLOT,
    WCLK_CSV_COLUMN_ROLE,
    WCLK_CSV_COLUMN_VALUE,
    WCLK_CSV_COLUMN_START,
    WCLK_CSV_COLUMN_END,
    WCLK_CSV_COLUMN_CYCLES,
    WCLK_CSV_COLUMN_START_NS,
    WCLK_CSV_COLUMN_END_NS,
    WCLK_CSV_COLUMN_NS,
    WCLK_CSV_COLUMN_COUNT
} wclk_csv_column;

extern const char *const wclk_csv_column_names[WCLK_CSV_COLUMN_COUNT];

typedef struct wclk_csv_row {
    const char *path;
    uint64_t line; /* where it starts */
    char delimiter;
    size_t columns[WCLK_CSV_COLUMN_COUNT]; /* from 1; 0 if the file has no such column */
    char *cells[WCLK_CSV_COLUMN_COUNT];    /* trimmed; "" if absent */
    size_t lengths[WCLK_CSV_COLUMN_COUNT];
} wclk_csv_row;

typedef wclk_status wclk_csv_row_taker(void *context, const wclk_csv_row *row);

/* Reads `file` once, to its end, so it may be a pipe. Only empty rows and repeats of the header pass unmentioned. */
wclk_status wclk_csv_read_rows(FILE *file, const char *path, const wclk_observer *observer, wclk_csv_row_taker *take,
                               void *context);

typedef struct wclk_csv_citation {
    char text[1024];
} wclk_csv_citation;

/* The cell's file, line, column and text, for the start of a message. */
wclk_csv_citation wclk_csv_cite(const wclk_csv_row *row, wclk_csv_column column);

/* Fails with that and `why`. */
wclk_status wclk_csv_refuse(const wclk_csv_row *row, wclk_csv_column column, const char *why);

#endif
