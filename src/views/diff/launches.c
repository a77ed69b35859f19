#include "views/diff/launches.h"

#include <stdlib.h>
#include <string.h>

/* Beyond FEW_OPEN launches, each gives its memory back as soon as all its warps have come. */
enum { MAX_SMS = 4096, SM_STEP = 16, FEW_OPEN = 1024 };

typedef struct wclk_sm_exits {
    size_t count;
    uint64_t ns[]; /* by SM; 0 where no warp ran */
} wclk_sm_exits;

wclk_status wclk_launch_times_find(wclk_launch_times *launches, const wclk_track *track, uint32_t kernel,
                                   wclk_seen_launch **found) {
    const uint64_t key[] = {track->launch, (uint64_t)track->device << 32 | kernel};
    uint32_t index = (uint32_t)launches->seen.count;
    if (!wclk_map_get(&launches->index, key, sizeof key, &index)) {
        if (index == WCLK_MAX_DIFF_LAUNCHES) {
            (void)wclk_fail(WCLK_ERR_LIMIT, "there are more than %d launches. Narrow them with --launch or --kernel.",
                            WCLK_MAX_DIFF_LAUNCHES);
            return WCLK_ERR_LIMIT;
        }
        while (launches->counts.count <= kernel)
            WCLK_TRY(WCLK_PUSH(launches->counts, 0));
        WCLK_TRY(WCLK_PUSH(launches->seen, (wclk_seen_launch){WCLK_UNKNOWN_64, WCLK_UNKNOWN_64, .kernel = kernel,
                                                              .ordinal = launches->counts.items[kernel]++}));
        WCLK_TRY(wclk_map_put(&launches->index, key, sizeof key, index));
    }
    *found = &launches->seen.items[index];
    return WCLK_OK;
}

wclk_status wclk_launch_times_add(wclk_launch_times *launches, const wclk_launch *launch) {
    if (launch->kernel == WCLK_UNKNOWN_32)
        return WCLK_OK;
    wclk_seen_launch *seen = NULL;
    WCLK_TRY(wclk_launch_times_find(launches, &(wclk_track){.launch = launch->number, .device = launch->device},
                                    launch->kernel, &seen));
    if (launch->end_ns != WCLK_UNKNOWN_64 && launch->start_ns <= launch->end_ns) {
        seen->ns = launch->end_ns - launch->start_ns;
        seen->warps_left += (uint32_t)launch->warps; /* those that came before its end have wrapped it below 0 */
    }
    return WCLK_OK;
}

static void close_launch(wclk_launch_times *launches, wclk_seen_launch *launch) {
    uint64_t first_ns = UINT64_MAX;
    uint64_t last_ns = 0;
    for (size_t sm = 0; launch->exits && sm < launch->exits->count; sm++) {
        uint64_t exit_ns = launch->exits->ns[sm];
        first_ns = exit_ns && exit_ns < first_ns ? exit_ns : first_ns;
        last_ns = exit_ns > last_ns ? exit_ns : last_ns;
    }
    launch->tail_ns = last_ns ? last_ns - first_ns : WCLK_UNKNOWN_64;
    launches->open -= launch->exits != NULL;
    free(launch->exits);
    launch->exits = NULL;
    launch->is_closed = true;
}

static wclk_status make_room(wclk_launch_times *launches, wclk_seen_launch *launch, uint32_t sm) {
    size_t old_count = launch->exits ? launch->exits->count : 0;
    if (sm < old_count)
        return WCLK_OK;
    size_t count = (size_t)sm + SM_STEP;
    wclk_sm_exits *exits = realloc(launch->exits, sizeof *exits + count * sizeof *exits->ns);
    if (!exits)
        return wclk_out_of_memory();
    memset(exits->ns + old_count, 0, (count - old_count) * sizeof *exits->ns);
    exits->count = count;
    launch->exits = exits;
    launches->open += old_count == 0;
    return WCLK_OK;
}

wclk_status wclk_launch_times_add_exit(wclk_launch_times *launches, wclk_seen_launch *launch, const wclk_batch *batch) {
    const wclk_timed_span *span = &batch->spans[batch->span_count - 1];
    uint32_t sm = batch->track.sm;
    if (launch->is_closed || sm >= MAX_SMS || span->start_ns == WCLK_UNKNOWN_64 || span->ps == WCLK_UNKNOWN_64) {
        close_launch(launches, launch);
        launch->tail_ns = WCLK_UNKNOWN_64;
        return WCLK_OK;
    }
    WCLK_TRY(make_room(launches, launch, sm));
    uint64_t exit_ns = span->start_ns + (span->ps + 500) / 1000;
    launch->exits->ns[sm] = exit_ns > launch->exits->ns[sm] ? exit_ns : launch->exits->ns[sm];
    if (batch->last && --launch->warps_left == 0 && launches->open > FEW_OPEN)
        close_launch(launches, launch);
    return WCLK_OK;
}

void wclk_launch_times_close(wclk_launch_times *launches) {
    for (size_t i = 0; i < launches->seen.count; i++)
        if (!launches->seen.items[i].is_closed)
            close_launch(launches, &launches->seen.items[i]);
}

void wclk_launch_times_free(wclk_launch_times *launches) {
    wclk_launch_times_close(launches);
    free(launches->seen.items);
    free(launches->counts.items);
    wclk_map_free(&launches->index);
    *launches = (wclk_launch_times){0};
}
