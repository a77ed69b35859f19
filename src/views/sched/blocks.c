/* Where each launch's blocks ran, in what order, and what its tail cost. */
#include "views/sched/measures.h"
#include "views/sched/steps.h"

static const wclk_sched_column launch_columns[] = {
    {"kernel", "kernel", WCLK_TYPE_KERNEL},
    {"device", "device", WCLK_TYPE_ID},
    {"launch", "launch", WCLK_TYPE_ID},
    {"start_ns", NULL, WCLK_TYPE_NS},
    {"ns", "time", WCLK_TYPE_NS},
    {"blocks", "blocks", WCLK_TYPE_COUNT},
    {"sms", "SMs", WCLK_TYPE_COUNT},
    {"blocks_per_sm", "at once", WCLK_TYPE_COUNT},
    {"waves", "waves", WCLK_TYPE_FINE},
    {"last_wave_blocks", "last wave", WCLK_TYPE_COUNT},
    {"gap_p50_cycles", "gap cycles", WCLK_TYPE_COUNT},
    {"gap_max_cycles", NULL, WCLK_TYPE_COUNT},
    {"tail_ns", "tail", WCLK_TYPE_NS},
    {"tail_cost_ns", "its cost", WCLK_TYPE_NS},
    {"tail_sm", NULL, WCLK_TYPE_ID},
    {"tail_block", NULL, WCLK_TYPE_ID},
    {"concurrent_ns", "concurrent", WCLK_TYPE_NS},
    {"shared_sms", NULL, WCLK_TYPE_COUNT},
};

static const wclk_sched_column block_columns[] = {
    {"kernel", "kernel", WCLK_TYPE_KERNEL},
    {"device", "device", WCLK_TYPE_ID},
    {"launch", "launch", WCLK_TYPE_ID},
    {"block", "block", WCLK_TYPE_ID},
    {"sm", "SM", WCLK_TYPE_ID},
    {"order", "order", WCLK_TYPE_ID},
    {"wave", "wave", WCLK_TYPE_ID},
    {"warps", "warps", WCLK_TYPE_COUNT},
    {"start_ns", "start", WCLK_TYPE_NS},
    {"ns", "time", WCLK_TYPE_NS},
    {"cycles", "cycles", WCLK_TYPE_COUNT},
    {"gap_cycles", "gap cycles", WCLK_TYPE_COUNT},
};

const wclk_sched_schema wclk_launches_schema = {"launches", "Launches: waves and tails", launch_columns,
                                                WCLK_COUNT(launch_columns)};
const wclk_sched_schema wclk_blocks_schema = {"blocks", "Blocks, in the order in which they started", block_columns,
                                              WCLK_COUNT(block_columns)};

/* A residency with its launch and its SM, so that those of all SMs can be sorted together. */
typedef struct placed_residency {
    const wclk_layout_launch *launch;
    const wclk_layout_sm *sm;
    const wclk_residency *residency;
    bool is_shared; /* with another launch */
} placed_residency;

typedef struct placed_block {
    const wclk_layout_block *block;
    const wclk_layout_sm *sm;
    uint64_t gap_cycles;
} placed_block;

/* A change in how many blocks' worth of warps an SM holds. */
typedef struct load_change {
    uint64_t cycles;
    double blocks;
} load_change;

/* One launch's totals. */
typedef struct launch_study {
    WCLK_ARRAY(placed_block) blocks;
    WCLK_ARRAY(uint64_t) exits_cycles; /* scratch */
    WCLK_ARRAY(load_change) changes;   /* scratch */
    wclk_histogram gaps_cycles;
    size_t blocks_per_sm;
    size_t sms;
    size_t shared_sms;
    wclk_extent extent;
    uint64_t first_idle_ns;
    double idle_ns; /* summed over SMs */
    placed_block tail;
} launch_study;

static int compare_residencies(const void *left, const void *right) {
    const placed_residency *a = left;
    const placed_residency *b = right;
    WCLK_ORDER_BY(a->launch->device, b->launch->device);
    WCLK_ORDER_BY(a->launch->number, b->launch->number);
    WCLK_ORDER_BY(a->launch->kernel, b->launch->kernel);
    WCLK_ORDER_BY(a->sm->sm, b->sm->sm);
    return 0;
}

static int compare_blocks_in_cycles(const void *left, const void *right) {
    const wclk_layout_block *a = ((const placed_block *)left)->block;
    const wclk_layout_block *b = ((const placed_block *)right)->block;
    WCLK_ORDER_BY(a->extent.start_cycles, b->extent.start_cycles);
    WCLK_ORDER_BY(a->block, b->block);
    return 0;
}

static int compare_blocks_in_time(const void *left, const void *right) {
    const placed_block *a = left;
    const placed_block *b = right;
    WCLK_ORDER_BY(a->block->extent.start_ns, b->block->extent.start_ns);
    WCLK_ORDER_BY(a->block->block, b->block->block);
    WCLK_ORDER_BY(a->sm->sm, b->sm->sm);
    return 0;
}

static int compare_cycles(const void *left, const void *right) {
    WCLK_ORDER_BY(*(const uint64_t *)left, *(const uint64_t *)right);
    return 0;
}

static int compare_changes(const void *left, const void *right) {
    const load_change *a = left;
    const load_change *b = right;
    WCLK_ORDER_BY(a->cycles, b->cycles);
    WCLK_ORDER_BY(a->blocks, b->blocks);
    return 0;
}

/* A warp with nothing to do leaves at once. Counted, it would keep every block from ever being seen whole. */
static bool is_idle(const wclk_layout_warp *warp, const wclk_layout_block *block) {
    enum { IDLE_FRACTION = 20 };
    return warp->extent.end_cycles - block->extent.start_cycles <
           (block->extent.end_cycles - block->extent.start_cycles) / IDLE_FRACTION;
}

/* A block takes its whole place at its start, and gives it back warp by warp. */
static wclk_status add_changes(launch_study *study, const placed_block *placed) {
    const wclk_layout_block *block = placed->block;
    const wclk_layout_warp *warps = &placed->sm->warps.items[block->first_warp];
    double busy_warps = 0;
    for (uint32_t i = 0; i < block->warps; i++)
        busy_warps += !is_idle(&warps[i], block);
    for (uint32_t i = 0; i < block->warps; i++)
        if (!is_idle(&warps[i], block))
            WCLK_TRY(WCLK_PUSH(study->changes, (load_change){warps[i].extent.end_cycles, -1 / busy_warps}));
    return WCLK_PUSH(study->changes, (load_change){block->extent.start_cycles, 1});
}

/* The most whole blocks' worth of warps that an SM held at once. A new block starts as soon as enough warps have left,
 * so a count of the blocks that have any warp left would be higher than what fits. */
static wclk_status count_places(launch_study *study, const placed_block *blocks, size_t count, size_t *places) {
    const double rounding = 1e-4;
    study->changes.count = 0;
    for (size_t i = 0; i < count; i++)
        WCLK_TRY(add_changes(study, &blocks[i]));
    WCLK_SORT(study->changes, compare_changes);
    double held = 0;
    double most = 1;
    for (size_t i = 0; i < study->changes.count; i++) {
        held += study->changes.items[i].blocks;
        most = fmax(most, held);
    }
    *places = (size_t)(most + rounding);
    return WCLK_OK;
}

/* Once the SM has filled, each block takes the place that has been free the longest. */
static wclk_status study_residency(launch_study *study, const placed_residency *placed) {
    const wclk_residency *residency = placed->residency;
    if (residency->block_count == 0)
        return WCLK_OK;
    WCLK_TRY(WCLK_RESERVE(study->blocks, study->blocks.count + residency->block_count));
    placed_block *blocks = study->blocks.items + study->blocks.count;
    study->blocks.count += residency->block_count;
    study->exits_cycles.count = 0;
    for (size_t i = 0; i < residency->block_count; i++) {
        blocks[i] = (placed_block){&placed->sm->blocks.items[residency->first_block + i], placed->sm, WCLK_UNKNOWN_64};
        WCLK_TRY(WCLK_PUSH(study->exits_cycles, blocks[i].block->extent.end_cycles));
    }
    qsort(blocks, residency->block_count, sizeof *blocks, compare_blocks_in_cycles);
    WCLK_SORT(study->exits_cycles, compare_cycles);
    size_t places = 0;
    WCLK_TRY(count_places(study, blocks, residency->block_count, &places));
    for (size_t i = places; i < residency->block_count; i++) {
        const uint64_t start_cycles = blocks[i].block->extent.start_cycles;
        const uint64_t exit_cycles = study->exits_cycles.items[i - places];
        blocks[i].gap_cycles = start_cycles > exit_cycles ? start_cycles - exit_cycles : 0;
        WCLK_TRY(wclk_histogram_add(&study->gaps_cycles, blocks[i].gap_cycles));
    }
    study->blocks_per_sm = places > study->blocks_per_sm ? places : study->blocks_per_sm;
    study->shared_sms += placed->is_shared;
    study->idle_ns += (double)(study->extent.end_ns - residency->extent.end_ns);
    study->first_idle_ns =
        residency->extent.end_ns < study->first_idle_ns ? residency->extent.end_ns : study->first_idle_ns;
    if (residency->extent.end_ns == study->extent.end_ns)
        study->tail = blocks[residency->block_count - 1];
    return WCLK_OK;
}

static wclk_status add_launch_row(wclk_sched *sched, const wclk_layout *layout, const launch_study *study,
                                  const wclk_steps *running) {
    const wclk_layout_launch *launch = &layout->launches.items[study->tail.block->launch];
    const wclk_extent *extent = &study->extent;
    size_t wave_blocks = study->sms * study->blocks_per_sm;
    const bool is_partial = launch->lacks_end || launch->has_partial_warp || !layout->has_timeline;
    double ns = wclk_cell_whole(is_partial, (double)(extent->end_ns - extent->start_ns));
    bool has_tail = !is_partial && study->first_idle_ns < extent->end_ns;
    return WCLK_SCHED_ROW(
        sched, WCLK_SCHED_LAUNCHES, wclk_cell_32(launch->kernel), wclk_cell_32(launch->device),
        wclk_cell_64(launch->number), wclk_cell_timed(layout, (double)(extent->start_ns - study->tail.sm->origin_ns)),
        ns, (double)study->blocks.count, (double)study->sms, (double)study->blocks_per_sm,
        (double)study->blocks.count / (double)wave_blocks, (double)((study->blocks.count - 1) % wave_blocks + 1),
        wclk_cell_percentile(&study->gaps_cycles, 50), wclk_cell_percentile(&study->gaps_cycles, 100),
        wclk_cell_whole(is_partial, (double)(extent->end_ns - study->first_idle_ns)),
        wclk_cell_whole(is_partial, study->idle_ns / (double)study->sms), has_tail ? (double)study->tail.sm->sm : NAN,
        has_tail ? wclk_cell_32(study->tail.block->block) : NAN,
        wclk_steps_area_between(running, extent->start_ns, extent->end_ns) - ns, (double)study->shared_sms);
}

static wclk_status add_block_rows(wclk_sched *sched, const wclk_layout *layout, launch_study *study) {
    WCLK_SORT(study->blocks, compare_blocks_in_time);
    for (size_t order = 0; order < study->blocks.count; order++) {
        const placed_block *placed = &study->blocks.items[order];
        const wclk_extent *extent = &placed->block->extent;
        const wclk_layout_launch *launch = &layout->launches.items[placed->block->launch];
        const bool is_partial = placed->block->has_partial_warp;
        size_t wave = order / (study->sms * study->blocks_per_sm);
        WCLK_TRY(WCLK_SCHED_ROW(
            sched, WCLK_SCHED_BLOCKS, wclk_cell_32(launch->kernel), wclk_cell_32(launch->device),
            wclk_cell_64(launch->number), wclk_cell_32(placed->block->block), placed->sm->sm,
            wclk_cell_timed(layout, (double)order), wclk_cell_timed(layout, (double)wave), placed->block->warps,
            wclk_cell_timed(layout, (double)(extent->start_ns - placed->sm->origin_ns)),
            wclk_cell_whole(is_partial, wclk_cell_timed(layout, (double)(extent->end_ns - extent->start_ns))),
            wclk_cell_whole(is_partial, (double)(extent->end_cycles - extent->start_cycles)),
            wclk_cell_64(placed->gap_cycles)));
    }
    return WCLK_OK;
}

/* Sums the residencies of the first one's launch, and returns how many there are. */
static size_t join_launch(const placed_residency *residencies, size_t count, wclk_extent *extent) {
    *extent = WCLK_NO_EXTENT;
    size_t joined = 0;
    for (; joined < count && residencies[joined].launch == residencies->launch; joined++)
        wclk_extent_join(extent, &residencies[joined].residency->extent);
    return joined;
}

static wclk_status study_launch(wclk_sched *sched, const wclk_layout *layout, const placed_residency *residencies,
                                launch_study *study, const wclk_steps *running) {
    for (size_t i = 0; i < study->sms; i++)
        WCLK_TRY(study_residency(study, &residencies[i]));
    if (!study->tail.block)
        return WCLK_OK;
    WCLK_TRY(add_launch_row(sched, layout, study, running));
    return sched->tables[WCLK_SCHED_BLOCKS].schema ? add_block_rows(sched, layout, study) : WCLK_OK;
}

static wclk_status study_device(wclk_sched *sched, const wclk_layout *layout, const placed_residency *residencies,
                                size_t count) {
    wclk_steps running = {0};
    wclk_status status = WCLK_OK;
    for (size_t i = 0; i < count && status == WCLK_OK;) {
        wclk_extent extent;
        i += join_launch(residencies + i, count - i, &extent);
        status = wclk_steps_add(&running, extent.start_ns, extent.end_ns);
    }
    /* With the number of running launches capped at 2, the area beyond a launch's own length is the time in which
     * another ran too. */
    wclk_steps_close(&running, 2);
    for (size_t i = 0; i < count && status == WCLK_OK;) {
        launch_study study = {.first_idle_ns = UINT64_MAX};
        study.sms = join_launch(residencies + i, count - i, &study.extent);
        status = study_launch(sched, layout, residencies + i, &study, &running);
        i += study.sms;
        free(study.blocks.items);
        free(study.exits_cycles.items);
        free(study.changes.items);
        wclk_histogram_free(&study.gaps_cycles);
    }
    wclk_steps_free(&running);
    return status;
}

typedef WCLK_ARRAY(placed_residency) placed_residencies;

static wclk_status place_residencies(const wclk_layout *layout, const wclk_layout_sm *sm,
                                     placed_residencies *residencies) {
    uint64_t busy_until_cycles = 0;
    for (size_t i = 0; i < sm->residencies.count; i++) {
        const wclk_residency *residency = &sm->residencies.items[i];
        bool is_shared =
            residency->extent.start_cycles < busy_until_cycles ||
            (i + 1 < sm->residencies.count && residency[1].extent.start_cycles < residency->extent.end_cycles);
        busy_until_cycles =
            residency->extent.end_cycles > busy_until_cycles ? residency->extent.end_cycles : busy_until_cycles;
        WCLK_TRY(WCLK_PUSH(*residencies,
                           (placed_residency){&layout->launches.items[residency->launch], sm, residency, is_shared}));
    }
    return WCLK_OK;
}

wclk_status wclk_measure_blocks(wclk_sched *sched, const wclk_layout *layout) {
    placed_residencies residencies = {0};
    wclk_status status = WCLK_OK;
    for (size_t i = 0; i < layout->sms.count && status == WCLK_OK;) {
        residencies.count = 0;
        for (size_t end = wclk_layout_pool_end(layout, i, false); i < end && status == WCLK_OK; i++)
            status = place_residencies(layout, &layout->sms.items[i], &residencies);
        WCLK_SORT(residencies, compare_residencies);
        if (status == WCLK_OK)
            status = study_device(sched, layout, residencies.items, residencies.count);
    }
    free(residencies.items);
    return status;
}

/* A tail that costs a smaller share of its launch is not pointed out. */
static const double NOTABLE_TAIL_SHARE = 0.05;

size_t wclk_sched_costliest_tail(const wclk_sched *sched) {
    const wclk_sched_table *table = &sched->tables[WCLK_SCHED_LAUNCHES];
    const wclk_catalog *catalog = &sched->recording->catalog;
    size_t worst = SIZE_MAX;
    double worst_ns = 0;
    for (size_t row = 0; row < table->row_count; row++) {
        double cost_ns = wclk_sched_cell_named(table, row, "tail_cost_ns");
        double device = wclk_sched_cell_named(table, row, "device");
        uint64_t error_ns =
            device < (double)catalog->devices.count ? catalog->devices.items[(size_t)device].timeline_error_ns : 0;
        if (cost_ns > fmax(worst_ns, (double)error_ns) &&
            cost_ns >= NOTABLE_TAIL_SHARE * wclk_sched_cell_named(table, row, "ns")) {
            worst = row;
            worst_ns = cost_ns;
        }
    }
    return worst;
}
