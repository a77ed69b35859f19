/* The rows that catalog and summary blocks are made of: a table's number, an id, and a body with its length. A reader
 * skips the tables that it does not know, and whatever follows the fields that it does. */
#ifndef WCLK_FORMAT_ROWS_H
#define WCLK_FORMAT_ROWS_H

#include "core/catalog.h"
#include "core/coverage.h"
#include "core/summary.h"
#include "format/wire.h"

/* In an order in which a row refers only to earlier tables. */
typedef enum wclk_catalog_table {
    WCLK_CATALOG_SOURCES,
    WCLK_CATALOG_DEVICES,
    WCLK_CATALOG_KERNELS,
    WCLK_CATALOG_SECTIONS,
    WCLK_CATALOG_ROLES,
    WCLK_CATALOG_DIAGNOSTICS,
    WCLK_CATALOG_CLOCK_SYNCS,
    WCLK_CATALOG_LISTINGS,
    WCLK_CATALOG_TABLE_COUNT
} wclk_catalog_table;

/* The tables of a summary block or a bins block. Rows with the same id add up. The binned ones describe spans and
 * launches that the file does not store. */
enum {
    WCLK_SUMMARY_SECTIONS,
    WCLK_SUMMARY_KERNELS,
    WCLK_SUMMARY_BINNED_SECTIONS,
    WCLK_SUMMARY_BINNED_KERNELS,
    WCLK_SUMMARY_TABLE_COUNT
};

typedef union wclk_catalog_row {
    wclk_source source;
    wclk_device device;
    wclk_kernel kernel;
    wclk_section section;
    const char *role;
    wclk_diagnostic diagnostic;
    wclk_clock_sync clock_sync;
    wclk_listing_piece listing_piece;
} wclk_catalog_row;

typedef struct wclk_catalog_view {
    const void *rows;
    size_t count;
    size_t row_bytes;
} wclk_catalog_view;

wclk_catalog_view wclk_catalog_view_of(const wclk_catalog *catalog, wclk_catalog_table table);
size_t wclk_catalog_row_bytes(wclk_catalog_table table);

/* Appends a row to a payload, and empties `body`. */
void wclk_payload_put_row(wclk_buffer *payload, uint32_t table, uint32_t id, wclk_buffer *body);
wclk_status wclk_payload_take_row(wclk_bytes *payload, uint64_t *table, uint64_t *id, wclk_bytes *body);

/* The rest are bodies. A row that is taken has its strings in `body`, and its ids unchecked. */
void wclk_catalog_row_put(wclk_buffer *body, wclk_catalog_table table, const void *row);
wclk_status wclk_catalog_row_take(wclk_bytes body, wclk_catalog_table table, wclk_catalog_row *row);

/* Free an empty `summary` that was given to take, whatever happens. */
void wclk_section_summary_put(wclk_buffer *body, uint32_t device, const wclk_section_summary *summary,
                              const wclk_overlap *overlap);
wclk_status wclk_section_summary_take(wclk_bytes body, uint32_t *device, wclk_section_summary *summary,
                                      wclk_overlap *overlap);

void wclk_kernel_summary_put(wclk_buffer *body, uint32_t device, const wclk_kernel_summary *summary);
wclk_status wclk_kernel_summary_take(wclk_bytes body, uint32_t *device, wclk_kernel_summary *summary);

#endif
