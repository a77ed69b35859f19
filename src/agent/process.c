#include "agent/process.h"

#include "agent/findings.h"
#include "agent/kernel_times.h"
#include "agent/signals.h"
#include "recorder/causes.h"

#include <stdlib.h>
#include <unistd.h>

_Thread_local bool agent_is_working;

static atomic_bool is_recording;
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static _Atomic(agent_watch *) watches;
static wclk_session session;
static atomic_bool has_session;
static atomic_bool was_paused;

static void complete(void) {
    agent_is_working = true;
    for (agent_watch *watch = watches; watch; watch = watch->next)
        (void)agent_watch_drain(watch);
    agent_kernel_times_finish();
    if (has_session && wclk_session_close(&session) != WCLK_OK)
        agent_report(WCLK_FINDING_FAILURE);
    if (!has_session || wclk_session_is_empty(&session)) {
        (void)wclk_blame_emptiness(&session.settings.choice, session.launches.seen, was_paused);
        agent_report(WCLK_FINDING_GUESS);
    }
}

static void finish(void) {
    agent_signals_hold_if_ending();
    if (atomic_exchange(&is_recording, false))
        complete();
}

/* The program's threads are still running, so their calls go on being hooked, and held. */
static void complete_unless_exiting(void) {
    if (is_recording)
        complete();
    else
        (void)sleep(UINT_MAX); /* the exit is completing it, and must not be cut short */
}

static void take_snapshots(const char *cause) {
    for (agent_watch *watch = watches; watch; watch = watch->next)
        agent_watch_snapshot(watch, cause);
}

static bool can_cut_short(void) {
    for (agent_watch *watch = watches; watch; watch = watch->next)
        if (watch->stands_by)
            return true;
    return false;
}

static void cut_short(void) {
    agent_is_working = true;
    for (agent_watch *watch = watches; watch; watch = watch->next)
        agent_watch_cut_short(watch);
    agent_kernel_times_flush();
    if (wclk_session_close(&session) != WCLK_OK)
        agent_report(WCLK_FINDING_FAILURE);
}

static void catch_endings(const wclk_settings *settings) {
    static const agent_ending ending = {take_snapshots, complete_unless_exiting, can_cut_short, cut_short};
    agent_findings_hold_folder();
    agent_signals_catch(&ending, settings->timeout_ns ? settings->started_host_ns + settings->timeout_ns : 0);
}

static void stop_in_child(void) {
    is_recording = false;
    agent_findings_let_go_of_folder();
}

void agent_process_start(void) {
    is_recording = true;
    (void)pthread_atfork(NULL, NULL, stop_in_child);
    (void)atexit(finish);
}

bool agent_process_is_recording(void) {
    return is_recording;
}

wclk_status agent_process_session(wclk_session **opened) {
    wclk_status status = WCLK_OK;
    (void)pthread_mutex_lock(&lock);
    if (!has_session) {
        char path[PATH_MAX];
        agent_part_path(path, ".wclk");
        const wclk_settings settings = wclk_settings_import();
        status = wclk_session_open(&session, path, &settings);
        has_session = status == WCLK_OK;
        /* Handlers run last to first, so this one comes before those with which CUDA has since arranged its end. */
        (void)atexit(finish);
        if (has_session)
            catch_endings(&settings);
    }
    (void)pthread_mutex_unlock(&lock);
    *opened = &session;
    return status;
}

static agent_watch *find_watch(CUcontext context) {
    agent_watch *watch = watches;
    while (watch && watch->cuda != context)
        watch = watch->next;
    return watch;
}

agent_watch *agent_process_watch(CUcontext context) {
    agent_watch *watch = find_watch(context);
    if (watch)
        return watch;
    (void)pthread_mutex_lock(&lock);
    watch = find_watch(context);
    if (!watch && (watch = malloc(sizeof *watch))) {
        *watch = (agent_watch){.cuda = context,
                               .lock = PTHREAD_MUTEX_INITIALIZER,
                               .reset_lock = PTHREAD_MUTEX_INITIALIZER,
                               .next = watches};
        watches = watch;
    }
    (void)pthread_mutex_unlock(&lock);
    return watch;
}

agent_watch *agent_process_first_watch(void) {
    return watches;
}

void agent_process_fail(wclk_status cause, const char *consequence) {
    agent_report(WCLK_FINDING_FAILURE);
    if (has_session)
        wclk_session_note_loss(&session, cause, consequence);
}

wclk_status agent_process_share_context(wclk_context **shared, bool is_live) {
    CUcontext context = NULL;
    WCLK_TRY(WCLK_CU(cuCtxGetCurrent, &context));
    agent_watch *watch = agent_process_watch(context);
    if (!watch)
        return wclk_out_of_memory();
    *shared = &watch->context;
    agent_is_working = true;
    wclk_status status = agent_watch_open(watch, is_live);
    agent_is_working = false;
    return status;
}

wclk_status agent_process_drain(uint64_t *kept_so_far, wclk_stream_position *reached) {
    CUcontext context = NULL;
    WCLK_TRY(WCLK_CU(cuCtxGetCurrent, &context));
    agent_watch *watch = find_watch(context);
    agent_is_working = true;
    wclk_status status = watch ? agent_watch_drain_on_request(watch) : WCLK_OK;
    agent_is_working = false;
    *kept_so_far = 0;
    *reached = (wclk_stream_position){0};
    if (has_session) {
        (void)pthread_mutex_lock(&session.lock);
        *kept_so_far = session.launches.kept + session.other_batches;
        *reached = (wclk_stream_position){session.launches.seen, session.other_batches};
        (void)pthread_mutex_unlock(&session.lock);
    }
    return status;
}

wclk_status agent_process_set_paused(bool is_paused) {
    CUcontext context = NULL;
    WCLK_TRY(WCLK_CU(cuCtxGetCurrent, &context));
    agent_watch *watch = agent_process_watch(context);
    if (is_paused)
        was_paused = true;
    agent_is_working = true;
    wclk_status status = watch ? agent_watch_set_paused(watch, is_paused) : wclk_out_of_memory();
    agent_is_working = false;
    return status;
}

wclk_status agent_process_copy(const wclk_stream_position *from, const char *path) {
    char part[PATH_MAX];
    agent_part_path(part, ".wclk");
    (void)pthread_mutex_lock(&session.lock);
    wclk_status status = wclk_session_flush(&session);
    if (status == WCLK_OK)
        status = wclk_merge_files((const char *[]){part}, 1, from, true, path);
    (void)pthread_mutex_unlock(&session.lock);
    return status;
}
