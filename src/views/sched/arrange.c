#include "views/sched/layout.h"

static int compare_warps(const void *left, const void *right) {
    const wclk_layout_warp *a = left;
    const wclk_layout_warp *b = right;
    WCLK_ORDER_BY(a->launch, b->launch);
    WCLK_ORDER_BY(a->block, b->block);
    WCLK_ORDER_BY(a->warp, b->warp);
    WCLK_ORDER_BY(a->arrival, b->arrival);
    return 0;
}

static int compare_spans(const void *left, const void *right) {
    const wclk_layout_span *a = left;
    const wclk_layout_span *b = right;
    WCLK_ORDER_BY(a->section, b->section);
    WCLK_ORDER_BY(a->warp, b->warp);
    WCLK_ORDER_BY(a->end_cycles, b->end_cycles);
    return 0;
}

static int compare_residencies_in_time(const void *left, const void *right) {
    WCLK_ORDER_BY(((const wclk_residency *)left)->extent.start_ns, ((const wclk_residency *)right)->extent.start_ns);
    return 0;
}

static int compare_residencies_in_cycles(const void *left, const void *right) {
    WCLK_ORDER_BY(((const wclk_residency *)left)->extent.start_cycles,
                  ((const wclk_residency *)right)->extent.start_cycles);
    return 0;
}

static wclk_status make_blocks(wclk_layout_sm *sm) {
    for (wclk_layout_warp *warp = sm->warps.items; warp < sm->warps.items + sm->warps.count; warp++) {
        bool begins_residency = warp == sm->warps.items || warp[-1].launch != warp->launch;
        if (begins_residency)
            WCLK_TRY(WCLK_PUSH(sm->residencies,
                               (wclk_residency){WCLK_NO_EXTENT, warp->launch, (uint32_t)sm->blocks.count, 0}));
        wclk_residency *residency = &sm->residencies.items[sm->residencies.count - 1];
        if (begins_residency || warp[-1].block != warp->block) {
            WCLK_TRY(WCLK_PUSH(sm->blocks, (wclk_layout_block){WCLK_NO_EXTENT, warp->launch, warp->block,
                                                               (uint32_t)(warp - sm->warps.items), 0, false}));
            residency->block_count++;
        }
        warp->block_index = (uint32_t)sm->blocks.count - 1;
        sm->blocks.items[warp->block_index].warps++;
        sm->blocks.items[warp->block_index].has_partial_warp |= warp->is_partial;
        wclk_extent_join(&sm->blocks.items[warp->block_index].extent, &warp->extent);
        wclk_extent_join(&residency->extent, &warp->extent);
    }
    return WCLK_OK;
}

static void shift(wclk_extent *extent, uint64_t cycles) {
    extent->start_cycles += cycles;
    extent->end_cycles += cycles;
}

/* Nothing promises that a counter runs on between launches. Where one went back, launches that the timeline shows to
 * be apart would seem to share the SM, so the later ones are moved on. Leaves each block's shift in `shifts_cycles`. */
static void keep_launches_apart(wclk_layout_sm *sm, uint64_t *shifts_cycles) {
    WCLK_SORT(sm->residencies, compare_residencies_in_time);
    wclk_extent busy = WCLK_NO_EXTENT;
    uint64_t cycles = 0;
    for (wclk_residency *residency = sm->residencies.items; residency < sm->residencies.items + sm->residencies.count;
         residency++) {
        if (residency->extent.start_ns >= busy.end_ns && residency->extent.start_cycles + cycles < busy.end_cycles)
            cycles = busy.end_cycles - residency->extent.start_cycles;
        shift(&residency->extent, cycles);
        wclk_extent_join(&busy, &residency->extent);
        for (uint32_t i = residency->first_block; i < residency->first_block + residency->block_count; i++) {
            shift(&sm->blocks.items[i].extent, cycles);
            shifts_cycles[i] = cycles;
        }
    }
}

static void follow_warps(wclk_layout_sm *sm, const uint64_t *shifts_cycles, uint32_t *index_of_arrival) {
    for (uint32_t i = 0; i < sm->warps.count; i++) {
        wclk_layout_warp *warp = &sm->warps.items[i];
        index_of_arrival[warp->arrival] = i;
        shift(&warp->extent, shifts_cycles[warp->block_index]);
    }
    for (size_t i = 0; i < sm->spans.count; i++) {
        wclk_layout_span *span = &sm->spans.items[i];
        span->warp = index_of_arrival[span->warp];
        span->start_cycles += shifts_cycles[sm->warps.items[span->warp].block_index];
        span->end_cycles += shifts_cycles[sm->warps.items[span->warp].block_index];
    }
}

wclk_status wclk_layout_arrange(wclk_layout_sm *sm, bool has_timeline) {
    WCLK_SORT(sm->warps, compare_warps);
    WCLK_TRY(make_blocks(sm));
    uint64_t *shifts_cycles = calloc(sm->blocks.count + 1, sizeof *shifts_cycles);
    uint32_t *index_of_arrival = calloc(sm->warps.count + 1, sizeof *index_of_arrival);
    wclk_status status = shifts_cycles && index_of_arrival ? WCLK_OK : wclk_out_of_memory();
    if (status == WCLK_OK) {
        if (has_timeline)
            keep_launches_apart(sm, shifts_cycles);
        follow_warps(sm, shifts_cycles, index_of_arrival);
        WCLK_SORT(sm->residencies, compare_residencies_in_cycles);
        WCLK_SORT(sm->spans, compare_spans);
    }
    free(shifts_cycles);
    free(index_of_arrival);
    return status;
}
