#include "views/diff/print.h"

#include <math.h>
#include <string.h>

static wclk_figure signed_percent(double change) {
    wclk_figure figure = isnan(change) ? (wclk_figure){"-"} : (wclk_figure){"+∞"};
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
    const wclk_outcome *outcome = &row->outcomes[measure];
    const wclk_change *change = &outcome->change;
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
    if (outcome->verdict != WCLK_UNGATED)
        (void)snprintf(cells.gate.text, sizeof cells.gate.text, "%s %g%%", verdicts[outcome->verdict],
                       outcome->limit * 100);
    return cells;
}

wclk_diff_place wclk_diff_place_of(const wclk_diff_row *row) {
    wclk_diff_place place = {""};
    const wclk_diff_side *before = &row->sides[WCLK_BEFORE];
    const wclk_diff_side *latest = wclk_diff_latest(row);
    if (row->subject == WCLK_OF_TAIL)
        return place;
    if (wclk_diff_is_timer(row) && row->outcomes) {
        (void)snprintf(place.text, sizeof place.text, "calls: %s → %s", wclk_figure_count(before->launches).text,
                       wclk_figure_count(latest->launches).text);
        return place;
    }
    const wclk_diff_side *first = before->kernel && wclk_diff_line(before) ? before : latest;
    const char *first_file = basename(wclk_diff_file(first));
    const char *latest_file = basename(wclk_diff_file(latest));
    uint32_t first_line = wclk_diff_line(first);
    uint32_t latest_line = wclk_diff_line(latest);
    int at = first_line ? snprintf(place.text, sizeof place.text, "%.128s:%u", first_file, first_line) : 0;
    if (latest_line && strcmp(first_file, latest_file) != 0)
        (void)snprintf(place.text + at, sizeof place.text - at, " → %.128s:%u", latest_file, latest_line);
    else if (latest_line && first_line != latest_line)
        (void)snprintf(place.text + at, sizeof place.text - at, " → %u", latest_line);
    return place;
}

const char *wclk_diff_reason_of(const wclk_kernel_pair *pair) {
    static const char *const reasons[] = {[WCLK_BY_REQUEST] = "by --pair",
                                          [WCLK_BY_CODE] = "lambdas with the same machine code",
                                          [WCLK_BY_BUILD] = "builds of one kernel",
                                          [WCLK_BY_LABEL] = "they have one label",
                                          [WCLK_BY_TEMPLATE] = "only their template arguments differ",
                                          [WCLK_BY_BEING_ALONE] = "each side has one kernel"};
    return reasons[pair->by];
}

size_t wclk_diff_pair_end(const wclk_diff *diff, size_t first) {
    const wclk_diff_row *rows = diff->rows.items;
    size_t end = first + 1;
    while (end < diff->matched && strcmp(rows[end].kernels[WCLK_BEFORE], rows[first].kernels[WCLK_BEFORE]) == 0 &&
           strcmp(rows[end].kernels[WCLK_AFTER], rows[first].kernels[WCLK_AFTER]) == 0)
        end++;
    return end;
}
