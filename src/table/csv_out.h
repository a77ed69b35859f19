/* Writes CSV that spreadsheets and pandas read safely, and that warpclock reads back. Set `out` and zero the rest. */
#ifndef WCLK_TABLE_CSV_OUT_H
#define WCLK_TABLE_CSV_OUT_H

#include "core/histogram.h"

#include <stdio.h>
#include <warpclock/reader.h>

typedef struct cli_csv_writer {
    FILE *out;
    bool in_row;
    bool out_of_memory;
} cli_csv_writer;

/* Users' text: quoted, with controls and invalid UTF-8 as \xNN, and behind an apostrophe if it could be a formula. */
void cli_csv_text(cli_csv_writer *csv, const char *text);

/* Our own words and numbers, which need no quotes. */
void cli_csv_plain(cli_csv_writer *csv, const char *format, ...) __attribute__((format(printf, 2, 3)));
void cli_csv_count(cli_csv_writer *csv, uint64_t count);             /* empty for WCLK_UNKNOWN_64 */
void cli_csv_real(cli_csv_writer *csv, long double number);          /* empty for NaN */
void cli_csv_thousandths(cli_csv_writer *csv, uint64_t thousandths); /* exact; empty for WCLK_UNKNOWN_64 */
void cli_csv_end_row(cli_csv_writer *csv);

/* Cells that another writer has made. */
void cli_csv_ready(cli_csv_writer *csv, const char *cells);

/* A cell without the apostrophe that cli_csv_text put before it. */
const char *cli_csv_unguard(const char *cell);

#endif
