/* What a CSV's columns hold, from their titles: warpclock's own, or those of nsys and nvprof. */
#ifndef WCLK_IMPORT_CSV_HEADER_H
#define WCLK_IMPORT_CSV_HEADER_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

typedef enum wclk_csv_column {
    WCLK_CSV_COLUMN_KERNEL,
    WCLK_CSV_COLUMN_SECTION,
    WCLK_CSV_COLUMN_FILE,
    WCLK_CSV_COLUMN_LINE,
    WCLK_CSV_COLUMN_KIND,
    WCLK_CSV_COLUMN_RANK,
    WCLK_CSV_COLUMN_DEVICE,
    WCLK_CSV_COLUMN_LAUNCH,
    WCLK_CSV_COLUMN_BLOCK,
    WCLK_CSV_COLUMN_WARP,
    WCLK_CSV_COLUMN_SM,
    WCLK_CSV_COLUMN_SLOT,
    WCLK_CSV_COLUMN_ROLE,
    WCLK_CSV_COLUMN_VALUE,
    WCLK_CSV_COLUMN_MIXED,
    WCLK_CSV_COLUMN_START, /* these three are in cycles */
    WCLK_CSV_COLUMN_END,
    WCLK_CSV_COLUMN_CYCLES,
    WCLK_CSV_COLUMN_START_NS, /* and these are the same three in a unit of time */
    WCLK_CSV_COLUMN_END_NS,
    WCLK_CSV_COLUMN_NS,
    WCLK_CSV_COLUMN_COUNT
} wclk_csv_column;

/* A unit of time is the power of ten that makes nanoseconds of it. */
typedef enum wclk_csv_unit {
    WCLK_CSV_NO_UNIT = -2,
    WCLK_CSV_IN_CYCLES = -1,
    WCLK_CSV_IN_NS = 0,
    WCLK_CSV_IN_US = 3,
    WCLK_CSV_IN_MS = 6,
    WCLK_CSV_IN_S = 9
} wclk_csv_unit;

enum { WCLK_CSV_MAX_FIELDS = 1 << 14, WCLK_CSV_TITLE_BYTES = 48 };

typedef struct wclk_csv_title {
    char text[WCLK_CSV_TITLE_BYTES];
} wclk_csv_title;

/* Set field_count to 0, add each field, then resolve it. Fields are numbered from 1 but index arrays from 0. */
typedef struct wclk_csv_header {
    size_t field_count;
    size_t needed_fields;                 /* up to the last known column */
    size_t repeated_field;                /* one that names a column again, or 0 */
    size_t fields[WCLK_CSV_COLUMN_COUNT]; /* 0 if the file has no such column */
    wclk_csv_unit units[WCLK_CSV_COLUMN_COUNT];
    const char *role_prefix; /* "stream " or "thread " where their numbers serve as roles, else "" */
    bool has_duration_title; /* as profilers have, which time a call themselves */
    bool is_nvprof_gpu_trace;
    uint8_t column_of[WCLK_CSV_MAX_FIELDS]; /* WCLK_CSV_COLUMN_COUNT for a field that is not read */
    wclk_csv_title titles[WCLK_CSV_MAX_FIELDS];
    wclk_csv_title keys[WCLK_CSV_MAX_FIELDS]; /* "startus" for "Start (µs)" */
} wclk_csv_header;

void wclk_csv_header_add(wclk_csv_header *header, const char *title, size_t length);

/* Whether the titles give both a name and a duration. */
bool wclk_csv_header_resolve(wclk_csv_header *header);

/* These two take a row's cells by column. */
bool wclk_csv_header_is_repeated(const wclk_csv_header *header, char *const *cells);

/* If the row holds only units, as the one under nvprof's header does, they apply from here on. A dash stands for none,
 * and right under the header the units may all be of columns that are not read. */
bool wclk_csv_header_take_units(wclk_csv_header *header, char *const *cells, bool is_first_row);

/* Of "us", "(µs)" or "usec". */
wclk_csv_unit wclk_csv_unit_named(const char *text);

#endif
