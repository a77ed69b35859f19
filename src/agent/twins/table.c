#include "agent/twins/table.h"

static pthread_mutex_t making = PTHREAD_MUTEX_INITIALIZER; /* so that two threads make one twin */
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;   /* guards these two; never held across a CUDA call */
static WCLK_ARRAY(agent_twin) twins;
static wclk_map index_of_key;

typedef struct twin_key {
    const agent_context *context;
    CUfunction launched;
} twin_key;

static bool recall(twin_key key, agent_twin *twin) {
    uint32_t index = 0;
    (void)pthread_mutex_lock(&lock);
    const bool is_known = wclk_map_get(&index_of_key, &key, sizeof key, &index);
    if (is_known)
        *twin = twins.items[index];
    (void)pthread_mutex_unlock(&lock);
    return is_known;
}

static void remember(twin_key key, const agent_twin *twin) {
    (void)pthread_mutex_lock(&lock);
    if (WCLK_RESERVE(twins, twins.count + 1) == WCLK_OK &&
        wclk_map_put(&index_of_key, &key, sizeof key, (uint32_t)twins.count) == WCLK_OK)
        twins.items[twins.count++] = *twin;
    (void)pthread_mutex_unlock(&lock);
}

agent_twin agent_twin_table_get(const wclk_plan *plan, agent_context *context, CUfunction launched,
                                wclk_block_size block) {
    const twin_key key = {context, launched};
    agent_twin twin;
    if (recall(key, &twin))
        return twin;
    (void)pthread_mutex_lock(&making);
    if (!recall(key, &twin)) {
        twin = agent_twin_make(plan, context, launched, block);
        remember(key, &twin);
    }
    (void)pthread_mutex_unlock(&making);
    return twin;
}

bool agent_twin_table_find_twin(CUfunction function, agent_twin *twin) {
    bool is_found = false;
    (void)pthread_mutex_lock(&lock);
    for (size_t i = 0; function && i < twins.count && !is_found; i++) {
        *twin = twins.items[i];
        is_found = twin->function == function;
    }
    (void)pthread_mutex_unlock(&lock);
    return is_found;
}

/* The caller holds the lock. The last takes its place. */
static agent_twin take_out(size_t index) {
    const agent_twin twin = twins.items[index];
    const agent_twin *moved = &twins.items[--twins.count];
    twins.items[index] = *moved;
    (void)wclk_map_put(&index_of_key, &(twin_key){moved->context, moved->launched}, sizeof(twin_key), (uint32_t)index);
    (void)wclk_map_remove(&index_of_key, &(twin_key){twin.context, twin.launched}, sizeof(twin_key));
    return twin;
}

/* A kernel whose image was never looked up may be this one's too. */
static bool take_next_of(const void *image, agent_twin *twin) {
    (void)pthread_mutex_lock(&lock);
    size_t end = twins.count;
    while (end > 0 && twins.items[end - 1].image && twins.items[end - 1].image != image)
        end--;
    if (end > 0)
        *twin = take_out(end - 1);
    (void)pthread_mutex_unlock(&lock);
    return end > 0;
}

void agent_twin_table_drop(const void *image) {
    for (agent_twin twin; take_next_of(image, &twin);)
        agent_twin_unload(&twin);
}

void agent_twin_table_forget_context(CUcontext cuda) {
    (void)pthread_mutex_lock(&lock);
    for (size_t i = twins.count; i-- > 0;)
        if (twins.items[i].context->cuda == cuda)
            (void)take_out(i);
    (void)pthread_mutex_unlock(&lock);
}

bool agent_twin_table_take_any(agent_twin *twin) {
    (void)pthread_mutex_lock(&lock);
    const bool has_any = twins.count > 0;
    if (has_any)
        *twin = take_out(twins.count - 1);
    (void)pthread_mutex_unlock(&lock);
    return has_any;
}
