/* Running totals for each section, or for each section and number, across SMs. Set `refusal` and zero the rest. */
#ifndef WCLK_VIEWS_SCHED_TOTALS_H
#define WCLK_VIEWS_SCHED_TOTALS_H

#include "core/array.h"
#include "core/histogram.h"
#include "core/map.h"
#include "views/sched/refusal.h"

enum { WCLK_MAX_TOTALS = 1 << 16 };

typedef struct wclk_total {
    uint32_t section;
    uint32_t number;
    double weight; /* with `sum`, a weighted mean */
    double sum;
    wclk_histogram cycles;
} wclk_total;

typedef struct wclk_totals {
    wclk_refusal *refusal;
    WCLK_ARRAY(wclk_total) entries;
    wclk_map index;
} wclk_totals;

wclk_status wclk_totals_add_weighted(wclk_totals *totals, uint32_t section, uint32_t number, double figure,
                                     double weight);
wclk_status wclk_totals_add_cycles(wclk_totals *totals, uint32_t section, uint32_t number, uint64_t cycles);

/* Orders the entries by section and number. Nothing may be added afterwards. */
void wclk_totals_sort(wclk_totals *totals);

void wclk_totals_free(wclk_totals *totals);

#endif
