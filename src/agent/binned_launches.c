#include "agent/binned_launches.h"

typedef struct binned_kernel {
    agent_context *context;
    uint32_t number;
} binned_kernel;

typedef WCLK_ARRAY(binned_kernel) binned_kernels;

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static wclk_map number_of_launchable; /* only of those that have had such kernels */
static WCLK_ARRAY(binned_kernels) known;

static binned_kernels *find(agent_launchable what) {
    uint32_t number = 0;
    return wclk_map_get(&number_of_launchable, &what, sizeof what, &number) ? &known.items[number] : NULL;
}

static wclk_status add(agent_launchable to, binned_kernel kernel) {
    uint32_t number = (uint32_t)known.count;
    if (!wclk_map_get(&number_of_launchable, &to, sizeof to, &number)) {
        WCLK_TRY(WCLK_PUSH(known, (binned_kernels){0}));
        WCLK_TRY(wclk_map_put(&number_of_launchable, &to, sizeof to, number));
    }
    return WCLK_PUSH(known.items[number], kernel);
}

void agent_binned_forget(agent_launchable what) {
    (void)pthread_mutex_lock(&lock);
    binned_kernels *kernels = find(what);
    if (kernels)
        kernels->count = 0;
    (void)pthread_mutex_unlock(&lock);
}

wclk_status agent_binned_add_kernels(agent_launchable function, const wclk_kernel_numbers *kernels) {
    wclk_status status = WCLK_OK;
    (void)pthread_mutex_lock(&lock);
    for (size_t i = 0; i < kernels->count && status == WCLK_OK; i++)
        status = add(function, (binned_kernel){function.context, kernels->items[i]});
    (void)pthread_mutex_unlock(&lock);
    return status;
}

wclk_status agent_binned_add_node(agent_launchable graph, agent_launchable function) {
    wclk_status status = WCLK_OK;
    (void)pthread_mutex_lock(&lock);
    const binned_kernels *found = find(function);
    const binned_kernels kernels = found ? *found : (binned_kernels){0};
    for (size_t i = 0; i < kernels.count && status == WCLK_OK; i++)
        status = add(graph, kernels.items[i]);
    (void)pthread_mutex_unlock(&lock);
    return status;
}

size_t agent_binned_kernels(agent_launchable what) {
    (void)pthread_mutex_lock(&lock);
    const binned_kernels *kernels = find(what);
    const size_t count = kernels ? kernels->count : 0;
    (void)pthread_mutex_unlock(&lock);
    return count;
}

void agent_binned_count(agent_launchable launched) {
    (void)pthread_mutex_lock(&lock);
    const binned_kernels *kernels = find(launched);
    for (size_t i = 0; kernels && i < kernels->count; i++) {
        wclk_context *recorder = kernels->items[i].context->recorder;
        if (recorder)
            recorder->drain.passes.replays.binned_launches[kernels->items[i].number]++;
    }
    (void)pthread_mutex_unlock(&lock);
}
