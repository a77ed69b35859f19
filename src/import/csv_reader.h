/* Finds a CSV's header and delimiter, and gives its rows by the columns that warpclock knows. */
#ifndef WCLK_IMPORT_CSV_READER_H
#define WCLK_IMPORT_CSV_READER_H

#include "import/csv_header.h"
#include "import/csv_number.h"
#include "import/observer.h"

#include <stdio.h>

typedef struct wclk_csv_row {
    const char *path;
    uint64_t line; /* where it starts */
    char delimiter;
    const wclk_csv_header *header;
    char *cells[WCLK_CSV_COLUMN_COUNT]; /* trimmed; "" if absent */
    size_t lengths[WCLK_CSV_COLUMN_COUNT];
} wclk_csv_row;

typedef wclk_status wclk_csv_row_taker(void *context, const wclk_csv_row *row);

/* Reads `file` once, to its end, so it may be a pipe. Only empty rows, rows of units and repeats of the header pass
 * unmentioned. */
wclk_status wclk_csv_read_rows(FILE *file, const char *path, const wclk_observer *observer, wclk_csv_row_taker *take,
                               void *context);

typedef struct wclk_csv_citation {
    char text[1024];
} wclk_csv_citation;

/* The cell's file, line, column and text, for the start of a message. */
wclk_csv_citation wclk_csv_cite(const wclk_csv_row *row, wclk_csv_column column);

/* Fails with that and `why`. */
wclk_status wclk_csv_refuse(const wclk_csv_row *row, wclk_csv_column column, const char *why);

/* The length of "name (12)" without its number, where `brackets` is "()"; `length` if it ends in none. */
size_t wclk_csv_strip_number(const char *text, size_t length, const char brackets[2]);

#endif
