/* CUPTI's callbacks, for one subscriber. */
#include "cupti/activity.h"

#include <stdatomic.h>
#include <stdbool.h>

static struct CUpti_Subscriber_st {
    _Atomic(CUpti_CallbackFunc) callback; /* another thread may unsubscribe during a call */
    void *_Atomic context;
    atomic_bool wants_call[CUPTI_DRIVER_TRACE_CBID_SIZE];
    atomic_bool wants_resource[CUPTI_CBID_RESOURCE_SIZE];
} only;

static const char *const call_names[CUPTI_DRIVER_TRACE_CBID_SIZE] = {
#define NAME(call) [CUPTI_DRIVER_TRACE_CBID_##call] = #call,
    SIM_HOOKED_CALLS(NAME)
#undef NAME
};

static void on_call(CUpti_CallbackId id, CUpti_CallbackData *call) {
    call->functionName = call_names[id];
    const CUpti_CallbackFunc callback = only.wants_call[id] ? only.callback : NULL;
    if (callback)
        callback(only.context, CUPTI_CB_DOMAIN_DRIVER_API, id, call);
    if (call->callbackSite == CUPTI_API_ENTER)
        sim_note_call(call->correlationId);
}

static void on_resource(CUpti_CallbackId id, CUcontext context, CUpti_ModuleResourceData *module) {
    const CUpti_ResourceData resource = {.context = context, .resourceDescriptor = module};
    const CUpti_CallbackFunc callback = only.wants_resource[id] ? only.callback : NULL;
    if (callback)
        callback(only.context, CUPTI_CB_DOMAIN_RESOURCE, id, &resource);
}

__attribute__((constructor)) static void watch_driver(void) {
    static const sim_observer observer = {on_call, on_resource, sim_note_kernel};
    sim_observe(&observer);
}

CUptiResult cuptiGetVersion(uint32_t *version) {
    *version = CUPTI_API_VERSION;
    return CUPTI_SUCCESS;
}

CUptiResult cuptiSubscribe(CUpti_SubscriberHandle *subscriber, CUpti_CallbackFunc callback, void *userdata) {
    if (only.callback)
        return CUPTI_ERROR_MULTIPLE_SUBSCRIBERS_NOT_SUPPORTED;
    only.callback = callback;
    only.context = userdata;
    *subscriber = &only;
    return CUPTI_SUCCESS;
}

CUptiResult cuptiUnsubscribe(CUpti_SubscriberHandle subscriber) {
    for (size_t id = 0; id < CUPTI_DRIVER_TRACE_CBID_SIZE; id++)
        subscriber->wants_call[id] = false;
    for (size_t id = 0; id < CUPTI_CBID_RESOURCE_SIZE; id++)
        subscriber->wants_resource[id] = false;
    subscriber->callback = NULL;
    return CUPTI_SUCCESS;
}

CUptiResult cuptiEnableCallback(uint32_t enable, CUpti_SubscriberHandle subscriber, CUpti_CallbackDomain domain,
                                CUpti_CallbackId cbid) {
    if (domain == CUPTI_CB_DOMAIN_DRIVER_API && cbid < CUPTI_DRIVER_TRACE_CBID_SIZE)
        subscriber->wants_call[cbid] = enable;
    else if (domain == CUPTI_CB_DOMAIN_RESOURCE && cbid < CUPTI_CBID_RESOURCE_SIZE)
        subscriber->wants_resource[cbid] = enable;
    else
        return CUPTI_ERROR_INVALID_PARAMETER;
    return CUPTI_SUCCESS;
}

CUptiResult cuptiGetCallbackName(CUpti_CallbackDomain domain, uint32_t cbid, const char **name) {
    *name = domain == CUPTI_CB_DOMAIN_DRIVER_API && cbid < CUPTI_DRIVER_TRACE_CBID_SIZE ? call_names[cbid] : NULL;
    return *name ? CUPTI_SUCCESS : CUPTI_ERROR_INVALID_PARAMETER;
}
