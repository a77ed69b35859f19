/* Writes CSV that spreadsheets and pandas read safely, and that warpclock reads back. Set `out` and zero the rest. */
#ifndef WCLK_TABLE_CSV_OUT_H
#define WCLK_TABLE_CSV_OUT_H

#include "core/histogram.h"

#include <stdio.h>
#include <warpclock/reader.h>

typedef struct wclk_csv_writer {
    FILE *out;
    bool in_row;
    bool out_of_memory;
} wclk_csv_writer;

/* Users' text: quoted, with controls and invalid UTF-8 as \xNN, and behind an apostrophe if it could be a formula. */
void wclk_csv_text(wclk_csv_writer *csv, const char *text);

/* Our own words and numbers, which need no quotes. */
void wclk_csv_plain(wclk_csv_writer *csv, const char *format, ...) __attribute__((format(printf, 2, 3)));
void wclk_csv_count(wclk_csv_writer *csv, uint64_t count);             /* empty for WCLK_UNKNOWN_64 */
void wclk_csv_real(wclk_csv_writer *csv, long double number);          /* empty for NaN */
void wclk_csv_thousandths(wclk_csv_writer *csv, uint64_t thousandths); /* exact; empty for WCLK_UNKNOWN_64 */
void wclk_csv_end_row(wclk_csv_writer *csv);

/* Cells that another writer has made. */
void wclk_csv_ready(wclk_csv_writer *csv, const char *cells);

#endif
