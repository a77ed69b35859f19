/* Tells the observer, if there is one, what the driver does. */
#include "driver/gpu.h"

#include <stdatomic.h>

static _Atomic(const sim_observer *) watcher;
static atomic_uint correlation_ids;

void sim_observe(const sim_observer *observer) {
    watcher = observer;
}

static void tell_of_call(sim_call *call) {
    const sim_observer *observer = watcher;
    (void)cuCtxGetCurrent(&call->data.context);
    if (observer)
        observer->call(call->id, &call->data);
}

void sim_call_enter(sim_call *call, CUpti_CallbackId id, const void *parameters) {
    *call = (sim_call){.id = id,
                       .data = {.callbackSite = CUPTI_API_ENTER,
                                .functionParams = parameters,
                                .correlationData = &call->correlation_data,
                                .correlationId = ++correlation_ids}};
    tell_of_call(call);
}

CUresult sim_call_exit(sim_call *call, CUresult result) {
    call->data.callbackSite = CUPTI_API_EXIT;
    call->data.functionReturnValue = &result;
    tell_of_call(call);
    call->data.functionReturnValue = NULL;
    return result;
}

void sim_tell_of_resource(CUpti_CallbackId id, CUcontext context, CUpti_ModuleResourceData *module) {
    const sim_observer *observer = watcher;
    if (observer)
        observer->resource(id, context, module);
}

void sim_tell_of_kernel(const sim_kernel_run *run) {
    const sim_observer *observer = watcher;
    if (observer)
        observer->kernel_ran(run);
}
