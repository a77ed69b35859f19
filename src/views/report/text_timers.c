#include "views/report/text_timers.h"

#include "table/grid.h"

#include <math.h>

static void add_heads(wclk_grid *grid, const wclk_statistics *statistics, uint32_t kind) {
    static const char *const titles[] = {[WCLK_SECTION_HOST] = "host timers",
                                         [WCLK_SECTION_STREAM] = "stream timers",
                                         [WCLK_SECTION_KERNEL] = "all kernels"};
    wclk_grid_end_row(grid);
    wclk_grid_cell(grid, WCLK_DIM, "%7s", "time");
    wclk_grid_cell(grid, WCLK_DIM, "%7s", "calls");
    for (size_t i = 0; i < statistics->count; i++)
        wclk_grid_cell(grid, WCLK_DIM, "%7s", statistics->items[i].label);
    wclk_grid_cell(grid, WCLK_DIM | WCLK_LEFT, "%s", titles[kind]);
    wclk_grid_end_row(grid);
}

static void add_figures(wclk_grid *grid, const wclk_statistics *statistics, const wclk_span_stats *stats,
                        wclk_time_unit unit) {
    const wclk_histogram *ps = wclk_span_stats_ps(stats);
    wclk_grid_cell(grid, WCLK_PLAIN, "%s", wclk_figure_time(ps ? (double)ps->sum / 1000 : NAN, unit).text);
    wclk_grid_cell(grid, WCLK_PLAIN, "%s", wclk_figure_count(stats->summary.count).text);
    for (size_t i = 0; i < statistics->count; i++)
        wclk_grid_cell(grid, WCLK_PLAIN, "%s",
                       wclk_figure_time(ps ? wclk_statistic_value(&statistics->items[i], ps) / 1000 : NAN, unit).text);
}

/* The name comes last, because a kernel's can fill a line. */
static void add_timer(wclk_grid *grid, const wclk_statistics *statistics, const wclk_report *report,
                      const wclk_section_row *row, wclk_time_unit unit) {
    add_figures(grid, statistics, &row->all, unit);
    wclk_grid_cell(grid, WCLK_LEFT | WCLK_BOLD, "%s", wclk_report_name(report, row->section));
    wclk_grid_end_row(grid);
    for (size_t i = 0; i < row->groups.count; i++) {
        add_figures(grid, statistics, &row->groups.items[i], unit);
        wclk_grid_cell(grid, WCLK_LEFT, "%s %s%s", i + 1 < row->groups.count ? "├" : "└",
                       wclk_group_label_of(report, row->section, &row->groups.items[i].group).text,
                       row->groups.count > 1 && i == row->slowest_group ? " · slowest" : "");
        wclk_grid_end_row(grid);
    }
}

wclk_status wclk_print_timer_tables(FILE *out, const wclk_report *report, const wclk_view *view) {
    const wclk_section *sections = report->recording->catalog.sections.items;
    const wclk_section_row *rows = report->timers.items;
    wclk_statistics statistics = wclk_statistics_of(view, false);
    wclk_grid grid = {.colour = view->colour};
    for (size_t i = 0; i < report->timers.count; i++) {
        uint32_t kind = sections[rows[i].section].kind;
        if (i == 0 || kind != sections[rows[i - 1].section].kind)
            add_heads(&grid, &statistics, kind);
        add_timer(&grid, &statistics, report, &rows[i], view->unit);
    }
    return wclk_grid_print(&grid, out, 1);
}
