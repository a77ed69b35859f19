#include "core/coverage.h"

#include <stdlib.h>
#include <string.h>

/* Gives the key's list, with room for one more. */
static wclk_status open_list(wclk_coverage *coverage, uint32_t key, wclk_covered_list **list) {
    while (coverage->by_key.count <= key)
        WCLK_TRY(WCLK_PUSH(coverage->by_key, (wclk_covered_list){0}));
    *list = &coverage->by_key.items[key];
    WCLK_TRY(WCLK_RESERVE(**list, (*list)->count + 1));
    return (*list)->count ? WCLK_OK : WCLK_PUSH(coverage->used_keys, key);
}

wclk_status wclk_coverage_begin(wclk_coverage *coverage, const wclk_batch *batch) {
    coverage->warp = WCLK_UNKNOWN_32;
    coverage->has_warp = batch->track.kind == WCLK_TRACK_WARP && batch->track.warp != WCLK_UNKNOWN_32;
    if (!coverage->has_warp || wclk_coverage_is_whole(coverage, batch))
        return WCLK_OK;
    /* A writer must not fail for the number of open warps, so past the limit a batch stands alone. */
    wclk_batch of_warp = *batch;
    of_warp.last |= coverage->warps.open.count + 1 >= WCLK_MAX_OPEN_WARPS;
    uint32_t number = 0;
    bool is_new = false;
    WCLK_TRY(wclk_warps_find(&coverage->warps, &of_warp, &number, &is_new));
    if (number == coverage->kept.count)
        WCLK_TRY(WCLK_PUSH(coverage->kept, (wclk_covered_list){0}));
    wclk_covered_list *kept = &coverage->kept.items[number];
    for (size_t i = 0; i < kept->count; i++) {
        wclk_covered_list *list = NULL;
        WCLK_TRY(open_list(coverage, kept->items[i].key, &list));
        list->items[list->count++] = kept->items[i];
    }
    kept->count = 0;
    coverage->warp = of_warp.last ? WCLK_UNKNOWN_32 : number;
    return WCLK_OK;
}

/* Joins across every gap up to the mean, but for the latest wide one: a span that is still open most likely began
 * there. */
static void join_neighbours(wclk_covered_list *list) {
    wclk_covered *items = list->items;
    uint64_t gaps_cycles = 0;
    for (size_t i = 1; i < list->count; i++)
        gaps_cycles += items[i].start_cycles - items[i - 1].end_cycles;
    const uint64_t mean_cycles = (gaps_cycles + list->count - 2) / (list->count - 1);
    size_t latest_wide = list->count - 1;
    while (items[latest_wide].start_cycles - items[latest_wide - 1].end_cycles < mean_cycles)
        latest_wide--;
    size_t last = 0;
    for (size_t i = 1; i < list->count; i++) {
        if (i == latest_wide || items[i].start_cycles - items[last].end_cycles > mean_cycles) {
            items[++last] = items[i];
        } else {
            items[last].end_cycles = items[i].end_cycles;
            items[last].cycles += items[i].cycles;
        }
    }
    list->count = last + 1;
}

wclk_status wclk_coverage_end(wclk_coverage *coverage) {
    while (coverage->used_keys.count) {
        wclk_covered_list *list = &coverage->by_key.items[coverage->used_keys.items[--coverage->used_keys.count]];
        if (coverage->warp != WCLK_UNKNOWN_32) {
            while (list->count > WCLK_KEPT_INTERVALS)
                join_neighbours(list);
            for (size_t i = 0; i < list->count; i++)
                WCLK_TRY(WCLK_PUSH(coverage->kept.items[coverage->warp], list->items[i]));
        }
        list->count = 0;
    }
    return WCLK_OK;
}

/* Cuts an interval down to a part of itself, and returns the cycles that it loses. */
static uint64_t trim(wclk_covered *old, uint64_t start_cycles, uint64_t end_cycles) {
    const uint64_t cycles = old->cycles;
    old->cycles = (uint64_t)((wclk_sum)cycles * (end_cycles - start_cycles) / (old->end_cycles - old->start_cycles));
    old->start_cycles = start_cycles;
    old->end_cycles = end_cycles;
    return cycles - old->cycles;
}

/* One begin that has several ends: the lanes came to the end apart. */
static void count_split(wclk_covered *old, wclk_covered *span, wclk_overlap *overlap) {
    overlap->split += !old->is_split + !span->is_split;
    old->is_split = span->is_split = true;
}

static size_t first_ending_after(const wclk_covered_list *list, uint64_t cycles) {
    size_t low = 0;
    for (size_t high = list->count; low < high;) {
        size_t middle = low + (high - low) / 2;
        if (list->items[middle].end_cycles > cycles)
            high = middle;
        else
            low = middle + 1;
    }
    return low;
}

wclk_status wclk_coverage_insert(wclk_coverage *coverage, wclk_covered span, wclk_overlap *overlap) {
    wclk_covered_list *list = NULL;
    WCLK_TRY(open_list(coverage, span.key, &list));
    wclk_covered *items = list->items;
    size_t first = first_ending_after(list, span.start_cycles);
    if (first < list->count && items[first].start_cycles <= span.start_cycles) {
        wclk_covered *old = &items[first];
        if (old->start_cycles == span.start_cycles)
            count_split(old, &span, overlap);
        if (old->end_cycles > span.end_cycles) { /* it came after the span around it */
            overlap->repeated_cycles += span.cycles;
            return WCLK_OK;
        }
        if (old->start_cycles < span.start_cycles)
            overlap->repeated_cycles += trim(&items[first++], old->start_cycles, span.start_cycles);
    }
    size_t after = first;
    for (; after < list->count && items[after].end_cycles <= span.end_cycles; after++)
        overlap->repeated_cycles += items[after].cycles;
    if (after < list->count && items[after].start_cycles < span.end_cycles)
        overlap->repeated_cycles += trim(&items[after], span.end_cycles, items[after].end_cycles);
    memmove(&items[first + 1], &items[after], (list->count - after) * sizeof *items);
    list->count = first + 1 + list->count - after;
    items[first] = span;
    return WCLK_OK;
}

void wclk_coverage_free(wclk_coverage *coverage) {
    for (size_t i = 0; i < coverage->by_key.count; i++)
        free(coverage->by_key.items[i].items);
    for (size_t i = 0; i < coverage->kept.count; i++)
        free(coverage->kept.items[i].items);
    free(coverage->by_key.items);
    free(coverage->kept.items);
    free(coverage->used_keys.items);
    wclk_warps_free(&coverage->warps);
    *coverage = (wclk_coverage){0};
}
