#include "views/report/csv.h"

#include "table/csv_out.h"

#include <math.h>

static void write_place(cli_csv_writer *csv, const wclk_report *report, uint32_t id) {
    const wclk_catalog *catalog = &report->recording->catalog;
    const wclk_section *section = &catalog->sections.items[id];
    cli_csv_text(csv, catalog->kernels.items[section->kernel].name);
    cli_csv_text(csv, wclk_report_name(report, id));
    cli_csv_text(csv, section->file);
    cli_csv_count(csv, section->line ? wclk_widen(section->line) : WCLK_UNKNOWN_64);
}

static void end_with_run(cli_csv_writer *csv, const wclk_report *report, uint32_t section) {
    const wclk_catalog *catalog = &report->recording->catalog;
    cli_csv_count(csv, catalog->kernels.items[catalog->sections.items[section].kernel].lost_spans);
    cli_csv_count(csv, report->recording->dropped);
    cli_csv_count(csv, report->recording->set_aside);
    cli_csv_count(csv, report->recording->losses.broken_promises);
    cli_csv_text(csv, report->recording->capture_filter_text);
    cli_csv_count(csv, wclk_wall_ns(catalog) ? wclk_wall_ns(catalog) : WCLK_UNKNOWN_64);
    cli_csv_end_row(csv);
}

static void write_outliers(cli_csv_writer *csv, const wclk_report *report) {
    cli_csv_plain(csv, "kernel,section,file,line,cycles,ns,device,launch,block,warp,sm,value,at_ns,lost_spans,"
                       "run_dropped,run_set_aside,run_broken_promises,run_sample,run_wall_ns");
    cli_csv_end_row(csv);
    for (size_t i = 0; i < report->outliers.count; i++) {
        const wclk_outlier *outlier = &report->outliers.items[i];
        const wclk_timed_span *span = &outlier->span;
        write_place(csv, report, span->section);
        cli_csv_count(csv, span->cycles);
        cli_csv_real(csv, wclk_ns_of_ps(span->ps));
        cli_csv_count(csv, wclk_widen(outlier->track.device));
        cli_csv_count(csv, outlier->track.launch);
        cli_csv_count(csv, wclk_widen(outlier->track.block));
        cli_csv_count(csv, wclk_widen(outlier->track.warp));
        cli_csv_count(csv, wclk_widen(outlier->track.sm));
        cli_csv_count(csv, span->flags & WCLK_SPAN_HAS_VALUE ? span->value : WCLK_UNKNOWN_64);
        cli_csv_count(csv, wclk_outlier_at_ns(report, outlier));
        end_with_run(csv, report, span->section);
    }
}

static void write_header(cli_csv_writer *csv, const wclk_report *report, const wclk_statistics *statistics) {
    static const char *const units[] = {"cycles", "ns"};
    cli_csv_plain(csv, "kernel,section,file,line,kind");
    if (report->query->by != WCLK_BY_NOTHING)
        cli_csv_plain(csv, "%s", wclk_by_name(report->query->by));
    cli_csv_plain(csv, "count,share,self_share");
    for (size_t unit = 0; unit < WCLK_COUNT(units); unit++) {
        for (size_t i = 0; i < statistics->count; i++)
            cli_csv_plain(csv, "%s_%s", statistics->items[i].key, units[unit]);
        cli_csv_plain(csv, "sum_%s,self_%s", units[unit], units[unit]);
    }
    cli_csv_plain(csv, "floor_cycles,lost_spans,run_dropped,run_set_aside,run_broken_promises,run_sample,run_wall_ns");
    cli_csv_end_row(csv);
}

static void write_statistics(cli_csv_writer *csv, const wclk_statistics *statistics, const wclk_histogram *histogram,
                             double divisor) {
    for (size_t i = 0; i < statistics->count; i++)
        cli_csv_real(csv, histogram ? wclk_statistic_value(&statistics->items[i], histogram) / divisor : NAN);
    cli_csv_real(csv, histogram ? (double)histogram->sum / divisor : NAN);
}

static void write_tally(cli_csv_writer *csv, const wclk_report *report, const wclk_statistics *statistics,
                        const wclk_section_row *row, const wclk_span_stats *tally) {
    write_place(csv, report, row->section);
    cli_csv_plain(csv, "%s", wclk_report_kind(report, row->section));
    uint64_t group = tally == &row->all ? WCLK_UNKNOWN_64 : tally->group;
    if (wclk_group_name(report, group))
        cli_csv_text(csv, wclk_group_name(report, group));
    else if (report->query->by != WCLK_BY_NOTHING)
        cli_csv_count(csv, group);
    cli_csv_count(csv, tally->summary.count);
    cli_csv_real(csv, tally->share);
    cli_csv_real(csv, tally->self_share);
    write_statistics(csv, statistics, wclk_span_stats_cycles(tally), 1);
    cli_csv_real(csv, tally->self_cycles);
    write_statistics(csv, statistics, wclk_span_stats_ps(tally), 1000);
    cli_csv_real(csv, tally->self_ns);
    cli_csv_real(csv, wclk_span_stats_floor_cycles(tally));
    end_with_run(csv, report, row->section);
}

static void write_row(cli_csv_writer *csv, const wclk_report *report, const wclk_statistics *statistics,
                      const wclk_section_row *row) {
    if (row->groups.count == 0)
        write_tally(csv, report, statistics, row, &row->all);
    for (size_t i = 0; i < row->groups.count; i++)
        write_tally(csv, report, statistics, row, &row->groups.items[i]);
}

static void write_sections(cli_csv_writer *csv, const wclk_report *report, const wclk_view *view) {
    wclk_statistics statistics = wclk_statistics_of(view, true);
    write_header(csv, report, &statistics);
    for (size_t i = 0; i < report->timers.count; i++)
        write_row(csv, report, &statistics, &report->timers.items[i]);
    for (size_t i = 0; i < report->rows.count; i++)
        write_row(csv, report, &statistics, &report->rows.items[i]);
}

wclk_status cli_csv_report(FILE *out, const wclk_report *report, const wclk_view *view) {
    cli_csv_writer csv = {.out = out};
    if (report->query->outliers)
        write_outliers(&csv, report);
    else
        write_sections(&csv, report, view);
    return csv.out_of_memory ? wclk_out_of_memory() : WCLK_OK;
}
