/* Finds the cycles that several spans of one section and one warp share, so that a share can count each once. They do
 * when lanes leave a section one by one, under recursion, and in a software pipeline.
 *
 * It keeps the intervals that a warp's spans have covered. Within a batch that is exact. Between a warp's batches only
 * WCLK_KEPT_INTERVALS are kept for each key: neighbours are joined across the narrowest gaps, and a later span that
 * begins inside a joined one takes its cycles to be spread evenly. */
#ifndef WCLK_CORE_COVERAGE_H
#define WCLK_CORE_COVERAGE_H

#include "core/histogram.h"
#include "core/warps.h"

enum { WCLK_KEPT_INTERVALS = 8 };

/* Of a set of spans. These add up. */
typedef struct wclk_overlap {
    uint64_t checked;         /* the spans that the rest describes */
    uint64_t split;           /* those that are WCLK_SPAN_SPLIT, or that share their start with another */
    uint64_t repeated_cycles; /* their summed cycles, less the cycles that any of them covers */
} wclk_overlap;

static inline void wclk_overlap_add(wclk_overlap *into, const wclk_overlap *from) {
    into->checked += from->checked;
    into->split += from->split;
    into->repeated_cycles += from->repeated_cycles;
}

typedef struct wclk_covered {
    uint64_t start_cycles;
    uint64_t end_cycles;
    uint64_t cycles; /* of those between, the ones that count */
    uint32_t key;
    bool is_split; /* the span that began here has been counted as split */
} wclk_covered;

typedef WCLK_ARRAY(wclk_covered) wclk_covered_list;

/* What is kept of the warps that have more batches to come. A zeroed one has none. */
typedef struct wclk_open_coverage {
    wclk_warps warps;
    WCLK_ARRAY(wclk_covered_list) kept; /* for each */
} wclk_open_coverage;

/* Private: between the interval that it comes `after` and the next. */
typedef struct wclk_coverage_gap {
    uint64_t cycles;
    size_t after;
} wclk_coverage_gap;

/* A zeroed one is ready. */
typedef struct wclk_coverage {
    wclk_open_coverage *shared; /* if set, it is used in place of `own`. It may change between batches */
    /* The rest is private. */
    wclk_open_coverage own;
    WCLK_ARRAY(wclk_covered_list) by_key; /* of the current warp: disjoint and rising */
    WCLK_ARRAY(uint32_t) used_keys;
    WCLK_ARRAY(wclk_coverage_gap) gaps;
    uint32_t warp; /* the current one's number, or WCLK_UNKNOWN_32 if nothing is to be kept */
    bool has_warp;
} wclk_coverage;

/* Whether the batch is known to be all of its warp. Such a one may be left out. */
static inline bool wclk_coverage_is_whole(const wclk_coverage *coverage, const wclk_batch *batch) {
    return batch->last && (coverage->shared ? coverage->shared : &coverage->own)->warps.open.count == 0;
}

/* Call these two around the spans of every batch. */
wclk_status wclk_coverage_begin(wclk_coverage *coverage, const wclk_batch *batch);
wclk_status wclk_coverage_end(wclk_coverage *coverage);

/* After the begin: whether no other batch bears on this one, nor this one on any. */
static inline bool wclk_coverage_is_alone(const wclk_coverage *coverage) {
    return coverage->warp == WCLK_UNKNOWN_32 && coverage->used_keys.count == 0;
}

/* Adds spans, with their sections for keys, for as long as they plainly overlap nothing, and counts none of them. Gives
 * the first that it left. */
const wclk_timed_span *wclk_coverage_append(wclk_coverage *coverage, const wclk_timed_span *span,
                                            const wclk_timed_span *end);

/* The rare path of wclk_coverage_add. */
wclk_status wclk_coverage_insert(wclk_coverage *coverage, wclk_covered span, wclk_overlap *overlap);

/* Counts a span in `overlap`, against the others of its warp that have its key. Keys are dense from 0. The span lasted
 * `cost_cycles` longer than its `cycles` say. */
static inline wclk_status wclk_coverage_add(wclk_coverage *coverage, uint32_t key, const wclk_timed_span *span,
                                            uint64_t cost_cycles, wclk_overlap *overlap) {
    const wclk_covered next = {span->start_cycles, span->start_cycles + span->cycles + cost_cycles, span->cycles, key,
                               (span->flags & WCLK_SPAN_SPLIT) != 0};
    overlap->checked++;
    overlap->split += next.is_split;
    if (!coverage->has_warp || span->cycles == WCLK_UNKNOWN_64 || next.end_cycles <= next.start_cycles)
        return WCLK_OK;
    wclk_covered_list *list = key < coverage->by_key.count ? &coverage->by_key.items[key] : NULL;
    if (!list || list->count == 0 || list->count == list->capacity ||
        next.start_cycles < list->items[list->count - 1].end_cycles)
        return wclk_coverage_insert(coverage, next, overlap);
    list->items[list->count++] = next;
    return WCLK_OK;
}

void wclk_coverage_free(wclk_coverage *coverage);
void wclk_open_coverage_free(wclk_open_coverage *open);

#endif
