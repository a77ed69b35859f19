#include "agent/context_state.h"

#include "agent/baseline.h"
#include "agent/binned_launches.h"
#include "agent/code.h"
#include "agent/diagnostics.h"
#include "agent/identity.h"
#include "agent/idle.h"
#include "agent/process.h"
#include "capture/device.h"

static _Atomic(agent_context *) contexts;
static _Atomic(agent_context *) borrower;

agent_context *agent_first_context(void) {
    return contexts;
}

static agent_context *find(CUcontext cuda) {
    agent_context *context = contexts;
    while (context && context->cuda != cuda)
        context = context->next;
    return context;
}

static agent_context *find_or_add(CUcontext cuda) {
    static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
    (void)pthread_mutex_lock(&lock);
    agent_context *context = find(cuda);
    if (!context && (context = malloc(sizeof *context))) {
        *context = (agent_context){.cuda = cuda, .lock = PTHREAD_MUTEX_INITIALIZER, .next = contexts};
        contexts = context;
    }
    (void)pthread_mutex_unlock(&lock);
    return context;
}

/* A green context keeps its primary one alive. To ask the thread's own stream would make one, on which the driver then
 * crashes in the exit of a forked child. */
static agent_context *learn_primary(agent_context *context) {
    wclk_driver_guard guard;
    CUdevice device = 0;
    CUcontext primary = context->cuda;
    void *green = NULL;
    if (wclk_driver_enter(context->cuda, &guard) != WCLK_OK)
        return NULL;
    (void)wclk_cu.cuCtxGetDevice(&device);
    if (wclk_cu.cuStreamGetGreenCtx && wclk_cu.cuStreamGetGreenCtx(CU_STREAM_LEGACY, &green) == CUDA_SUCCESS && green &&
        wclk_cu.cuDevicePrimaryCtxRetain(&primary, device) == CUDA_SUCCESS)
        (void)wclk_cu.cuDevicePrimaryCtxRelease(device);
    wclk_driver_leave(&guard);
    context->device = device;
    agent_context *found = primary == context->cuda ? context : agent_context_of(primary);
    context->primary = found;
    return found;
}

agent_context *agent_context_of(CUcontext cuda) {
    agent_context *context = cuda ? find(cuda) : NULL;
    agent_context *primary = context ? context->primary : NULL;
    if (!primary && cuda && (context = find_or_add(cuda)))
        primary = learn_primary(context);
    return !borrower || primary == borrower ? primary : NULL;
}

agent_context *agent_context_of_stream(CUstream stream, CUcontext current) {
    CUcontext own = NULL;
    const bool is_default = stream == CU_STREAM_LEGACY || stream == CU_STREAM_PER_THREAD;
    return agent_context_of(!is_default && wclk_cu.cuStreamGetCtx(stream, &own) == CUDA_SUCCESS && own ? own : current);
}

static void calibrate_entered(agent_context *context) {
    wclk_device device;
    wclk_device_text text;
    if (!context->has_calibrated &&
        (wclk_describe_current_device(&device, &text) != WCLK_OK || wclk_calibrate(&context->calibration) != WCLK_OK))
        (void)snprintf(context->calibration_failure, sizeof context->calibration_failure, "%s", wclk_error_message());
    context->has_calibrated = true;
}

void agent_context_prepare(agent_context *context) {
    wclk_driver_guard guard;
    if (context->has_calibrated)
        return;
    (void)pthread_mutex_lock(&context->lock);
    if (wclk_driver_enter(context->cuda, &guard) == WCLK_OK) {
        calibrate_entered(context);
        wclk_driver_leave(&guard);
    }
    (void)pthread_mutex_unlock(&context->lock);
}

static wclk_status open_recorder(agent_context *context) {
    wclk_session *session = NULL;
    wclk_context *recorder = NULL;
    WCLK_TRY(agent_process_session(&session));
    calibrate_entered(context);
    if (*context->calibration_failure)
        return wclk_fail(WCLK_ERR_CUDA, "%s", context->calibration_failure);
    WCLK_TRY(wclk_context_open(&recorder, session, &context->calibration, true));
    context->launches_to_edge = 0;
    context->recorder = recorder;
    return WCLK_OK;
}

static wclk_status open_entered(agent_context *context) {
    if (context->has_failed)
        return wclk_fail(WCLK_ERR_CUDA, "`warpclock record` has failed on this device");
    const wclk_status status = context->recorder ? WCLK_OK : open_recorder(context);
    if (status != WCLK_OK) {
        context->has_failed = true;
        agent_process_fail(status, "Nothing was recorded on one GPU");
    }
    return status;
}

wclk_status agent_context_open(agent_context *context, wclk_context **recorder) {
    wclk_driver_guard guard;
    WCLK_TRY(wclk_driver_enter(context->cuda, &guard));
    (void)pthread_mutex_lock(&context->lock);
    const wclk_status status = open_entered(context);
    *recorder = context->recorder;
    (void)pthread_mutex_unlock(&context->lock);
    wclk_driver_leave(&guard);
    return status;
}

static void describe_unmarked(CUfunction function, wclk_block_size block) {
    wclk_session *session = NULL;
    const wclk_function described = wclk_function_describe(function, block);
    if (agent_process_session(&session) != WCLK_OK)
        return;
    (void)pthread_mutex_lock(&session->lock);
    (void)wclk_functions_add(&session->functions, &session->catalog, described);
    (void)pthread_mutex_unlock(&session->lock);
}

static wclk_marking attach_entered(agent_context *context, CUfunction function, wclk_block_size block) {
    const agent_launchable launchable = {context, function};
    CUmodule module = NULL;
    wclk_marking marking = WCLK_UNMARKED;
    wclk_kernel_numbers binned = {0};
    agent_binned_forget(launchable);
    agent_code_await_load();
    if (wclk_cu.cuFuncGetModule(&module, function) != CUDA_SUCCESS &&
        (wclk_cu.cuKernelGetFunction(&function, (CUkernel)function) != CUDA_SUCCESS ||
         wclk_cu.cuFuncGetModule(&module, function) != CUDA_SUCCESS))
        return marking; /* the launch will fail too, and say why */
    agent_code_name_load(module);
    if (agent_baseline_is_unmarked_run())
        describe_unmarked(function, block);
    if (!wclk_module_control_of(module) || open_entered(context) != WCLK_OK)
        return marking;
    const wclk_module_origin origin = agent_origin_of(module, agent_code_of(context->recorder, module));
    const wclk_status status =
        wclk_context_attach_function(context->recorder, module, &origin, function, block, &marking, &binned);
    if (agent_binned_add_kernels(launchable, &binned) != WCLK_OK)
        context->recorder->drain.passes.replays.has_unknown_graphs = true;
    free(binned.items);
    if (status != WCLK_OK && status != WCLK_ERR_FAULT) {
        agent_report(status == WCLK_ERR_MEMORY ? WCLK_DIAGNOSTIC_FAILURE : WCLK_DIAGNOSTIC_CAUSE);
        wclk_session_note_failure(context->recorder->session, "not_attached", "Some kernels were not recorded");
    }
    return marking;
}

static bool recall(agent_context *context, uintptr_t function, uint32_t *marking) {
    if (context->functions_are_stale && atomic_exchange(&context->functions_are_stale, false))
        wclk_map_free(&context->markings);
    return wclk_map_get(&context->markings, &function, sizeof function, marking);
}

wclk_marking agent_context_attach(agent_context *context, CUfunction function, wclk_block_size block) {
    const uintptr_t key = (uintptr_t)function;
    uint32_t marking = WCLK_UNMARKED;
    wclk_driver_guard guard;
    (void)pthread_mutex_lock(&context->lock);
    const bool is_known = recall(context, key, &marking);
    (void)pthread_mutex_unlock(&context->lock);
    if (is_known || wclk_driver_enter(context->cuda, &guard) != WCLK_OK)
        return (wclk_marking)marking;
    agent_let_launches_through(context); /* a function is loaded at its first use */
    (void)pthread_mutex_lock(&context->lock);
    marking = attach_entered(context, function, block);
    (void)wclk_map_put(&context->markings, &key, sizeof key, marking);
    (void)pthread_mutex_unlock(&context->lock);
    wclk_driver_leave(&guard);
    return (wclk_marking)marking;
}

void agent_context_finish(agent_context *context) {
    wclk_context *recorder = context->recorder;
    if (recorder && wclk_context_finish(recorder) != WCLK_OK)
        agent_report(WCLK_DIAGNOSTIC_FAILURE);
}

void agent_context_forget(CUcontext cuda) {
    agent_context *context = find(cuda);
    if (!context)
        return;
    (void)pthread_mutex_lock(&context->lock);
    wclk_context *recorder = atomic_exchange(&context->recorder, NULL);
    if (recorder && !wclk_context_is_finished(recorder) && !wclk_pass_has_all(&recorder->drain.passes))
        agent_process_fail(wclk_fail(WCLK_ERR_CUDA, "a context was destroyed while its kernels were running"),
                           "Their last spans are missing");
    if (recorder && context != borrower)
        (void)wclk_context_close(recorder, false);
    wclk_map_free(&context->markings);
    context->primary = NULL;
    context->has_calibrated = context->has_failed = context->is_described = context->lacks_memory = false;
    *context->calibration_failure = '\0';
    context->asked_at = context->asked_pass = context->order.graph = 0;
    (void)pthread_mutex_unlock(&context->lock);
}

wclk_status agent_context_borrow(wclk_context *recorder) {
    agent_context *context = agent_context_of(recorder->drain.passes.cuda);
    if (!context)
        return wclk_out_of_memory();
    context->has_calibrated = true;
    context->recorder = recorder;
    borrower = context;
    return WCLK_OK;
}

/* Any context may be destroyed unseen from now on. */
void agent_context_give_back(void) {
    borrower->recorder = NULL;
    for (const agent_context *context = contexts; context; context = context->next)
        agent_context_forget(context->cuda);
    borrower = NULL;
}

void agent_context_forget_functions(CUcontext cuda) {
    agent_context *context = find(cuda);
    agent_context *primary = context ? context->primary : NULL;
    if (primary)
        primary->functions_are_stale = true;
}
