/* Keeps the slowest spans of a stream: by cycles, or by time where those are unknown. */
#ifndef WCLK_VIEWS_REPORT_OUTLIERS_H
#define WCLK_VIEWS_REPORT_OUTLIERS_H

#include "core/array.h"
#include "core/span.h"

enum { WCLK_MAX_OUTLIERS = 100000 };

typedef struct wclk_outlier {
    wclk_track track;
    wclk_timed_span span;
} wclk_outlier;

typedef WCLK_ARRAY(wclk_outlier) wclk_outliers;

/* `wanted` is above 0 and the same in every call. */
wclk_status wclk_outliers_offer(wclk_outliers *outliers, size_t wanted, const wclk_track *track,
                                const wclk_timed_span *span);

/* False for nearly every span that an offer would turn down. Adding 1 makes an unknown duration the shortest. */
static inline bool wclk_outliers_may_take(const wclk_outliers *outliers, size_t wanted, const wclk_timed_span *span) {
    return outliers->count < wanted || span->cycles + 1 >= outliers->items[0].span.cycles + 1;
}

/* Puts the slowest first. No offer may follow. */
void wclk_outliers_sort(wclk_outliers *outliers);

#endif
