#include "agent/twins/calls.h"

#include "agent/in_process.h"
#include "agent/twins/driver.h"
#include "agent/twins/notes.h"
#include "agent/twins/table.h"

#include <fnmatch.h>

static wclk_plan *plan; /* NULL if no kernel is to be rewritten */

wclk_status agent_twins_start(void) {
    const char *text = getenv(WCLK_PLAN_VARIABLE);
    const wclk_status driver = agent_twin_driver_load();
    if (driver != WCLK_OK)
        return text ? driver : WCLK_OK;
    wclk_plan *made = calloc(1, sizeof *made);
    const wclk_status status = made ? wclk_plan_read(made, text ? text : "") : wclk_out_of_memory();
    if (status == WCLK_OK)
        plan = made;
    else
        free(made);
    return status;
}

/* With an empty plan, a program that has no markers in Python pays nothing at its launches. */
static bool is_rewriting(void) {
    return plan && (agent_images_any_was_kept() || !wclk_plan_is_empty(plan));
}

static bool has_ended_well(const CUpti_CallbackData *call) {
    return call->callbackSite == CUPTI_API_EXIT && *(const CUresult *)call->functionReturnValue == CUDA_SUCCESS;
}

/* These all begin with the handle's place, and the image or its file. */
static void load(const CUpti_CallbackData *call) {
    const cuModuleLoadData_params *p = call->functionParams;
    if (!has_ended_well(call))
        return;
    const bool is_file = strcmp(call->functionName, "cuModuleLoad") == 0 || strstr(call->functionName, "File");
    const bool is_library = strstr(call->functionName, "Library");
    agent_twin_table_drop(*p->module); /* in case the handle's last use ended unseen */
    agent_images_add(*p->module, is_library ? NULL : call->context, is_file ? p->image : NULL, p->image,
                     !wclk_plan_is_empty(plan));
}

static void unload(const CUpti_CallbackData *call) {
    const void *handle = ((const cuModuleUnload_params *)call->functionParams)->hmod;
    if (call->callbackSite != CUPTI_API_ENTER)
        return;
    agent_twin_table_drop(handle);
    agent_images_remove(handle);
}

/* A program that looks for its kernel among a captured graph's nodes has to find it. */
static void get_node(const CUpti_CallbackData *call) {
    CUDA_KERNEL_NODE_PARAMS *node = ((const cuGraphKernelNodeGetParams_v2_params *)call->functionParams)->nodeParams;
    agent_twin twin;
    if (!has_ended_well(call) || !agent_twin_table_find_twin(node->func, &twin))
        return;
    node->func = twin.original;
    if (strstr(call->functionName, "_v2"))
        node->kern = twin.launched != twin.original ? (CUkernel)twin.launched : NULL;
}

agent_handler agent_twins_handler_for(const char *name) {
    if (!plan)
        return NULL;
    if (fnmatch("cu@(ModuleLoad?(Data|DataEx|FatBinary)|LibraryLoad@(Data|FromFile))", name, FNM_EXTMATCH) == 0)
        return load;
    if (fnmatch("cu@(Module|Library)Unload", name, FNM_EXTMATCH) == 0)
        return unload;
    return fnmatch("cuGraphKernelNodeGetParams?(_v2)", name, FNM_EXTMATCH) == 0 ? get_node : NULL;
}

/* A twin belongs to one context, and a CUkernel to none. */
static bool is_launched_in(const agent_context *context, agent_stream stream) {
    CUcontext own = NULL;
    return stream.current == context->cuda && wclk_cu.cuStreamGetCtx(stream.handle, &own) == CUDA_SUCCESS &&
           own == context->cuda;
}

/* Gives the program's own if no twin can run. Until a block has started, it may not have been given the PTX. */
static CUfunction choose(CUfunction launched, const agent_twin_launch *launch, agent_trial_step *step) {
    const wclk_block_size block = agent_block_of(launch);
    agent_context *context = agent_context_of_stream(launch->stream.handle, launch->stream.current);
    const wclk_context *recorder = context ? context->recorder : NULL;
    if (!context || !agent_in_process_allows_twin(launch->stream) || context->has_failed ||
        (recorder && (recorder->is_deferring || recorder->is_ended)))
        return launched;
    const agent_twin_entry entry = agent_twin_table_get(plan, context, launched, block);
    if (!entry.twin.function)
        return launched;
    const wclk_status status =
        is_launched_in(context, launch->stream)
            ? agent_twin_prepare_launch(&entry.twin, block)
            : wclk_fail(WCLK_ERR_ARGUMENT, "some launches were in a green context, or not in the current one");
    if (status == WCLK_OK)
        return entry.choice ? agent_choice_make(entry.choice, plan, launch, step) : entry.twin.function;
    if (status != WCLK_DONE)
        agent_notes_leave_alone(entry.twin.original);
    return launched;
}

void agent_twins_swap(const CUpti_CallbackData *call, const CUfunction *function, const agent_twin_launch *launch) {
    static _Thread_local agent_trial_step step;
    if (call->callbackSite != CUPTI_API_ENTER) {
        agent_trials_launched(step, has_ended_well(call));
        step = (agent_trial_step){0};
    } else if (is_rewriting() && *function) {
        *(CUfunction *)function = choose(*function, launch, &step);
        agent_trials_launching(step, call->correlationId);
    }
}

void agent_twins_note_node(agent_context *context, CUfunction function, wclk_marking marking) {
    wclk_driver_guard guard;
    if (!is_rewriting() || !context || marking == WCLK_MARKED || wclk_driver_enter(context->cuda, &guard) != WCLK_OK)
        return;
    CUfunction launched = function;
    function = agent_function_of(launched);
    if (agent_twin_is_wanted(plan, launched, function)) {
        (void)wclk_fail(WCLK_ERR_ARGUMENT, "the program put it into a graph by hand, and not by capture");
        agent_notes_leave_alone(function);
    }
    wclk_driver_leave(&guard);
}

void agent_twins_forget_context(CUcontext cuda) {
    if (!plan)
        return;
    agent_twin_table_forget_context(cuda);
    agent_images_forget_context(cuda);
}

void agent_twins_finish(void) {
    if (!plan)
        return;
    agent_trials_finish();
    agent_notes_report(plan);
}

/* A graph that has captured a twin launches it for as long as the program likes. */
typedef struct kept_twin {
    unsigned long long context_id;
    CUmodule module;
    wclk_baseline baseline;
} kept_twin;

static WCLK_ARRAY(kept_twin) kept;

wclk_status agent_twins_resume(wclk_plan *asked) {
    WCLK_TRY(agent_twin_driver_load());
    plan = asked;
    return WCLK_OK;
}

void agent_twins_attach_kept(wclk_context *recorder) {
    for (size_t i = 0; i < kept.count; i++) {
        if (kept.items[i].context_id != recorder->drain.passes.cuda_id)
            continue;
        (void)wclk_context_describe_module(recorder, kept.items[i].module, false);
        wclk_context_set_original(recorder, kept.items[i].module, &kept.items[i].baseline);
    }
}

void agent_twins_stop(const wclk_context *recorder, bool may_be_captured) {
    for (agent_twin twin; agent_twin_table_take_any(&twin);) {
        if (may_be_captured && twin.module)
            (void)WCLK_PUSH(kept, (kept_twin){recorder->drain.passes.cuda_id, twin.module, twin.baseline});
        else
            agent_twin_unload(&twin);
    }
    agent_images_forget_all();
    agent_notes_forget_all();
    plan = NULL;
}
