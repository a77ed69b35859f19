/* One writer for each format. A failed write is left for the caller to find on the stream. */
#ifndef WCLK_TABLE_WRITE_H
#define WCLK_TABLE_WRITE_H

#include "table/figure.h"
#include "table/table.h"

#include <stdio.h>

#define WCLK_OUTPUT_NAMES "text|json|csv|markdown"
enum { WCLK_OUTPUT_TEXT, WCLK_OUTPUT_JSON, WCLK_OUTPUT_CSV, WCLK_OUTPUT_MARKDOWN, WCLK_OUTPUT_FORMATS };

typedef struct wclk_text_style {
    bool colour;
    wclk_time_unit unit;
    int indent;
    int min_width; /* of a column of numbers */
    bool keeps_empty_columns;
} wclk_text_style;

/* These two write one table. */
wclk_status wclk_write_text(FILE *out, const wclk_table *table, const wclk_text_style *style);
wclk_status wclk_write_csv(FILE *out, const wclk_table *table);

/* These two write a verb's whole result. A document is a table of one row, whose cells are totals and tables. */
wclk_status wclk_write_json(FILE *out, const wclk_table *document);
wclk_status wclk_write_markdown(FILE *out, const wclk_table *document, wclk_time_unit unit);

/* For `format`, which is any but text: `main_table` as CSV, or else `document`. */
static inline wclk_status wclk_write_result(FILE *out, int format, wclk_table document, wclk_table main_table,
                                            wclk_time_unit unit) {
    if (format == WCLK_OUTPUT_CSV)
        return wclk_write_csv(out, &main_table);
    return format == WCLK_OUTPUT_JSON ? wclk_write_json(out, &document) : wclk_write_markdown(out, &document, unit);
}

#endif
