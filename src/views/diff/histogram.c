#include "query/bands.h"
#include "table/grid.h"
#include "views/diff/print.h"

#include <math.h>
#include <string.h>

enum { BAR_COLUMNS = 26, EIGHTHS = 8 };

/* The smaller side counts several times, or the bands would take its modes for the larger one's thin tail. */
static wclk_status blend(const wclk_diff_row *row, wclk_histogram *both) {
    uint64_t most = 0;
    for (int side = 0; side < WCLK_SIDES; side++) {
        WCLK_TRY(wclk_histogram_merge(both, &row->sides[side].sample.all));
        most = row->sides[side].sample.all.count > most ? row->sides[side].sample.all.count : most;
    }
    for (int side = 0; side < WCLK_SIDES && most < UINT64_MAX / 2; side++) {
        const wclk_histogram *all = &row->sides[side].sample.all;
        uint64_t again = all->count ? most / all->count - 1 : 0;
        wclk_bucket bucket;
        for (uint32_t cursor = 0; wclk_histogram_next(all, &cursor, &bucket);)
            both->counts[bucket.index - both->first] += again * bucket.count;
        both->count += again * all->count;
    }
    return WCLK_OK;
}

static double share_in(const wclk_histogram *histogram, const wclk_band *band) {
    uint64_t count = 0;
    wclk_bucket bucket;
    for (uint32_t cursor = 0; wclk_histogram_next(histogram, &cursor, &bucket) && bucket.low <= band->high;)
        count += bucket.high >= band->low ? bucket.count : 0;
    return (double)count / (double)histogram->count;
}

static void add_bar(wclk_grid *table, int side, double share, double fullest) {
    static const char *const tips[] = {"", "▏", "▎", "▍", "▌", "▋", "▊", "▉"};
    long eighths = share > 0 ? lround(fmax(1, share / fullest * BAR_COLUMNS * EIGHTHS)) : 0;
    char bar[(BAR_COLUMNS + 1) * sizeof "█"] = "";
    char *end = bar;
    for (long i = 0; i < eighths / EIGHTHS; i++)
        end = stpcpy(end, "█");
    wclk_grid_cell(table, WCLK_DIM, "%s", share > 0 ? wclk_figure_share(share).text : "");
    wclk_grid_cell(table, WCLK_LEFT | (side == WCLK_AFTER ? WCLK_ACCENT : WCLK_PLAIN), "%s%s", bar,
                   tips[eighths % EIGHTHS]);
}

static wclk_figure bound(const wclk_diff_row *row, uint64_t value) {
    return row->in_cycles ? wclk_figure_count(value) : wclk_figure_time((double)value / 1000, WCLK_UNIT_TIME);
}

static void add_bands(wclk_grid *table, const wclk_diff_row *row, const wclk_band *bands, size_t count) {
    double shares[WCLK_MAX_BAND_LINES][WCLK_SIDES];
    double fullest = 0;
    for (size_t i = 0; i < count; i++)
        for (int side = 0; side < WCLK_SIDES; side++) {
            shares[i][side] = share_in(&row->sides[side].sample.all, &bands[i]);
            fullest = fmax(fullest, shares[i][side]);
        }
    for (size_t i = 0; i < count; i++) {
        if (bands[i].after_gap) {
            wclk_grid_cell(table, WCLK_DIM, "⋮");
            wclk_grid_end_row(table);
        }
        wclk_grid_cell(table, WCLK_PLAIN, "%s", bound(row, bands[i].low).text);
        if (bands[i].high == bands[i].low)
            wclk_grid_skip(table, 1);
        else
            wclk_grid_cell(table, WCLK_LEFT, "–  %s", bound(row, bands[i].high).text);
        for (int side = 0; side < WCLK_SIDES; side++)
            add_bar(table, side, shares[i][side], fullest);
        wclk_grid_end_row(table);
    }
}

wclk_status wclk_print_histogram_pair(FILE *out, const wclk_diff_row *row, bool colour, int indent) {
    wclk_histogram both = {0};
    wclk_band bands[WCLK_MAX_BAND_LINES];
    wclk_status status = blend(row, &both);
    size_t count = status == WCLK_OK ? wclk_bands_of(&both, bands) : 0;
    wclk_histogram_free(&both);
    WCLK_TRY(status);
    wclk_grid table = {.colour = colour};
    wclk_grid_cell(&table, WCLK_DIM, "%9s", row->in_cycles ? "cycles" : "time");
    wclk_grid_cell(&table, WCLK_DIM, "%10s", "");
    for (int side = 0; side < WCLK_SIDES; side++) {
        char title[64];
        uint64_t spans = row->sides[side].sample.all.count;
        (void)snprintf(title, sizeof title, "%s span%s", wclk_figure_count(spans).text, spans == 1 ? "" : "s");
        wclk_grid_cell(&table, WCLK_DIM, "%6s", wclk_side_names[side]);
        wclk_grid_cell(&table, WCLK_DIM | WCLK_LEFT, "%-*s", side == WCLK_BEFORE ? BAR_COLUMNS : 0, title);
    }
    wclk_grid_end_row(&table);
    add_bands(&table, row, bands, count);
    return wclk_grid_print(&table, out, indent);
}
