/* A call's options, read into the queries that the views take. */
#ifndef WCLK_ARROW_REQUEST_H
#define WCLK_ARROW_REQUEST_H

#include "views/diff/diff.h"
#include "views/report/view.h"
#include "views/sched/sched.h"

/* Groups of options, for a table to say which it takes. */
enum {
    WCLK_TAKES_LAUNCH_FILTERS = 1 << 0,
    WCLK_TAKES_SPAN_FILTERS = 1 << 1,
    WCLK_TAKES_FILTERS = WCLK_TAKES_LAUNCH_FILTERS | WCLK_TAKES_SPAN_FILTERS,
    WCLK_TAKES_REPORT = 1 << 2,
    WCLK_TAKES_SCHED = 1 << 3,
    WCLK_TAKES_DIFF = 1 << 4
};

typedef struct wclk_request {
    wclk_filter filter; /* the two queries hold copies */
    wclk_query report;
    wclk_view view;
    wclk_sched_query sched;
    wclk_measures measures;
    wclk_pair_requests pairs;
    WCLK_ARRAY(char *) texts; /* that the rest point into */
} wclk_request;

/* `table` is for messages. Free the request whatever this returns. */
wclk_status wclk_request_parse(wclk_request *request, const char *table, unsigned takes, const char *const *options);
void wclk_request_free(wclk_request *request);

#endif
