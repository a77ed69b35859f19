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

static wclk_open_coverage *open_of(wclk_coverage *coverage) {
    return coverage->shared ? coverage->shared : &coverage->own;
}

wclk_status wclk_coverage_begin(wclk_coverage *coverage, const wclk_batch *batch) {
    coverage->warp = WCLK_UNKNOWN_32;
    coverage->has_warp = batch->track.kind == WCLK_TRACK_WARP && batch->track.warp != WCLK_UNKNOWN_32;
    if (!coverage->has_warp || wclk_coverage_is_whole(coverage, batch))
        return WCLK_OK;
    /* A writer must not fail for the number of open warps, so past the limit a batch stands alone. */
    wclk_open_coverage *open = open_of(coverage);
    wclk_batch of_warp = *batch;
    of_warp.last |= open->warps.open.count + 1 >= WCLK_MAX_OPEN_WARPS;
    uint32_t number = 0;
    bool is_new = false;
    WCLK_TRY(wclk_warps_find(&open->warps, &of_warp, &number, &is_new));
    if (number == open->kept.count)
        WCLK_TRY(WCLK_PUSH(open->kept, (wclk_covered_list){0}));
    wclk_covered_list *kept = &open->kept.items[number];
    for (size_t i = 0; i < kept->count; i++) {
        wclk_covered_list *list = NULL;
        WCLK_TRY(open_list(coverage, kept->items[i].key, &list));
        list->items[list->count++] = kept->items[i];
    }
    kept->count = 0;
    coverage->warp = of_warp.last ? WCLK_UNKNOWN_32 : number;
    return WCLK_OK;
}

/* Keeps the gaps that are wider than the mean, and the latest wide one: a span that is still open most likely began
 * there. Gives how many, and leaves their sum. A branch on the width would be mispredicted half the time, so each gap
 * is copied, and the copy is kept or written over. */
static size_t keep_wide_gaps(wclk_coverage_gap *gaps, size_t count, uint64_t *sum_cycles) {
    const uint64_t mean_cycles = (*sum_cycles + count - 1) / count;
    const wclk_coverage_gap *latest_wide = gaps + count - 1;
    while (latest_wide->cycles < mean_cycles)
        latest_wide--;
    uint64_t sum = latest_wide->cycles;
    wclk_coverage_gap *kept = gaps;
    for (const wclk_coverage_gap *gap = gaps; gap < latest_wide; gap++) {
        const uint64_t cycles = gap->cycles;
        const uint64_t if_wide = -(uint64_t)(cycles > mean_cycles);
        memmove(kept, gap, sizeof *gap);
        kept -= (int64_t)if_wide;
        sum += cycles & if_wide;
    }
    *kept++ = *latest_wide;
    *sum_cycles = sum;
    return (size_t)(kept - gaps);
}

/* Joins neighbours until at most WCLK_KEPT_INTERVALS are left. */
static wclk_status join_neighbours(wclk_coverage *coverage, wclk_covered_list *list) {
    WCLK_TRY(WCLK_RESERVE(coverage->gaps, list->count));
    wclk_coverage_gap *gaps = coverage->gaps.items;
    wclk_covered *items = list->items;
    size_t count = list->count - 1;
    uint64_t sum_cycles = 0;
    uint64_t covered_cycles = 0;
    for (size_t i = 0; i < count; i++) {
        gaps[i] = (wclk_coverage_gap){items[i + 1].start_cycles - items[i].end_cycles, i};
        sum_cycles += gaps[i].cycles;
        items[i].cycles = covered_cycles += items[i].cycles;
    }
    items[count].cycles += covered_cycles;
    while (count >= WCLK_KEPT_INTERVALS)
        count = keep_wide_gaps(gaps, count, &sum_cycles);
    gaps[count].after = list->count - 1;
    list->count = count + 1;
    covered_cycles = 0;
    for (size_t i = 0, first = 0; i < list->count; first = gaps[i++].after + 1) {
        const wclk_covered last = items[gaps[i].after];
        items[i] = items[first];
        items[i].end_cycles = last.end_cycles;
        items[i].cycles = last.cycles - covered_cycles;
        covered_cycles = last.cycles;
    }
    return WCLK_OK;
}

wclk_status wclk_coverage_end(wclk_coverage *coverage) {
    while (coverage->used_keys.count) {
        wclk_covered_list *list = &coverage->by_key.items[coverage->used_keys.items[--coverage->used_keys.count]];
        if (coverage->warp != WCLK_UNKNOWN_32) {
            if (list->count > WCLK_KEPT_INTERVALS)
                WCLK_TRY(join_neighbours(coverage, list));
            for (size_t i = 0; i < list->count; i++)
                WCLK_TRY(WCLK_PUSH(open_of(coverage)->kept.items[coverage->warp], list->items[i]));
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

const wclk_timed_span *wclk_coverage_append(wclk_coverage *coverage, const wclk_timed_span *span,
                                            const wclk_timed_span *end) {
    wclk_covered_list *lists = coverage->by_key.items;
    const size_t keys = coverage->by_key.count;
    for (; span < end && span->section < keys && !(span->flags & WCLK_SPAN_SPLIT); span++) {
        wclk_covered_list *list = &lists[span->section];
        const size_t count = list->count;
        const wclk_covered next = {span->start_cycles, span->start_cycles + span->cycles, span->cycles, span->section,
                                   false};
        if (count == 0 || count == list->capacity || next.start_cycles < list->items[count - 1].end_cycles ||
            (int64_t)next.cycles < 0 || next.end_cycles <= next.start_cycles)
            break;
        list->items[count] = next;
        list->count = count + 1;
    }
    return span;
}

void wclk_coverage_free(wclk_coverage *coverage) {
    for (size_t i = 0; i < coverage->by_key.count; i++)
        free(coverage->by_key.items[i].items);
    free(coverage->by_key.items);
    free(coverage->used_keys.items);
    free(coverage->gaps.items);
    wclk_open_coverage_free(&coverage->own);
    *coverage = (wclk_coverage){0};
}

void wclk_open_coverage_free(wclk_open_coverage *open) {
    for (size_t i = 0; i < open->kept.count; i++)
        free(open->kept.items[i].items);
    free(open->kept.items);
    wclk_warps_free(&open->warps);
    *open = (wclk_open_coverage){0};
}
