#include "agent/code.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* One module in one context. */
typedef struct load {
    CUcontext context;
    uint32_t module_id;
    CUmodule handle; /* NULL until it is known */
    const wclk_cubin *cubin;
} load;

typedef WCLK_ARRAY(load) load_list;

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER; /* never held across a CUDA call */
static WCLK_ARRAY(wclk_cubin *) cubins;                  /* no two are equal */
static load_list loads;

/* What this thread has loaded since agent_code_await_load. */
static _Thread_local struct {
    uint32_t count;
    uint32_t module_id;
} recent;

static const wclk_cubin *intern(wclk_cubin_bytes file) {
    for (size_t i = 0; i < cubins.count; i++)
        if (cubins.items[i]->file.count == file.count &&
            memcmp(cubins.items[i]->file.start, file.start, file.count) == 0)
            return cubins.items[i];
    wclk_cubin *cubin = NULL;
    if (WCLK_RESERVE(cubins, cubins.count + 1) != WCLK_OK || wclk_cubin_open(&cubin, file) != WCLK_OK)
        return NULL;
    return cubins.items[cubins.count++] = cubin;
}

void agent_code_loaded(CUcontext context, uint32_t module_id, wclk_cubin_bytes file) {
    static const char mark[] = "wclk_control";
    if (!file.start || !memmem(file.start, file.count, mark, sizeof mark))
        return;
    recent.count++;
    recent.module_id = module_id;
    (void)pthread_mutex_lock(&lock);
    const wclk_cubin *cubin = intern(file);
    if (cubin)
        (void)WCLK_PUSH(loads, (load){context, module_id, NULL, cubin});
    (void)pthread_mutex_unlock(&lock);
}

void agent_code_unloading(uint32_t module_id) {
    (void)pthread_mutex_lock(&lock);
    for (size_t i = loads.count; i-- > 0;)
        if (loads.items[i].module_id == module_id)
            loads.items[i] = loads.items[--loads.count];
    (void)pthread_mutex_unlock(&lock);
}

void agent_code_forget(CUcontext context) {
    (void)pthread_mutex_lock(&lock);
    for (size_t i = loads.count; i-- > 0;)
        if (loads.items[i].context == context)
            loads.items[i] = loads.items[--loads.count];
    (void)pthread_mutex_unlock(&lock);
}

static void name_load(uint32_t module_id, CUmodule module) {
    (void)pthread_mutex_lock(&lock);
    for (size_t i = 0; i < loads.count; i++)
        if (loads.items[i].module_id == module_id)
            loads.items[i].handle = module;
    (void)pthread_mutex_unlock(&lock);
}

void agent_code_await_load(void) {
    recent.count = 0;
}

bool agent_code_was_loaded(void) {
    return recent.count == 1;
}

void agent_code_name_load(CUmodule module) {
    if (agent_code_was_loaded())
        name_load(recent.module_id, module);
    recent.count = 0;
}

/* Whether the module has this WCLK_KERNEL, and describes it as the cubin does. */
static bool has_kernel(const wclk_copier *copier, CUmodule module, const wclk_cubin *cubin, const char *site) {
    char *name = NULL;
    if (asprintf(&name, "%.*s17wclk_kernel__text", (int)(strlen(site) - strlen(WCLK_KERNEL_SYMBOL_END)), site) < 0)
        return false;
    const wclk_cubin_symbol *text = wclk_cubin_find(cubin, name);
    free(name);
    CUdeviceptr address = 0;
    size_t bytes = 0;
    if (wclk_cu.cuModuleGetGlobal(&address, &bytes, module, site) != CUDA_SUCCESS)
        return false;
    if (!text || text->bytes.count == 0)
        return true;
    void *found = malloc(text->bytes.count);
    const bool is_same = found && wclk_copier_read(copier, &address, address, sizeof address) == WCLK_OK &&
                         wclk_copier_read(copier, found, address, text->bytes.count) == WCLK_OK &&
                         memcmp(found, text->bytes.start, text->bytes.count) == 0;
    free(found);
    return is_same;
}

/* How many WCLK_KERNELs the cubin has, or 0 if the module lacks one of them. */
static size_t shared_kernels(const wclk_copier *copier, CUmodule module, const wclk_cubin *cubin) {
    size_t count = 0;
    for (size_t i = 0; i < cubin->symbols.count; i++) {
        if (!wclk_is_kernel_site(&cubin->symbols.items[i]))
            continue;
        if (!has_kernel(copier, module, cubin, cubin->symbols.items[i].name))
            return 0;
        count++;
    }
    return count;
}

/* The runtime loads some modules by no call that CUPTI shows. Such a one is known by what it holds, unless another
 * cubin fits as well. */
static const load *best_fit(const wclk_copier *copier, CUmodule module, const load_list *unnamed) {
    const load *best = NULL;
    size_t most = 0;
    bool is_tied = false;
    for (const load *at = unnamed->items; at < unnamed->items + unnamed->count; at++) {
        const size_t count = best && best->cubin == at->cubin ? 0 : shared_kernels(copier, module, at->cubin);
        is_tied = count == most || (is_tied && count < most);
        best = count > most ? at : best;
        most = count > most ? count : most;
    }
    return is_tied ? NULL : best;
}

const wclk_cubin *agent_code_of(wclk_context *recorder, CUmodule module) {
    const wclk_cubin *cubin = NULL;
    load_list unnamed = {0};
    CUcontext context = NULL;
    bool is_whole = wclk_cu.cuCtxGetCurrent(&context) == CUDA_SUCCESS;
    (void)pthread_mutex_lock(&lock);
    for (size_t i = 0; i < loads.count && !cubin; i++) {
        if (loads.items[i].handle == module)
            cubin = loads.items[i].cubin;
        else if (!loads.items[i].handle && loads.items[i].context == context)
            is_whole &= WCLK_PUSH(unnamed, loads.items[i]) == WCLK_OK;
    }
    (void)pthread_mutex_unlock(&lock);
    if (!cubin && is_whole && unnamed.count > 0) {
        (void)pthread_mutex_lock(&recorder->lock);
        const load *found = best_fit(&recorder->copier, module, &unnamed);
        (void)pthread_mutex_unlock(&recorder->lock);
        if (found) {
            cubin = found->cubin;
            name_load(found->module_id, module);
        }
    }
    free(unnamed.items);
    return cubin;
}
