#include "views/sched/tables.h"

#include "views/report/block_idx.h"

#include <string.h>

enum { SCHEMA = 1, SUMMARY_ROWS = 20 };

static const char *name_of(const wclk_catalog *catalog, wclk_type type, double id) {
    if (type == WCLK_TYPE_KERNEL)
        return id < (double)catalog->kernels.count ? catalog->kernels.items[(size_t)id].name : "";
    return catalog->sections.items[(size_t)id].name;
}

static uint64_t id_of(double cell) {
    return cell >= 0 && cell < 0x1p64 ? (uint64_t)cell : WCLK_UNKNOWN_64;
}

wclk_grid_shape wclk_sched_grid(const wclk_sched *sched, const wclk_sched_table *table, size_t row) {
    return wclk_grids_find(&sched->grids, (uint32_t)id_of(wclk_sched_cell_named(table, row, "kernel")),
                           (uint32_t)id_of(wclk_sched_cell_named(table, row, "device")),
                           id_of(wclk_sched_cell_named(table, row, "launch")));
}

static void put_cells(wclk_row *row, const void *item) {
    const wclk_sched *sched = row->table->context;
    const wclk_sched_table *table = row->table->parent;
    const wclk_catalog *catalog = &sched->recording->catalog;
    const double *cells = item;
    bool sums_schedulers = table != &sched->tables[WCLK_SCHED_WARPS];
    for (size_t i = 0; i < table->schema->column_count; i++) {
        const wclk_sched_column *column = &table->schema->columns[i];
        bool is_only_device = catalog->devices.count < 2 && strcmp(column->key, "device") == 0;
        const char *label = is_only_device ? NULL : column->label;
        if (wclk_type_is_string(column->type))
            WCLK_PUT(row, column->key, label, column->type, name_of(catalog, column->type, cells[i]));
        else
            WCLK_PUT(row, column->key, label, column->type, cells[i])->if_null =
                sums_schedulers && strcmp(column->key, "scheduler") == 0 ? "whole SM" : NULL;
        if (sched->grids.has_dimensions && strcmp(column->key, "block") == 0)
            wclk_put_block_idx(row, &sched->grids,
                               row->is_blank ? (wclk_grid_shape){0} : wclk_sched_grid(sched, table, row->index),
                               id_of(cells[i]));
    }
    WCLK_PUT(row, "biased", NULL, WCLK_TYPE_BOOL | WCLK_NO_JSON, sched->bias != NULL);
}

wclk_table wclk_sched_rows(const wclk_sched *sched, wclk_sched_table_id id) {
    const wclk_sched_table *table = &sched->tables[id];
    const wclk_sched_query *query = sched->query;
    bool is_whole = query->tables || (query->per_sm && (id == WCLK_SCHED_OCCUPANCY || id == WCLK_SCHED_OVERLAP));
    return (wclk_table){.put = put_cells,
                        .context = sched,
                        .items = table->cells.items,
                        .item_bytes = table->schema->column_count * sizeof(double),
                        .count = table->row_count,
                        .parent = table,
                        .shown_rows = is_whole ? 0 : SUMMARY_ROWS};
}

bool wclk_sched_choose_table(wclk_sched_query *query) {
    if (query->overlap.count)
        query->tables |= 1U << WCLK_SCHED_OVERLAP;
    if (!query->tables)
        query->tables = 1U << (query->barriers.count ? WCLK_SCHED_BARRIERS
                               : query->per_sm       ? WCLK_SCHED_OCCUPANCY
                                                     : WCLK_SCHED_LAUNCHES);
    return (query->tables & (query->tables - 1)) == 0;
}

wclk_table wclk_sched_main_table(const wclk_sched *sched) {
    wclk_sched_table_id id = 0;
    while (!sched->tables[id].schema)
        id++;
    return wclk_sched_rows(sched, id);
}

bool wclk_sched_shows(const wclk_sched *sched, wclk_sched_table_id id) {
    const unsigned details =
        1U << WCLK_SCHED_AGES | 1U << WCLK_SCHED_SLOTS | 1U << WCLK_SCHED_CROWDING | 1U << WCLK_SCHED_ARRIVALS;
    return sched->tables[id].schema && (sched->query->tables || !(details & 1U << id));
}

static void put_document(wclk_row *row, const void *item) {
    (void)item;
    const wclk_sched *sched = row->table->context;
    const wclk_globs *overlap = &sched->query->overlap;
    WCLK_PUT(row, "schema", NULL, WCLK_TYPE_ID, SCHEMA);
    WCLK_PUT(row, "dropped", "Spans dropped", WCLK_TYPE_COUNT, sched->recording->dropped);
    WCLK_PUT(row, "set_aside", "Spans set aside", WCLK_TYPE_COUNT, sched->recording->set_aside);
    WCLK_PUT(row, "biased", "Biased", WCLK_TYPE_BOOL, sched->bias != NULL);
    if (overlap->count) {
        WCLK_PUT(row, "first", "First section of the overlap", WCLK_TYPE_TEXT | WCLK_FOR_PEOPLE, overlap->items[0]);
        WCLK_PUT(row, "second", "Second section", WCLK_TYPE_TEXT | WCLK_FOR_PEOPLE, overlap->items[1]);
    }
    wclk_put_warnings(row, sched->warnings.diagnostics.items, sched->warnings.diagnostics.count);
    for (wclk_sched_table_id id = 0; id < WCLK_SCHED_TABLES; id++) {
        const wclk_sched_schema *schema = sched->tables[id].schema;
        if (!schema)
            continue;
        /* The timeline's first rows are no summary of it. */
        bool is_shown = wclk_sched_shows(sched, id) && (id != WCLK_SCHED_TIMELINE || sched->query->tables);
        const wclk_table rows = wclk_sched_rows(sched, id);
        wclk_put_table(row, schema->name, is_shown ? schema->title : NULL, WCLK_TYPE_TABLE, &rows);
    }
}

wclk_table wclk_sched_document(const wclk_sched *sched) {
    return (wclk_table){.put = put_document, .context = sched, .count = 1};
}
