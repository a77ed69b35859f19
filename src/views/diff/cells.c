#include "views/diff/print.h"

#include <math.h>
#include <string.h>

static wclk_figure signed_percent(double change) {
    wclk_figure figure = {"+∞"};
    if (isfinite(change)) {
        const char *sign = change >= 0.0005 ? "+" : change <= -0.0005 ? "-" : "";
        (void)snprintf(figure.text, sizeof figure.text, "%s%.40s%%", sign,
                       wclk_figure_decimal(fabs(change) * 100, 1).text);
    }
    return figure;
}

static wclk_figure duration(const wclk_diff_row *row, const wclk_measure *measure, double value) {
    if (row->in_cycles)
        return wclk_figure_decimal(value, isnan(measure->percent) ? 1 : 0);
    return wclk_figure_time(value / 1000, WCLK_UNIT_TIME);
}

wclk_diff_cells wclk_diff_cells_of(const wclk_diff *diff, const wclk_diff_row *row, size_t measure) {
    static const char *const verdicts[] = {
        [WCLK_PASSED] = "within", [WCLK_UNSTEADY] = "unsteady, above", [WCLK_FAILED] = "FAILS"};
    const wclk_measure *of = &diff->measures->items[measure];
    const wclk_change *change = &row->changes[measure];
    wclk_diff_cells cells = {.before = duration(row, of, change->before),
                             .after = duration(row, of, change->after),
                             .change = signed_percent(change->change),
                             .interval = {"-"},
                             .trend = change->high < 0 ? "faster" : ""};
    if (change->low > 0)
        cells.trend = "slower";
    if (!isnan(change->low))
        (void)snprintf(cells.interval.text, sizeof cells.interval.text, "%.21s to %.21s",
                       signed_percent(change->low).text,
                       signed_percent(change->high > 1e6 ? INFINITY : change->high).text);
    if (row->verdicts[measure] != WCLK_UNGATED)
        (void)snprintf(cells.gate.text, sizeof cells.gate.text, "%s %g%%", verdicts[row->verdicts[measure]],
                       of->limit * 100);
    return cells;
}

wclk_diff_place wclk_diff_place_of(const wclk_diff_row *row) {
    wclk_diff_place place = {""};
    const wclk_section *latest = wclk_diff_section(row);
    if (!latest)
        return place;
    if (wclk_section_is_timer(latest) && row->sides[WCLK_BEFORE].section && row->sides[WCLK_AFTER].section) {
        (void)snprintf(place.text, sizeof place.text, "calls: %s → %s",
                       wclk_figure_count(row->sides[WCLK_BEFORE].launches).text,
                       wclk_figure_count(row->sides[WCLK_AFTER].launches).text);
        return place;
    }
    const wclk_section *before = row->sides[WCLK_BEFORE].section;
    const wclk_section *first = before && before->line ? before : latest;
    const char *first_file = basename(first->file);
    const char *latest_file = basename(latest->file);
    int at = first->line ? snprintf(place.text, sizeof place.text, "%.128s:%u", first_file, first->line) : 0;
    if (latest->line && strcmp(first_file, latest_file) != 0)
        (void)snprintf(place.text + at, sizeof place.text - at, " → %.128s:%u", latest_file, latest->line);
    else if (latest->line && first->line != latest->line)
        (void)snprintf(place.text + at, sizeof place.text - at, " → %u", latest->line);
    return place;
}
