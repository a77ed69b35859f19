/* Warnings for what a CSV may hold by accident. Each could be meant, so the rows count as they are. */
#ifndef WCLK_IMPORT_CSV_DIAGNOSTICS_H
#define WCLK_IMPORT_CSV_DIAGNOSTICS_H

#include "core/catalog.h"
#include "core/histogram.h"

/* Warns of the first two sections that a reader would take for one: they differ only in letter case or width, in
 * spaces, or by a full stop at the end. */
wclk_status wclk_csv_warn_of_lookalikes(wclk_catalog *catalog);

/* The durations of one file's rows so far. A zeroed one has seen none. */
typedef struct wclk_csv_sums {
    wclk_sum cycles; /* these two leave out the last row */
    wclk_sum ps;
    wclk_timed_span last;
} wclk_csv_sums;

static inline void wclk_csv_sums_add(wclk_csv_sums *sums, const wclk_timed_span *span) {
    sums->cycles += sums->last.cycles == WCLK_UNKNOWN_64 ? 0 : sums->last.cycles;
    sums->ps += sums->last.ps == WCLK_UNKNOWN_64 ? 0 : sums->last.ps;
    sums->last = *span;
}

/* Warns of a last row that is named as a spreadsheet's total and equals the sum of the others. */
wclk_status wclk_csv_warn_of_total(wclk_catalog *catalog, const wclk_csv_sums *sums, const char *path);

#endif
