#include "capture/replays.h"

#include <string.h>

enum { REMEMBERED_ENDS = 1024, PROMPT_ANCHOR_NS = 8000 };

CUevent wclk_replays_mark_end(wclk_replays *replays, CUstream stream) {
    (void)pthread_mutex_lock(&replays->lock);
    CUevent *event = &replays->events[replays->recorded % WCLK_REPLAY_EVENTS];
    const bool is_marked = replays->recorded - replays->read < WCLK_REPLAY_EVENTS &&
                           (*event || wclk_cu.cuEventCreate(event, CU_EVENT_DEFAULT) == CUDA_SUCCESS) &&
                           wclk_cu.cuEventRecord(*event, stream) == CUDA_SUCCESS;
    if (is_marked)
        replays->recorded++;
    else
        replays->lacks_ends = true;
    (void)pthread_mutex_unlock(&replays->lock);
    return is_marked ? *event : NULL;
}

static void forget_oldest(wclk_replays *replays) {
    if (replays->ends.count <= REMEMBERED_ENDS)
        return;
    memmove(replays->ends.items, replays->ends.items + replays->ends.count - REMEMBERED_ENDS,
            REMEMBERED_ENDS * sizeof(wclk_boundary));
    replays->ends.count = REMEMBERED_ENDS;
}

/* Gives whether it has all that have happened. */
static bool read_ends(wclk_replays *replays, wclk_clock_syncer *syncer) {
    for (; replays->read < replays->recorded; replays->read++) {
        CUevent event = replays->events[replays->read % WCLK_REPLAY_EVENTS];
        const CUresult state = wclk_cu.cuEventQuery(event);
        if (state != CUDA_SUCCESS)
            return state == CUDA_ERROR_NOT_READY;
        const uint64_t ns = wclk_clock_syncer_place(syncer, event);
        /* Asked after the event has happened, so any launch that had begun by then has been announced. */
        const wclk_boundary end = {ns, replays->read < replays->shared_ends};
        const size_t count = replays->ends.count;
        if (ns == WCLK_UNKNOWN_64 || (count > 0 && ns <= replays->ends.items[count - 1].ns) ||
            WCLK_PUSH(replays->ends, end) != WCLK_OK)
            replays->lacks_ends = true;
    }
    return true;
}

/* The timeline's anchor is also an event between two kernels. So its error cancels here, unless the host was late. */
wclk_replay_hints wclk_replays_read(wclk_replays *replays, wclk_clock_syncer *syncer, uint64_t tick_ns) {
    forget_oldest(replays);
    const bool has_all = read_ends(replays, syncer);
    return (wclk_replay_hints){wclk_replays_known(replays).is_in_graph,
                               replays->ends.items,
                               replays->ends.count,
                               2 * tick_ns + (syncer->anchor_error_ns > PROMPT_ANCHOR_NS ? syncer->anchor_error_ns : 0),
                               has_all && !replays->lacks_ends,
                               replays->launch_calls};
}

void wclk_replays_free(wclk_replays *replays, bool has_context) {
    for (size_t i = 0; has_context && i < WCLK_REPLAY_EVENTS && replays->events[i]; i++)
        (void)wclk_cu.cuEventDestroy(replays->events[i]);
    free(replays->ends.items);
    replays->ends.items = NULL;
}
