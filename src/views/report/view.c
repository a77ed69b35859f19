#include "views/report/view.h"

#include "views/report/block_idx.h"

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

wclk_grid_shape wclk_group_grid(const wclk_report *report, uint32_t section, const wclk_group *group) {
    const wclk_catalog *catalog = &report->recording->catalog;
    const wclk_keys *by = &report->query->by;
    uint64_t launch = WCLK_UNKNOWN_64;
    uint64_t device = catalog->devices.count == 1 ? 0 : WCLK_UNKNOWN_64;
    for (size_t i = 0; i < by->count; i++) {
        launch = by->items[i] == WCLK_BY_LAUNCH ? group->of[i] : launch;
        device = by->items[i] == WCLK_BY_DEVICE ? group->of[i] : device;
    }
    return wclk_grids_find(&report->grids, catalog->sections.items[section].kernel, (uint32_t)device,
                           device == WCLK_UNKNOWN_64 ? WCLK_UNKNOWN_64 : launch);
}

wclk_group_label wclk_group_label_of(const wclk_report *report, uint32_t section, const wclk_group *group) {
    const wclk_catalog *catalog = &report->recording->catalog;
    const wclk_keys *by = &report->query->by;
    wclk_group_label label = {""};
    for (size_t i = 0; i < by->count; i++) {
        const size_t room = sizeof label.text - strlen(label.text);
        char *at = label.text + strlen(label.text);
        const char *comma = i ? ", " : "";
        const char *name = wclk_by_name(by->items[i]);
        const uint64_t key = group->of[i];
        if (key == WCLK_UNKNOWN_64)
            (void)snprintf(at, room, "%sno %s", comma, name);
        else if (by->items[i] == WCLK_BY_ROLE)
            (void)snprintf(at, room, "%s%.200s", comma, catalog->roles.items[key]);
        else if (by->items[i] == WCLK_BY_VALUE && key == WCLK_MIXED_VALUE)
            (void)snprintf(at, room, "%smixed values", comma);
        else if (by->items[i] == WCLK_BY_BLOCK)
            (void)snprintf(at, room, "%sblock %llu%s", comma, (unsigned long long)key,
                           wclk_figure_block_idx(wclk_group_grid(report, section, group), key).text);
        else
            (void)snprintf(at, room, "%s%s %llu", comma, name, (unsigned long long)key);
    }
    return label;
}
