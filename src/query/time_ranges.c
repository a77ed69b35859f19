#include "query/time_ranges.h"

#include <stdlib.h>

typedef struct range_key {
    uint64_t launch;
    uint32_t device;
    uint32_t kernel;
} range_key;

static range_key key_of(const wclk_track *track, wclk_scope scope) {
    return (range_key){scope == WCLK_SCOPE_LAUNCH ? track->launch : 0, track->device, track->kernel};
}

static wclk_time_range *find(const wclk_time_ranges *time_ranges, const wclk_track *track, wclk_scope scope) {
    range_key key = key_of(track, scope);
    uint32_t index = 0;
    return wclk_map_get(&time_ranges->indices[scope], &key, sizeof key, &index) ? &time_ranges->of[scope].items[index]
                                                                                : NULL;
}

wclk_status wclk_time_ranges_add_sm(wclk_time_ranges *time_ranges, const wclk_slice *slice) {
    const wclk_batch *batch = &slice->batch;
    const uint32_t key[] = {batch->track.device, batch->track.sm};
    uint32_t index = (uint32_t)time_ranges->first_cycles.count;
    if (!wclk_map_get(&time_ranges->sms, key, sizeof key, &index)) {
        if (index == WCLK_MAX_TIME_RANGES)
            return wclk_fail(WCLK_ERR_LIMIT, "the input names more than %d SMs. Choose some with --sm.",
                             WCLK_MAX_TIME_RANGES);
        WCLK_TRY(WCLK_PUSH(time_ranges->first_cycles, WCLK_UNKNOWN_64));
        WCLK_TRY(wclk_map_put(&time_ranges->sms, key, sizeof key, index));
    }
    uint64_t *first = &time_ranges->first_cycles.items[index];
    for (size_t i = 0; i < batch->span_count; i++)
        if (batch->spans[i].start_cycles < *first)
            *first = batch->spans[i].start_cycles;
    return WCLK_OK;
}

wclk_frame wclk_time_ranges_frame(const wclk_time_ranges *time_ranges, const wclk_track *track) {
    const uint32_t key[] = {track->device, track->sm};
    uint32_t index = 0;
    bool is_noted = wclk_map_get(&time_ranges->sms, key, sizeof key, &index);
    return (wclk_frame){time_ranges->in_cycles,
                        is_noted ? time_ranges->first_cycles.items[index] : 0,
                        {find(time_ranges, track, WCLK_SCOPE_LAUNCH), find(time_ranges, track, WCLK_SCOPE_RUN)}};
}

static wclk_status cover(wclk_time_ranges *time_ranges, const wclk_track *track, wclk_scope scope,
                         wclk_time_range part) {
    range_key key = key_of(track, scope);
    uint32_t index = (uint32_t)time_ranges->of[scope].count;
    if (wclk_map_get(&time_ranges->indices[scope], &key, sizeof key, &index)) {
        wclk_time_range *time_range = &time_ranges->of[scope].items[index];
        time_range->start = part.start < time_range->start ? part.start : time_range->start;
        time_range->end = part.end > time_range->end ? part.end : time_range->end;
        return WCLK_OK;
    }
    if (index == WCLK_MAX_TIME_RANGES)
        return WCLK_OK;
    WCLK_TRY(WCLK_PUSH(time_ranges->of[scope], part));
    wclk_time_range *run = find(time_ranges, track, WCLK_SCOPE_RUN);
    if (run)
        time_ranges->of[scope].items[index].launch_index = run->launches++;
    return wclk_map_put(&time_ranges->indices[scope], &key, sizeof key, index);
}

wclk_status wclk_time_ranges_add(wclk_time_ranges *time_ranges, const wclk_slice *slice) {
    const wclk_batch *batch = &slice->batch;
    wclk_frame frame = wclk_time_ranges_frame(time_ranges, &batch->track);
    wclk_time_range part = {.start = WCLK_UNKNOWN_64, .device = batch->track.device, .kernel = batch->track.kernel};
    for (size_t i = 0; i < batch->span_count; i++) {
        const wclk_timed_span *span = &batch->spans[i];
        uint64_t start = wclk_frame_start(&frame, span);
        if (start == WCLK_UNKNOWN_64)
            continue;
        uint64_t end = start + (frame.in_cycles ? span->cycles : span->ps / 1000);
        end = end < start ? start : end;
        part.start = start < part.start ? start : part.start;
        part.end = end > part.end ? end : part.end;
    }
    if (part.start == WCLK_UNKNOWN_64)
        return WCLK_OK;
    WCLK_TRY(cover(time_ranges, &batch->track, WCLK_SCOPE_RUN, part));
    return cover(time_ranges, &batch->track, WCLK_SCOPE_LAUNCH, part);
}

void wclk_time_ranges_free(wclk_time_ranges *time_ranges) {
    for (size_t scope = 0; scope < WCLK_SCOPES; scope++) {
        free(time_ranges->of[scope].items);
        wclk_map_free(&time_ranges->indices[scope]);
    }
    free(time_ranges->first_cycles.items);
    wclk_map_free(&time_ranges->sms);
    *time_ranges = (wclk_time_ranges){0};
}
