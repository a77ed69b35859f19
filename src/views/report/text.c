#include "views/report/text.h"

#include "table/write.h"
#include "views/report/tables.h"
#include "views/report/text_disturbance.h"
#include "views/report/text_histogram.h"
#include "views/report/text_run.h"
#include "views/report/text_timers.h"

#include <math.h>
#include <string.h>

enum { DEEPEST_INDENT = 8, RULE_COLUMNS = 100 };

typedef struct printer {
    FILE *out;
    const wclk_report *report;
    const wclk_catalog *catalog;
    const wclk_view *view;
    wclk_statistics statistics;
    wclk_grid grid;
    /* Which columns the current kernel's table has. */
    bool has_share;
    bool has_self;
    bool has_split;
    bool lost_spans;
} printer;

static wclk_location location_of(const printer *print, const wclk_section_row *row) {
    const wclk_section *section = &print->catalog->sections.items[row->section];
    return wclk_location_of(section->file, section->line);
}

static void add_heads(printer *print) {
    wclk_grid *grid = &print->grid;
    wclk_grid_cell(grid, WCLK_DIM | WCLK_LEFT, "section");
    wclk_grid_cell(grid, WCLK_DIM, "%s", print->has_share ? "warp time" : "");
    wclk_grid_cell(grid, WCLK_DIM, "%s", print->has_self ? "self" : "");
    wclk_grid_cell(grid, WCLK_DIM, "%s", print->has_split ? "split" : "");
    wclk_grid_cell(grid, WCLK_DIM, "count");
    wclk_grid_skip(grid, 1);
    for (size_t i = 0; i < print->statistics.count; i++)
        wclk_grid_cell(grid, WCLK_DIM, "%7s", print->statistics.items[i].label);
    wclk_grid_end_row(grid);
}

static void add_statistics(printer *print, const wclk_histogram *histogram, bool is_ps, int style, const char *bound) {
    wclk_grid_cell(&print->grid, WCLK_DIM, "%s%s", is_ps ? "time" : "cycles", bound);
    for (size_t i = 0; i < print->statistics.count; i++) {
        const wclk_statistic *statistic = &print->statistics.items[i];
        double value = wclk_statistic_value(statistic, histogram);
        wclk_figure figure = is_ps ? wclk_figure_time(value / 1000, print->view->unit)
                                   : wclk_figure_decimal(value, isnan(statistic->percent) && value < 1e5);
        wclk_grid_cell(&print->grid, style, "%s", figure.text);
    }
}

static const char *lower_bound(const wclk_span_stats *stats) {
    return wclk_span_stats_is_range(stats) ? " ≥" : "";
}

static void add_upper_end(printer *print, const wclk_span_stats *stats, bool is_ps, int style) {
    if (!wclk_span_stats_is_range(stats))
        return;
    wclk_grid_skip(&print->grid, 5);
    add_statistics(print, is_ps ? &stats->upper.ps : &stats->upper.cycles, is_ps, style, " ≤");
    wclk_grid_end_row(&print->grid);
}

/* Without lifetimes there is no warp time to share out, so self time is given as a share of the section's own. */
static void add_shares(printer *print, const wclk_span_stats *stats, bool is_timed) {
    double self = print->has_share ? stats->self_share : stats->self_cycles / (double)stats->summary.cycles.sum;
    wclk_grid_cell(&print->grid, WCLK_PLAIN, "%s",
                   print->has_share && is_timed ? wclk_figure_share(stats->share).text : "");
    wclk_grid_cell(&print->grid, WCLK_PLAIN, "%s", print->has_self && is_timed ? wclk_figure_share(self).text : "");
    wclk_grid_cell(&print->grid, WCLK_PLAIN, "%s",
                   print->has_split ? wclk_figure_share(wclk_span_stats_split_share(stats)).text : "");
    wclk_grid_cell(&print->grid, WCLK_PLAIN, "%s", wclk_figure_count(stats->summary.count).text);
}

/* Completes a line whose name is already there, in cycles if they are wanted and known. Returns the histogram of times
 * if it needs a second line, and otherwise NULL. */
static const wclk_histogram *add_stats(printer *print, const wclk_section_row *row, const wclk_span_stats *stats) {
    bool is_timed = wclk_report_is_timed(print->report, row->section);
    const wclk_histogram *ps = is_timed ? wclk_span_stats_ps(stats) : NULL;
    const wclk_histogram *cycles =
        is_timed && (print->view->unit <= WCLK_UNIT_CYCLES || !ps) ? wclk_span_stats_cycles(stats) : NULL;
    add_shares(print, stats, is_timed);
    if (cycles || ps)
        add_statistics(print, cycles ? cycles : ps, !cycles, WCLK_PLAIN, lower_bound(stats));
    else if (!is_timed)
        wclk_grid_cell(&print->grid, WCLK_DIM, "mark");
    wclk_grid_end_row(&print->grid);
    add_upper_end(print, stats, !cycles, WCLK_PLAIN);
    return cycles && print->view->unit == WCLK_UNIT_BOTH ? ps : NULL;
}

static void add_row(printer *print, const wclk_section_row *row) {
    wclk_grid *grid = &print->grid;
    int indent = 2 * (int)(row->depth < DEEPEST_INDENT ? row->depth : DEEPEST_INDENT);
    wclk_grid_cell(grid, WCLK_LEFT | (print->lost_spans ? WCLK_ALERT : WCLK_BOLD), "%*s%s%s", indent, "",
                   wclk_report_name(print->report, row->section), print->lost_spans ? " !" : "");
    const wclk_histogram *ps = add_stats(print, row, &row->all);
    wclk_location where = location_of(print, row);
    if (ps || *where.text) {
        wclk_grid_cell(grid, WCLK_LEFT | WCLK_DIM, "%*s%s", indent, "", where.text);
        wclk_grid_skip(grid, 4);
        if (ps)
            add_statistics(print, ps, true, WCLK_DIM, lower_bound(&row->all));
        wclk_grid_end_row(grid);
        if (ps)
            add_upper_end(print, &row->all, true, WCLK_DIM);
    }
    for (size_t i = 0; i < row->groups.count; i++) {
        const wclk_span_stats *group = &row->groups.items[i];
        wclk_grid_cell(grid, WCLK_LEFT, "%*s%s %s", indent, "", i + 1 < row->groups.count ? "├" : "└",
                       wclk_group_label_of(print->report, row->section, &group->group).text);
        const wclk_histogram *group_ps = add_stats(print, row, group);
        if (group_ps && wclk_report_compares_gpus(print->report)) {
            wclk_grid_cell(grid, WCLK_LEFT, "%*s%s", indent, "", i + 1 < row->groups.count ? "│" : "");
            wclk_grid_skip(grid, 4);
            add_statistics(print, group_ps, true, WCLK_DIM, lower_bound(group));
            wclk_grid_end_row(grid);
            add_upper_end(print, group, true, WCLK_DIM);
        }
    }
}

static void print_rule(const printer *print, const char *title) {
    (void)fputc('\n', print->out);
    for (int i = 0; i < RULE_COLUMNS; i += 10)
        wclk_print_styled(print->out, print->view->colour, WCLK_DIM, "──────────");
    (void)fputc('\n', print->out);
    wclk_print_styled(print->out, print->view->colour, WCLK_BOLD, "%s", title);
}

static void print_kernel_title(const printer *print, const wclk_kernel_row *row) {
    const wclk_kernel *kernel = &print->catalog->kernels.items[row->kernel];
    bool colour = print->view->colour;
    print_rule(print, *kernel->name ? kernel->name : "(unnamed kernel)");
    if (*kernel->file)
        wclk_print_styled(print->out, colour, WCLK_DIM, " · %s", wclk_location_of(kernel->file, kernel->line).text);
    if (row->launches.warps && !wclk_filter_picks_tracks(&print->report->query->filter))
        wclk_print_styled(print->out, colour, WCLK_DIM, " · %s",
                          wclk_figure_quantity(row->launches.warps, "warp").text);
    if (kernel->registers && kernel->registers != WCLK_UNKNOWN_32)
        wclk_print_styled(print->out, colour, WCLK_DIM, " · %u registers", kernel->registers);
    if (kernel->local_bytes && kernel->local_bytes != WCLK_UNKNOWN_32)
        wclk_print_styled(print->out, colour, WCLK_ALERT, " · %s bytes of local memory a thread (spills or stack)",
                          wclk_figure_count(kernel->local_bytes).text);
    if (kernel->blocks_per_sm)
        wclk_print_styled(print->out, colour, WCLK_DIM, " · %s an SM",
                          wclk_figure_quantity(kernel->blocks_per_sm, "block").text);
    (void)fputc('\n', print->out);
    wclk_print_disturbance(print->out, print->catalog, row, print->view);
}

static wclk_status print_section_table(printer *print, const wclk_kernel_row *kernel, const wclk_section_row *rows) {
    print->has_share = !isnan(kernel->warp_cycles);
    print->lost_spans = print->catalog->kernels.items[kernel->kernel].lost_spans != 0;
    print->has_self = print->has_split = false;
    for (size_t i = 0; i < kernel->row_count; i++) {
        print->has_split |= rows[i].all.overlap.split != 0;
        print->has_self |= rows[i].all.self_cycles < (double)rows[i].all.summary.cycles.sum;
    }
    add_heads(print);
    for (size_t i = 0; i < kernel->row_count; i++)
        add_row(print, &rows[i]);
    const double marker_share = isnan(kernel->outer_marker_share) ? 0 : kernel->outer_marker_share;
    if (marker_share > 0) {
        wclk_grid_cell(&print->grid, WCLK_LEFT | WCLK_DIM, "(markers)");
        wclk_grid_cell(&print->grid, WCLK_PLAIN, "%s", wclk_figure_share(marker_share).text);
        wclk_grid_end_row(&print->grid);
    }
    if (!isnan(kernel->uncovered_share)) {
        wclk_grid_cell(&print->grid, WCLK_LEFT | WCLK_DIM, "(in no section)");
        wclk_grid_cell(&print->grid, WCLK_PLAIN, "%s", wclk_figure_share(kernel->uncovered_share - marker_share).text);
        wclk_grid_end_row(&print->grid);
    }
    WCLK_TRY(wclk_grid_print(&print->grid, print->out, 2));
    if (print->lost_spans) {
        wclk_print_styled(print->out, print->view->colour, WCLK_ALERT,
                          "  ! Spans were dropped or set aside while this kernel ran, so its figures may be skewed.");
        (void)fputc('\n', print->out);
    }
    return WCLK_OK;
}

static void print_slowest_group(const printer *print, const wclk_section_row *row) {
    const wclk_span_stats *slowest = &row->groups.items[row->slowest_group];
    if (row->slowest_ratio > 1)
        wclk_print_styled(print->out, print->view->colour, WCLK_PLAIN, " · slowest: %s, at %.2f times the mean",
                          wclk_group_label_of(print->report, row->section, &slowest->group).text, row->slowest_ratio);
}

static wclk_status print_histogram(const printer *print, const wclk_section_row *row) {
    wclk_location where = location_of(print, row);
    (void)fputs("\n  ", print->out);
    wclk_print_styled(print->out, print->view->colour, WCLK_BOLD, "%s%s", wclk_report_name(print->report, row->section),
                      print->lost_spans ? " !" : "");
    if (*where.text)
        wclk_print_styled(print->out, print->view->colour, WCLK_DIM, " · %s", where.text);
    if (wclk_span_stats_is_range(&row->all))
        wclk_print_styled(print->out, print->view->colour, WCLK_DIM, " · at the lower end of its range");
    if (row->groups.count > 1)
        print_slowest_group(print, row);
    (void)fputc('\n', print->out);
    return wclk_print_histogram(print->out, &row->all, print->view);
}

static wclk_status print_kernel(printer *print, const wclk_kernel_row *kernel) {
    const wclk_section_row *rows = &print->report->rows.items[kernel->first_row];
    print_kernel_title(print, kernel);
    if (kernel->row_count == 0)
        return WCLK_OK;
    (void)fputc('\n', print->out);
    WCLK_TRY(print_section_table(print, kernel, rows));
    for (const wclk_section_row *row = rows; row < rows + kernel->row_count; row++)
        if (wclk_report_is_timed(print->report, row->section))
            WCLK_TRY(print_histogram(print, row));
    return WCLK_OK;
}

/* A run may have hundreds of timers, so only those that are asked for by name get a histogram. */
static wclk_status print_timers(const printer *print) {
    const wclk_report *report = print->report;
    WCLK_TRY(wclk_print_timer_tables(print->out, report, print->view));
    for (size_t i = 0; i < report->timers.count && report->query->filter.sections.count; i++)
        WCLK_TRY(print_histogram(print, &report->timers.items[i]));
    return WCLK_OK;
}

static void put_called_kernel(wclk_row *row, const void *item) {
    const wclk_table *kernels = row->table->parent;
    const wclk_kernel_row *kernel = item;
    kernels->put(row, item);
    row->is_skipped = kernel->launches.calls == 0;
}

static wclk_status print_kernel_table(const printer *print, const wclk_report_tables *tables) {
    const wclk_report *report = print->report;
    size_t first = 0;
    while (first < report->kernels.count && report->kernels.items[first].launches.calls == 0)
        first++;
    if (first == report->kernels.count)
        return WCLK_OK;
    const wclk_table kernels = wclk_report_kernels(tables);
    wclk_table called = kernels;
    called.put = put_called_kernel;
    called.parent = &kernels;
    (void)fputc('\n', print->out);
    return wclk_write_text(print->out, &called,
                           &(wclk_text_style){print->view->colour, print->view->unit, .indent = 1, .min_width = 7,
                                              .keeps_empty_columns = true});
}

static wclk_status print_outliers(const printer *print, const wclk_report_tables *tables) {
    const wclk_table outliers = wclk_report_outliers(tables);
    print_rule(print, "slowest spans");
    (void)fputs("\n\n", print->out);
    return wclk_write_text(
        print->out, &outliers,
        &(wclk_text_style){print->view->colour, print->view->unit, .indent = 2, .keeps_empty_columns = true});
}

static void print_scope(const printer *print) {
    const wclk_report *report = print->report;
    const wclk_filter *filter = &report->query->filter;
    uint64_t shown = 0;
    for (size_t i = 0; i < report->rows.count; i++)
        shown += report->rows.items[i].all.summary.count;
    if (report->between_name)
        (void)fprintf(print->out, "%9s%s pairs of marks · %s first and %s second marks unpaired\n", "",
                      wclk_figure_count(report->pairing.pairs).text,
                      wclk_figure_count(report->pairing.unpaired_from).text,
                      wclk_figure_count(report->pairing.unpaired_to).text);
    else if (filter->kernels.count || filter->sections.count || wclk_filter_picks_tracks(filter))
        (void)fprintf(print->out, "%9s%s pass the filters\n", "", wclk_figure_count(shown).text);
    if (report->query->subtract_overhead)
        (void)fprintf(
            print->out,
            "%9sthe markers' own cost is subtracted from sections and from warp time\n"
            "%9swork in flight may have hidden it, so a section with markers inside has a range, from ≥ to ≤\n"
            "%9sshares are of the lower ends\n",
            "", "", "");
    if (report->self_was_skipped)
        (void)fprintf(print->out, "%9sadd --self for self time and the share in no section\n", "");
}

wclk_status wclk_text_report(FILE *out, const wclk_report *report, const wclk_view *view) {
    printer print = {.out = out,
                     .report = report,
                     .catalog = &report->recording->catalog,
                     .view = view,
                     .statistics = wclk_statistics_of(view, false),
                     .grid = {.colour = view->colour}};
    const wclk_report_tables tables = wclk_report_tables_make(report, view, false);
    wclk_print_run(out, report->recording, &report->sync_lines, view->colour);
    print_scope(&print);
    WCLK_TRY(print_timers(&print));
    WCLK_TRY(print_kernel_table(&print, &tables));
    for (size_t i = 0; i < report->kernels.count; i++) {
        const wclk_kernel_row *kernel = &report->kernels.items[i];
        const bool has_baseline = wclk_baseline_is_known(&print.catalog->kernels.items[kernel->kernel].baseline);
        if (kernel->row_count || (has_baseline && !report->query->filter.sections.count))
            WCLK_TRY(print_kernel(&print, kernel));
    }
    return report->outliers.count ? print_outliers(&print, &tables) : WCLK_OK;
}
