/* The tables that describe the run: its totals, GPUs and kernels. */
#include "format/capture_filter.h"
#include "views/report/disturbance.h"
#include "views/report/tables.h"

enum { SCHEMA = 1, SHOWN_DEVICES = 8 };

static void put_capture_filter(wclk_row *row, const wclk_capture_filter *filter) {
    wclk_open_struct(row, "sample", NULL, WCLK_TYPE_STRUCT, wclk_capture_filter_is_all(filter) ? NULL : filter);
    WCLK_PUT(row, "kernels", NULL, WCLK_TYPE_LINES, wclk_nonempty(filter->kernels));
    WCLK_PUT(row, "skipped_launches", NULL, WCLK_TYPE_COUNT, filter->skipped_launches);
    WCLK_PUT(row, "most_launches", NULL, WCLK_TYPE_COUNT, wclk_nonzero(filter->most_launches));
    WCLK_PUT(row, "one_in", NULL, WCLK_TYPE_COUNT, filter->one_in ? filter->one_in : 1);
    WCLK_PUT(row, "warps", NULL, WCLK_TYPE_BITS, wclk_nonzero(filter->warps));
    wclk_close_struct(row);
}

static void put_device(wclk_row *row, const void *item) {
    static const wclk_source unknown = {.rank = WCLK_UNKNOWN_32, .capture_filter.kernels = ""};
    const wclk_report *report = row->table->context;
    const wclk_catalog *catalog = &report->recording->catalog;
    const wclk_device *device = item;
    const wclk_source *source =
        device->source < catalog->sources.count ? &catalog->sources.items[device->source] : &unknown;
    const wclk_sync_line *syncs = report->sync_lines.items;
    WCLK_PUT(row, "name", "name", WCLK_TYPE_TEXT, wclk_nonempty(device->name));
    WCLK_PUT(row, "uuid", NULL, WCLK_TYPE_TEXT, wclk_nonempty(device->uuid));
    WCLK_PUT(row, "ordinal", NULL, WCLK_TYPE_ID, wclk_known_32(device->ordinal));
    WCLK_PUT(row, "host", NULL, WCLK_TYPE_TEXT, wclk_nonempty(source->host));
    WCLK_PUT(row, "rank", "rank", WCLK_TYPE_ID, wclk_known_32(source->rank));
    WCLK_PUT(row, "command", NULL, WCLK_TYPE_TEXT, wclk_nonempty(source->command));
    WCLK_PUT(row, "is_in_process", NULL, WCLK_TYPE_BOOL, source->is_in_process);
    WCLK_PUT(row, "compute_capability", NULL, WCLK_TYPE_ID, wclk_nonzero(device->compute_capability));
    WCLK_PUT(row, "driver_version", NULL, WCLK_TYPE_ID, wclk_nonzero(device->driver_version));
    WCLK_PUT(row, "sm_count", "SMs", WCLK_TYPE_COUNT, wclk_nonzero(device->sm_count));
    WCLK_PUT(row, "arena_bytes", NULL, WCLK_TYPE_COUNT, wclk_nonzero(device->arena_bytes));
    WCLK_PUT(row, "clock_min_hz", NULL, WCLK_TYPE_COUNT, wclk_nonzero(device->clock_min_hz));
    WCLK_PUT(row, "clock_mean_hz", "clock, Hz", WCLK_TYPE_COUNT, wclk_nonzero(device->clock_mean_hz));
    WCLK_PUT(row, "clock_max_hz", NULL, WCLK_TYPE_COUNT, wclk_nonzero(device->clock_max_hz));
    WCLK_PUT(row, "tick_ns", NULL, WCLK_TYPE_WHOLE_NS, wclk_nonzero(device->tick_ns));
    WCLK_PUT(row, "timeline_error_ns", NULL, WCLK_TYPE_WHOLE_NS, wclk_nonzero(device->timeline_error_ns));
    WCLK_PUT(row, "timeline_typical_error_ns", NULL, WCLK_TYPE_WHOLE_NS, wclk_nonzero(device->typical_error_ns));
    WCLK_PUT(row, "floor_cycles", "empty section, cycles", WCLK_TYPE_COUNT,
             wclk_nonzero(wclk_is_all_debug(catalog) ? 0 : device->floor_cycles));
    WCLK_PUT(row, "span_cost_cycles", NULL, WCLK_TYPE_COUNT, wclk_nonzero(device->span_cost_cycles));
    WCLK_PUT(row, "mark_cost_cycles", NULL, WCLK_TYPE_COUNT, wclk_nonzero(device->mark_cost_cycles));
    WCLK_PUT(row, "wall_ns", NULL, WCLK_TYPE_WHOLE_NS, wclk_nonzero(source->wall_ns));
    WCLK_PUT(row, "tie_error_ns", NULL, WCLK_TYPE_WHOLE_NS,
             wclk_known(syncs[row->index].knots.count ? syncs[row->index].error_ns : WCLK_UNKNOWN_64));
    WCLK_PUT(row, "drift_ppm", NULL, WCLK_TYPE_REAL, syncs[row->index].drift_ppm);
    WCLK_PUT(row, "drift_error_ppm", NULL, WCLK_TYPE_REAL, syncs[row->index].drift_error_ppm);
    WCLK_PUT(row, "dropped", NULL, WCLK_TYPE_COUNT, wclk_losses_dropped(&device->losses));
    WCLK_PUT(row, "set_aside", NULL, WCLK_TYPE_COUNT, (wclk_sum)device->losses.moved + device->losses.backwards);
    WCLK_PUT(row, "broken_promises", NULL, WCLK_TYPE_COUNT, device->losses.broken_promises);
    put_capture_filter(row, &source->capture_filter);
}

wclk_table wclk_report_devices(const wclk_report_tables *tables) {
    const wclk_catalog *catalog = &tables->report->recording->catalog;
    return (wclk_table){WCLK_ROWS(put_device, tables->report, catalog->devices.items, catalog->devices.count),
                        .shown_rows = SHOWN_DEVICES};
}

static const char *kernel_heading(const wclk_report *report) {
    if (*report->recording->capture_filter_text)
        return report->timers.count ? "kernel with markers (in the sample)" : "kernel (in the sample)";
    return report->timers.count ? "kernel with markers" : "kernel";
}

static void put_kernel(wclk_row *row, const void *item) {
    const wclk_report *report = row->table->context;
    const wclk_kernel_row *it = item;
    const wclk_kernel *kernels = report->recording->catalog.kernels.items;
    const wclk_kernel_summary *launches = &it->launches;
    static const wclk_kernel blank;
    const bool is_wide = !row->table->parent; /* a terminal has these under each kernel's title */
    WCLK_PUT(row, "kernel", kernel_heading(report), WCLK_TYPE_KERNEL, kernels[it->kernel].name);
    WCLK_PUT(row, "label", NULL, WCLK_TYPE_TEXT, wclk_nonempty(kernels[it->kernel].label));
    WCLK_PUT(row, "file", NULL, WCLK_TYPE_TEXT, kernels[it->kernel].file);
    WCLK_PUT(row, "line", NULL, WCLK_TYPE_ID, wclk_nonzero(wclk_widen(kernels[it->kernel].line)));
    WCLK_PUT(row, "lost_spans", NULL, WCLK_TYPE_BOOL, kernels[it->kernel].lost_spans != 0);
    WCLK_PUT(row, "calls", "calls", WCLK_TYPE_COUNT, wclk_nonzero(launches->calls));
    WCLK_PUT(row, "ambiguous_calls", NULL, WCLK_TYPE_BOOL, kernels[it->kernel].ambiguous_calls != 0);
    WCLK_PUT(row, "timed_calls", NULL, WCLK_TYPE_COUNT,
             wclk_known(launches->calls ? launches->timed_calls : WCLK_UNKNOWN_64));
    WCLK_PUT(row, "unrecorded_calls",
             is_wide && wclk_unrecorded_calls(&report->recording->catalog) ? "unrecorded calls" : NULL, WCLK_TYPE_COUNT,
             kernels[it->kernel].unrecorded_calls);
    WCLK_PUT(row, "warps", NULL, WCLK_TYPE_COUNT, wclk_nonzero(launches->warps));
    WCLK_PUT(row, "share", "share", WCLK_TYPE_SHARE, it->share);
    wclk_open_struct(row, "ns", NULL, WCLK_TYPE_UNIT, launches->timed_calls ? launches : NULL);
    WCLK_PUT(row, "min", "min", WCLK_TYPE_WHOLE_NS, launches->min_ns);
    WCLK_PUT(row, "mean", "mean", WCLK_TYPE_NS, (double)launches->sum_ns / (double)launches->timed_calls);
    WCLK_PUT(row, "max", "max", WCLK_TYPE_WHOLE_NS, launches->max_ns);
    WCLK_PUT(row, "sum", "time", WCLK_TYPE_WHOLE_NS, launches->sum_ns);
    wclk_close_struct(row);
    WCLK_PUT(row, "warp_cycles", NULL, WCLK_TYPE_COUNT, it->warp_cycles);
    WCLK_PUT(row, "uncovered_share", NULL, WCLK_TYPE_SHARE, it->uncovered_share);
    WCLK_PUT(row, "marker_share", is_wide ? "markers, at least" : NULL, WCLK_TYPE_SHARE, it->marker_share);
    WCLK_PUT(row, "uncovered_marker_share", NULL, WCLK_TYPE_SHARE, it->outer_marker_share);
    WCLK_PUT(row, "fits_lean", is_wide ? "fits -DWCLK_LEAN" : NULL, WCLK_TYPE_BOOL, it->fits_lean);
    WCLK_PUT(row, "is_lean", NULL, WCLK_TYPE_BOOL, kernels[it->kernel].is_lean);
    WCLK_PUT(row, "is_rewritten", NULL, WCLK_TYPE_BOOL, kernels[it->kernel].is_rewritten);
    wclk_put_resources(row, row->is_blank ? &blank : &kernels[it->kernel], is_wide);
}

wclk_table wclk_report_kernels(const wclk_report_tables *tables) {
    const wclk_report *report = tables->report;
    return (wclk_table){WCLK_ROWS(put_kernel, report, report->kernels.items, report->kernels.count),
                        .text_order = "share|sum_ns|calls|mean_ns|min_ns|max_ns"};
}

static bool has_ranges(const wclk_report *report) {
    for (size_t i = 0; i < report->rows.count; i++)
        if (wclk_span_stats_is_range(&report->rows.items[i].all))
            return true;
    return false;
}

static void put_totals(wclk_row *row, const wclk_report_tables *tables) {
    const wclk_report *report = tables->report;
    const wclk_recording *recording = report->recording;
    WCLK_PUT(row, "spans", "Spans", WCLK_TYPE_COUNT, recording->spans);
    WCLK_PUT(row, "dropped", "Dropped", WCLK_TYPE_COUNT, recording->dropped);
    WCLK_PUT(row, "set_aside", recording->set_aside ? "Set aside" : NULL, WCLK_TYPE_COUNT, recording->set_aside);
    WCLK_PUT(row, "launches", recording->launches ? "Launches" : NULL, WCLK_TYPE_COUNT, recording->launches);
    WCLK_PUT(row, "overhead_subtracted", "Overhead subtracted", WCLK_TYPE_BOOL, report->query->subtract_overhead);
    WCLK_PUT(row, "ranges", "Ranges", WCLK_TYPE_WORD | WCLK_FOR_PEOPLE,
             has_ranges(report) ? "in a row with figures *at most*, the others and the shares are lower ends" : NULL);
    WCLK_PUT(row, "by", NULL, WCLK_TYPE_WORD, wclk_nonempty(report->query->by.names));
    WCLK_PUT(row, "binned", recording->binned ? "Only in histograms" : NULL, WCLK_TYPE_COUNT, recording->binned);
    WCLK_PUT(row, "broken_promises", NULL, WCLK_TYPE_COUNT, recording->losses.broken_promises);
    WCLK_PUT(row, "sample", "Every figure covers only this sample", WCLK_TYPE_TEXT,
             wclk_nonempty(recording->capture_filter_text));
    WCLK_PUT(row, "wall_ns", "Wall time", WCLK_TYPE_WHOLE_NS, wclk_nonzero(tables->wall_ns));
    if (!report->between_name)
        return;
    wclk_open_struct(row, "between", NULL, WCLK_TYPE_STRUCT, &report->pairing);
    WCLK_PUT(row, "pairs", "Pairs of marks", WCLK_TYPE_COUNT, report->pairing.pairs);
    WCLK_PUT(row, "unpaired_from", NULL, WCLK_TYPE_COUNT, report->pairing.unpaired_from);
    WCLK_PUT(row, "unpaired_to", NULL, WCLK_TYPE_COUNT, report->pairing.unpaired_to);
    wclk_close_struct(row);
}

static void put_part(wclk_row *row, const char *key, const char *title, wclk_table table) {
    wclk_put_table(row, key, table.count ? title : NULL, WCLK_TYPE_TABLE, &table);
}

static void put_document(wclk_row *row, const void *item) {
    (void)item;
    const wclk_report_tables *tables = row->table->context;
    const wclk_report *report = tables->report;
    bool ran_kernels = report->recording->launches > 0;
    WCLK_PUT(row, "schema", NULL, WCLK_TYPE_ID, SCHEMA);
    put_totals(row, tables);
    wclk_put_warnings(row, report->warnings.diagnostics.items, report->warnings.diagnostics.count);
    put_part(row, "devices", ran_kernels ? "GPUs" : NULL, wclk_report_devices(tables));
    put_part(row, "kernels", ran_kernels ? "Kernels" : NULL, wclk_report_kernels(tables));
    put_part(row, "timers", "Timers", wclk_report_timers(tables));
    put_part(row, "sections", "Sections", wclk_report_sections(tables));
    put_part(row, "outliers", "Slowest spans", wclk_report_outliers(tables));
}

wclk_table wclk_report_document(const wclk_report_tables *tables) {
    return (wclk_table){.put = put_document, .context = tables, .count = 1};
}
