#include "format/summaries.h"

void wclk_summary_set_floor(wclk_section_summary *summary, const wclk_catalog *catalog, uint32_t device,
                            uint32_t section) {
    uint32_t floor = wclk_floor_cycles(catalog, device, catalog->sections.items[section].kernel);
    if (floor != 0 && floor != WCLK_UNKNOWN_32 && summary->cycles.count != 0) {
        summary->floor_count = summary->count;
        summary->floor_cycles = (wclk_sum)floor * summary->count;
    }
}

typedef struct summary_row {
    uint64_t table;
    uint64_t id;
    wclk_bytes body;
} summary_row;

static wclk_status take_section(const wclk_catalog *catalog, const wclk_input *input, summary_row row,
                                wclk_section_summary *summary, const wclk_summary_sink *sink) {
    uint32_t device = 0;
    uint32_t section = 0;
    wclk_overlap overlap = {0};
    WCLK_TRY(wclk_section_summary_take(row.body, &device, summary, &overlap));
    WCLK_TRY(wclk_input_optional_id(input, WCLK_CATALOG_DEVICES, &device));
    WCLK_TRY(wclk_input_id(input, WCLK_CATALOG_SECTIONS, row.id, &section));
    summary->binned = row.table == WCLK_SUMMARY_BINNED_SECTIONS ? summary->count : 0;
    wclk_summary_set_floor(summary, catalog, device, section);
    return sink->section(sink->context, device, section, summary, &overlap);
}

static wclk_status take_kernel(const wclk_input *input, summary_row row, const wclk_summary_sink *sink) {
    uint32_t device = 0;
    uint32_t kernel = 0;
    wclk_kernel_summary summary = {0};
    WCLK_TRY(wclk_kernel_summary_take(row.body, &device, &summary));
    WCLK_TRY(wclk_input_optional_id(input, WCLK_CATALOG_DEVICES, &device));
    WCLK_TRY(wclk_input_id(input, WCLK_CATALOG_KERNELS, row.id, &kernel));
    summary.binned_calls = row.table == WCLK_SUMMARY_BINNED_KERNELS ? summary.calls : 0;
    return sink->kernel ? sink->kernel(sink->context, device, kernel, &summary) : WCLK_OK;
}

wclk_status wclk_summaries_take(const wclk_catalog *catalog, const wclk_input *input, wclk_bytes payload,
                                const wclk_summary_sink *sink) {
    while (payload.at < payload.end) {
        summary_row row = {0};
        WCLK_TRY(wclk_payload_take_row(&payload, &row.table, &row.id, &row.body));
        if (row.table == WCLK_SUMMARY_KERNELS || row.table == WCLK_SUMMARY_BINNED_KERNELS)
            WCLK_TRY(take_kernel(input, row, sink));
        if (row.table == WCLK_SUMMARY_SECTIONS || row.table == WCLK_SUMMARY_BINNED_SECTIONS) {
            wclk_section_summary summary = {0};
            wclk_status status = take_section(catalog, input, row, &summary, sink);
            wclk_section_summary_free(&summary);
            WCLK_TRY(status);
        }
    }
    return WCLK_OK;
}
