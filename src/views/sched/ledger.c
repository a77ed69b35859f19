#include "views/sched/ledger.h"

#include "views/sched/layout.h"

static wclk_status find(wclk_ledger *ledger, uint32_t section, uint32_t number, uint32_t *index) {
    const uint32_t key[] = {section, number};
    if (wclk_map_get(&ledger->index, key, sizeof key, index))
        return WCLK_OK;
    *index = (uint32_t)ledger->accounts.count;
    if (*index == WCLK_MAX_ACCOUNTS)
        return wclk_fail(WCLK_ERR_LIMIT, "a table of sections has over %d rows. Narrow it with --kernel or --section.",
                         WCLK_MAX_ACCOUNTS);
    WCLK_TRY(WCLK_PUSH(ledger->accounts, (wclk_account){.section = section, .number = number}));
    return wclk_map_put(&ledger->index, key, sizeof key, *index);
}

wclk_status wclk_ledger_weigh(wclk_ledger *ledger, uint32_t section, uint32_t number, double figure, double weight) {
    uint32_t index = 0;
    WCLK_TRY(find(ledger, section, number, &index));
    ledger->accounts.items[index].weight += weight;
    ledger->accounts.items[index].sum += figure * weight;
    return WCLK_OK;
}

wclk_status wclk_ledger_time(wclk_ledger *ledger, uint32_t section, uint32_t number, uint64_t cycles) {
    uint32_t index = 0;
    WCLK_TRY(find(ledger, section, number, &index));
    return wclk_histogram_add(&ledger->accounts.items[index].cycles, cycles);
}

static int compare_accounts(const void *left, const void *right) {
    const wclk_account *a = left;
    const wclk_account *b = right;
    WCLK_ORDER_BY(a->section, b->section);
    WCLK_ORDER_BY(a->number, b->number);
    return 0;
}

void wclk_ledger_sort(wclk_ledger *ledger) {
    WCLK_SORT(ledger->accounts, compare_accounts);
}

void wclk_ledger_free(wclk_ledger *ledger) {
    for (size_t i = 0; i < ledger->accounts.count; i++)
        wclk_histogram_free(&ledger->accounts.items[i].cycles);
    free(ledger->accounts.items);
    wclk_map_free(&ledger->index);
    *ledger = (wclk_ledger){0};
}
