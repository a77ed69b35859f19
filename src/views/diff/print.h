/* A comparison as text and as Markdown, and the pieces that they share. */
#ifndef WCLK_VIEWS_DIFF_PRINT_H
#define WCLK_VIEWS_DIFF_PRINT_H

#include "table/figure.h"
#include "views/diff/diff.h"

#include <stdio.h>

wclk_status wclk_diff_text(FILE *out, const wclk_diff *diff, bool colour);
wclk_status wclk_diff_markdown(FILE *out, const wclk_diff *diff);

/* One statistic's line. */
typedef struct wclk_diff_cells {
    wclk_figure before;
    wclk_figure after;
    wclk_figure change;   /* +10.2% */
    wclk_figure interval; /* +9.1% to +11.3%, or "-" */
    const char *trend;    /* "slower" or "faster" if the interval leaves out 0, else "" */
    wclk_figure gate;     /* "FAILS 5%", or "" with no gate */
} wclk_diff_cells;

wclk_diff_cells wclk_diff_cells_of(const wclk_diff *diff, const wclk_diff_row *row, size_t measure);

/* "gemm.cu:37", "gemm.cu:37 → 41" if it moved, or "" if that is not known. */
typedef struct wclk_diff_place {
    char text[320];
} wclk_diff_place;

wclk_diff_place wclk_diff_place_of(const wclk_diff_row *row);

/* Why the two were paired, in words. */
const char *wclk_diff_reason_of(const wclk_kernel_pair *pair);

/* The index after the matched rows that are of the same two kernels as rows[first]. */
size_t wclk_diff_pair_end(const wclk_diff *diff, size_t first);

static inline const char *wclk_diff_kernel_title(const char *name) {
    return *name ? name : "(no kernel)";
}

/* Both sides' histograms on one axis, each as shares of its own spans. It holds no user's text. */
wclk_status wclk_print_histogram_pair(FILE *out, const wclk_diff *diff, const wclk_diff_row *row, bool colour,
                                      int indent);

#endif
