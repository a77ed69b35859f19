/* How a report is to be shown, whatever its format. */
#ifndef WCLK_VIEWS_REPORT_VIEW_H
#define WCLK_VIEWS_REPORT_VIEW_H

#include "table/figure.h"
#include "views/report/report.h"

enum { WCLK_MAX_PERCENTILES = 16 };

typedef struct wclk_percentiles {
    double percents[WCLK_MAX_PERCENTILES];
    size_t count;
} wclk_percentiles;

typedef struct wclk_view {
    wclk_percentiles percentiles; /* if empty, each format has its default */
    wclk_time_unit unit;          /* of text, Markdown and HTML */
    bool colour;
} wclk_view;

/* Reads a list such as "50,p90,99.9". */
wclk_status wclk_percentiles_parse(wclk_percentiles *percentiles, const char *text);

/* One figure of a distribution. */
typedef struct wclk_statistic {
    char key[24];   /* "min", "p999" */
    char label[24]; /* "min", "p99.9" */
    double percent; /* NaN for the mean */
} wclk_statistic;

typedef struct wclk_statistics {
    wclk_statistic items[WCLK_MAX_PERCENTILES + 7];
    size_t count;
} wclk_statistics;

/* min, mean, the percentiles and max. For people, the view's percentiles replace the usual ones; programs can count
 * on p50, p90, p99 and p999, so there they are added. */
wclk_statistics wclk_statistics_of(const wclk_view *view, bool for_programs);

double wclk_statistic_value(const wclk_statistic *statistic, const wclk_histogram *histogram);

/* The grid of a group's block: its launch's if it has one, else that of all its kernel's launches. */
wclk_grid_shape wclk_group_grid(const wclk_report *report, uint32_t section, const wclk_group *group);

typedef struct wclk_group_label {
    char text[512];
} wclk_group_label;

/* "rank 3", "no role", "producer, mixed values". */
wclk_group_label wclk_group_label_of(const wclk_report *report, uint32_t section, const wclk_group *group);

#endif
