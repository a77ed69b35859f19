#include "views/sched/json.h"

#include "views/report/json.h"

enum { SCHEMA = 1 };

/* Takes the object, and gives it back unless `failed`. */
static json_t *unless(int failed, json_t *value) {
    if (!failed)
        return value;
    json_decref(value);
    return NULL;
}

static json_t *cell_json(const wclk_sched *sched, wclk_sched_kind kind, double cell) {
    const char *name = wclk_sched_name(sched, kind, cell);
    if (name)
        return wclk_json_text(name);
    bool is_whole = (kind == WCLK_SCHED_ID || kind == WCLK_SCHED_COUNT) && cell >= 0 && cell < 0x1p63;
    return is_whole ? wclk_json_count((uint64_t)cell) : wclk_json_real(cell);
}

json_t *wclk_json_sched_row(const wclk_sched *sched, const wclk_sched_table *table, size_t row) {
    json_t *object = json_object();
    int failed = 0;
    for (size_t i = 0; i < table->schema->column_count; i++) {
        const wclk_sched_column *column = &table->schema->columns[i];
        failed |=
            json_object_set_new(object, column->key, cell_json(sched, column->kind, wclk_sched_cell(table, row, i)));
    }
    return unless(failed, object);
}

static json_t *table_json(const wclk_sched *sched, const wclk_sched_table *table) {
    json_t *array = json_array();
    int failed = 0;
    for (size_t row = 0; row < table->row_count && !failed; row++)
        failed = json_array_append_new(array, wclk_json_sched_row(sched, table, row));
    return unless(failed, array);
}

static json_t *warnings_json(const wclk_catalog *warnings) {
    json_t *array = json_array();
    int failed = 0;
    for (size_t i = 0; i < warnings->diagnostics.count; i++) {
        const wclk_diagnostic *note = &warnings->diagnostics.items[i];
        failed |= json_array_append_new(
            array, json_pack("{so so}", "code", wclk_json_text(note->code), "message", wclk_json_text(note->message)));
    }
    return unless(failed, array);
}

json_t *wclk_json_sched(const wclk_sched *sched) {
    json_t *object =
        json_pack("{si so so sb so}", "schema", SCHEMA, "dropped", wclk_json_count(sched->recording->dropped),
                  "set_aside", wclk_json_count(sched->recording->set_aside), "biased", sched->bias != NULL, "warnings",
                  warnings_json(&sched->warnings));
    int failed = 0;
    for (const wclk_sched_table *table = sched->tables; table < sched->tables + WCLK_SCHED_TABLES; table++)
        if (table->schema)
            failed |= json_object_set_new(object, table->schema->name, table_json(sched, table));
    return unless(failed, object);
}
