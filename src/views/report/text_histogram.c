#include "views/report/text_histogram.h"

#include "query/bands.h"

#include <math.h>
#include <string.h>

enum { BAR_COLUMNS = 44 };

typedef struct picture {
    const wclk_view *view;
    const wclk_histogram *histogram;
    bool in_cycles;
    double ns_per_cycle; /* NaN unless times go beside cycles */
    uint64_t fullest;
    wclk_statistics statistics;
    wclk_grid grid;
} picture;

static void add_range(picture *drawn, const wclk_band *band) {
    wclk_figure low = wclk_figure_duration(band->low, drawn->in_cycles, drawn->view->unit);
    wclk_figure high = wclk_figure_duration(band->high, drawn->in_cycles, drawn->view->unit);
    wclk_grid_cell(&drawn->grid, WCLK_PLAIN, "%s", low.text);
    if (strcmp(low.text, high.text) == 0)
        wclk_grid_skip(&drawn->grid, 1);
    else
        wclk_grid_cell(&drawn->grid, WCLK_LEFT, "–  %s", high.text);
    if (isnan(drawn->ns_per_cycle))
        wclk_grid_skip(&drawn->grid, 1);
    else
        wclk_grid_cell(&drawn->grid, WCLK_DIM, "%s",
                       wclk_figure_time((double)band->low * drawn->ns_per_cycle, WCLK_UNIT_TIME).text);
}

static void add_percentiles(picture *drawn, uint64_t before, const wclk_band *band) {
    char labels[sizeof drawn->statistics] = "";
    char *next = labels;
    for (size_t i = 0; i < drawn->statistics.count; i++) {
        const wclk_statistic *statistic = &drawn->statistics.items[i];
        uint64_t rank =
            statistic->label[0] == 'p' ? wclk_percentile_rank(drawn->histogram->count, statistic->percent) : 0;
        if (rank > before && rank <= before + band->count)
            next = stpcpy(stpcpy(next, next == labels ? "" : " "), statistic->label);
    }
    wclk_grid_cell(&drawn->grid, WCLK_LEFT | WCLK_BOLD, "%s", labels);
}

wclk_status wclk_print_histogram(FILE *out, const wclk_span_stats *stats, const wclk_view *view) {
    const wclk_histogram *cycles = wclk_span_stats_cycles(stats);
    const wclk_histogram *ps = wclk_span_stats_ps(stats);
    picture drawn = {.view = view,
                     .in_cycles = cycles && (view->unit <= WCLK_UNIT_CYCLES || !ps),
                     .ns_per_cycle = NAN,
                     .statistics = wclk_statistics_of(view, false),
                     .grid = {.colour = view->colour}};
    drawn.histogram = drawn.in_cycles ? cycles : ps;
    if (!drawn.histogram)
        return WCLK_OK;
    if (cycles && ps && view->unit == WCLK_UNIT_BOTH)
        drawn.ns_per_cycle = (double)ps->sum / 1000 / (double)cycles->sum;
    wclk_band bands[WCLK_MAX_BAND_LINES];
    size_t count = wclk_bands_of(drawn.histogram, bands);
    for (size_t i = 0; i < count; i++)
        drawn.fullest = bands[i].count > drawn.fullest ? bands[i].count : drawn.fullest;
    wclk_grid_cell(&drawn.grid, WCLK_DIM, "%9s", drawn.in_cycles ? "cycles" : "time");
    wclk_grid_cell(&drawn.grid, WCLK_DIM, "%10s", "");
    wclk_grid_cell(&drawn.grid, WCLK_DIM, "%s", isnan(drawn.ns_per_cycle) ? "" : "   from");
    wclk_grid_skip(&drawn.grid, 1);
    wclk_grid_cell(&drawn.grid, WCLK_DIM, "%9s", "spans");
    wclk_grid_end_row(&drawn.grid);
    uint64_t before = 0;
    for (const wclk_band *band = bands; band < bands + count; before += band++->count) {
        if (band->after_gap) {
            wclk_grid_cell(&drawn.grid, WCLK_DIM, "⋮");
            wclk_grid_end_row(&drawn.grid);
        }
        add_range(&drawn, band);
        bool is_tail = band->low > wclk_histogram_percentile(drawn.histogram, 99);
        wclk_grid_bar(&drawn.grid, is_tail ? WCLK_ALERT : WCLK_ACCENT,
                      (double)band->count / (double)drawn.fullest * BAR_COLUMNS);
        wclk_grid_cell(&drawn.grid, WCLK_PLAIN, "%s", wclk_figure_count(band->count).text);
        wclk_grid_cell(&drawn.grid, WCLK_DIM, "%6s",
                       wclk_figure_share((double)band->count / (double)drawn.histogram->count).text);
        add_percentiles(&drawn, before, band);
        wclk_grid_end_row(&drawn.grid);
    }
    return wclk_grid_print(&drawn.grid, out, 2);
}
