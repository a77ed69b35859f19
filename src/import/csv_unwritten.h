/* Rows of slots that a kernel never wrote, which still hold the zeros that their buffer was cleared to.
 *
 * An end of 0 is never real. A start of 0 is, in a file that counts time from its first span, so it is judged against
 * the rows whose start is not 0. */
#ifndef WCLK_IMPORT_CSV_UNWRITTEN_H
#define WCLK_IMPORT_CSV_UNWRITTEN_H

#include "core/catalog.h"

/* Of spans whose start is not 0, in cycles or in nanoseconds. */
typedef struct wclk_csv_extent {
    uint64_t earliest_start; /* 0 if there are none */
    uint64_t longest;
} wclk_csv_extent;

typedef struct wclk_csv_clock {
    wclk_csv_extent all;
    WCLK_ARRAY(wclk_csv_extent) sections;
    uint64_t longest_from_zero; /* of those that were kept */
    uint32_t longest_section;
    uint64_t longest_line;
} wclk_csv_clock;

/* For one file. A zeroed one has seen no row. */
typedef struct wclk_csv_unwritten {
    wclk_csv_clock cycles;
    wclk_csv_clock ns;
    uint64_t rows; /* set aside */
    uint64_t first_line;
} wclk_csv_unwritten;

void wclk_csv_unwritten_count(wclk_csv_unwritten *unwritten, uint64_t line);

/* Give it each span, as far ahead of judging it as can be. */
wclk_status wclk_csv_unwritten_observe(wclk_csv_unwritten *unwritten, const wclk_timed_span *span);

/* Whether the span looks like a counter's reading, and no start has been seen yet to judge it by. */
bool wclk_csv_unwritten_needs_more(wclk_csv_unwritten *unwritten, const wclk_timed_span *span);

/* Whether the span's start was never written. If so it is counted. */
bool wclk_csv_unwritten_judge(wclk_csv_unwritten *unwritten, const wclk_timed_span *span, bool is_mark, uint64_t line);

/* At the file's end: warns of the rows that were set aside, and of one that was kept and may be as wrong. */
wclk_status wclk_csv_unwritten_warn(const wclk_csv_unwritten *unwritten, wclk_catalog *catalog, const char *path);

/* Leaves it zeroed. */
void wclk_csv_unwritten_free(wclk_csv_unwritten *unwritten);

#endif
