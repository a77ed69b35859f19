#include "views/report/text_histogram.h"

#include "query/bands.h"

#include <math.h>
#include <string.h>

enum { BAR_COLUMNS = 44, EIGHTHS = 8, BLOCK_BYTES = 3 };

typedef struct picture {
    const wclk_view *view;
    const wclk_histogram *histogram;
    bool in_cycles;
    double ns_per_cycle; /* NaN unless times go beside cycles */
    uint64_t fullest;
    wclk_statistics statistics;
    wclk_grid table;
} picture;

static wclk_figure bound(const picture *drawn, uint64_t value) {
    return drawn->in_cycles ? wclk_figure_count(value) : wclk_figure_time((double)value / 1000, drawn->view->unit);
}

static void add_range(picture *drawn, const wclk_band *band) {
    wclk_figure low = bound(drawn, band->low);
    wclk_figure high = bound(drawn, band->high);
    wclk_grid_cell(&drawn->table, WCLK_PLAIN, "%s", low.text);
    if (strcmp(low.text, high.text) == 0)
        wclk_grid_skip(&drawn->table, 1);
    else
        wclk_grid_cell(&drawn->table, WCLK_LEFT, "–  %s", high.text);
    if (isnan(drawn->ns_per_cycle))
        wclk_grid_skip(&drawn->table, 1);
    else
        wclk_grid_cell(&drawn->table, WCLK_DIM, "%s",
                       wclk_figure_time((double)band->low * drawn->ns_per_cycle, WCLK_UNIT_TIME).text);
}

/* One span among a billion still shows. */
static void add_bar(picture *drawn, const wclk_band *band) {
    static const char *const blocks[] = {"", "▏", "▎", "▍", "▌", "▋", "▊", "▉", "█"};
    long eighths = lround((double)band->count / (double)drawn->fullest * BAR_COLUMNS * EIGHTHS);
    char bar[BAR_COLUMNS * BLOCK_BYTES + 1] = "";
    char *next = bar;
    for (long left = eighths > 0 ? eighths : 1; left > 0; left -= EIGHTHS)
        next = stpcpy(next, blocks[left < EIGHTHS ? left : EIGHTHS]);
    bool is_tail = band->low > wclk_histogram_percentile(drawn->histogram, 99);
    wclk_grid_cell(&drawn->table, WCLK_LEFT | (is_tail ? WCLK_ALERT : WCLK_ACCENT), "%s", bar);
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
    wclk_grid_cell(&drawn->table, WCLK_LEFT | WCLK_BOLD, "%s", labels);
}

wclk_status wclk_print_histogram(FILE *out, const wclk_span_stats *tally, const wclk_view *view) {
    const wclk_histogram *cycles = wclk_span_stats_cycles(tally);
    const wclk_histogram *ps = wclk_span_stats_ps(tally);
    picture drawn = {.view = view,
                     .in_cycles = cycles && (view->unit <= WCLK_UNIT_CYCLES || !ps),
                     .ns_per_cycle = NAN,
                     .statistics = wclk_statistics_of(view, false),
                     .table = {.colour = view->colour}};
    drawn.histogram = drawn.in_cycles ? cycles : ps;
    if (!drawn.histogram)
        return WCLK_OK;
    if (cycles && ps && view->unit == WCLK_UNIT_BOTH)
        drawn.ns_per_cycle = (double)ps->sum / 1000 / (double)cycles->sum;
    wclk_band bands[WCLK_MAX_BAND_LINES];
    size_t count = wclk_bands_of(drawn.histogram, bands);
    for (size_t i = 0; i < count; i++)
        drawn.fullest = bands[i].count > drawn.fullest ? bands[i].count : drawn.fullest;
    wclk_grid_cell(&drawn.table, WCLK_DIM, "%9s", drawn.in_cycles ? "cycles" : "time");
    wclk_grid_cell(&drawn.table, WCLK_DIM, "%10s", "");
    wclk_grid_cell(&drawn.table, WCLK_DIM, "%s", isnan(drawn.ns_per_cycle) ? "" : "   from");
    wclk_grid_skip(&drawn.table, 1);
    wclk_grid_cell(&drawn.table, WCLK_DIM, "%9s", "spans");
    wclk_grid_end_row(&drawn.table);
    uint64_t before = 0;
    for (const wclk_band *band = bands; band < bands + count; before += band++->count) {
        if (band->after_gap) {
            wclk_grid_cell(&drawn.table, WCLK_DIM, "⋮");
            wclk_grid_end_row(&drawn.table);
        }
        add_range(&drawn, band);
        add_bar(&drawn, band);
        wclk_grid_cell(&drawn.table, WCLK_PLAIN, "%s", wclk_figure_count(band->count).text);
        wclk_grid_cell(&drawn.table, WCLK_DIM, "%6s",
                       wclk_figure_share((double)band->count / (double)drawn.histogram->count).text);
        add_percentiles(&drawn, before, band);
        wclk_grid_end_row(&drawn.table);
    }
    return wclk_grid_print(&drawn.table, out, 2);
}
