#include "agent/in_process.h"

#include "agent/code.h"
#include "agent/diagnostics.h"
#include "agent/graphs.h"
#include "agent/hooks.h"
#include "agent/idle.h"
#include "agent/process.h"
#include "agent/twins/calls.h"
#include "agent/twins/images.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static atomic_bool is_taken;
static wclk_plan plan;
static bool is_hooked;
static wclk_recorder *served;
static _Atomic(bool (*)(void)) is_recorder_at_work; /* NULL while calls are let pass */
static atomic_size_t busy_threads;
static atomic_bool has_captured;
static atomic_bool has_kept;
static atomic_bool has_noted_graph;
static _Thread_local size_t depth;
static _Thread_local bool is_thread_spared;

const char *wclk_agent_message(void) {
    return wclk_error_message();
}

const char *wclk_agent_causes(void) {
    return agent_diagnostics_kept();
}

/* A call that is let in is followed to its end, with those inside it, and wclk_agent_stop waits for that. */
static bool let_in(void) {
    if (depth == 0)
        busy_threads++;
    bool (*const is_at_work)(void) = is_recorder_at_work;
    if (depth > 0 || (is_at_work && !is_at_work())) {
        depth++;
        return true;
    }
    busy_threads--;
    return false;
}

static void let_out(void) {
    if (--depth == 0)
        busy_threads--;
}

bool agent_in_process_allows_twin(agent_stream stream) {
    if (depth > 0 && !is_thread_spared && !has_captured && agent_stream_is_capturing(stream))
        has_captured = true;
    return !is_thread_spared;
}

/* The twins that an earlier recording has left in it cannot be told from originals. */
static void note_old_graph(const CUpti_CallbackData *call) {
    static const char launch[] = "cuGraphLaunch";
    if (has_noted_graph || strncmp(call->functionName, launch, strlen(launch)) != 0 ||
        !agent_graph_marks_of(((const cuGraphLaunch_params *)call->functionParams)->hGraph).is_unknown)
        return;
    has_noted_graph = true;
    (void)wclk_fail(WCLK_ERR_EMPTY, "a graph that was made before the recording began runs what it captured then. "
                                    "Capture it inside the recording");
    agent_report(WCLK_DIAGNOSTIC_CAUSE);
    wclk_session_note_failure(served->recorded->session, "not_rewritten", "Some kernels may not have been rewritten");
}

static void on_callback(void *unused, CUpti_CallbackDomain domain, CUpti_CallbackId id, const void *data) {
    const bool is_call = domain != CUPTI_CB_DOMAIN_RESOURCE;
    const bool is_exit = is_call && ((const CUpti_CallbackData *)data)->callbackSite == CUPTI_API_EXIT;
    if (is_exit ? depth == 0 : !let_in())
        return;
    if (is_call && !is_exit)
        note_old_graph(data);
    agent_hooks_dispatch(unused, domain, id, data);
    if (is_exit || !is_call)
        let_out();
}

static wclk_status prepare_taken(const char *list, const char *const *ranges) {
    memset(&plan, 0, sizeof plan);
    if (list)
        WCLK_TRY(wclk_plan_add_list(&plan, list));
    for (; *ranges; ranges++)
        WCLK_TRY(wclk_plan_add_range(&plan, *ranges));
    has_noted_graph = false;
    agent_diagnostics_keep();
    WCLK_TRY(wclk_driver_open());
    WCLK_TRY(agent_twins_resume(&plan));
    return is_hooked ? agent_hooks_install(on_callback) : WCLK_OK;
}

wclk_status wclk_agent_prepare(const char *list, const char *const *ranges, bool hooks_launches) {
    if (atomic_exchange(&is_taken, true))
        return wclk_fail(WCLK_ERR_BUSY, "another recording of this process is adding markers. End that one first");
    is_hooked = hooks_launches;
    const wclk_status status = prepare_taken(list, ranges);
    is_taken = status == WCLK_OK;
    return status;
}

/* At an exit libwarpclock stops the drain, for which a hook might wait. */
static void let_calls_pass(void) {
    is_recorder_at_work = NULL;
}

/* Markers are still off. The wait that starts them covers what other threads have launched unhooked. */
static wclk_status serve_entered(wclk_recorder *rec) {
    static bool minds_exit;
    minds_exit = minds_exit || atexit(let_calls_pass) == 0;
    WCLK_TRY(agent_context_borrow(rec->recorded));
    agent_process_borrow(rec->recorded->session);
    served = rec;
    agent_twins_attach_kept(rec->recorded);
    is_recorder_at_work = rec->is_at_work;
    return WCLK_OK;
}

wclk_status wclk_agent_serve(wclk_recorder *rec) {
    wclk_driver_guard guard;
    if (strcmp(rec->version, WCLK_VERSION) != 0)
        return wclk_fail(WCLK_ERR_VERSION,
                         "warpclock " WCLK_VERSION " cannot add markers for libwarpclock %s, which "
                         "an extension has loaded",
                         rec->version);
    WCLK_TRY(wclk_driver_enter(rec->context, &guard));
    wclk_is_working = true;
    const wclk_status status = serve_entered(rec);
    wclk_driver_leave(&guard);
    wclk_is_working = false;
    return status;
}

void wclk_agent_add_image(CUlibrary library, CUmodule module, CUfunction function, const void *image) {
    if (!let_in())
        return;
    if (library || module || wclk_cu.cuFuncGetModule(&module, function) == CUDA_SUCCESS)
        agent_images_add(library ? (void *)library : module, library ? NULL : served->context, NULL, image,
                         !wclk_plan_is_empty(&plan));
    let_out();
}

/* Captures cannot be seen without CUPTI, so one is taken to be under way. */
CUfunction wclk_agent_stand_in(CUfunction function, CUstream stream, uint32_t threads, uint32_t shared_bytes) {
    const wclk_block_size block = {threads, shared_bytes};
    CUpti_CallbackData call = {.callbackSite = CUPTI_API_ENTER};
    if (wclk_cu.cuCtxGetCurrent(&call.context) != CUDA_SUCCESS || !let_in())
        return function;
    agent_context *context = agent_context_of(call.context);
    agent_count_capture(1);
    agent_twins_swap(&call, &function,
                     &(agent_twin_launch){{stream ? stream : CU_STREAM_LEGACY, call.context},
                                          .block = {threads, 1, 1},
                                          .shared_bytes = shared_bytes});
    if (context)
        (void)agent_context_attach(context, function, block);
    agent_count_capture(-1);
    let_out();
    return function;
}

bool wclk_agent_spare_thread(bool is_spared) {
    const bool was_spared = is_thread_spared;
    is_thread_spared = is_spared;
    return was_spared;
}

static void stop_calls(void) {
    let_calls_pass();
    while (busy_threads > 0)
        (void)usleep(100);
}

/* Launches are followed until their markers are off, so that none can run while the drain takes the device for idle. */
static wclk_status end_markers(void) {
    wclk_driver_guard guard;
    if (!wclk_recorder_has_context(served) || wclk_driver_enter(served->context, &guard) != WCLK_OK)
        return WCLK_OK;
    const wclk_status status = wclk_driver_refuse_capture();
    if (status == WCLK_OK && wclk_context_wait(served->recorded) == WCLK_OK)
        (void)wclk_context_end_markers(served->recorded);
    wclk_driver_leave(&guard);
    return status;
}

static wclk_status give_back(void) {
    WCLK_TRY(end_markers());
    stop_calls();
    agent_twins_finish();
    has_kept = has_kept || has_captured;
    agent_twins_stop(served->recorded, atomic_exchange(&has_captured, false));
    agent_code_forget(served->context);
    agent_graphs_forget_all();
    agent_count_capture(-INT_MAX);
    agent_context_give_back();
    agent_process_borrow(NULL);
    served = NULL;
    return WCLK_OK;
}

wclk_status wclk_agent_stop(void) {
    wclk_is_working = true;
    const wclk_status status = served ? give_back() : WCLK_OK;
    wclk_is_working = false;
    WCLK_TRY(status);
    if (is_hooked)
        agent_hooks_remove();
    is_taken = false;
    return WCLK_OK;
}

bool wclk_agent_has_kept_twins(void) {
    return has_kept;
}
