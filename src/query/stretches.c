#include "query/stretches.h"

#include <stdlib.h>

typedef struct stretch_key {
    uint64_t launch;
    uint32_t device;
    uint32_t kernel;
} stretch_key;

static stretch_key key_of(const wclk_track *track, wclk_scope scope) {
    return (stretch_key){scope == WCLK_SCOPE_LAUNCH ? track->launch : 0, track->device, track->kernel};
}

static wclk_stretch *find(const wclk_stretches *stretches, const wclk_track *track, wclk_scope scope) {
    stretch_key key = key_of(track, scope);
    uint32_t index = 0;
    return wclk_map_get(&stretches->indices[scope], &key, sizeof key, &index) ? &stretches->of[scope].items[index]
                                                                              : NULL;
}

wclk_status wclk_stretches_note_sm(wclk_stretches *stretches, const wclk_slice *slice) {
    const wclk_batch *batch = &slice->batch;
    const uint32_t key[] = {batch->track.device, batch->track.sm};
    uint32_t index = (uint32_t)stretches->first_cycles.count;
    if (!wclk_map_get(&stretches->sms, key, sizeof key, &index)) {
        if (index == WCLK_MAX_STRETCHES)
            return wclk_fail(WCLK_ERR_LIMIT, "the input names more than %d SMs. Choose some with --sm.",
                             WCLK_MAX_STRETCHES);
        WCLK_TRY(WCLK_PUSH(stretches->first_cycles, WCLK_UNKNOWN_64));
        WCLK_TRY(wclk_map_put(&stretches->sms, key, sizeof key, index));
    }
    uint64_t *first = &stretches->first_cycles.items[index];
    for (size_t i = 0; i < batch->span_count; i++)
        if (batch->spans[i].start_cycles < *first)
            *first = batch->spans[i].start_cycles;
    return WCLK_OK;
}

wclk_frame wclk_stretches_frame(const wclk_stretches *stretches, const wclk_track *track) {
    const uint32_t key[] = {track->device, track->sm};
    uint32_t index = 0;
    bool is_noted = wclk_map_get(&stretches->sms, key, sizeof key, &index);
    return (wclk_frame){stretches->in_cycles,
                        is_noted ? stretches->first_cycles.items[index] : 0,
                        {find(stretches, track, WCLK_SCOPE_LAUNCH), find(stretches, track, WCLK_SCOPE_RUN)}};
}

static wclk_status cover(wclk_stretches *stretches, const wclk_track *track, wclk_scope scope, wclk_stretch part) {
    stretch_key key = key_of(track, scope);
    uint32_t index = (uint32_t)stretches->of[scope].count;
    if (wclk_map_get(&stretches->indices[scope], &key, sizeof key, &index)) {
        wclk_stretch *stretch = &stretches->of[scope].items[index];
        stretch->start = part.start < stretch->start ? part.start : stretch->start;
        stretch->end = part.end > stretch->end ? part.end : stretch->end;
        return WCLK_OK;
    }
    if (index == WCLK_MAX_STRETCHES)
        return WCLK_OK;
    WCLK_TRY(WCLK_PUSH(stretches->of[scope], part));
    wclk_stretch *run = find(stretches, track, WCLK_SCOPE_RUN);
    if (run)
        stretches->of[scope].items[index].turn = run->launches++;
    return wclk_map_put(&stretches->indices[scope], &key, sizeof key, index);
}

wclk_status wclk_stretches_add(wclk_stretches *stretches, const wclk_slice *slice) {
    const wclk_batch *batch = &slice->batch;
    wclk_frame frame = wclk_stretches_frame(stretches, &batch->track);
    wclk_stretch part = {.start = WCLK_UNKNOWN_64, .device = batch->track.device, .kernel = batch->track.kernel};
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
    WCLK_TRY(cover(stretches, &batch->track, WCLK_SCOPE_RUN, part));
    return cover(stretches, &batch->track, WCLK_SCOPE_LAUNCH, part);
}

void wclk_stretches_free(wclk_stretches *stretches) {
    for (size_t scope = 0; scope < WCLK_SCOPES; scope++) {
        free(stretches->of[scope].items);
        wclk_map_free(&stretches->indices[scope]);
    }
    free(stretches->first_cycles.items);
    wclk_map_free(&stretches->sms);
    *stretches = (wclk_stretches){0};
}
