/* Finds a CSV's header and delimiter, and gives its rows by the columns that warpclock knows. */
#ifndef WCLK_IMPORT_CSV_READER_H
#define WCLK_IMPORT_CSV_READER_H

#include "import/csv_number.h"

#include <stdio.h>

typedef enum cli_column {
    CLI_COLUMN_KERNEL,
    CLI_COLUMN_SECTION,
    CLI_COLUMN_FILE,
    CLI_COLUMN_LINE,
    CLI_COLUMN_KIND,
    CLI_COLUMN_RANK,
    CLI_COLUMN_DEVICE,
    CLI_COLUMN_LAUNCH,
    CLI_COLUMN_BLOCK,
    CLI_COLUMN_WARP,
    CLI_COLUMN_SM,
    CLI_COLUMN_SLOT,
    CLI_COLUMN_ROLE,
    CLI_COLUMN_VALUE,
    CLI_COLUMN_START,
    CLI_COLUMN_END,
    CLI_COLUMN_CYCLES,
    CLI_COLUMN_START_NS,
    CLI_COLUMN_END_NS,
    CLI_COLUMN_NS,
    CLI_COLUMN_COUNT
} cli_column;

extern const char *const cli_column_names[CLI_COLUMN_COUNT];

typedef struct cli_csv_row {
    const char *path;
    uint64_t line; /* where it starts */
    char delimiter;
    size_t columns[CLI_COLUMN_COUNT]; /* from 1; 0 if the file has no such column */
    char *cells[CLI_COLUMN_COUNT];    /* trimmed; "" if absent */
    size_t lengths[CLI_COLUMN_COUNT];
} cli_csv_row;

typedef wclk_status cli_row_taker(void *context, const cli_csv_row *row);

/* Reads `file` once, to its end, so it may be a pipe. Only empty rows and repeats of the header pass unmentioned. */
wclk_status cli_csv_read_rows(FILE *file, const char *path, cli_row_taker *take, void *context);

/* Fails with a message that starts with the cell's file, line, column and text. */
wclk_status cli_csv_refuse(const cli_csv_row *row, cli_column column, const char *why);

#endif
