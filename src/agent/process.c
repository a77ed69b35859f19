#include "agent/process.h"

#include "agent/diagnostics.h"
#include "agent/endings.h"
#include "agent/idle.h"
#include "agent/kernel_times.h"
#include "agent/twins/calls.h"
#include "capture/causes.h"
#include "capture/host_clock.h"

#include <stdlib.h>
#include <unistd.h>

enum { EXIT_PATIENCE_NS = 800000000, BLOCKED_NS = 250000000 };

static atomic_bool is_recording;
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static wclk_session session;
static _Atomic(wclk_session *) borrowed;
static atomic_bool has_session;
static atomic_bool is_completed;
static atomic_bool is_exiting;
static atomic_bool is_unsettled; /* an exit handler is registered for what has happened since the last one */
static bool was_paused;
static _Atomic uint64_t launches;

static bool is_shut_out(const wclk_context *recorder) {
    return recorder && wclk_copier_blocked_ns(&recorder->drain.passes.copier) > BLOCKED_NS;
}

/* An exit may be completing the recording on the very thread that asks. */
static bool is_stalled(void) {
    if (is_exiting)
        return !is_completed;
    for (const agent_context *context = agent_first_context(); context; context = context->next)
        if (is_shut_out(context->recorder))
            return true;
    return false;
}

static bool needs_wait(const agent_context *context) {
    const wclk_context *recorder = context->recorder;
    if (is_shut_out(recorder))
        return false;
    return (agent_kernel_times_are_on() && context->primary == context) ||
           (recorder && !wclk_launch_tracker_is_idle(&recorder->drain.passes.launches));
}

/* A kernel may never end. */
static void await_kernels(void) {
    const uint64_t deadline_ns = wclk_host_ns() + EXIT_PATIENCE_NS;
    for (agent_context *context = agent_first_context(); context; context = context->next)
        if (needs_wait(context))
            (void)agent_await_idle(context, deadline_ns);
}

static void close_session(void) {
    if (has_session && wclk_session_close(&session) != WCLK_OK)
        agent_report(WCLK_DIAGNOSTIC_FAILURE);
}

/* All of the ending that needs CUDA. More launches may follow. */
static void settle(void) {
    static pthread_mutex_t settling = PTHREAD_MUTEX_INITIALIZER;
    (void)pthread_mutex_lock(&settling);
    if (atomic_exchange(&is_unsettled, false)) {
        await_kernels();
        for (agent_context *context = agent_first_context(); context; context = context->next) {
            agent_context_finish(context);
            was_paused |= context->recorder && context->recorder->was_paused;
        }
        agent_kernel_times_settle();
    }
    (void)pthread_mutex_unlock(&settling);
}

static void settle_at_exit(void) {
    agent_hold_if_ending();
    is_exiting = true;
    wclk_is_working = true;
    if (is_recording)
        settle();
    wclk_is_working = false;
}

static void complete(void) {
    wclk_is_working = true;
    settle();
    agent_kernel_times_finish();
    agent_twins_finish();
    close_session();
    if (!has_session || wclk_session_is_empty(&session)) {
        (void)wclk_blame_emptiness(&session.settings.choice, session.launches.seen, was_paused);
        agent_report(WCLK_DIAGNOSTIC_GUESS);
    }
}

static void finish(void) {
    agent_hold_if_ending();
    is_exiting = true;
    if (!atomic_exchange(&is_recording, false))
        return;
    complete();
    is_completed = true;
}

/* The program's threads are still running, so their calls go on being hooked, and held. */
static void complete_unless_exiting(void) {
    if (is_recording)
        complete();
    while (!is_recording && !is_completed)
        (void)usleep(1000); /* the exit is completing it, and must not be cut short */
}

static void take_snapshots(const char *cause, bool is_wanted_anyway) {
    wclk_is_working = true;
    for (agent_context *context = agent_first_context(); context && is_recording; context = context->next) {
        wclk_context *recorder = context->recorder;
        if (recorder && wclk_context_snapshot(recorder, cause, is_wanted_anyway) != WCLK_OK)
            agent_report(WCLK_DIAGNOSTIC_FAILURE);
    }
}

static void abandon(void) {
    (void)wclk_fail(WCLK_ERR_BUSY, "the CUDA driver did not answer when the program ended");
    wclk_session_note_failure(&session, "cut_short", "The last spans are missing");
    close_session();
}

static void stop_in_child(void) {
    is_recording = false;
    agent_diagnostics_let_go_of_folder();
}

void agent_process_start(void) {
    is_recording = true;
    (void)pthread_atfork(NULL, NULL, stop_in_child);
    (void)atexit(finish);
}

/* Handlers run last to first, and CUDA has arranged its own end by now, so this one runs before that. One that is
 * registered by a launch in an older handler of the program's runs as soon as that returns. */
void agent_process_note_activity(void) {
    if (!is_unsettled && is_recording && !atomic_exchange(&is_unsettled, true))
        (void)atexit(settle_at_exit);
}

void agent_process_borrow(wclk_session *lent) {
    borrowed = lent;
}

bool agent_process_is_borrowing(void) {
    return borrowed != NULL;
}

bool agent_process_is_recording(void) {
    return is_recording || borrowed;
}

static wclk_status open_session(void) {
    static const agent_ending ending = {take_snapshots, complete_unless_exiting, abandon, is_stalled};
    const wclk_settings settings = wclk_settings_import();
    char path[PATH_MAX];
    agent_part_path(path, ".wclk");
    WCLK_TRY(wclk_session_open(&session, path, &settings));
    has_session = true;
    agent_endings_catch(&ending, settings.timeout_ns ? settings.started_host_ns + settings.timeout_ns : 0);
    agent_diagnostics_hold_folder();
    return WCLK_OK;
}

wclk_status agent_process_session(wclk_session **opened) {
    if ((*opened = borrowed))
        return WCLK_OK;
    (void)pthread_mutex_lock(&lock);
    const wclk_status status = has_session ? WCLK_OK : open_session();
    (void)pthread_mutex_unlock(&lock);
    *opened = &session;
    return status;
}

/* A launch of which no warp is chosen is not in the recording. */
void agent_process_count_launches(uint32_t count) {
    const wclk_capture_filter *choice = &session.settings.choice;
    const uint64_t all = atomic_fetch_add(&launches, count) + count;
    const uint64_t wanted = all > choice->skipped_launches ? all - choice->skipped_launches : 0;
    if (choice->one_in <= 1 && choice->warps == 0)
        agent_diagnostics_expect_launches(
            choice->most_launches != 0 && wanted > choice->most_launches ? choice->most_launches : wanted);
}

uint64_t agent_process_launches(void) {
    return launches;
}

void agent_process_fail(wclk_status cause, const char *consequence) {
    agent_report(WCLK_DIAGNOSTIC_FAILURE);
    if (has_session || borrowed)
        wclk_session_note_loss(has_session ? &session : borrowed, cause, consequence);
}

wclk_status agent_process_share_context(wclk_context **shared) {
    CUcontext cuda = NULL;
    WCLK_TRY(WCLK_CU(cuCtxGetCurrent, &cuda));
    wclk_is_working = true;
    agent_context *context = agent_context_of(cuda);
    const wclk_status status = context ? agent_context_open(context, shared) : wclk_out_of_memory();
    wclk_is_working = false;
    return status;
}
