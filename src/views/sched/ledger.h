/* Running totals for each section, or for each section and number, across SMs. A zeroed ledger is empty. */
#ifndef WCLK_VIEWS_SCHED_LEDGER_H
#define WCLK_VIEWS_SCHED_LEDGER_H

#include "core/array.h"
#include "core/histogram.h"
#include "core/map.h"

enum { WCLK_MAX_ACCOUNTS = 1 << 16 };

typedef struct wclk_account {
    uint32_t section;
    uint32_t number;
    double weight; /* with `sum`, a weighted mean */
    double sum;
    wclk_histogram cycles;
} wclk_account;

typedef struct wclk_ledger {
    WCLK_ARRAY(wclk_account) accounts;
    wclk_map index;
} wclk_ledger;

wclk_status wclk_ledger_weigh(wclk_ledger *ledger, uint32_t section, uint32_t number, double figure, double weight);
wclk_status wclk_ledger_time(wclk_ledger *ledger, uint32_t section, uint32_t number, uint64_t cycles);

/* Orders the accounts by section and number. Nothing may be added afterwards. */
void wclk_ledger_sort(wclk_ledger *ledger);

void wclk_ledger_free(wclk_ledger *ledger);

#endif
