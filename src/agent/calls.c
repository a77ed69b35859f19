#include "agent/calls.h"

#include "agent/code.h"
#include "agent/diagnostics.h"
#include "agent/failed_launches.h"
#include "agent/graphs.h"
#include "agent/idle.h"
#include "agent/kernel_times.h"
#include "agent/twins/calls.h"
#include "agent/waits.h"
#include "capture/causes.h"
#include "capture/device.h"
#include "capture/host_clock.h"

#include <fnmatch.h>
#include <string.h>

enum {
    RELEASE_PATIENCE_NS = 1000000000,
    STAGED_COPY_BYTES = 64 << 10, /* a copy to the device up to this size waits for nothing */
    POOLED_BYTES = 16 << 20       /* a pool is taken to have smaller allocations at hand */
};

static bool is_entry(const CUpti_CallbackData *call) {
    return call->callbackSite == CUPTI_API_ENTER;
}

static int result_of(const CUpti_CallbackData *call) {
    return *(const int *)call->functionReturnValue;
}

static bool has_succeeded(const CUpti_CallbackData *call) {
    return !is_entry(call) && result_of(call) == CUDA_SUCCESS;
}

/* The runtime and the driver give these errors the same numbers. */
static void explain_failure(const CUpti_CallbackData *call) {
    if (is_entry(call) || result_of(call) == CUDA_SUCCESS)
        return;
    wclk_device device;
    wclk_device_text text;
    const char *error = NULL;
    if (result_of(call) == CUDA_ERROR_NO_BINARY_FOR_GPU && wclk_describe_current_device(&device, &text) == WCLK_OK)
        (void)wclk_blame_missing_code(device.compute_capability);
    else if (strstr(call->functionName, "Launch"))
        (void)wclk_blame_failed_launch(wclk_cu.cuGetErrorString(result_of(call), &error) == CUDA_SUCCESS
                                           ? error
                                           : "its configuration or its function is not valid");
    else
        return;
    agent_report(WCLK_DIAGNOSTIC_CAUSE);
}

/* In the _ptsz and _ptds variants of a call, stream 0 is the thread's own. */
static agent_stream stream_of(const CUpti_CallbackData *call, CUstream stream) {
    if (!stream)
        stream = strstr(call->functionName, "_pt") ? CU_STREAM_PER_THREAD : CU_STREAM_LEGACY;
    return (agent_stream){stream, call->context};
}

static _Thread_local bool has_reached_driver; /* the runtime's launch that this thread is in */

static void launch_in_runtime(const CUpti_CallbackData *call) {
    if (is_entry(call))
        has_reached_driver = false;
    else if (!has_reached_driver && !has_succeeded(call))
        agent_note_failed_launch(result_of(call), call->symbolName, NULL, (wclk_block_size){0});
    explain_failure(call);
}

static void around_kernel(const CUpti_CallbackData *call, CUfunction function, CUstream stream, wclk_block_size block,
                          bool overlaps) {
    has_reached_driver = true;
    if (is_entry(call))
        agent_launch_kernel(stream_of(call, stream), function, block, overlaps);
    else
        agent_launch_returned(has_succeeded(call));
    if (!is_entry(call) && !has_succeeded(call))
        agent_note_failed_launch(result_of(call), call->symbolName, function, block);
    explain_failure(call);
}

/* A call's parameters and a CUlaunchConfig have these names in common. */
#define LAUNCH_OF(call, sizes, parameters)                                                                             \
    {                                                                                                                  \
        stream_of(call, (sizes)->hStream), {(sizes)->gridDimX, (sizes)->gridDimY, (sizes)->gridDimZ},                  \
            {(sizes)->blockDimX, (sizes)->blockDimY, (sizes)->blockDimZ}, (sizes)->sharedMemBytes, parameters          \
    }

/* A cooperative launch's parameters begin as a plain one's do. */
static void launch_kernel(const CUpti_CallbackData *call) {
    const cuLaunchCooperativeKernel_params *p = call->functionParams;
    const agent_twin_launch launch = LAUNCH_OF(call, p, p->kernelParams);
    agent_twins_swap(call, &p->f, &launch);
    around_kernel(call, p->f, p->hStream, agent_block_of(&launch), false);
}

static void launch_kernel_ex(const CUpti_CallbackData *call) {
    const cuLaunchKernelEx_params *p = call->functionParams;
    const CUlaunchConfig *config = p->config ? p->config : &(CUlaunchConfig){0};
    bool overlaps = false;
    for (unsigned i = 0; config->attrs && i < config->numAttrs; i++)
        overlaps |= config->attrs[i].id == CU_LAUNCH_ATTRIBUTE_PROGRAMMATIC_STREAM_SERIALIZATION &&
                    config->attrs[i].value.programmaticStreamSerializationAllowed;
    const agent_twin_launch launch = LAUNCH_OF(call, config, p->kernelParams);
    agent_twins_swap(call, &p->f, &launch);
    around_kernel(call, p->f, config->hStream, agent_block_of(&launch), overlaps);
}

/* cuLaunch, cuLaunchGrid and cuLaunchGridAsync all begin with the function. */
static void launch_of_old(const CUpti_CallbackData *call) {
    const cuLaunchGridAsync_params *p = call->functionParams;
    around_kernel(call, p->f, strstr(call->functionName, "Async") ? p->hStream : NULL, (wclk_block_size){0}, false);
}

static void launch_graph(const CUpti_CallbackData *call) {
    const cuGraphLaunch_params *p = call->functionParams;
    if (is_entry(call))
        agent_launch_graph(stream_of(call, p->hStream), p->hGraph);
    else
        agent_launch_returned(has_succeeded(call));
    explain_failure(call);
}

/* Every variant begins with the executable's place and the graph. */
static void instantiate_graph(const CUpti_CallbackData *call) {
    const cuGraphInstantiateWithFlags_params *p = call->functionParams;
    const cuGraphInstantiateWithParams_params *with = call->functionParams;
    if (!has_succeeded(call))
        return;
    agent_graph_walk(*p->phGraphExec, p->hGraph, call->context);
    const uint64_t flags = strstr(call->functionName, "WithFlags")    ? p->flags
                           : strstr(call->functionName, "WithParams") ? with->instantiateParams->flags
                                                                      : 0;
    if (flags & CUDA_GRAPH_INSTANTIATE_FLAG_DEVICE_LAUNCH)
        agent_graph_allow_device_launch(*p->phGraphExec);
}

static void update_graph(const CUpti_CallbackData *call) {
    const cuGraphExecUpdate_v2_params *p = call->functionParams;
    if (has_succeeded(call))
        agent_graph_walk(p->hGraphExec, p->hGraph, call->context);
}

/* These all begin with the executable. */
static void change_graph(const CUpti_CallbackData *call) {
    if (is_entry(call))
        agent_graph_forget(((const cuGraphExecDestroy_params *)call->functionParams)->hGraphExec);
}

static void set_exec_child(const CUpti_CallbackData *call) {
    const cuGraphExecChildGraphNodeSetParams_params *p = call->functionParams;
    if (!has_succeeded(call))
        return;
    agent_graph_walk(p->hGraphExec, p->childGraph, call->context);
    agent_graph_forget(p->hGraphExec);
}

/* The first version of these parameters has a function and ends before `kern`. */
static void attach_kernel_node(const CUpti_CallbackData *call, const CUDA_KERNEL_NODE_PARAMS *node) {
    agent_context *context = NULL;
    CUDA_KERNEL_NODE_PARAMS whole = {0};
    if (!has_succeeded(call))
        return;
    memcpy(&whole, node, node->func ? offsetof(CUDA_KERNEL_NODE_PARAMS, kern) : sizeof whole);
    const wclk_marking marking = agent_graph_attach_node(&whole, call->context, &context);
    agent_twins_note_node(context, whole.func ? whole.func : (CUfunction)whole.kern, marking);
}

static void attach_any_node(const CUpti_CallbackData *call, const CUgraphNodeParams *node) {
    if (has_succeeded(call) && node->type == CU_GRAPH_NODE_TYPE_KERNEL)
        attach_kernel_node(call, &(CUDA_KERNEL_NODE_PARAMS){.func = node->kernel.func,
                                                            .kern = node->kernel.kern,
                                                            .ctx = node->kernel.ctx,
                                                            .blockDimX = node->kernel.blockDimX,
                                                            .blockDimY = node->kernel.blockDimY,
                                                            .blockDimZ = node->kernel.blockDimZ,
                                                            .sharedMemBytes = node->kernel.sharedMemBytes});
}

/* No walk sees what is added to the body of a conditional node, or put into an executable. */
#define NODE_HANDLER(name, attach, parameters, is_executable)                                                          \
    static void name(const CUpti_CallbackData *call) {                                                                 \
        attach(call, ((const parameters *)call->functionParams)->nodeParams); /* NOLINT(bugprone-macro-parentheses) */ \
        if (is_executable)                                                                                             \
            change_graph(call);                                                                                        \
    }
NODE_HANDLER(add_kernel_node, attach_kernel_node, cuGraphAddKernelNode_v2_params, false)
NODE_HANDLER(set_kernel_node, attach_kernel_node, cuGraphKernelNodeSetParams_v2_params, false)
NODE_HANDLER(set_exec_kernel_node, attach_kernel_node, cuGraphExecKernelNodeSetParams_v2_params, true)
NODE_HANDLER(add_node, attach_any_node, cuGraphAddNode_params, false)
NODE_HANDLER(add_node_v2, attach_any_node, cuGraphAddNode_v2_params, false)
NODE_HANDLER(set_node, attach_any_node, cuGraphNodeSetParams_params, false)
NODE_HANDLER(set_exec_node, attach_any_node, cuGraphExecNodeSetParams_params, true)

static void begin_capture(const CUpti_CallbackData *call) {
    if (!has_succeeded(call))
        agent_count_capture(is_entry(call) ? 1 : -1);
}

static void end_capture(const CUpti_CallbackData *call) {
    if (!is_entry(call) && result_of(call) != CUDA_ERROR_ILLEGAL_STATE &&
        result_of(call) != CUDA_ERROR_STREAM_CAPTURE_WRONG_THREAD &&
        result_of(call) != CUDA_ERROR_STREAM_CAPTURE_UNMATCHED)
        agent_count_capture(-1);
}

/* A green context's wait is not for its primary one's work. The second version of the call may name its context. */
static void wait_for_context(const CUpti_CallbackData *call) {
    if (!is_entry(call)) {
        agent_wait_ended(has_succeeded(call));
        return;
    }
    CUcontext named = strstr(call->functionName, "_v2") ? *(const CUcontext *)call->functionParams : NULL;
    CUcontext cuda = named ? named : call->context;
    agent_context *context = agent_context_of(cuda);
    agent_wait_begins(context, NULL, context && context->cuda != cuda);
}

static void wait_for_stream(const CUpti_CallbackData *call) {
    const agent_stream stream = stream_of(call, ((const cuStreamSynchronize_params *)call->functionParams)->hStream);
    if (is_entry(call))
        agent_wait_begins(agent_context_of_stream(stream.handle, stream.current), &stream, false);
    else
        agent_wait_ended(has_succeeded(call));
}

static void wait_for_event(const CUpti_CallbackData *call) {
    if (is_entry(call))
        agent_wait_begins(agent_context_of(call->context), NULL, true);
    else
        agent_wait_ended(has_succeeded(call));
}

/* All the one-dimensional copies have these parameters, less the stream if they are not Async. */
static void copy(const CUpti_CallbackData *call) {
    const cuMemcpyAsync_params *p = call->functionParams;
    const agent_context *context = is_entry(call) ? agent_context_of(call->context) : NULL;
    const wclk_context *recorder = context ? context->recorder : NULL;
    if (!recorder || wclk_launch_tracker_is_idle(&recorder->drain.passes.launches))
        return;
    const bool is_async = strstr(call->functionName, "Async");
    if ((!is_async && strstr(call->functionName, "DtoH")) || !wclk_driver_knows_address(p->dst) ||
        (p->ByteCount > STAGED_COPY_BYTES && !wclk_driver_knows_address(p->src)))
        agent_wait_before_copy(stream_of(call, is_async ? p->hStream : NULL));
}

static void shut_drain_out(const CUpti_CallbackData *call) {
    agent_context *context = is_entry(call) ? agent_context_of(call->context) : NULL;
    if (context)
        agent_let_launches_through(context);
    explain_failure(call);
}

/* These all begin with the handle's place. */
static void load_module(const CUpti_CallbackData *call) {
    shut_drain_out(call);
    if (is_entry(call))
        agent_code_await_load();
    else if (has_succeeded(call))
        agent_code_name_load(*((const cuModuleLoadData_params *)call->functionParams)->module);
}

static void load_function(const CUpti_CallbackData *call) {
    const cuKernelGetFunction_params *p = call->functionParams;
    CUmodule module = NULL;
    if (is_entry(call))
        agent_code_await_load();
    else if (has_succeeded(call) && agent_code_was_loaded() &&
             wclk_cu.cuFuncGetModule(&module, *p->pFunc) == CUDA_SUCCESS)
        agent_code_name_load(module);
}

/* A program that is refused may try again, as PyTorch does, so a refusal frees the memory too. */
static void allocate(const CUpti_CallbackData *call, uint64_t bytes, bool is_pooled) {
    if (is_entry(call) ? !is_pooled || bytes >= POOLED_BYTES : result_of(call) == CUDA_ERROR_OUT_OF_MEMORY)
        agent_make_room(agent_context_of(call->context), bytes);
}

/* These all have the size second. */
static void allocate_bytes(const CUpti_CallbackData *call) {
    allocate(call, ((const cuMemAlloc_v2_params *)call->functionParams)->bytesize, strstr(call->functionName, "Async"));
}

static void allocate_rows(const CUpti_CallbackData *call) {
    const cuMemAllocPitch_v2_params *p = call->functionParams;
    allocate(call, (p->WidthInBytes + 511) / 512 * 512 * p->Height, false);
}

/* The driver itself would wait for the context's kernels. */
static void finish_context(agent_context *context) {
    wclk_driver_guard guard;
    if (context->primary != context || (!context->recorder && !agent_kernel_times_are_on()))
        return;
    if (!agent_await_idle(context, WCLK_FOREVER) && context->recorder &&
        wclk_driver_enter(context->cuda, &guard) == WCLK_OK) {
        (void)wclk_context_wait(context->recorder);
        wclk_driver_leave(&guard);
    }
    agent_context_finish(context);
    agent_kernel_times_flush();
}

static void destroy_context(const CUpti_CallbackData *call) {
    CUcontext cuda = ((const cuCtxDestroy_v2_params *)call->functionParams)->ctx;
    for (agent_context *context = agent_first_context(); context && is_entry(call); context = context->next)
        if (context->cuda == cuda)
            finish_context(context);
}

static bool is_primary_of(const agent_context *context, CUdevice device) {
    CUcontext primary = NULL;
    if (context->primary != context || context->device != device ||
        wclk_cu.cuDevicePrimaryCtxRetain(&primary, device) != CUDA_SUCCESS)
        return false;
    (void)wclk_cu.cuDevicePrimaryCtxRelease(device);
    return primary == context->cuda;
}

static void reset_device(const CUpti_CallbackData *call) {
    CUdevice device = 0;
    if (!is_entry(call))
        return;
    if (strncmp(call->functionName, "cuda", 4) != 0)
        device = ((const cuDevicePrimaryCtxReset_v2_params *)call->functionParams)->dev;
    else if (wclk_cu.cuCtxGetDevice(&device) != CUDA_SUCCESS)
        device = 0;
    for (agent_context *context = agent_first_context(); context; context = context->next)
        if (is_primary_of(context, device))
            finish_context(context);
}

/* Only the last release destroys the context, and nothing tells which is the last. */
static void release_device(const CUpti_CallbackData *call) {
    CUdevice device = ((const cuDevicePrimaryCtxRelease_v2_params *)call->functionParams)->dev;
    for (agent_context *context = agent_first_context(); context && is_entry(call); context = context->next) {
        wclk_context *recorder = context->recorder;
        if (recorder && context->device == device &&
            (wclk_launch_tracker_is_idle(&recorder->drain.passes.launches) ||
             agent_await_idle(context, wclk_host_ns() + RELEASE_PATIENCE_NS)))
            (void)wclk_context_drain(recorder);
    }
    if (is_entry(call))
        agent_kernel_times_flush();
}

agent_handler agent_handler_for(const char *name) {
    static const struct {
        const char *pattern;
        agent_handler handler;
    } handlers[] = {
        {"cuLaunchKernel?(_ptsz)", launch_kernel},
        {"cuLaunchCooperativeKernel?(_ptsz)", launch_kernel},
        {"cuLaunchKernelEx?(_ptsz)", launch_kernel_ex},
        {"cuLaunch?(Grid|GridAsync)", launch_of_old},
        {"cuGraphLaunch?(_ptsz)", launch_graph},
        {"cuGraphInstantiate*", instantiate_graph},
        {"cuGraphExecUpdate*", update_graph},
        {"cuGraphAddKernelNode?(_v2)", add_kernel_node},
        {"cuGraphKernelNodeSetParams?(_v2)", set_kernel_node},
        {"cuGraphExecKernelNodeSetParams?(_v2)", set_exec_kernel_node},
        {"cuGraphAddNode", add_node},
        {"cuGraphAddNode_v2", add_node_v2},
        {"cuGraphNodeSetParams", set_node},
        {"cuGraphExecNodeSetParams", set_exec_node},
        {"cuGraphExecChildGraphNodeSetParams", set_exec_child},
        {"cuGraph@(ExecNodeSetParams*|ExecDestroy|NodeSetEnabled)", change_graph},
        {"cuStreamBegin@(Capture|Recapture)*", begin_capture},
        {"cuStreamEndCapture*", end_capture},
        {"cuCtxSynchronize?(_v2)", wait_for_context},
        {"cuStreamSynchronize?(_ptsz)", wait_for_stream},
        {"cuEventSynchronize", wait_for_event},
        {"cuMemcpy?(Async)?(_ptds|_ptsz)", copy},
        {"cuMemcpy@(DtoH|HtoD)?(Async)_v2?(_ptds|_ptsz)", copy},
        {"cuMemcpy@([23]D|2DUnaligned|AtoH|HtoA)_v2?(_ptds)", shut_drain_out},
        {"cu@(MemFree_v2|MemFreeHost|MemHostUnregister|ArrayDestroy)", shut_drain_out},
        {"cuFuncLoad", shut_drain_out},
        {"cu@(ModuleLoad*|LibraryGetModule)", load_module},
        {"cuKernelGetFunction", load_function},
        {"cuMem@(Alloc_v2|Create|AllocAsync?(_ptsz)|AllocFromPoolAsync?(_ptsz))", allocate_bytes},
        {"cuMemAllocPitch_v2", allocate_rows},
        {"cuCtxDestroy?(_v2)", destroy_context},
        {"@(cuDevicePrimaryCtxReset|cudaDeviceReset)*", reset_device},
        {"cuDevicePrimaryCtxRelease?(_v2)", release_device},
        {"@(cudaLaunchKernel|cudaLaunchCooperativeKernel)*", launch_in_runtime},
    };
    for (size_t i = 0; i < WCLK_COUNT(handlers); i++)
        if (fnmatch(handlers[i].pattern, name, FNM_EXTMATCH) == 0)
            return handlers[i].handler;
    return NULL;
}
