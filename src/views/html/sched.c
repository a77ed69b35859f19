/* The tables of `warpclock sched` that the page draws. */
#include "views/html/data.h"
#include "views/sched/tables.h"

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
    return *page->sched.refusal.text ? WCLK_OK : status; /* an input that sched refuses still has a report */
}

/* It may lie beyond the launches that the page lists. */
static json_t *costliest_tail_json(const wclk_sched *sched) {
    const wclk_table launches = wclk_sched_rows(sched, WCLK_SCHED_LAUNCHES);
    size_t row = wclk_sched_costliest_tail(sched);
    return row < launches.count ? wclk_json_row(&launches, row) : json_null();
}

json_t *wclk_page_sched(const wclk_page *page) {
    if (*page->sched.refusal.text)
        return json_pack("{so}", "refusal", wclk_json_text(page->sched.refusal.text));
    /* Names can be long, so bytes are limited too. The recording's warnings are already at the top of the page. */
    const wclk_page_limit limits[] = {{"warnings", TABLE_ROWS, TABLE_BYTES, page->sched.recordings_warnings},
                                      {"timeline", TIMELINE_ROWS, SIZE_MAX, 0},
                                      {NULL, TABLE_ROWS, TABLE_BYTES, 0}};
    const wclk_table document = wclk_sched_document(&page->sched);
    return json_pack("{so so}", "tables", wclk_page_document(&document, limits), "costliest_tail",
                     costliest_tail_json(&page->sched));
}
