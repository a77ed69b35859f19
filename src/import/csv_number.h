/* Numbers as a CSV's author wrote them: 1234, 1234.0, 1.5e3, "1,234", 12,5.
 *
 * 1.234 may be a fraction or a thousand. Such a number is read the likelier way for its column, and the file is
 * refused at its end unless its other numbers bore that reading out. */
#ifndef WCLK_IMPORT_CSV_NUMBER_H
#define WCLK_IMPORT_CSV_NUMBER_H

#include "core/histogram.h"

#include <stddef.h>

typedef struct wclk_csv_place {
    uint64_t line;
    size_t column; /* both from 1 */
} wclk_csv_place;

/* What a file has shown of its use of one of '.' and ','. */
typedef struct wclk_csv_separator_use {
    bool is_decimal;
    bool is_grouping;
    wclk_csv_place taken_as_decimal; /* the first ambiguous number read each way */
    wclk_csv_place taken_as_grouping;
} wclk_csv_separator_use;

typedef struct wclk_csv_number_style {
    wclk_csv_separator_use point;
    wclk_csv_separator_use comma;
} wclk_csv_number_style;

enum {
    WCLK_CSV_NUMBER_WHOLE = 1,  /* it may have no fraction */
    WCLK_CSV_NUMBER_INSTANT = 2 /* every digit matters, because another will be taken from it */
};

wclk_csv_number_style wclk_csv_number_style_for(char delimiter);

/* Gives the number times 10^(scale + 3), rounded; it is below 2^64 thousands. Returns NULL, or what is wrong with it.
 */
const char *wclk_csv_read_number(wclk_csv_number_style *style, const char *text, int scale, int flags,
                                 wclk_csv_place place, wclk_sum *thousandths);

/* The first number whose reading the file has not borne out, or line 0. */
wclk_csv_place wclk_csv_ambiguous_number(const wclk_csv_number_style *style);

#endif
