/* The table of launches. */
#include "arrow/feed.h"

#include "core/limits.h"

enum { KERNEL, RANK, DEVICE, LAUNCH, START_NS, NS, WARPS, GRID_X, BLOCK_X = GRID_X + 3 };

static const wclk_arrow_field fields[] = {
    {"kernel", WCLK_ARROW_DICTIONARY}, {"rank", WCLK_ARROW_UINT32},    {"device", WCLK_ARROW_UINT32},
    {"launch", WCLK_ARROW_INT64},      {"start_ns", WCLK_ARROW_INT64}, {"ns", WCLK_ARROW_INT64},
    {"warps", WCLK_ARROW_INT64},       {"grid_x", WCLK_ARROW_UINT32},  {"grid_y", WCLK_ARROW_UINT32},
    {"grid_z", WCLK_ARROW_UINT32},     {"block_x", WCLK_ARROW_UINT32}, {"block_y", WCLK_ARROW_UINT32},
    {"block_z", WCLK_ARROW_UINT32},
};

enum { BATCH_ROWS = 1 << 16 };

typedef struct launch_state {
    uint32_t of_kernel[WCLK_MAX_TABLE_ROWS];
} launch_state;

/* A launch that has only begun waits for its end, so that it has one row. */
typedef struct launch_stage {
    WCLK_ARRAY(wclk_launch) rows;
    WCLK_ARRAY(wclk_launch) begun;
    wclk_map begun_places; /* by device and number */
} launch_stage;

static wclk_status start(wclk_feed *feed) {
    const wclk_catalog *catalog = &feed->recording->catalog;
    launch_state *state = feed->state;
    for (size_t i = 0; i < catalog->kernels.count; i++)
        if (wclk_filter_passes_kernel(&feed->request.filter, &catalog->kernels.items[i]))
            WCLK_TRY(wclk_feed_intern(feed, KERNEL, catalog->kernels.items[i].name, &state->of_kernel[i]));
    return WCLK_OK;
}

static wclk_status set_row(const wclk_feed *feed, const wclk_arrow_column *columns, size_t row,
                           const wclk_launch *launch) {
    const launch_state *state = feed->state;
    const bool has_ended = launch->stage != WCLK_LAUNCH_BEGUN;
    const bool is_timed = has_ended && launch->end_ns != WCLK_UNKNOWN_64 && launch->start_ns <= launch->end_ns;
    uint64_t cells[WCLK_COUNT(fields)] = {
        [KERNEL] = state->of_kernel[launch->kernel],
        [RANK] = wclk_arrow_widen(wclk_rank_of_device(&feed->recording->catalog, launch->device)),
        [DEVICE] = wclk_arrow_widen(launch->device),
        [LAUNCH] = launch->number,
        [START_NS] = launch->start_ns,
        [NS] = is_timed ? launch->end_ns - launch->start_ns : WCLK_UNKNOWN_64,
        [WARPS] = has_ended && launch->warps ? launch->warps : WCLK_UNKNOWN_64,
    };
    for (size_t i = 0; i < 3; i++) {
        cells[GRID_X + i] = launch->grid[i] ? wclk_arrow_widen(launch->grid[i]) : WCLK_UNKNOWN_64;
        cells[BLOCK_X + i] = launch->block[i] ? wclk_arrow_widen(launch->block[i]) : WCLK_UNKNOWN_64;
    }
    for (size_t i = 0; i < WCLK_COUNT(cells); i++)
        WCLK_TRY(wclk_arrow_fill(&columns[i], row, 1, cells[i]));
    return WCLK_OK;
}

static wclk_status place_begun(launch_stage *stage, uint32_t place) {
    const uint64_t key[] = {stage->begun.items[place].device, stage->begun.items[place].number};
    return wclk_map_put(&stage->begun_places, key, sizeof key, place);
}

static wclk_status forget_begun(launch_stage *stage, const wclk_launch *launch) {
    const uint64_t key[] = {launch->device, launch->number};
    uint32_t place = 0;
    if (!wclk_map_get(&stage->begun_places, key, sizeof key, &place))
        return WCLK_OK;
    (void)wclk_map_remove(&stage->begun_places, key, sizeof key);
    stage->begun.items[place] = stage->begun.items[--stage->begun.count];
    return place < stage->begun.count ? place_begun(stage, place) : WCLK_OK;
}

static wclk_status add_launch(void *context, const wclk_launch *launch) {
    launch_stage *stage = ((wclk_feed_worker *)context)->stage;
    WCLK_TRY(forget_begun(stage, launch));
    if (launch->stage != WCLK_LAUNCH_BEGUN)
        return WCLK_PUSH(stage->rows, *launch);
    WCLK_TRY(WCLK_PUSH(stage->begun, *launch));
    return place_begun(stage, (uint32_t)stage->begun.count - 1);
}

static wclk_status skip_slice(void *context, const wclk_slice *slice) {
    (void)context;
    (void)slice;
    return WCLK_OK;
}

static wclk_status flush(wclk_feed_worker *worker, bool is_end) {
    launch_stage *stage = worker->stage;
    wclk_arrow_column *columns = NULL;
    for (; is_end && stage->begun.count > 0; stage->begun.count--)
        WCLK_TRY(WCLK_PUSH(stage->rows, stage->begun.items[stage->begun.count - 1]));
    if (stage->rows.count < (is_end ? 1 : BATCH_ROWS))
        return WCLK_OK;
    WCLK_TRY(wclk_feed_new_batch(worker, stage->rows.count, &(wclk_feed_constants){0}, &columns));
    for (size_t i = 0; i < stage->rows.count; i++)
        WCLK_TRY(set_row(worker->feed, columns, i, &stage->rows.items[i]));
    stage->rows.count = 0;
    return WCLK_OK;
}

static void free_stage(void *context) {
    launch_stage *stage = context;
    free(stage->rows.items);
    free(stage->begun.items);
    wclk_map_free(&stage->begun_places);
}

const wclk_feed_kind wclk_launch_feed = {
    .fields = fields,
    .field_count = WCLK_COUNT(fields),
    .row_name = "launch",
    .state_bytes = sizeof(launch_state),
    .stage_bytes = sizeof(launch_stage),
    .needs_one_worker = true,
    .start = start,
    .launch = add_launch,
    .slice = skip_slice,
    .flush = flush,
    .free_stage = free_stage,
};
