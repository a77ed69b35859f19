#include "recorder/live.h"

#include "recorder/context.h"
#include "recorder/host_clock.h"
#include "recorder/thread.h"

#include <stdio.h>
#include <stdlib.h>

enum {
    MOST_WINDOW_RECORDS = 1 << 21,
    COUNTERS_BYTES = 1 << 14,
    /* Between two passes' copies: longer than another process may keep a warp off the GPU in the middle of a marker. */
    REST_NS = 20000000,
    BREATH_NS = 1000000 /* after a pass, in which other threads get the lock */
};

_Static_assert((int)WCLK_OFFSET_OF_PARKED <= (int)COUNTERS_BYTES, "the counters come before the windows");

struct wclk_live {
    wclk_context *context;
    CUcontext cuda;
    unsigned long long cuda_id;
    wclk_pinned pinned;
    size_t window_records;
    atomic_bool is_asleep;

    pthread_mutex_t lock; /* held for a pass, and taken before the session's */
    pthread_cond_t changed;
    wclk_arena view; /* the context's arena, with this stream and these counters, and two windows for its copy */
    wclk_follower follower;
    uint64_t passes;
    uint64_t passes_when_empty;
    uint64_t rested_host_ns;
    pthread_t thread;
    bool has_thread;
    bool is_over;
    wclk_status failure;
    char failure_message[1024];
};

static wclk_status follow_part(wclk_live *live, wclk_arena_part part, bool is_quiet) {
    wclk_session *session = live->context->session;
    wclk_record *early = live->view.copy;
    wclk_record *late = early + live->window_records;
    for (size_t top = part.used_bytes / sizeof(wclk_record); top > 0;) {
        const size_t count = top < live->window_records ? top : live->window_records;
        const CUdeviceptr from = part.start + (top - count) * sizeof(wclk_record);
        WCLK_TRY(wclk_arena_read(&live->view, early, from, count * sizeof(wclk_record)));
        if (!is_quiet)
            WCLK_TRY(wclk_arena_read(&live->view, late, from, count * sizeof(wclk_record)));
        const uint32_t first_index = (uint32_t)((from - live->view.control.arena) / sizeof(wclk_record));
        const wclk_window window = {early,
                                    is_quiet ? early : late,
                                    count,
                                    top - count,
                                    first_index,
                                    wclk_context_near_ns(live->context),
                                    session->encoder_count,
                                    is_quiet};
        size_t left = 0;
        (void)pthread_mutex_lock(&session->lock);
        wclk_status status = wclk_follow_window(&live->follower, &live->context->decoder, &window, &left);
        (void)pthread_mutex_unlock(&session->lock);
        WCLK_TRY(status);
        top -= count - left;
    }
    return WCLK_OK;
}

static wclk_status send(wclk_live *live, wclk_pass_kind kind) {
    const wclk_arena_image image = {wclk_arena_ringless(&live->view), .near_ns = wclk_context_near_ns(live->context)};
    return wclk_session_add_pass(live->context->session, &live->context->decoder, &live->follower, &image, kind);
}

static void rest_at_least(wclk_live *live, uint64_t ns) {
    const uint64_t until_ns = wclk_host_ns() + ns;
    live->rested_host_ns = until_ns > live->rested_host_ns ? until_ns : live->rested_host_ns;
}

static wclk_status pass_entered(wclk_live *live, wclk_pass_kind kind) {
    uint64_t used_bytes = 0;
    WCLK_TRY(wclk_arena_used_bytes(&live->view, &used_bytes));
    for (uint32_t i = 0; i < WCLK_ARENA_PARTS; i++)
        WCLK_TRY(follow_part(live, wclk_arena_part_of(&live->view, i), kind == WCLK_PASS_QUIET));
    rest_at_least(live, REST_NS);
    wclk_ties_refresh(&live->context->ties);
    WCLK_TRY(send(live, kind));
    if (kind != WCLK_PASS_QUIET)
        return WCLK_OK;
    wclk_follower_free(&live->follower);
    return used_bytes > 0 ? wclk_arena_empty(&live->view) : WCLK_OK;
}

static void note_cut(wclk_context *context) {
    (void)pthread_mutex_lock(&context->session->lock);
    (void)wclk_catalog_add_diagnostic(
        &context->session->catalog, "cut_short",
        "The recording ended before the GPU was idle. Its last launches have no end, warps that were running have no "
        "lifetime, and more spans may be missing than were counted.%s",
        context->arena.control.bins ? " All that -DWCLK_HISTOGRAM had counted since the last drain is lost." : "");
    (void)pthread_mutex_unlock(&context->session->lock);
}

/* What has left the arena is kept, though nothing more can follow it. */
static void end(wclk_live *live) {
    if (!live->is_over && !live->is_asleep) {
        note_cut(live->context);
        (void)send(live, WCLK_PASS_LAST);
    }
    live->is_over = true;
    (void)pthread_cond_broadcast(&live->changed);
}

static void pass(wclk_live *live, wclk_pass_kind kind) {
    wclk_driver_guard guard;
    unsigned long long id = 0;
    wclk_status status = wclk_cu.cuCtxGetId(live->cuda, &id) == CUDA_SUCCESS && id == live->cuda_id
                             ? wclk_driver_enter(live->cuda, &guard)
                             : wclk_fail(WCLK_ERR_CUDA, "the device was reset, and the arena with it");
    if (status == WCLK_OK) {
        status = pass_entered(live, kind);
        wclk_driver_leave(&guard);
    }
    live->passes++;
    rest_at_least(live, BREATH_NS);
    if (status == WCLK_OK)
        return;
    live->failure = status;
    (void)snprintf(live->failure_message, sizeof live->failure_message, "%s", wclk_error_message());
    wclk_session_note_loss(live->context->session, status, "The spans that are still on the GPU cannot be read");
    end(live);
}

/* Makes a pass if the rest after the last one is over, and else waits for that or for a change. */
static void pass_or_rest(wclk_live *live) {
    if (wclk_host_ns() >= live->rested_host_ns)
        pass(live, WCLK_PASS_RUNNING);
    else
        wclk_condition_wait(&live->changed, &live->lock, live->rested_host_ns);
}

static void *follow(void *argument) {
    wclk_live *live = argument;
    (void)pthread_mutex_lock(&live->lock);
    while (!live->is_over) {
        /* Waking takes no lock, for a launch must not wait for a pass. So a sleeper looks again after each rest. */
        if (live->is_asleep)
            rest_at_least(live, REST_NS);
        pass_or_rest(live);
    }
    (void)pthread_mutex_unlock(&live->lock);
    return NULL;
}

static wclk_status unlock_with_status(wclk_live *live) {
    wclk_status status = live->failure == WCLK_OK ? WCLK_OK : wclk_fail(live->failure, "%s", live->failure_message);
    (void)pthread_mutex_unlock(&live->lock);
    return status;
}

static wclk_status allocate(wclk_live *live) {
    WCLK_TRY(WCLK_CU(cuCtxGetCurrent, &live->cuda));
    WCLK_TRY(WCLK_CU(cuCtxGetId, live->cuda, &live->cuda_id));
    const size_t largest_part = live->view.control.capacity;
    live->window_records = largest_part < MOST_WINDOW_RECORDS ? largest_part : MOST_WINDOW_RECORDS;
    WCLK_TRY(wclk_pinned_new(&live->pinned, COUNTERS_BYTES + sizeof(wclk_record) * live->window_records * 2));
    live->view.counters = live->pinned.memory;
    live->view.copy = (wclk_record *)((char *)live->pinned.memory + COUNTERS_BYTES);
    return WCLK_CU(cuStreamCreate, &live->view.stream, CU_STREAM_NON_BLOCKING);
}

wclk_status wclk_live_open(wclk_live **live, wclk_context *context) {
    wclk_live *made = malloc(sizeof *made);
    if (!made)
        return wclk_out_of_memory();
    *made = (wclk_live){.context = context, .lock = PTHREAD_MUTEX_INITIALIZER, .view.control = context->arena.control};
    wclk_condition_init(&made->changed);
    wclk_status status = allocate(made);
    made->is_over = status != WCLK_OK;
    if (status == WCLK_OK)
        *live = made;
    else
        wclk_live_close(made, true);
    return status;
}

wclk_status wclk_live_start(wclk_live *live) {
    (void)pthread_mutex_lock(&live->lock);
    live->has_thread = live->has_thread || wclk_start_thread(&live->thread, follow, live) == 0;
    bool has_thread = live->has_thread;
    WCLK_TRY(unlock_with_status(live));
    return has_thread ? WCLK_OK : wclk_fail(WCLK_ERR_MEMORY, "no thread can be started for the live drain");
}

static void catch_up(wclk_live *live) {
    for (const uint64_t before = live->passes;
         !live->is_over && !live->is_asleep && live->passes - before <= WCLK_PASSES_BEHIND;)
        pass_or_rest(live);
}

wclk_status wclk_live_catch_up(wclk_live *live) {
    (void)pthread_mutex_lock(&live->lock);
    catch_up(live);
    return unlock_with_status(live);
}

wclk_status wclk_live_drain(wclk_live *live, wclk_status (*drain_plainly)(wclk_context *context)) {
    wclk_status status = WCLK_OK;
    (void)pthread_mutex_lock(&live->lock);
    if (!live->is_over && live->passes == live->passes_when_empty)
        status = drain_plainly(live->context);
    else if (!live->is_over)
        pass(live, WCLK_PASS_QUIET);
    live->passes_when_empty = live->passes;
    live->is_asleep = true;
    WCLK_TRY(unlock_with_status(live));
    return status;
}

void wclk_live_wake(wclk_live *live) {
    live->is_asleep = false;
}

void wclk_live_cut_short(wclk_live *live) {
    (void)pthread_mutex_lock(&live->lock);
    catch_up(live);
    end(live);
    (void)pthread_mutex_unlock(&live->lock);
}

void wclk_live_close(wclk_live *live, bool has_context) {
    if (!live)
        return;
    (void)pthread_mutex_lock(&live->lock);
    end(live);
    (void)pthread_mutex_unlock(&live->lock);
    if (live->has_thread)
        (void)pthread_join(live->thread, NULL);
    if (has_context && live->view.stream)
        (void)wclk_cu.cuStreamDestroy(live->view.stream);
    wclk_pinned_free(&live->pinned, has_context);
    wclk_follower_free(&live->follower);
    (void)pthread_cond_destroy(&live->changed);
    free(live);
}
