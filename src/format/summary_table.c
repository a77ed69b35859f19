#include "format/summary_table.h"

#include <stdlib.h>

static wclk_status place_section(wclk_summary_table *table, wclk_summary_key key, uint32_t *place) {
    if (wclk_map_get(&table->section_places, &key, sizeof key, place))
        return WCLK_OK;
    WCLK_TRY(WCLK_PUSH(table->sections, (wclk_section_entry){.key = key}));
    *place = (uint32_t)table->sections.count - 1;
    return wclk_map_put(&table->section_places, &key, sizeof key, *place);
}

/* The batch's sections have their places, and its spans have been counted as checked. */
static wclk_status add_overlaps(wclk_summary_table *table, const wclk_batch *batch) {
    WCLK_TRY(wclk_coverage_begin(&table->coverage, batch));
    for (const wclk_timed_span *span = batch->spans, *end = span + batch->span_count; span < end; span++) {
        wclk_overlap *overlap = &table->sections.items[table->latest_places.items[span->section]].overlap;
        overlap->checked--;
        WCLK_TRY(wclk_coverage_add(&table->coverage, span->section, span, 0, overlap));
    }
    return wclk_coverage_end(&table->coverage);
}

wclk_status wclk_summary_table_add_batch(wclk_summary_table *table, const wclk_batch *batch, size_t section_count) {
    while (table->latest_places.count < section_count)
        WCLK_TRY(WCLK_PUSH(table->latest_places, WCLK_UNKNOWN_32));
    /* Most warps come whole, with each section's spans one after another. Seeing that is quicker than covering them. */
    bool may_overlap = !wclk_coverage_is_whole(&table->coverage, batch);
    const uint64_t serial = ++table->batches;
    uint32_t flags = 0;
    uint32_t device = batch->track.device;
    uint32_t *places = table->latest_places.items;
    wclk_section_entry *sections = table->sections.items;
    for (const wclk_timed_span *span = batch->spans, *end = span + batch->span_count; span < end; span++) {
        if (span->section >= section_count)
            return wclk_fail(WCLK_ERR_ARGUMENT, "a span's section, %u, is not in the catalog", span->section);
        uint32_t *place = &places[span->section];
        if (__builtin_expect(*place == WCLK_UNKNOWN_32 || sections[*place].key.device != device, 0)) {
            WCLK_TRY(place_section(table, (wclk_summary_key){device, span->section}, place));
            sections = table->sections.items;
        }
        wclk_section_entry *entry = &sections[*place];
        may_overlap |= (entry->latest_batch == serial) & (span->start_cycles < entry->latest_end_cycles);
        entry->latest_batch = serial;
        entry->latest_end_cycles = span->start_cycles + span->cycles;
        entry->overlap.checked++;
        flags |= span->flags;
        WCLK_TRY(wclk_section_summary_add(&entry->summary, span));
    }
    return may_overlap || flags & WCLK_SPAN_SPLIT ? add_overlaps(table, batch) : WCLK_OK;
}

wclk_status wclk_summary_table_add_launch(wclk_summary_table *table, const wclk_launch *launch) {
    wclk_kernel_summary one = {0};
    wclk_kernel_summary_add(&one, launch);
    return wclk_summary_table_add_kernel(table, (wclk_summary_key){launch->device, launch->kernel}, &one);
}

wclk_status wclk_summary_table_add_section(wclk_summary_table *table, wclk_summary_key key,
                                           const wclk_section_summary *summary, const wclk_overlap *overlap) {
    uint32_t place = 0;
    WCLK_TRY(place_section(table, key, &place));
    wclk_overlap_add(&table->sections.items[place].overlap, overlap);
    return wclk_section_summary_merge(&table->sections.items[place].summary, summary);
}

wclk_status wclk_summary_table_add_kernel(wclk_summary_table *table, wclk_summary_key key,
                                          const wclk_kernel_summary *summary) {
    uint32_t place = (uint32_t)table->kernels.count;
    if (!wclk_map_get(&table->kernel_places, &key, sizeof key, &place)) {
        WCLK_TRY(WCLK_PUSH(table->kernels, (wclk_kernel_entry){.key = key}));
        WCLK_TRY(wclk_map_put(&table->kernel_places, &key, sizeof key, place));
    }
    wclk_kernel_summary_merge(&table->kernels.items[place].summary, summary);
    return WCLK_OK;
}

wclk_status wclk_summary_table_move(wclk_summary_table *into, wclk_summary_table *from) {
    for (size_t i = 0; i < from->sections.count; i++) {
        wclk_section_entry *section = &from->sections.items[i];
        if (section->summary.count == 0)
            continue;
        uint32_t place = 0;
        WCLK_TRY(place_section(into, section->key, &place));
        wclk_overlap_add(&into->sections.items[place].overlap, &section->overlap);
        section->overlap = (wclk_overlap){0};
        wclk_section_summary *sum = &into->sections.items[place].summary;
        if (sum->count == 0) { /* a swap, so that a merge of many ranks does not hold each histogram twice */
            wclk_section_summary empty = *sum;
            *sum = section->summary;
            section->summary = empty;
            continue;
        }
        WCLK_TRY(wclk_section_summary_merge(sum, &section->summary));
        wclk_section_summary_clear(&section->summary);
    }
    for (size_t i = 0; i < from->kernels.count; i++) {
        wclk_kernel_entry *kernel = &from->kernels.items[i];
        if (!wclk_kernel_summary_is_empty(&kernel->summary))
            WCLK_TRY(wclk_summary_table_add_kernel(into, kernel->key, &kernel->summary));
        kernel->summary = (wclk_kernel_summary){0};
    }
    return WCLK_OK;
}

void wclk_summary_table_free(wclk_summary_table *table) {
    for (size_t i = 0; i < table->sections.count; i++)
        wclk_section_summary_free(&table->sections.items[i].summary);
    free(table->sections.items);
    free(table->kernels.items);
    free(table->latest_places.items);
    wclk_map_free(&table->section_places);
    wclk_map_free(&table->kernel_places);
    wclk_coverage_free(&table->coverage);
    *table = (wclk_summary_table){0};
}
