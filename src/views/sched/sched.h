/* Block placement and warp scheduling, as tables of numbers for any format to print. docs/sched.md defines them. */
#ifndef WCLK_VIEWS_SCHED_SCHED_H
#define WCLK_VIEWS_SCHED_SCHED_H

#include "query/scan.h"

#define WCLK_SCHED_TABLE_NAMES                                                                                         \
    "launches|blocks|warps|occupancy|timeline|fairness|ages|slots|crowding|barriers|arrivals|pairs|overlap"

typedef enum wclk_sched_table_id {
    WCLK_SCHED_LAUNCHES,
    WCLK_SCHED_BLOCKS,
    WCLK_SCHED_WARPS,
    WCLK_SCHED_OCCUPANCY,
    WCLK_SCHED_TIMELINE,
    WCLK_SCHED_FAIRNESS, /* this and the rest need single spans in memory */
    WCLK_SCHED_AGES,
    WCLK_SCHED_SLOTS,
    WCLK_SCHED_CROWDING,
    WCLK_SCHED_BARRIERS,
    WCLK_SCHED_ARRIVALS,
    WCLK_SCHED_PAIRS,
    WCLK_SCHED_OVERLAP,
    WCLK_SCHED_TABLES
} wclk_sched_table_id;

enum {
    WCLK_SCHED_MAX_SMS = 1 << 16,
    WCLK_SCHED_MAX_WARPS = 1 << 22,
    WCLK_SCHED_MAX_SPANS = 1 << 23,
    WCLK_SCHED_MAX_ROWS = 1 << 19, /* of one table */
    WCLK_SCHED_MAX_COLUMNS = 32,
    WCLK_SCHED_TIMELINE_STEPS = 50
};

/* A zeroed one asks for every table but blocks and warps, whose size grows with the grid. */
typedef struct wclk_sched_query {
    wclk_filter filter;
    unsigned tables;     /* a bit for each wclk_sched_table_id */
    wclk_globs barriers; /* none: the usual names */
    wclk_globs overlap;  /* none, or two */
    bool per_sm;
    size_t timeline_steps; /* 0: WCLK_SCHED_TIMELINE_STEPS */
    size_t optional_spans; /* unless 0, the tables that need spans give way to a warning above this many */
} wclk_sched_query;

typedef enum wclk_sched_kind {
    WCLK_SCHED_ID,    /* a whole number that names something */
    WCLK_SCHED_COUNT, /* a whole number */
    WCLK_SCHED_REAL,
    WCLK_SCHED_FINE, /* shown with a third decimal */
    WCLK_SCHED_SHARE,
    WCLK_SCHED_NS,
    WCLK_SCHED_KERNEL, /* these two are a catalog's ids, and are shown by name */
    WCLK_SCHED_SECTION
} wclk_sched_kind;

typedef struct wclk_sched_column {
    const char *key;
    const char *label; /* NULL if text leaves it out */
    wclk_sched_kind kind;
} wclk_sched_column;

typedef struct wclk_sched_schema {
    const char *name;
    const char *title;
    const wclk_sched_column *columns;
    size_t column_count;
} wclk_sched_schema;

typedef struct wclk_sched_table {
    const wclk_sched_schema *schema; /* NULL if it was not worked out */
    WCLK_ARRAY(double) cells;        /* row by row; NaN where a figure is not known */
    size_t row_count;
} wclk_sched_table;

/* It borrows its recording and its query. */
typedef struct wclk_sched {
    const wclk_recording *recording;
    const wclk_sched_query *query;
    wclk_sched_table tables[WCLK_SCHED_TABLES];
    const char *bias;      /* why spans or warps are missing, or NULL; warnings say what that does to each measure */
    wclk_catalog warnings; /* its notes: the recording's warnings, then these tables' own */
} wclk_sched;

/* `progress` may be NULL. Free the result whatever this returns. */
wclk_status wclk_sched_build(wclk_sched *sched, const wclk_recording *recording, const wclk_sched_query *query,
                             const wclk_progress *progress);
void wclk_sched_free(wclk_sched *sched);

static inline double wclk_sched_cell(const wclk_sched_table *table, size_t row, size_t column) {
    return table->cells.items[row * table->schema->column_count + column];
}

/* NaN if the table has no such column. */
double wclk_sched_cell_named(const wclk_sched_table *table, size_t row, const char *key);

/* The row of `launches` whose tail is most worth a remark, or SIZE_MAX if none is. */
size_t wclk_sched_costliest_tail(const wclk_sched *sched);

/* The name in a cell of a kernel or a section; NULL for any other kind. */
const char *wclk_sched_name(const wclk_sched *sched, wclk_sched_kind kind, double cell);

#endif
