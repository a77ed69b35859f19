/* Initialisation, and each GPU's primary context, which is its only one. */
#include "driver/gpu.h"

#include <dlfcn.h>
#include <stdio.h>
#include <stdlib.h>

enum { STACK_DEPTH = 16 };

static struct CUctx_st primaries[SIM_MOST_GPUS] = {{.device = 0, .id = 1}, {.device = 1, .id = 2}};

static _Thread_local CUcontext stack[STACK_DEPTH + 1]; /* the first stays NULL */
static _Thread_local int depth;
static _Thread_local CUstreamCaptureMode capture_mode = CU_STREAM_CAPTURE_MODE_GLOBAL;

CUcontext sim_context(void) {
    return stack[depth];
}

CUcontext sim_context_of(CUdevice device) {
    return &primaries[device];
}

CUresult sim_check_context(void) {
    return depth > 0 ? sim_context()->sticky_error : CUDA_ERROR_INVALID_CONTEXT;
}

static void inject(void) {
    const char *path = getenv("CUDA_INJECTION64_PATH");
    if (!path || !*path)
        return;
    void *library = dlopen(path, RTLD_NOW);
    int (*initialize)(void) = NULL;
    if (library && (*(void **)&initialize = dlsym(library, "InitializeInjection")))
        (void)initialize();
    else
        (void)fprintf(stderr, "simulated driver: %s\n", dlerror());
}

static void start(void) {
    sim_keep_signals_prompt();
    inject();
}

CUresult cuInit(unsigned int Flags) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    (void)pthread_once(&once, start);
    return Flags == 0 ? CUDA_SUCCESS : CUDA_ERROR_INVALID_VALUE;
}

static CUresult reset(CUdevice device) {
    SIM_TRY(sim_check_device(device));
    CUcontext context = sim_context_of(device);
    sim_tell_of_resource(CUPTI_CBID_RESOURCE_CONTEXT_DESTROY_STARTING, context, NULL);
    SIM_LOCK();
    (void)sim_finish_all(context);
    sim_destroy_streams(context);
    sim_unload_modules(context);
    sim_free_all_memory(context);
    context->sticky_error = CUDA_SUCCESS;
    context->id += SIM_MOST_GPUS;
    return CUDA_SUCCESS;
}

static int count_holders(CUdevice device, int change) {
    SIM_LOCK();
    return sim_context_of(device)->holders += change;
}

CUresult cuDevicePrimaryCtxRetain(CUcontext *pctx, CUdevice dev) {
    SIM_TRY(sim_check_device(dev));
    if (count_holders(dev, 1) == 1)
        sim_tell_of_resource(CUPTI_CBID_RESOURCE_CONTEXT_CREATED, sim_context_of(dev), NULL);
    *pctx = sim_context_of(dev);
    return CUDA_SUCCESS;
}

CUresult cuDevicePrimaryCtxGetState(CUdevice dev, unsigned int *flags, int *active) {
    SIM_TRY(sim_check_device(dev));
    *flags = 0;
    *active = count_holders(dev, 0) > 0;
    return CUDA_SUCCESS;
}

static CUresult release(CUdevice device) {
    SIM_TRY(sim_check_device(device));
    return count_holders(device, -1) == 0 ? reset(device) : CUDA_SUCCESS;
}

CUresult cuDevicePrimaryCtxRelease(CUdevice dev) {
    SIM_RETURN_HOOKED(cuDevicePrimaryCtxRelease_v2, release(dev), dev);
}

CUresult cuDevicePrimaryCtxReset(CUdevice dev) {
    SIM_RETURN_HOOKED(cuDevicePrimaryCtxReset_v2, reset(dev), dev);
}

static CUresult check_handle(CUcontext context) {
    for (CUdevice device = 0; device < sim_settings()->gpus; device++)
        if (context == sim_context_of(device))
            return CUDA_SUCCESS;
    return CUDA_ERROR_INVALID_CONTEXT;
}

CUresult cuCtxGetCurrent(CUcontext *pctx) {
    *pctx = sim_context();
    return CUDA_SUCCESS;
}

CUresult cuCtxPushCurrent(CUcontext ctx) {
    SIM_TRY(depth < STACK_DEPTH ? check_handle(ctx) : CUDA_ERROR_INVALID_CONTEXT);
    stack[++depth] = ctx;
    return CUDA_SUCCESS;
}

CUresult cuCtxPopCurrent(CUcontext *pctx) {
    SIM_TRY(check_handle(sim_context()));
    if (pctx)
        *pctx = sim_context();
    depth--;
    return CUDA_SUCCESS;
}

CUresult cuCtxSetCurrent(CUcontext ctx) {
    (void)cuCtxPopCurrent(NULL);
    return ctx ? cuCtxPushCurrent(ctx) : CUDA_SUCCESS;
}

CUresult cuCtxGetDevice(CUdevice *device) {
    SIM_TRY(check_handle(sim_context()));
    *device = sim_context()->device;
    return CUDA_SUCCESS;
}

CUresult cuCtxGetId(CUcontext ctx, unsigned long long *ctxId) {
    CUcontext context = ctx ? ctx : sim_context();
    SIM_LOCK();
    SIM_TRY(check_handle(context));
    *ctxId = context->id;
    return CUDA_SUCCESS;
}

static CUresult synchronize(void) {
    SIM_LOCK();
    SIM_TRY(sim_check_context());
    SIM_TRY(sim_refuse_any_capture(sim_context()));
    return sim_finish_all(sim_context());
}

CUresult cuCtxSynchronize(void) {
    sim_call call;
    sim_call_enter(&call, CUPTI_DRIVER_TRACE_CBID_cuCtxSynchronize, NULL);
    return sim_call_exit(&call, synchronize());
}

/* Priorities are accepted, and change nothing. */
CUresult cuCtxGetStreamPriorityRange(int *leastPriority, int *greatestPriority) {
    if (leastPriority)
        *leastPriority = 0;
    if (greatestPriority)
        *greatestPriority = -5;
    return check_handle(sim_context());
}

/* The mode is kept, and restricts nothing. */
CUresult cuThreadExchangeStreamCaptureMode(CUstreamCaptureMode *mode) {
    const CUstreamCaptureMode earlier = capture_mode;
    capture_mode = *mode;
    *mode = earlier;
    return CUDA_SUCCESS;
}
