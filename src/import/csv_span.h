/* The numbers of a CSV's row. */
#ifndef WCLK_IMPORT_CSV_SPAN_H
#define WCLK_IMPORT_CSV_SPAN_H

#include "core/span.h"
#include "import/csv_reader.h"

/* Fills all but the section. WCLK_DONE if the row is of a slot that was never written, whatever the other rows hold. */
wclk_status wclk_csv_read_span(wclk_csv_number_style *style, const wclk_csv_row *row, wclk_timed_span *span);

/* Fills the launch, block, warp, SM and slot. */
wclk_status wclk_csv_read_track(wclk_csv_number_style *style, const wclk_csv_row *row, wclk_track *track);

/* WCLK_UNKNOWN_32 for an empty cell. */
wclk_status wclk_csv_read_id(wclk_csv_number_style *style, const wclk_csv_row *row, wclk_csv_column column,
                             uint32_t *id);

#endif
