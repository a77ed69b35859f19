/* The CUDA driver, opened at run time, so that a machine without one gets a message and not a loader's error. */
#ifndef WCLK_CAPTURE_DRIVER_H
#define WCLK_CAPTURE_DRIVER_H

#include "core/status.h"

#include <cuda.h>
#include <stdbool.h>

/* clang-format off */
#define WCLK_DRIVER_CALLS(X)                                                                                           \
    X(cuInit) X(cuDriverGetVersion) X(cuGetErrorString) X(cuThreadExchangeStreamCaptureMode)                           \
    X(cuDeviceGet) X(cuDeviceGetCount) X(cuDeviceGetName) X(cuDeviceGetUuid) X(cuDeviceGetAttribute)                   \
    X(cuDevicePrimaryCtxRetain) X(cuDevicePrimaryCtxRelease)                                                           \
    X(cuCtxGetCurrent) X(cuCtxPushCurrent) X(cuCtxPopCurrent) X(cuCtxGetDevice) X(cuCtxGetId) X(cuCtxSynchronize)      \
    X(cuCtxGetStreamPriorityRange) X(cuMemGetInfo) X(cuMemAlloc) X(cuMemFree) X(cuMemGetAddressRange)                  \
    X(cuMemHostRegister) X(cuMemHostUnregister) X(cuMemHostGetDevicePointer) X(cuPointerGetAttributes)                 \
    X(cuMemcpyDtoHAsync) X(cuMemcpyHtoDAsync) X(cuMemcpy2DAsync) X(cuMemsetD8Async)                                    \
    X(cuStreamCreateWithPriority) X(cuStreamDestroy) X(cuStreamSynchronize) X(cuStreamQuery) X(cuStreamIsCapturing)    \
    X(cuStreamGetCtx) X(cuStreamGetId) X(cuStreamWaitValue32) X(cuStreamWaitEvent)                                     \
    X(cuEventCreate) X(cuEventQuery) X(cuEventRecord) X(cuEventDestroy) X(cuEventElapsedTime)                          \
    X(cuModuleLoadData) X(cuModuleUnload) X(cuModuleGetGlobal) X(cuModuleGetFunction)                                  \
    X(cuFuncGetModule) X(cuFuncGetAttribute) X(cuKernelGetFunction) X(cuLaunchKernel)                                  \
    X(cuOccupancyMaxActiveBlocksPerMultiprocessor)                                                                     \
    X(cuGraphGetNodes) X(cuGraphNodeGetType) X(cuGraphKernelNodeGetParams) X(cuGraphChildGraphNodeGetGraph)
/* clang-format on */

/* cuda.h maps each name to its current version, in these fields as in the symbols that fill them. */
typedef struct wclk_driver {
#define WCLK_DRIVER_FIELD(name) __typeof__(name) *(name);
    WCLK_DRIVER_CALLS(WCLK_DRIVER_FIELD)
#undef WCLK_DRIVER_FIELD
    /* NULL in drivers older than CUDA 12.3, 12.4 (four) and 12.5. */
    CUresult (*cuFuncGetName)(const char **name, CUfunction function);
    CUresult (*cuModuleGetFunctionCount)(unsigned *count, CUmodule module);
    CUresult (*cuModuleEnumerateFunctions)(CUfunction *functions, unsigned count, CUmodule module);
    CUresult (*cuFuncIsLoaded)(int *is_loaded, CUfunction function);
    CUresult (*cuStreamGetGreenCtx)(CUstream stream, void **green);
    CUresult (*cuCtxRecordEvent)(CUcontext context, CUevent event);
} wclk_driver;

extern wclk_driver wclk_cu;

/* True on a thread while it works for a recorder, so that its driver calls pass the agent's hooks. */
extern _Thread_local bool wclk_is_working;

/* The first fills wclk_cu; the second also initialises the driver. Both fail with WCLK_ERR_NO_GPU, saying what is
 * missing. */
wclk_status wclk_driver_load(void);
wclk_status wclk_driver_open(void);

/* What was being done, where an error turns up that an earlier launch caused. */
#define WCLK_KERNEL_FAILURE "a launched kernel"

/* WCLK_OK, or a failure that names what was being done. */
wclk_status wclk_driver_check(CUresult result, const char *doing);

/* Calls a driver function, and gives a wclk_status. */
#define WCLK_CU(name, ...) wclk_driver_check(wclk_cu.name(__VA_ARGS__), #name)

/* Makes `context` current, and lets this thread allocate and wait while some stream is being captured, which would
 * otherwise ruin the capture. wclk_driver_leave undoes both, and follows only a success. */
typedef struct wclk_driver_guard {
    CUstreamCaptureMode capture_mode;
} wclk_driver_guard;
wclk_status wclk_driver_enter(CUcontext context, wclk_driver_guard *guard);
void wclk_driver_leave(wclk_driver_guard *guard);
bool wclk_driver_is_entered(void);

/* Fails with WCLK_ERR_CAPTURING while a blocking stream of the current context is being captured. */
wclk_status wclk_driver_refuse_capture(void);

/* Than the current context's. */
bool wclk_driver_is_on_other_device(CUdeviceptr address);

/* Whether it is device memory, or pinned host memory. */
bool wclk_driver_knows_address(CUdeviceptr address);

#endif
