/* The tables of sections, timers and single spans. */
#include "views/report/tables.h"

#include "views/report/block_idx.h"
#include "views/report/disturbance.h"

#include <string.h>

wclk_report_tables wclk_report_tables_make(const wclk_report *report, const wclk_view *view, bool for_programs) {
    wclk_report_tables tables = {.report = report,
                                 .statistics = wclk_statistics_of(view, for_programs),
                                 .wall_ns = wclk_wall_ns(&report->recording->catalog),
                                 .shows_cycles = view->unit <= WCLK_UNIT_CYCLES,
                                 .shows_time = view->unit != WCLK_UNIT_CYCLES};
    /* A section that lacks the chosen unit is shown in the other. */
    for (size_t i = 0; i < report->rows.count; i++) {
        tables.shows_cycles |= !wclk_span_stats_ps(&report->rows.items[i].all);
        tables.shows_split |= report->rows.items[i].all.overlap.split != 0;
        tables.shows_time |= !wclk_span_stats_cycles(&report->rows.items[i].all);
    }
    for (size_t i = 0; i < report->recording->catalog.kernels.count; i++)
        tables.has_baseline |= wclk_baseline_is_known(&report->recording->catalog.kernels.items[i].baseline);
    return tables;
}

static const wclk_report_tables *tables_of(const wclk_row *row) {
    return row->table->context;
}

static const wclk_section *section_of(const wclk_report *report, uint32_t id) {
    return &report->recording->catalog.sections.items[id];
}

static const wclk_kernel *kernel_of(const wclk_report *report, uint32_t section) {
    return &report->recording->catalog.kernels.items[section_of(report, section)->kernel];
}

static void put_place(wclk_row *row, uint32_t id, bool shows_source) {
    const wclk_report *report = tables_of(row)->report;
    WCLK_PUT(row, "kernel", "kernel", WCLK_TYPE_KERNEL | WCLK_FAINT, kernel_of(report, id)->name);
    WCLK_PUT(row, "section", "section", WCLK_TYPE_TEXT, wclk_report_name(report, id));
    WCLK_PUT(row, "file", NULL, WCLK_TYPE_TEXT, section_of(report, id)->file);
    WCLK_PUT(row, "file_name", shows_source ? "file" : NULL, WCLK_TYPE_TEXT | WCLK_FOR_PEOPLE,
             wclk_nonempty(basename(section_of(report, id)->file)));
    WCLK_PUT(row, "line", shows_source ? "line" : NULL, WCLK_TYPE_ID,
             wclk_nonzero(wclk_widen(section_of(report, id)->line)));
}

/* A CSV has no place for totals, so every row repeats those that qualify its figures. */
static void put_run(wclk_row *row) {
    const wclk_recording *recording = tables_of(row)->report->recording;
    wclk_open_struct(row, "run", NULL, WCLK_TYPE_STRUCT | WCLK_NO_JSON, recording);
    WCLK_PUT(row, "dropped", NULL, WCLK_TYPE_COUNT, recording->dropped);
    WCLK_PUT(row, "set_aside", NULL, WCLK_TYPE_COUNT, recording->set_aside);
    WCLK_PUT(row, "broken_promises", NULL, WCLK_TYPE_COUNT, recording->losses.broken_promises);
    WCLK_PUT(row, "sample", NULL, WCLK_TYPE_TEXT, recording->capture_filter_text);
    WCLK_PUT(row, "wall_ns", NULL, WCLK_TYPE_WHOLE_NS, wclk_nonzero(tables_of(row)->wall_ns));
    wclk_close_struct(row);
}

static void put_cycles(wclk_row *row, const wclk_histogram *cycles, bool is_shown) {
    const wclk_statistics *statistics = &tables_of(row)->statistics;
    wclk_open_struct(row, "cycles", "cycles", WCLK_TYPE_UNIT, cycles);
    for (const wclk_statistic *it = statistics->items; it < statistics->items + statistics->count; it++)
        if (isnan(it->percent))
            WCLK_PUT(row, it->key, is_shown ? it->label : NULL, WCLK_TYPE_REAL, wclk_histogram_mean(cycles));
        else
            WCLK_PUT(row, it->key, is_shown ? it->label : NULL, WCLK_TYPE_COUNT,
                     wclk_histogram_percentile(cycles, it->percent));
    WCLK_PUT(row, "sum", NULL, WCLK_TYPE_COUNT, cycles ? cycles->sum : 0);
    wclk_close_struct(row);
}

static void put_ns(wclk_row *row, const wclk_histogram *ps, bool is_shown, const char *sum_label) {
    const wclk_statistics *statistics = &tables_of(row)->statistics;
    wclk_open_struct(row, "ns", NULL, WCLK_TYPE_UNIT, ps);
    for (const wclk_statistic *it = statistics->items; it < statistics->items + statistics->count; it++)
        WCLK_PUT(row, it->key, is_shown ? it->label : NULL, WCLK_TYPE_NS, wclk_statistic_value(it, ps) / 1000);
    WCLK_PUT(row, "sum", sum_label, WCLK_TYPE_NS, ps ? (double)ps->sum / 1000 : NAN);
    wclk_close_struct(row);
}

/* What a section and each of its groups have alike. */
static void put_section_stats(wclk_row *row, const wclk_span_stats *stats) {
    WCLK_PUT(row, "count", "count", WCLK_TYPE_COUNT, stats->summary.count);
    WCLK_PUT(row, "share", "warp time", WCLK_TYPE_SHARE, stats->share);
    WCLK_PUT(row, "split_share", tables_of(row)->shows_split ? "split" : NULL, WCLK_TYPE_SHARE,
             wclk_span_stats_split_share(stats));
    put_cycles(row, wclk_span_stats_cycles(stats), tables_of(row)->shows_cycles);
    put_ns(row, wclk_span_stats_ps(stats), tables_of(row)->shows_time, NULL);
    wclk_open_struct(row, "self", NULL, WCLK_TYPE_STRUCT, isnan(stats->self_cycles) ? NULL : stats);
    WCLK_PUT(row, "share", "self", WCLK_TYPE_SHARE, stats->self_share);
    WCLK_PUT(row, "cycles", NULL, WCLK_TYPE_COUNT, stats->self_cycles);
    WCLK_PUT(row, "ns", NULL, WCLK_TYPE_NS, stats->self_ns);
    wclk_close_struct(row);
    wclk_put_buckets(row, wclk_span_stats_cycles(stats), false);
    if (!tables_of(row)->report->query->subtract_overhead)
        return;
    wclk_open_struct(row, "upper", "at most", WCLK_TYPE_STRUCT, wclk_span_stats_is_range(stats) ? stats : NULL);
    put_cycles(row, &stats->upper.cycles, tables_of(row)->shows_cycles);
    put_ns(row, wclk_span_stats_ps(stats) ? &stats->upper.ps : NULL, tables_of(row)->shows_time, NULL);
    wclk_close_struct(row);
}

static void put_timer_stats(wclk_row *row, const wclk_span_stats *stats) {
    WCLK_PUT(row, "count", "calls", WCLK_TYPE_COUNT, stats->summary.count);
    put_ns(row, wclk_span_stats_ps(stats), true, "time");
}

/* A mixed value is null, with a flag beside it, so that the column holds only numbers. */
static void put_value(wclk_row *row, uint64_t value, const char *mixed_label) {
    WCLK_PUT(row, "value", "value", WCLK_TYPE_ID, wclk_known(value == WCLK_MIXED_VALUE ? WCLK_UNKNOWN_64 : value))
        ->if_null = value == WCLK_MIXED_VALUE ? "mixed" : NULL;
    WCLK_PUT(row, "mixed", mixed_label, WCLK_TYPE_BOOL, value == WCLK_MIXED_VALUE);
}

static void put_group_key(wclk_row *row, const wclk_span_stats *stats) {
    const wclk_report *report = tables_of(row)->report;
    const wclk_catalog *catalog = &report->recording->catalog;
    const wclk_section_row *whole = row->table->parent;
    for (size_t i = 0; i < report->query->by.count; i++) {
        const wclk_by by = report->query->by.items[i];
        const uint64_t key = stats->group.of[i];
        if (by == WCLK_BY_ROLE)
            WCLK_PUT(row, "role", "role", WCLK_TYPE_TEXT,
                     key < catalog->roles.count ? catalog->roles.items[key] : NULL);
        else if (by == WCLK_BY_VALUE)
            put_value(row, key, "mixed");
        else
            WCLK_PUT(row, wclk_by_name(by), wclk_by_name(by), WCLK_TYPE_ID, wclk_known(key));
        if (by == WCLK_BY_BLOCK)
            wclk_put_block_idx(
                row, &report->grids,
                row->is_blank ? (wclk_grid_shape){0} : wclk_group_grid(report, whole->section, &stats->group), key);
    }
    WCLK_PUT(row, "slowest", "slowest", WCLK_TYPE_BOOL | WCLK_NO_CSV, row->index == whole->slowest_group);
}

static void put_section_group(wclk_row *row, const void *item) {
    put_group_key(row, item);
    put_section_stats(row, item);
    WCLK_PUT(row, "floor_cycles", NULL, WCLK_TYPE_REAL | WCLK_NO_JSON, wclk_span_stats_floor_cycles(item));
}

static void put_timer_group(wclk_row *row, const void *item) {
    put_group_key(row, item);
    put_timer_stats(row, item);
}

static void put_groups(wclk_row *row, const wclk_section_row *whole, void (*put)(wclk_row *, const void *)) {
    const wclk_table groups = {WCLK_ROWS(put, tables_of(row), whole->groups.items, whole->groups.count),
                               .parent = whole};
    if (tables_of(row)->report->query->by.count)
        wclk_put_table(row, "groups", NULL, WCLK_TYPE_GROUPS, &groups);
}

/* A CSV has no table of kernels, so each row repeats its own kernel's baseline. */
static void put_disturbance(wclk_row *row, uint32_t section) {
    static const wclk_kernel blank;
    if (!tables_of(row)->has_baseline)
        return;
    const wclk_kernel *kernel = row->is_blank ? &blank : kernel_of(tables_of(row)->report, section);
    wclk_open_struct(row, "build", NULL, WCLK_TYPE_STRUCT | WCLK_NO_JSON, kernel);
    wclk_put_resources(row, kernel, false);
    wclk_close_struct(row);
}

static void put_section(wclk_row *row, const void *item) {
    const wclk_report *report = tables_of(row)->report;
    const wclk_section_row *it = item;
    put_place(row, it->section, true);
    WCLK_PUT(row, "kind", NULL, WCLK_TYPE_WORD, wclk_report_kind(report, it->section));
    WCLK_PUT(row, "is_mark", "mark", WCLK_TYPE_BOOL | WCLK_FOR_PEOPLE, !wclk_report_is_timed(report, it->section));
    WCLK_PUT(row, "parent", "inside", WCLK_TYPE_TEXT | WCLK_NO_CSV,
             it->parent == WCLK_UNKNOWN_32 ? NULL : wclk_report_name(report, it->parent));
    WCLK_PUT(row, "lost_spans", "lost spans", WCLK_TYPE_BOOL, kernel_of(report, it->section)->lost_spans != 0);
    WCLK_PUT(row, "floor_cycles", NULL, WCLK_TYPE_REAL, wclk_span_stats_floor_cycles(&it->all));
    WCLK_PUT(row, "binned", NULL, WCLK_TYPE_COUNT | WCLK_NO_CSV, it->all.summary.binned);
    put_section_stats(row, &it->all);
    put_groups(row, it, put_section_group);
    put_run(row);
    put_disturbance(row, it->section);
}

wclk_table wclk_report_sections(const wclk_report_tables *tables) {
    return (wclk_table){
        WCLK_ROWS(put_section, tables, tables->report->rows.items, tables->report->rows.count),
        .csv_order =
            "kernel|section|file|line|kind|" WCLK_BY_NAMES
            "|count|share|self_share|cycles|self_cycles|ns|self_ns|floor_cycles|lost_spans|run|split_share|mixed",
        .text_order =
            "section|file_name|line|parent|is_mark|lost_spans|role|sm|scheduler|block|block_idx|" WCLK_BY_NAMES
            "|mixed|slowest|share|self_share|split_share|count"};
}

static void put_timer(wclk_row *row, const void *item) {
    const wclk_report *report = tables_of(row)->report;
    const wclk_section_row *it = item;
    WCLK_PUT(row, "timer", "timer", WCLK_TYPE_KERNEL, wclk_report_name(report, it->section));
    WCLK_PUT(row, "kind", "kind", WCLK_TYPE_WORD, wclk_report_kind(report, it->section));
    WCLK_PUT(row, "binned", NULL, WCLK_TYPE_COUNT, it->all.summary.binned);
    put_timer_stats(row, &it->all);
    put_groups(row, it, put_timer_group);
}

wclk_table wclk_report_timers(const wclk_report_tables *tables) {
    return (wclk_table){WCLK_ROWS(put_timer, tables, tables->report->timers.items, tables->report->timers.count),
                        .text_order = "kind|" WCLK_BY_NAMES "|slowest|sum_ns|count"};
}

static void put_outlier(wclk_row *row, const void *item) {
    const wclk_report *report = tables_of(row)->report;
    const wclk_outlier *outlier = item;
    const wclk_timed_span *span = &outlier->span;
    const wclk_track *track = &outlier->track;
    put_place(row, span->section, false);
    WCLK_PUT(row, "cycles", "cycles", WCLK_TYPE_COUNT, wclk_known(span->cycles));
    WCLK_PUT(row, "ns", "time", WCLK_TYPE_NS, wclk_ns_of_ps(span->ps));
    WCLK_PUT(row, "device", report->recording->catalog.devices.count > 1 ? "device" : NULL, WCLK_TYPE_ID,
             wclk_known_32(track->device));
    WCLK_PUT(row, "launch", "launch", WCLK_TYPE_ID, wclk_known(track->launch));
    WCLK_PUT(row, "block", "block", WCLK_TYPE_ID, wclk_known_32(track->block));
    wclk_put_block_idx(row, &report->grids,
                       wclk_grids_find(&report->grids, track->kernel, track->device, track->launch),
                       wclk_widen(track->block));
    WCLK_PUT(row, "warp", "warp", WCLK_TYPE_ID, wclk_known_32(track->warp));
    WCLK_PUT(row, "sm", "SM", WCLK_TYPE_ID, wclk_known_32(track->sm));
    put_value(row, wclk_value_of(span), NULL);
    WCLK_PUT(row, "at_ns", NULL, WCLK_TYPE_WHOLE_NS, wclk_known(wclk_outlier_at_ns(report, outlier)));
    WCLK_PUT(row, "at_us", "start, µs", WCLK_TYPE_FINE | WCLK_FOR_PEOPLE,
             wclk_known(wclk_outlier_at_ns(report, outlier)) / 1000);
    WCLK_PUT(row, "lost_spans", NULL, WCLK_TYPE_BOOL | WCLK_NO_JSON, kernel_of(report, span->section)->lost_spans != 0);
    put_run(row);
}

wclk_table wclk_report_outliers(const wclk_report_tables *tables) {
    return (wclk_table){
        WCLK_ROWS(put_outlier, tables, tables->report->outliers.items, tables->report->outliers.count),
        .text_order = "cycles|ns|device|launch|block|block_idx|warp|sm|value|at_us",
        .csv_order = "kernel|section|file|line|cycles|ns|device|launch|block|warp|sm|value|at_ns|lost_spans|run"};
}

static void put_timer_or_section(wclk_row *row, const void *blank) {
    const wclk_report *report = tables_of(row)->report;
    if (row->is_blank)
        put_section(row, blank);
    else if (row->index < report->timers.count)
        put_section(row, &report->timers.items[row->index]);
    else
        put_section(row, &report->rows.items[row->index - report->timers.count]);
}

wclk_table wclk_report_timers_and_sections(const wclk_report_tables *tables) {
    return (wclk_table){.put = put_timer_or_section,
                        .context = tables,
                        .count = tables->report->timers.count + tables->report->rows.count,
                        .csv_order = wclk_report_sections(tables).csv_order};
}

wclk_table wclk_report_main_table(const wclk_report_tables *tables) {
    return tables->report->query->outliers ? wclk_report_outliers(tables) : wclk_report_timers_and_sections(tables);
}

static void put_bar(wclk_row *row, const void *item) {
    const wclk_bar *bar = item;
    const double divisor = bar->in_cycles ? 1 : 1000;
    put_place(row, bar->section, true);
    WCLK_PUT(row, "kind", NULL, WCLK_TYPE_WORD, wclk_report_kind(tables_of(row)->report, bar->section));
    WCLK_PUT(row, "unit", "unit", WCLK_TYPE_WORD, bar->in_cycles ? "cycles" : "ns");
    WCLK_PUT(row, "low", "low", WCLK_TYPE_REAL, (double)bar->band.low / divisor);
    WCLK_PUT(row, "high", "high", WCLK_TYPE_REAL, (double)bar->band.high / divisor);
    WCLK_PUT(row, "count", "count", WCLK_TYPE_COUNT, bar->band.count);
    WCLK_PUT(row, "after_gap", NULL, WCLK_TYPE_BOOL, bar->band.after_gap);
}

wclk_table wclk_report_bars(const wclk_report_tables *tables, const wclk_bars *bars) {
    return (wclk_table){WCLK_ROWS(put_bar, tables, bars->items, bars->count)};
}
