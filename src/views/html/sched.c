/* The tables of `warpclock sched` that the page draws, cut to its room. */
#include "views/html/data.h"
#include "views/sched/tables.h"

#include <string.h>

/* docs/html.md states these. */
enum { STEPS = 200, TIMELINE_ROWS = 8 * 5 * STEPS, TABLE_ROWS = 2048, TABLE_BYTES = 200000, SPANS = 1 << 22 };

wclk_status wclk_page_build_sched(wclk_page *page, const wclk_progress *progress) {
    const unsigned undrawn = 1U << WCLK_SCHED_BLOCKS | 1U << WCLK_SCHED_WARPS | 1U << WCLK_SCHED_SLOTS |
                             1U << WCLK_SCHED_CROWDING | 1U << WCLK_SCHED_OVERLAP;
    page->sched_query = (wclk_sched_query){.filter = page->report->query->filter,
                                           .tables = ((1U << WCLK_SCHED_TABLES) - 1) & ~undrawn,
                                           .timeline_steps = STEPS,
                                           .optional_spans = SPANS};
    wclk_status status = wclk_sched_build(&page->sched, page->report->recording, &page->sched_query, progress);
    if (status != WCLK_ERR_ARGUMENT && status != WCLK_ERR_LIMIT)
        return status;
    /* An input that sched refuses still has a report. */
    page->sched_refusal = strdup(wclk_error_message());
    return page->sched_refusal ? WCLK_OK : wclk_out_of_memory();
}

/* Names can be long, so a number of rows is not yet a size. */
static void fit_rows(json_t *rows) {
    size_t kept = 0;
    for (size_t bytes = 0; kept < json_array_size(rows) && bytes < TABLE_BYTES; kept++)
        bytes += json_dumpb(json_array_get(rows, kept), NULL, 0, JSON_COMPACT);
    while (json_array_size(rows) > kept)
        (void)json_array_remove(rows, json_array_size(rows) - 1);
}

/* It may lie beyond the launches that the page lists. */
static json_t *costliest_tail_json(const wclk_sched *sched) {
    const wclk_table launches = wclk_sched_rows(sched, WCLK_SCHED_LAUNCHES);
    size_t row = wclk_sched_costliest_tail(sched);
    return row < launches.count ? wclk_json_row(&launches, row) : json_null();
}

json_t *wclk_page_sched(const wclk_page *page) {
    if (page->sched_refusal)
        return json_pack("{so}", "refusal", wclk_json_text(page->sched_refusal));
    wclk_sched brief = page->sched;
    /* The recording's warnings already stand at the top of the page. */
    size_t inherited = brief.recording->warnings.count;
    brief.warnings.diagnostics.count = wclk_at_most(brief.warnings.diagnostics.count - inherited, TABLE_ROWS);
    if (inherited)
        brief.warnings.diagnostics.items += inherited;
    for (int id = 0; id < WCLK_SCHED_TABLES; id++)
        brief.tables[id].row_count =
            wclk_at_most(brief.tables[id].row_count, id == WCLK_SCHED_TIMELINE ? TIMELINE_ROWS : TABLE_ROWS);
    const wclk_table document = wclk_sched_document(&brief);
    json_t *tables = wclk_json_row(&document, 0);
    json_t *lengths =
        json_pack("{so}", "warnings", wclk_json_count(page->sched.warnings.diagnostics.count - inherited));
    fit_rows(json_object_get(tables, "warnings"));
    int failed = 0;
    for (int id = 0; id < WCLK_SCHED_TABLES; id++) {
        const wclk_sched_table *table = &page->sched.tables[id];
        if (!table->schema)
            continue;
        failed |= json_object_set_new(lengths, table->schema->name, wclk_json_count(table->row_count));
        if (id != WCLK_SCHED_TIMELINE)
            fit_rows(json_object_get(tables, table->schema->name));
    }
    return json_pack("{so so so}", "tables", tables, "lengths", lengths, "costliest_tail",
                     failed ? NULL : costliest_tail_json(&page->sched));
}
