#include "format/capture_filter.h"
#include "views/sched/measures.h"

#include <assert.h>
#include <stdio.h>
#include <string.h>

#define BIT(id) (1U << (id))
#define BITS(first, last) (BIT((last) + 1) - BIT(first))

enum { SPAN_TABLES = BITS(WCLK_SCHED_FAIRNESS, WCLK_SCHED_OVERLAP) };

static const wclk_sched_schema *const schemas[WCLK_SCHED_TABLES] = {
    &wclk_launches_schema, &wclk_blocks_schema, &wclk_warps_schema,  &wclk_occupancy_schema, &wclk_timeline_schema,
    &wclk_fairness_schema, &wclk_ages_schema,   &wclk_slots_schema,  &wclk_crowding_schema,  &wclk_barriers_schema,
    &wclk_arrivals_schema, &wclk_pairs_schema,  &wclk_overlap_schema};

static const struct {
    unsigned tables;
    wclk_status (*measure)(wclk_sched *sched, const wclk_layout *layout);
} measures[] = {{BITS(WCLK_SCHED_LAUNCHES, WCLK_SCHED_BLOCKS), wclk_measure_blocks},
                {BIT(WCLK_SCHED_WARPS), wclk_measure_warps},
                {BIT(WCLK_SCHED_OCCUPANCY), wclk_measure_occupancy},
                {BIT(WCLK_SCHED_TIMELINE), wclk_measure_timeline},
                {BITS(WCLK_SCHED_FAIRNESS, WCLK_SCHED_SLOTS), wclk_measure_fairness},
                {BIT(WCLK_SCHED_CROWDING), wclk_measure_crowding},
                {BITS(WCLK_SCHED_BARRIERS, WCLK_SCHED_ARRIVALS), wclk_measure_barriers},
                {BIT(WCLK_SCHED_PAIRS), wclk_measure_pairs},
                {BIT(WCLK_SCHED_OVERLAP), wclk_measure_overlap}};

static const struct {
    unsigned tables;
    const char *effect;
} biases[] = {
    {BITS(WCLK_SCHED_LAUNCHES, WCLK_SCHED_BLOCKS),
     "blocks may be missing or start late, so gaps read long, and order, waves and tails may be wrong"},
    {BITS(WCLK_SCHED_WARPS, WCLK_SCHED_TIMELINE), "warps may be missing or start late, so occupancy reads low"},
    {BITS(WCLK_SCHED_FAIRNESS, WCLK_SCHED_CROWDING),
     "rivals and passes may be missing, so crowding reads low, ages may be wrong and starvation missed"},
    {BITS(WCLK_SCHED_BARRIERS, WCLK_SCHED_ARRIVALS),
     "barriers may lack warps, so skew reads low and the wrong warp may seem last"},
    {BITS(WCLK_SCHED_PAIRS, WCLK_SCHED_OVERLAP),
     "sections may seem closed while they were open, so their overlap reads low"}};

wclk_status wclk_sched_add_row(wclk_sched *sched, wclk_sched_table_id id, const double *cells, size_t count) {
    wclk_sched_table *table = &sched->tables[id];
    if (!table->schema)
        return WCLK_OK;
    assert(count == table->schema->column_count);
    if (table->row_count == WCLK_SCHED_MAX_ROWS)
        return wclk_refuse(&sched->refusal, WCLK_ERR_LIMIT,
                           "the table '%s' has over %d rows. Narrow the input with --launch or --sm.",
                           table->schema->name, WCLK_SCHED_MAX_ROWS);
    WCLK_TRY(WCLK_RESERVE(table->cells, table->cells.count + count));
    memcpy(table->cells.items + table->cells.count, cells, count * sizeof *cells);
    table->cells.count += count;
    table->row_count++;
    return WCLK_OK;
}

double wclk_sched_cell_named(const wclk_sched_table *table, size_t row, const char *key) {
    for (size_t column = 0; column < table->schema->column_count; column++)
        if (strcmp(table->schema->columns[column].key, key) == 0)
            return wclk_sched_cell(table, row, column);
    return NAN;
}

bool wclk_sched_picks(const wclk_sched *sched, uint32_t section, const char *glob) {
    const wclk_section *entry = wclk_sched_section(sched, section);
    return entry->kind == WCLK_SECTION_SPAN && wclk_glob_matches(glob, entry->name) &&
           wclk_filter_passes_section(&sched->query->filter, &sched->recording->catalog, section);
}

static wclk_status check_globs(const wclk_sched *sched, const wclk_globs *globs, const char *option) {
    const wclk_catalog *catalog = &sched->recording->catalog;
    WCLK_TRY(wclk_filter_check(&(wclk_filter){.sections = *globs}, catalog));
    for (size_t i = 0; i < globs->count; i++) {
        uint32_t id = 0;
        while (id < catalog->sections.count && !wclk_sched_picks(sched, id, globs->items[i]))
            id++;
        if (id == catalog->sections.count)
            return wclk_fail(WCLK_ERR_ARGUMENT, "%s '%s' names only marks, or sections that the filters leave out",
                             option, globs->items[i]);
    }
    return WCLK_OK;
}

static wclk_status check_query(wclk_sched *sched) {
    const wclk_sched_query *query = sched->query;
    if (query->overlap.count != 2 && (query->overlap.count || query->tables & BIT(WCLK_SCHED_OVERLAP)))
        return wclk_fail(WCLK_ERR_ARGUMENT, "overlap takes one pair of sections: --overlap A B");
    WCLK_TRY(wclk_filter_check(&query->filter, &sched->recording->catalog));
    WCLK_TRY(check_globs(sched, &query->barriers, "--barrier"));
    WCLK_TRY(check_globs(sched, &query->overlap, "--overlap"));
    /* The scan's own refusal would suggest options that only a report has. */
    if (wclk_scan_check(sched->recording, &(wclk_scan_options){.filter = &query->filter}) != WCLK_ERR_ARGUMENT)
        return WCLK_OK;
    return wclk_refuse(
        &sched->refusal, WCLK_ERR_ARGUMENT,
        "sched needs single spans, and the input has kernels that are only in histograms, as "
        "-DWCLK_HISTOGRAM and --histograms-only leave them. Choose others with --kernel, or record again "
        "without those.");
}

static unsigned wanted_tables(const wclk_sched_query *query) {
    unsigned usual = BIT(WCLK_SCHED_LAUNCHES) | BITS(WCLK_SCHED_OCCUPANCY, WCLK_SCHED_PAIRS);
    return (query->tables ? query->tables : usual) | (query->overlap.count ? BIT(WCLK_SCHED_OVERLAP) : 0);
}

static size_t max_spans(const wclk_sched_query *query) {
    return query->optional_spans ? query->optional_spans : WCLK_SCHED_MAX_SPANS;
}

/* With too many spans, the tables that need them are left out with a warning, unless they were asked for by name. */
static wclk_status do_without_spans(wclk_sched *sched) {
    const wclk_sched_query *query = sched->query;
    char reason[sizeof sched->refusal.text];
    (void)snprintf(reason, sizeof reason,
                   "fairness, barriers and overlap take at most %zu spans, and the input has more. Narrow it with "
                   "--sm, which changes no SM's figures, or with --launch or --section.",
                   max_spans(query));
    if (!query->optional_spans && (query->tables || query->barriers.count || query->overlap.count))
        return wclk_refuse(&sched->refusal, WCLK_ERR_LIMIT, "%s", reason);
    return wclk_catalog_add_diagnostic(&sched->warnings, "too_many_spans", "%s", reason);
}

static bool lost_anything(const wclk_sched *sched, const wclk_layout *layout) {
    const wclk_catalog *catalog = &sched->recording->catalog;
    for (size_t i = 0; i < catalog->kernels.count; i++)
        if (catalog->kernels.items[i].lost_spans &&
            wclk_filter_passes_kernel(&sched->query->filter, &catalog->kernels.items[i]))
            return true;
    if (wclk_recording_warning(sched->recording, "cut") || wclk_recording_warning(sched->recording, "unfinished"))
        return true;
    const wclk_losses *losses = &sched->recording->losses;
    return layout->has_partial_warp || losses->ringless_warps || losses->short_launches || losses->broken_promises;
}

static bool samples_warps(const wclk_catalog *catalog) {
    for (size_t i = 0; i < catalog->sources.count; i++)
        if (wclk_capture_filter_picks_warps(&catalog->sources.items[i].capture_filter))
            return true;
    return false;
}

static wclk_status warn(wclk_sched *sched, const wclk_layout *layout, unsigned tables) {
    const wclk_filter *filter = &sched->query->filter;
    const struct {
        bool applies;
        wclk_diagnostic note;
    } cases[] = {
        {filter->blocks.count || filter->warps.count || filter->roles.count,
         {"filtered",
          "--block, --warp and --role hide warps that shared the SMs, so every figure is of the others alone"}},
        {layout->lacks_lifetimes,
         {"no_lifetimes", "some warps have no lifetime, so each counts as resident from its first span to its last"}},
        {layout->lacks_slots,
         {"no_slots", "some warps have no hardware slot, so they are on no scheduler. Give a CSV a slot column."}},
        {!layout->has_timeline,
         {"no_timeline", "some spans have no place in time, so SMs cannot be compared: there is no order, tail or "
                         "timeline. Give a CSV start_ns and end_ns columns."}}};
    for (size_t i = 0; i < WCLK_COUNT(cases); i++)
        if (cases[i].applies)
            WCLK_TRY(wclk_catalog_add_diagnostic(&sched->warnings, cases[i].note.code, "%s", cases[i].note.message));
    for (size_t i = 0; i < WCLK_COUNT(biases) && sched->bias; i++)
        if (biases[i].tables & tables)
            WCLK_TRY(wclk_catalog_add_diagnostic(&sched->warnings, "biased", "%s: %s", sched->bias, biases[i].effect));
    return WCLK_OK;
}

static wclk_status measure(wclk_sched *sched, const wclk_layout *layout, unsigned tables) {
    if (layout->sms.count == 0)
        return wclk_refuse(&sched->refusal, WCLK_ERR_ARGUMENT,
                           "the input has no warp that passes all the filters. `warpclock report "
                           "--by launch`, sm, block or warp lists the numbers that it has.");
    if (tables & SPAN_TABLES && !layout->has_spans) {
        WCLK_TRY(do_without_spans(sched));
        tables &= ~(unsigned)SPAN_TABLES;
    }
    if (lost_anything(sched, layout))
        sched->bias = "spans are missing";
    else if (layout->unended_launches > 0)
        sched->bias = "a launch had not ended";
    else if (samples_warps(&sched->recording->catalog))
        sched->bias = "only some warps were recorded";
    for (int id = 0; id < WCLK_SCHED_TABLES; id++)
        sched->tables[id].schema = tables & BIT(id) ? schemas[id] : NULL;
    for (size_t i = 0; i < WCLK_COUNT(measures); i++)
        if (measures[i].tables & tables)
            WCLK_TRY(measures[i].measure(sched, layout));
    return warn(sched, layout, tables);
}

wclk_status wclk_sched_build(wclk_sched *sched, const wclk_recording *recording, const wclk_sched_query *query,
                             const wclk_progress *progress) {
    *sched = (wclk_sched){.recording = recording, .query = query};
    WCLK_TRY(check_query(sched));
    WCLK_TRY(wclk_copy_warnings(&sched->warnings, recording, wclk_filter_kernels(&query->filter), ""));
    sched->recordings_warnings = sched->warnings.diagnostics.count;
    WCLK_TRY(wclk_sync_lines_build(&sched->sync_lines, &recording->catalog));
    unsigned tables = wanted_tables(query);
    wclk_layout layout;
    wclk_status status = wclk_layout_build(&layout, recording, &query->filter,
                                           tables & SPAN_TABLES ? max_spans(query) : 0, progress, &sched->refusal);
    if (status == WCLK_OK)
        status = measure(sched, &layout, tables);
    sched->grids = layout.grids;
    layout.grids = (wclk_grids){0};
    wclk_layout_free(&layout);
    return status;
}

void wclk_sched_free(wclk_sched *sched) {
    for (int id = 0; id < WCLK_SCHED_TABLES; id++)
        free(sched->tables[id].cells.items);
    wclk_grids_free(&sched->grids);
    wclk_sync_lines_free(&sched->sync_lines);
    wclk_catalog_free(&sched->warnings);
    *sched = (wclk_sched){0};
}
