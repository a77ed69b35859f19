/* How the simulated CUPTI watches the simulated driver. */
#ifndef WCLK_TESTS_SIM_OBSERVER_H
#define WCLK_TESTS_SIM_OBSERVER_H

#include "driver/device.h"

#include <cupti.h>

/* clang-format off */
#define SIM_HOOKED_CALLS(X)                                                                                            \
    X(cuLaunchKernel) X(cuGraphLaunch) X(cuStreamBeginCapture_v2) X(cuStreamEndCapture)                                \
    X(cuDevicePrimaryCtxReset_v2) X(cuDevicePrimaryCtxRelease_v2) X(cuGraphInstantiateWithFlags) X(cuGraphExecDestroy) \
    X(cuCtxSynchronize) X(cuStreamSynchronize) X(cuEventSynchronize) X(cuMemcpyDtoH_v2) X(cuMemAlloc_v2)          \
    X(cuModuleLoadDataEx)
/* clang-format on */

typedef struct sim_kernel_run {
    const char *name; /* lasts as long as the process */
    uint64_t start_unix_ns, end_unix_ns;
    uint64_t grid_id;
    uint32_t device, context_id, stream_id, correlation_id;
    sim_dim3 grid_size, block_size;
} sim_kernel_run;

/* None is called with the driver's lock held. */
typedef struct sim_observer {
    void (*call)(CUpti_CallbackId id, CUpti_CallbackData *call);
    void (*resource)(CUpti_CallbackId id, CUcontext context, CUpti_ModuleResourceData *module);
    void (*kernel_ran)(const sim_kernel_run *run); /* on the stream's thread, before anyone can see that it ended */
} sim_observer;

void sim_observe(const sim_observer *observer);

#endif
