#include "agent/twins/table.h"

static pthread_mutex_t making = PTHREAD_MUTEX_INITIALIZER; /* so that two threads make one twin */
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;   /* guards these two; never held across a CUDA call */
static WCLK_ARRAY(agent_twin_entry) twins;
static wclk_map index_of_key;

typedef struct twin_key {
    const agent_context *context;
    CUfunction launched;
} twin_key;

static bool recall(twin_key key, agent_twin_entry *entry) {
    uint32_t index = 0;
    (void)pthread_mutex_lock(&lock);
    const bool is_known = wclk_map_get(&index_of_key, &key, sizeof key, &index);
    if (is_known)
        *entry = twins.items[index];
    (void)pthread_mutex_unlock(&lock);
    return is_known;
}

static void remember(twin_key key, const agent_twin_entry *entry) {
    (void)pthread_mutex_lock(&lock);
    if (WCLK_RESERVE(twins, twins.count + 1) == WCLK_OK &&
        wclk_map_put(&index_of_key, &key, sizeof key, (uint32_t)twins.count) == WCLK_OK)
        twins.items[twins.count++] = *entry;
    (void)pthread_mutex_unlock(&lock);
}

agent_twin_entry agent_twin_table_get(const wclk_plan *plan, agent_context *context, CUfunction launched,
                                      wclk_block_size block) {
    const twin_key key = {context, launched};
    agent_twin_entry entry;
    if (recall(key, &entry))
        return entry;
    (void)pthread_mutex_lock(&making);
    if (!recall(key, &entry)) {
        entry.twin = agent_twin_make(plan, context, launched, block);
        entry.choice = entry.twin.function ? agent_choice_new(&entry.twin) : NULL;
        remember(key, &entry);
    }
    (void)pthread_mutex_unlock(&making);
    return entry;
}

bool agent_twin_table_find_twin(CUfunction function, agent_twin *twin) {
    bool is_found = false;
    (void)pthread_mutex_lock(&lock);
    for (size_t i = 0; function && i < twins.count && !is_found; i++) {
        *twin = twins.items[i].twin;
        is_found = twin->function == function;
    }
    (void)pthread_mutex_unlock(&lock);
    return is_found;
}

/* The caller holds the lock. The last takes its place. */
static agent_twin_entry take_out(size_t index) {
    const agent_twin_entry entry = twins.items[index];
    const agent_twin *moved = &twins.items[--twins.count].twin;
    twins.items[index] = twins.items[twins.count];
    (void)wclk_map_put(&index_of_key, &(twin_key){moved->context, moved->launched}, sizeof(twin_key), (uint32_t)index);
    (void)wclk_map_remove(&index_of_key, &(twin_key){entry.twin.context, entry.twin.launched}, sizeof(twin_key));
    return entry;
}

/* A kernel whose image was never looked up may be this one's too. */
static bool take_next_of(const void *image, agent_twin_entry *entry) {
    (void)pthread_mutex_lock(&lock);
    size_t end = twins.count;
    while (end > 0 && twins.items[end - 1].twin.image && twins.items[end - 1].twin.image != image)
        end--;
    if (end > 0)
        *entry = take_out(end - 1);
    (void)pthread_mutex_unlock(&lock);
    return end > 0;
}

void agent_twin_table_drop(const void *image) {
    for (agent_twin_entry entry; take_next_of(image, &entry);) {
        agent_choice_free(entry.choice, true);
        agent_twin_unload(&entry.twin);
    }
}

void agent_twin_table_forget_context(CUcontext cuda) {
    (void)pthread_mutex_lock(&lock);
    for (size_t i = twins.count; i-- > 0;)
        if (twins.items[i].twin.context->cuda == cuda)
            agent_choice_free(take_out(i).choice, false);
    (void)pthread_mutex_unlock(&lock);
}

bool agent_twin_table_take_any(agent_twin *twin) {
    (void)pthread_mutex_lock(&lock);
    const bool has_any = twins.count > 0;
    const agent_twin_entry entry = has_any ? take_out(twins.count - 1) : (agent_twin_entry){0};
    (void)pthread_mutex_unlock(&lock);
    agent_choice_free(entry.choice, true);
    *twin = entry.twin;
    return has_any;
}
