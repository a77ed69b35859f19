#include "table/grid.h"
#include "views/diff/print.h"

#include <string.h>

static wclk_status print_runs(FILE *out, const wclk_diff *diff, bool colour) {
    wclk_grid grid = {.colour = colour};
    for (int side = 0; side < WCLK_SIDES; side++) {
        const wclk_recording *recording = diff->recordings[side];
        const wclk_catalog *catalog = &recording->catalog;
        wclk_grid_cell(&grid, WCLK_DIM | WCLK_LEFT, "%s", wclk_side_names[side]);
        wclk_grid_cell(&grid, WCLK_BOLD | WCLK_LEFT, "%s", diff->files[side]);
        wclk_grid_cell(&grid, WCLK_LEFT, "%s", catalog->devices.count ? catalog->devices.items[0].name : "");
        wclk_grid_cell(&grid, WCLK_PLAIN, "%s spans", wclk_figure_count(recording->spans).text);
        if (wclk_wall_ns(catalog))
            wclk_grid_cell(&grid, WCLK_PLAIN, "%s of wall time",
                           wclk_figure_time((double)wclk_wall_ns(catalog), WCLK_UNIT_TIME).text);
        else
            wclk_grid_skip(&grid, 1);
        if (recording->dropped)
            wclk_grid_cell(&grid, WCLK_ALERT, "%s dropped", wclk_figure_count(recording->dropped).text);
        wclk_grid_end_row(&grid);
    }
    return wclk_grid_print(&grid, out, 0);
}

static wclk_status print_pairs(FILE *out, const wclk_diff *diff, bool colour) {
    wclk_grid grid = {.colour = colour};
    for (size_t i = 0; i < diff->pairs.count; i++) {
        const wclk_kernel_pair *pair = &diff->pairs.items[i];
        wclk_grid_cell(&grid, WCLK_DIM | WCLK_LEFT, "paired");
        wclk_grid_cell(&grid, WCLK_LEFT, "%s → %s (%s)", wclk_diff_kernel_title(pair->names[WCLK_BEFORE]),
                       wclk_diff_kernel_title(pair->names[WCLK_AFTER]), wclk_diff_reason_of(pair));
        wclk_grid_end_row(&grid);
    }
    return wclk_grid_print(&grid, out, 0);
}

static void add_row(wclk_grid *grid, const wclk_diff *diff, const wclk_diff_row *row) {
    for (size_t i = 0; i < diff->measures->count; i++) {
        wclk_diff_cells cells = wclk_diff_cells_of(diff, row, i);
        if (i == 0)
            wclk_grid_cell(grid, WCLK_LEFT | WCLK_BOLD, "%s", row->name);
        else
            wclk_grid_cell(grid, WCLK_LEFT | WCLK_DIM, "%s", i == 1 ? wclk_diff_place_of(row).text : "");
        wclk_grid_cell(grid, WCLK_DIM, "%s", i == 0 && row->in_cycles ? "cycles" : "");
        wclk_grid_cell(grid, WCLK_LEFT, "%s", diff->measures->items[i].name);
        wclk_grid_cell(grid, WCLK_PLAIN, "%s", cells.before.text);
        wclk_grid_cell(grid, WCLK_PLAIN, "%s", cells.after.text);
        wclk_grid_cell(grid, WCLK_BOLD, "%s", cells.change.text);
        wclk_grid_cell(grid, WCLK_PLAIN, "%s", cells.interval.text);
        wclk_grid_cell(grid, WCLK_LEFT | (row->outcomes[i].change.change > 0 ? WCLK_ALERT : WCLK_ACCENT), "%s",
                       cells.trend);
        wclk_grid_cell(grid, WCLK_LEFT | (row->outcomes[i].verdict == WCLK_PASSED ? WCLK_DIM : WCLK_ALERT), "%s",
                       cells.gate.text);
        wclk_grid_end_row(grid);
    }
}

static wclk_status print_kernel(FILE *out, const wclk_diff *diff, const wclk_diff_row *first, const wclk_diff_row *end,
                                bool colour) {
    static const char *const headings[] = {"", "", "before", "after", "change", "95% interval"};
    (void)fputc('\n', out);
    if (strcmp(first->kernels[WCLK_BEFORE], first->kernels[WCLK_AFTER]) != 0)
        wclk_print_styled(out, colour, WCLK_BOLD, "%s → ", wclk_diff_kernel_title(first->kernels[WCLK_BEFORE]));
    wclk_print_styled(out, colour, WCLK_BOLD, "%s", wclk_diff_kernel_title(first->kernels[WCLK_AFTER]));
    if (!wclk_diff_is_timer(first))
        (void)fprintf(out, " · launches: %s before, %s after",
                      wclk_figure_count(first->sides[WCLK_BEFORE].launches).text,
                      wclk_figure_count(first->sides[WCLK_AFTER].launches).text);
    (void)fputs("\n\n", out);
    wclk_grid grid = {.colour = colour};
    wclk_grid_cell(&grid, WCLK_DIM | WCLK_LEFT, "section");
    for (size_t i = 0; i < WCLK_COUNT(headings); i++)
        wclk_grid_cell(&grid, WCLK_DIM, "%s", headings[i]);
    wclk_grid_end_row(&grid);
    for (const wclk_diff_row *row = first; row < end; row++)
        add_row(&grid, diff, row);
    WCLK_TRY(wclk_grid_print(&grid, out, 2));
    for (const wclk_diff_row *row = first; row < end; row++) {
        if (row->subject != WCLK_OF_SECTION)
            continue;
        wclk_diff_place place = wclk_diff_place_of(row);
        (void)fputs("\n  ", out);
        wclk_print_styled(out, colour, WCLK_BOLD, "%s", row->name);
        wclk_print_styled(out, colour, WCLK_DIM, "%s%s", *place.text ? " · " : "", place.text);
        (void)fputc('\n', out);
        WCLK_TRY(wclk_print_histogram_pair(out, diff, row, colour, 2));
    }
    return WCLK_OK;
}

static wclk_status print_unmatched(FILE *out, const wclk_diff *diff, bool colour) {
    wclk_grid grid = {.colour = colour};
    for (size_t i = diff->matched; i < diff->rows.count; i++) {
        const wclk_diff_row *row = &diff->rows.items[i];
        if (i == diff->matched)
            wclk_grid_end_row(&grid);
        int side = !row->sides[WCLK_BEFORE].kernel;
        wclk_grid_cell(&grid, WCLK_LEFT | WCLK_ALERT, "only %s", wclk_side_names[side]);
        wclk_grid_cell(&grid, WCLK_LEFT | WCLK_ALERT, "%s", row->verdict == WCLK_FAILED ? "FAILS" : "");
        wclk_grid_cell(&grid, WCLK_LEFT | WCLK_BOLD, "%s", row->name);
        wclk_grid_cell(&grid, WCLK_LEFT | WCLK_DIM, "%s", wclk_diff_place_of(row).text);
        wclk_grid_cell(&grid, WCLK_LEFT, "%s", row->kernels[side]);
        wclk_grid_end_row(&grid);
    }
    return wclk_grid_print(&grid, out, 0);
}

wclk_status wclk_diff_text(FILE *out, const wclk_diff *diff, bool colour) {
    WCLK_TRY(print_runs(out, diff, colour));
    WCLK_TRY(print_pairs(out, diff, colour));
    const wclk_diff_row *rows = diff->rows.items;
    for (size_t first = 0, end = 0; first < diff->matched; first = end) {
        end = wclk_diff_pair_end(diff, first);
        WCLK_TRY(print_kernel(out, diff, rows + first, rows + end, colour));
    }
    return print_unmatched(out, diff, colour);
}
