#include "agent/hooks.h"

#include "agent/calls.h"
#include "agent/code.h"
#include "agent/context_state.h"
#include "agent/endings.h"
#include "agent/process.h"
#include "agent/twins/calls.h"

#include <dlfcn.h>

enum { CALL_IDS = 2048 };

#define CUPTI_CALLS(X)                                                                                                 \
    X(cuptiGetVersion) X(cuptiSubscribe) X(cuptiUnsubscribe) X(cuptiEnableCallback) X(cuptiGetCallbackName)

static struct { CUPTI_CALLS(WCLK_CUPTI_FIELD) } cupti;

static void *library;
static CUpti_SubscriberHandle subscriber;
static agent_handler driver_handlers[CALL_IDS];
static agent_handler runtime_handlers[CALL_IDS];
static agent_handler twin_handlers[CALL_IDS]; /* each follows the driver handler, if there is one */

/* An agent built with CUDA 12 works with CUPTI 13 too. One that the program has loaded comes first. */
static void *open_cupti(void) {
    static const char newest[] = "libcupti.so.13";
    void *found = dlopen(WCLK_CUPTI_LIBRARY, RTLD_NOW | RTLD_NOLOAD);
    found = found ? found : dlopen(newest, RTLD_NOW | RTLD_NOLOAD);
    found = found ? found : dlopen(WCLK_CUPTI_LIBRARY, RTLD_NOW);
    found = found ? found : dlopen(newest, RTLD_NOW);
    return found ? found : dlopen(WCLK_CUPTI_LIBRARY, RTLD_NOW); /* so that dlerror names this one */
}

/* Opened and not linked, because the driver passes over an agent that fails to load without a word. */
wclk_status agent_hooks_load(uint32_t *version) {
    library = open_cupti();
    bool is_whole = library != NULL;
#define FIND(name) is_whole = is_whole && (*(void **)&cupti.name = dlsym(library, #name));
    CUPTI_CALLS(FIND)
#undef FIND
    if (!is_whole || cupti.cuptiGetVersion(version) != CUPTI_SUCCESS)
        return wclk_fail(WCLK_ERR_CUDA,
                         "CUPTI cannot be loaded (%s). It comes with the CUDA toolkit: put its folder in "
                         "LD_LIBRARY_PATH, or use the host API, which does without it",
                         is_whole ? "it gives no version" : dlerror());
    return WCLK_OK;
}

void *agent_hooks_find(const char *name) {
    return dlsym(library, name);
}

/* The agent's own calls load modules too. */
static void track_resource(CUpti_CallbackId id, const CUpti_ResourceData *resource) {
    const CUpti_ModuleResourceData *module = resource->resourceDescriptor;
    if (id == CUPTI_CBID_RESOURCE_CONTEXT_CREATED)
        agent_process_note_activity();
    else if (id == CUPTI_CBID_RESOURCE_CONTEXT_DESTROY_STARTING)
        agent_code_forget(resource->context);
    else if (module && id == CUPTI_CBID_RESOURCE_MODULE_UNLOAD_STARTING)
        agent_code_unloading(module->moduleId);
    else if (module)
        agent_code_loaded(resource->context, module->moduleId,
                          (wclk_cubin_bytes){(const unsigned char *)module->pCubin, module->cubinSize});
}

static void on_resource(CUpti_CallbackId id, const CUpti_ResourceData *resource) {
    if (id == CUPTI_CBID_RESOURCE_CONTEXT_DESTROY_STARTING) {
        agent_context_forget(resource->context);
        agent_twins_forget_context(resource->context);
    } else if (id == CUPTI_CBID_RESOURCE_MODULE_UNLOAD_STARTING) {
        agent_context_forget_functions(resource->context);
    }
}

void agent_hooks_dispatch(void *unused, CUpti_CallbackDomain domain, CUpti_CallbackId id, const void *data) {
    (void)unused;
    if (domain == CUPTI_CB_DOMAIN_RESOURCE && agent_process_is_recording())
        track_resource(id, data);
    if (wclk_is_working || !agent_process_is_recording())
        return;
    if (domain != CUPTI_CB_DOMAIN_RESOURCE && ((const CUpti_CallbackData *)data)->callbackSite == CUPTI_API_ENTER)
        agent_hold_if_ending();
    wclk_is_working = true;
    if (domain == CUPTI_CB_DOMAIN_RESOURCE)
        on_resource(id, data);
    else if (domain == CUPTI_CB_DOMAIN_RUNTIME_API)
        runtime_handlers[id](data);
    else if (domain == CUPTI_CB_DOMAIN_DRIVER_API && driver_handlers[id])
        driver_handlers[id](data);
    if (domain == CUPTI_CB_DOMAIN_DRIVER_API && twin_handlers[id])
        twin_handlers[id](data);
    wclk_is_working = false;
    if (domain == CUPTI_CB_DOMAIN_DRIVER_API && ((const CUpti_CallbackData *)data)->callbackSite == CUPTI_API_EXIT)
        agent_hold_if_ending();
}

static void hook_domain(CUpti_CallbackDomain domain, agent_handler *handlers,
                        agent_handler (*handler_for)(const char *name)) {
    for (CUpti_CallbackId id = 1; id < CALL_IDS; id++) {
        const char *name = NULL;
        if (cupti.cuptiGetCallbackName(domain, id, &name) == CUPTI_SUCCESS && name &&
            (handlers[id] = handler_for(name)))
            (void)cupti.cuptiEnableCallback(1, subscriber, domain, id);
    }
}

wclk_status agent_hooks_install(CUpti_CallbackFunc callback) {
    uint32_t version = 0;
    WCLK_TRY(agent_hooks_load(&version));
    CUptiResult result = cupti.cuptiSubscribe(&subscriber, callback, NULL);
    if (result == CUPTI_ERROR_MULTIPLE_SUBSCRIBERS_NOT_SUPPORTED)
        return wclk_fail(WCLK_ERR_BUSY,
                         "CUPTI is held by another profiler, and takes one at a time. Turn that one off, "
                         "or use warpclock's host API, which works beside it");
    if (result != CUPTI_SUCCESS)
        return wclk_fail(WCLK_ERR_CUDA, "CUPTI refused with error %d. The host API works without it", (int)result);
    hook_domain(CUPTI_CB_DOMAIN_DRIVER_API, driver_handlers, agent_handler_for);
    hook_domain(CUPTI_CB_DOMAIN_DRIVER_API, twin_handlers, agent_twins_handler_for);
    hook_domain(CUPTI_CB_DOMAIN_RUNTIME_API, runtime_handlers, agent_handler_for);
    static const CUpti_CallbackId resources[] = {
        CUPTI_CBID_RESOURCE_CONTEXT_CREATED, CUPTI_CBID_RESOURCE_CONTEXT_DESTROY_STARTING,
        CUPTI_CBID_RESOURCE_MODULE_LOADED, CUPTI_CBID_RESOURCE_MODULE_UNLOAD_STARTING};
    for (size_t i = 0; i < WCLK_COUNT(resources); i++)
        (void)cupti.cuptiEnableCallback(1, subscriber, CUPTI_CB_DOMAIN_RESOURCE, resources[i]);
    return WCLK_OK;
}

void agent_hooks_remove(void) {
    (void)cupti.cuptiUnsubscribe(subscriber);
}
