#include "capture/driver.h"

#include <dlfcn.h>
#include <pthread.h>
#include <stdio.h>
#include <string.h>

#define TEXT_OF(symbol) #symbol

wclk_driver wclk_cu;
_Thread_local bool wclk_is_working;
static _Thread_local unsigned entered;

static char load_failure[512];

static void *find(void *library, const char *symbol, void *field) {
    void *found = dlsym(library, symbol);
    memcpy(field, &found, sizeof found);
    return found;
}

static void require(void *library, const char *symbol, void *field) {
    if (!find(library, symbol, field))
        (void)snprintf(load_failure, sizeof load_failure,
                       "the CUDA driver is too old: it lacks %s. Install one for CUDA 12 or later", symbol);
}

static void load(void) {
    void *library = dlopen("libcuda.so.1", RTLD_NOW);
    if (!library) {
        (void)snprintf(load_failure, sizeof load_failure,
                       "no CUDA driver was found (%s). Install NVIDIA's driver or, in a container, pass the GPU in",
                       dlerror());
        return;
    }
#define REQUIRE(name) require(library, TEXT_OF(name), &wclk_cu.name);
    WCLK_DRIVER_CALLS(REQUIRE)
#undef REQUIRE
#define FIND(name) (void)find(library, #name, &wclk_cu.name)
    FIND(cuFuncGetName);
    FIND(cuModuleGetFunctionCount);
    FIND(cuModuleEnumerateFunctions);
    FIND(cuFuncIsLoaded);
    FIND(cuStreamGetGreenCtx);
    FIND(cuCtxRecordEvent);
#undef FIND
}

static const char *describe(CUresult result) {
    const char *text = NULL;
    return wclk_cu.cuGetErrorString(result, &text) == CUDA_SUCCESS ? text : "an error that the driver cannot name";
}

wclk_status wclk_driver_load(void) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    (void)pthread_once(&once, load);
    return *load_failure ? wclk_fail(WCLK_ERR_NO_GPU, "%s", load_failure) : WCLK_OK;
}

wclk_status wclk_driver_open(void) {
    WCLK_TRY(wclk_driver_load());
    CUresult result = wclk_cu.cuInit(0);
    if (result != CUDA_SUCCESS)
        return wclk_fail(WCLK_ERR_NO_GPU, "no GPU can be used: %s. Check nvidia-smi and CUDA_VISIBLE_DEVICES",
                         describe(result));
    return WCLK_OK;
}

/* These stick to their context, so any call may be the one that shows them. */
static bool is_fault(CUresult result) {
    enum { CONTAINED = 226, TENSOR_MEMORY_LEAK = 721 }; /* older toolkits have no names for these */
    return (int)result == CONTAINED || (int)result == TENSOR_MEMORY_LEAK || result == CUDA_ERROR_ILLEGAL_ADDRESS ||
           result == CUDA_ERROR_LAUNCH_TIMEOUT || result == CUDA_ERROR_ASSERT ||
           (result >= CUDA_ERROR_HARDWARE_STACK_ERROR && result <= CUDA_ERROR_LAUNCH_FAILED);
}

wclk_status wclk_driver_check(CUresult result, const char *doing) {
    if (result == CUDA_SUCCESS)
        return WCLK_OK;
    if (is_fault(result))
        return wclk_fail(WCLK_ERR_FAULT, WCLK_KERNEL_FAILURE " failed: %s", describe(result));
    return wclk_fail(result == CUDA_ERROR_OUT_OF_MEMORY ? WCLK_ERR_MEMORY : WCLK_ERR_CUDA, "%s failed: %s", doing,
                     describe(result));
}

wclk_status wclk_driver_enter(CUcontext context, wclk_driver_guard *guard) {
    WCLK_TRY(WCLK_CU(cuCtxPushCurrent, context));
    entered++;
    guard->capture_mode = CU_STREAM_CAPTURE_MODE_RELAXED;
    (void)wclk_cu.cuThreadExchangeStreamCaptureMode(&guard->capture_mode);
    return WCLK_OK;
}

void wclk_driver_leave(wclk_driver_guard *guard) {
    CUcontext context = NULL;
    (void)wclk_cu.cuThreadExchangeStreamCaptureMode(&guard->capture_mode);
    (void)wclk_cu.cuCtxPopCurrent(&context);
    entered--;
}

bool wclk_driver_is_entered(void) {
    return entered > 0;
}

/* The legacy stream would wait for every blocking stream, so it knows of their captures. */
wclk_status wclk_driver_refuse_capture(void) {
    CUstreamCaptureStatus capture = CU_STREAM_CAPTURE_STATUS_NONE;
    if (wclk_cu.cuStreamIsCapturing(CU_STREAM_LEGACY, &capture) != CUDA_ERROR_STREAM_CAPTURE_IMPLICIT)
        return WCLK_OK;
    return wclk_fail(WCLK_ERR_CAPTURING,
                     "a stream is being captured into a graph. Call this after cudaStreamEndCapture");
}

bool wclk_driver_is_on_other_device(CUdeviceptr address) {
    CUpointer_attribute attribute = CU_POINTER_ATTRIBUTE_DEVICE_ORDINAL;
    CUdevice current = 0;
    int own = -1;
    return wclk_cu.cuPointerGetAttributes(1, &attribute, (void *[]){&own}, address) == CUDA_SUCCESS && own >= 0 &&
           wclk_cu.cuCtxGetDevice(&current) == CUDA_SUCCESS && own != current;
}

/* The plural call gives no error for a stranger, which compute-sanitizer would report. */
bool wclk_driver_knows_address(CUdeviceptr address) {
    CUpointer_attribute attribute = CU_POINTER_ATTRIBUTE_MEMORY_TYPE;
    unsigned type = 0;
    return wclk_cu.cuPointerGetAttributes(1, &attribute, (void *[]){&type}, address) == CUDA_SUCCESS && type != 0;
}
