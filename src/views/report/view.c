#include "views/report/view.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

wclk_status wclk_percentiles_parse(wclk_percentiles *percentiles, const char *text) {
    percentiles->count = 0;
    for (const char *at = text;; at++) {
        at += strspn(at, " pP");
        char *end = NULL;
        double percent = strtod(at, &end);
        bool good = end != at && percent >= 1e-4 && percent <= 100;
        at = end + strspn(end, "% ");
        if (!good || (*at && *at != ','))
            return wclk_fail(WCLK_ERR_ARGUMENT,
                             "'%s' is not a list of percents above 0 and up to 100, such as "
                             "50,90,99.9",
                             text);
        if (percentiles->count == WCLK_MAX_PERCENTILES)
            return wclk_fail(WCLK_ERR_LIMIT, "a report has at most %d percentiles", WCLK_MAX_PERCENTILES);
        percentiles->percents[percentiles->count++] = percent;
        if (!*at)
            return WCLK_OK;
    }
}

/* Only 99.x loses its point in a key: 2.5 would become p25. */
static void add_percentile(wclk_statistics *statistics, double percent) {
    wclk_statistic added = {.percent = percent};
    (void)snprintf(added.label, sizeof added.label, "p%.9g", percent);
    memcpy(added.key, added.label, sizeof added.key);
    if (strncmp(added.key, "p99.", 4) == 0)
        memmove(added.key + 3, added.key + 4, sizeof added.key - 4);
    for (size_t i = 0; i < statistics->count; i++)
        if (strcmp(statistics->items[i].key, added.key) == 0)
            return;
    size_t at = statistics->count++;
    for (; statistics->items[at - 1].percent > percent; at--)
        statistics->items[at] = statistics->items[at - 1];
    statistics->items[at] = added;
}

wclk_statistics wclk_statistics_of(const wclk_view *view, bool for_programs) {
    static const double usual[] = {50, 90, 99};
    wclk_statistics statistics = {{{"min", "min", 0}, {"mean", "mean", NAN}}, 2};
    for (size_t i = 0; i < WCLK_COUNT(usual) && (for_programs || view->percentiles.count == 0); i++)
        add_percentile(&statistics, usual[i]);
    if (for_programs)
        add_percentile(&statistics, 99.9);
    for (size_t i = 0; i < view->percentiles.count; i++)
        add_percentile(&statistics, view->percentiles.percents[i]);
    statistics.items[statistics.count++] = (wclk_statistic){"max", "max", 100};
    return statistics;
}

double wclk_statistic_value(const wclk_statistic *statistic, const wclk_histogram *histogram) {
    if (isnan(statistic->percent))
        return wclk_histogram_mean(histogram);
    return (double)wclk_histogram_percentile(histogram, statistic->percent);
}

const char *wclk_group_name(const wclk_report *report, uint64_t group) {
    const wclk_catalog *catalog = &report->recording->catalog;
    return report->query->by == WCLK_BY_ROLE && group < catalog->roles.count ? catalog->roles.items[group] : NULL;
}

wclk_figure wclk_group_label(const wclk_report *report, uint64_t group) {
    wclk_figure label = {""};
    const char *by = wclk_by_name(report->query->by);
    if (group == WCLK_UNKNOWN_64)
        (void)snprintf(label.text, sizeof label.text, "no %s", by);
    else
        (void)snprintf(label.text, sizeof label.text, "%s %llu", by, (unsigned long long)group);
    return label;
}
