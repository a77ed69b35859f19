/* Block placement and warp scheduling, as tables of numbers for any format to print. docs/sched.md defines them. */
#ifndef WCLK_VIEWS_SCHED_SCHED_H
#define WCLK_VIEWS_SCHED_SCHED_H

#include "core/sync_lines.h"
#include "query/grids.h"
#include "query/scan.h"
#include "table/table.h"
#include "views/sched/refusal.h"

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

/* A cell of WCLK_TYPE_KERNEL holds a kernel's id in the catalog, and one of WCLK_TYPE_TEXT a section's. */
typedef struct wclk_sched_column {
    const char *key;
    const char *label; /* NULL if text and Markdown leave it out */
    wclk_type type;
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
    wclk_grids grids;
    wclk_sync_lines sync_lines;
    const char *bias;      /* why spans or warps are missing, or NULL; warnings say what that does to each measure */
    wclk_catalog warnings; /* its diagnostics: the recording's, then these tables' own */
    size_t recordings_warnings; /* how many are the recording's */
    wclk_refusal refusal;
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

/* The row of `launches` with the costliest tail, or SIZE_MAX if no tail is large enough to point out. */
size_t wclk_sched_costliest_tail(const wclk_sched *sched);

#endif
