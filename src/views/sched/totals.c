#include "views/sched/totals.h"

#include "views/sched/layout.h"

static wclk_status find(wclk_totals *totals, uint32_t section, uint32_t number, uint32_t *index) {
    const uint32_t key[] = {section, number};
    if (wclk_map_get(&totals->index, key, sizeof key, index))
        return WCLK_OK;
    *index = (uint32_t)totals->entries.count;
    if (*index == WCLK_MAX_TOTALS)
        return wclk_refuse(totals->refusal, WCLK_ERR_LIMIT,
                           "a table of sections has over %d rows. Narrow it with --kernel or --section.",
                           WCLK_MAX_TOTALS);
    WCLK_TRY(WCLK_PUSH(totals->entries, (wclk_total){.section = section, .number = number}));
    return wclk_map_put(&totals->index, key, sizeof key, *index);
}

wclk_status wclk_totals_add_weighted(wclk_totals *totals, uint32_t section, uint32_t number, double figure,
                                     double weight) {
    uint32_t index = 0;
    WCLK_TRY(find(totals, section, number, &index));
    totals->entries.items[index].weight += weight;
    totals->entries.items[index].sum += figure * weight;
    return WCLK_OK;
}

wclk_status wclk_totals_add_cycles(wclk_totals *totals, uint32_t section, uint32_t number, uint64_t cycles) {
    uint32_t index = 0;
    WCLK_TRY(find(totals, section, number, &index));
    return wclk_histogram_add(&totals->entries.items[index].cycles, cycles);
}

static int compare_accounts(const void *left, const void *right) {
    const wclk_total *a = left;
    const wclk_total *b = right;
    WCLK_ORDER_BY(a->section, b->section);
    WCLK_ORDER_BY(a->number, b->number);
    return 0;
}

void wclk_totals_sort(wclk_totals *totals) {
    WCLK_SORT(totals->entries, compare_accounts);
}

void wclk_totals_free(wclk_totals *totals) {
    for (size_t i = 0; i < totals->entries.count; i++)
        wclk_histogram_free(&totals->entries.items[i].cycles);
    free(totals->entries.items);
    wclk_map_free(&totals->index);
    *totals = (wclk_totals){0};
}
