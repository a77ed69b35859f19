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

/* A launch that has only begun waits here for its end, so that it has one row. */
typedef struct launch_state {
    uint32_t of_kernel[WCLK_MAX_TABLE_ROWS];
    WCLK_ARRAY(wclk_launch) begun;
    wclk_map begun_places; /* by device and number */
} launch_state;

static wclk_status start(wclk_feed *feed) {
    const wclk_catalog *catalog = &feed->recording->catalog;
    launch_state *state = feed->state;
    for (size_t i = 0; i < catalog->kernels.count; i++)
        if (wclk_filter_passes_kernel(&feed->request.filter, &catalog->kernels.items[i]))
            WCLK_TRY(wclk_feed_intern(feed, KERNEL, catalog->kernels.items[i].name, &state->of_kernel[i]));
    return WCLK_OK;
}

static wclk_status add_row(const wclk_feed *feed, const wclk_launch *launch) {
    const launch_state *state = feed->state;
    wclk_arrow_column *columns = feed->batch->columns;
    const size_t row = feed->batch->rows++;
    const bool has_ended = launch->stage != WCLK_LAUNCH_BEGUN;
    const bool is_timed = has_ended && launch->end_ns != WCLK_UNKNOWN_64 && launch->start_ns <= launch->end_ns;
    wclk_arrow_fill_32(&columns[KERNEL], row, 1, state->of_kernel[launch->kernel]);
    wclk_arrow_fill_32(&columns[RANK], row, 1, wclk_rank_of_device(&feed->recording->catalog, launch->device));
    wclk_arrow_fill_32(&columns[DEVICE], row, 1, launch->device);
    for (size_t i = 0; i < 3; i++) {
        wclk_arrow_fill_32(&columns[GRID_X + i], row, 1, launch->grid[i] ? launch->grid[i] : WCLK_UNKNOWN_32);
        wclk_arrow_fill_32(&columns[BLOCK_X + i], row, 1, launch->block[i] ? launch->block[i] : WCLK_UNKNOWN_32);
    }
    WCLK_TRY(wclk_arrow_fill_64(&columns[LAUNCH], row, 1, launch->number));
    WCLK_TRY(wclk_arrow_fill_64(&columns[START_NS], row, 1, launch->start_ns));
    WCLK_TRY(wclk_arrow_fill_64(&columns[NS], row, 1, is_timed ? launch->end_ns - launch->start_ns : WCLK_UNKNOWN_64));
    return wclk_arrow_fill_64(&columns[WARPS], row, 1, has_ended && launch->warps ? launch->warps : WCLK_UNKNOWN_64);
}

static wclk_status place_begun(launch_state *state, uint32_t place) {
    const uint64_t key[] = {state->begun.items[place].device, state->begun.items[place].number};
    return wclk_map_put(&state->begun_places, key, sizeof key, place);
}

static wclk_status forget_begun(launch_state *state, const wclk_launch *launch) {
    const uint64_t key[] = {launch->device, launch->number};
    uint32_t place = 0;
    if (!wclk_map_get(&state->begun_places, key, sizeof key, &place))
        return WCLK_OK;
    (void)wclk_map_remove(&state->begun_places, key, sizeof key);
    state->begun.items[place] = state->begun.items[--state->begun.count];
    return place < state->begun.count ? place_begun(state, place) : WCLK_OK;
}

static wclk_status add_launch(void *context, const wclk_launch *launch) {
    const wclk_feed *feed = context;
    launch_state *state = feed->state;
    WCLK_TRY(forget_begun(state, launch));
    if (launch->stage != WCLK_LAUNCH_BEGUN)
        return add_row(feed, launch);
    WCLK_TRY(WCLK_PUSH(state->begun, *launch));
    return place_begun(state, (uint32_t)state->begun.count - 1);
}

static wclk_status skip_slice(void *context, const wclk_slice *slice) {
    (void)context;
    (void)slice;
    return WCLK_OK;
}

static wclk_status add_unended(wclk_feed *feed) {
    launch_state *state = feed->state;
    return state->begun.count ? add_row(feed, &state->begun.items[--state->begun.count]) : WCLK_DONE;
}

static void free_state(void *context) {
    launch_state *state = context;
    free(state->begun.items);
    wclk_map_free(&state->begun_places);
}

const wclk_feed_kind wclk_launch_feed = {fields,     WCLK_COUNT(fields), sizeof(launch_state), start,
                                         add_launch, skip_slice,         add_unended,          free_state};
