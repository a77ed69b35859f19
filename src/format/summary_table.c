#include "format/summary_table.h"

#include "core/order.h"

#include <stdlib.h>

static wclk_status place_section(wclk_summary_table *table, wclk_summary_key key, uint32_t *place) {
    if (wclk_map_get(&table->section_places, &key, sizeof key, place))
        return WCLK_OK;
    WCLK_TRY(WCLK_PUSH(table->sections, (wclk_section_entry){.key = key}));
    *place = (uint32_t)table->sections.count - 1;
    return wclk_map_put(&table->section_places, &key, sizeof key, *place);
}

/* The batch's sections have their places, and its spans have been counted as checked. */
static wclk_status add_overlaps(wclk_summary_table *table, const wclk_batch *batch, bool may_overlap) {
    WCLK_TRY(wclk_coverage_begin(&table->coverage, batch));
    const wclk_timed_span *end =
        batch->spans + (may_overlap || !wclk_coverage_is_alone(&table->coverage) ? batch->span_count : 0);
    for (const wclk_timed_span *span = batch->spans; (span = wclk_coverage_append(&table->coverage, span, end)) < end;
         span++) {
        wclk_overlap *overlap = &table->sections.items[table->latest_places.items[span->section]].overlap;
        overlap->checked--;
        WCLK_TRY(wclk_coverage_add(&table->coverage, span->section, span, 0, overlap));
    }
    return wclk_coverage_end(&table->coverage);
}

static void close_tally(wclk_summary_table *table, size_t index) {
    wclk_section_tally *tally = &table->tallies[index];
    wclk_section_entry *entry = &table->sections.items[table->latest_places.items[tally->section]];
    wclk_histogram_tally_close(&tally->cycles, &entry->summary.cycles, tally->count);
    wclk_histogram_tally_close(&tally->ps, &entry->summary.ps, tally->count);
    entry->summary.count += tally->count;
    entry->overlap.checked += tally->count;
    entry->latest_end_cycles = tally->latest_end_cycles;
    tally->cycles.end = 0;
    table->open_tallies &= ~(UINT64_C(1) << index);
}

static void close_tallies(wclk_summary_table *table) {
    while (table->open_tallies != 0)
        close_tally(table, (size_t)__builtin_ctzll(table->open_tallies));
}

/* Any span. A section's second one in a batch opens a tally for the rest. */
static wclk_status add_span(wclk_summary_table *table, const wclk_timed_span *span, uint32_t device,
                            bool *may_overlap) {
    const size_t index = span->section % WCLK_SECTION_TALLIES;
    uint32_t *place = &table->latest_places.items[span->section];
    if (table->open_tallies >> index & 1)
        close_tally(table, index);
    if (__builtin_expect(*place == WCLK_UNKNOWN_32 || table->sections.items[*place].key.device != device, 0))
        WCLK_TRY(place_section(table, (wclk_summary_key){device, span->section}, place));
    wclk_section_entry *entry = &table->sections.items[*place];
    const bool is_repeated = entry->latest_batch == table->batches;
    const bool is_irregular =
        (is_repeated && span->start_cycles < entry->latest_end_cycles) || span->flags & WCLK_SPAN_SPLIT;
    *may_overlap |= is_irregular;
    entry->latest_batch = table->batches;
    entry->latest_end_cycles = span->start_cycles + span->cycles;
    entry->overlap.checked++;
    WCLK_TRY(wclk_section_summary_add(&entry->summary, span));
    if (is_repeated && !is_irregular) {
        table->tallies[index] = (wclk_section_tally){wclk_histogram_tally_open(&entry->summary.cycles),
                                                     wclk_histogram_tally_open(&entry->summary.ps),
                                                     entry->latest_end_cycles, 0, .section = span->section};
        table->tallies[index].ps.min = wclk_max(table->tallies[index].ps.min, WCLK_BUCKETS_PER_DOUBLING);
        table->open_tallies |= UINT64_C(1) << index;
    }
    return WCLK_OK;
}

static inline bool tally_takes(const wclk_section_tally *tally, const wclk_timed_span *span) {
    return tally->section == span->section && !(span->flags & (WCLK_SPAN_PARTIAL | WCLK_SPAN_SPLIT)) &&
           span->start_cycles >= tally->latest_end_cycles && wclk_histogram_tally_takes(&tally->cycles, span->cycles) &&
           wclk_histogram_tally_takes(&tally->ps, span->ps);
}

/* Nearly every span passes through this loop, which calls nothing. Gives the first that it left. */
__attribute__((noinline)) static const wclk_timed_span *
tally_spans(wclk_section_tally *tallies, const wclk_timed_span *span, const wclk_timed_span *end) {
    for (; span < end; span++) {
        wclk_section_tally *tally = &tallies[span->section % WCLK_SECTION_TALLIES];
        if (!tally_takes(tally, span))
            break;
        const uint64_t cycles = span->cycles;
        const uint64_t ps = span->ps;
        uint16_t *cycles_cell = wclk_histogram_tally_cell(&tally->cycles, cycles);
        uint16_t *ps_cell = wclk_histogram_tally_large_cell(&tally->ps, ps);
        if (*cycles_cell == UINT16_MAX || *ps_cell == UINT16_MAX)
            break;
        ++*cycles_cell;
        ++*ps_cell;
        tally->cycles.sum += cycles;
        tally->ps.sum += ps;
        tally->latest_end_cycles = span->start_cycles + cycles;
        tally->count++;
    }
    return span;
}

static wclk_status add_spans(wclk_summary_table *table, const wclk_batch *batch, size_t section_count,
                             bool *may_overlap) {
    for (const wclk_timed_span *span = batch->spans, *end = span + batch->span_count; span < end;) {
        if (span->section >= section_count)
            return wclk_fail(WCLK_ERR_ARGUMENT, "a span's section, %u, is not in the catalog", span->section);
        WCLK_TRY(add_span(table, span++, batch->track.device, may_overlap));
        if (table->open_tallies != 0)
            span = tally_spans(table->tallies, span, end);
    }
    return WCLK_OK;
}

/* Most warps come whole, with each section's spans one after another. Seeing that is quicker than covering them. */
wclk_status wclk_summary_table_add_batch(wclk_summary_table *table, const wclk_batch *batch, size_t section_count) {
    _Static_assert(WCLK_BATCH_SPANS < 1 << 16, "a tally takes no more");
    while (table->latest_places.count < section_count)
        WCLK_TRY(WCLK_PUSH(table->latest_places, WCLK_UNKNOWN_32));
    bool may_overlap = false;
    table->batches++;
    const wclk_status status = add_spans(table, batch, section_count, &may_overlap);
    close_tallies(table);
    WCLK_TRY(status);
    return may_overlap || !wclk_coverage_is_whole(&table->coverage, batch) ? add_overlaps(table, batch, may_overlap)
                                                                           : WCLK_OK;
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
