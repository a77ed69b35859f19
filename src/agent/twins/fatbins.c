#include "agent/twins/fatbins.h"

#include "capture/writable_data.h"
#include "core/hash.h"
#include "rewrite/fatbin.h"

#include <execinfo.h>
#include <link.h>

enum { MOST_FRAMES = 32 };

/* As nvcc lays it out. */
typedef struct wrapper {
    uint32_t magic;
    uint32_t version;
    const void *fatbin;
} wrapper;

typedef struct search {
    void *frames[MOST_FRAMES];
    int frame_count;
    WCLK_ARRAY(const wrapper *) wrappers;
} search;

__attribute__((no_sanitize("address", "thread"))) static const wrapper *next_wrapper(wclk_data_walk *walk) {
    for (const wrapper *at = NULL; (at = wclk_data_walk_next(walk, sizeof *at));)
        if (at->magic == WCLK_WRAPPER_MAGIC && agent_object_holds(walk->object, at->fatbin) &&
            *(const uint32_t *)at->fatbin == WCLK_FATBIN_MAGIC)
            return at;
    return NULL;
}

static int list_wrappers(struct dl_phdr_info *object, size_t size, void *state) {
    search *s = state;
    bool is_caller = false;
    (void)size;
    for (int i = 0; i < s->frame_count; i++)
        is_caller |= agent_object_holds(object, s->frames[i]);
    wclk_data_walk walk = {.object = object};
    for (const wrapper *at = NULL; is_caller && (at = next_wrapper(&walk));)
        (void)WCLK_PUSH(s->wrappers, at);
    return 0;
}

/* A hash of the kernel's statements, or 0 if it is not there. PyTorch has hundreds of fatbins with no PTX, which are
 * unpacked only once. */
static uint32_t find_kernel(wclk_cubin_bytes fatbin, const char *symbol, wclk_image_target target) {
    static wclk_map without_ptx;
    const uintptr_t key[] = {(uintptr_t)fatbin.start, fatbin.count, target.gpu, target.architecture};
    uint32_t hash = 0;
    wclk_ptx ptx;
    if (wclk_map_get(&without_ptx, key, sizeof key, &hash))
        return 0;
    const wclk_status status = wclk_image_read(&ptx, fatbin, target);
    const wclk_declaration *kernel =
        status == WCLK_OK ? wclk_ptx_find(&ptx, (wclk_substring){symbol, symbol + strlen(symbol)}) : NULL;
    if (status == WCLK_ERR_EMPTY)
        (void)wclk_map_put(&without_ptx, key, sizeof key, 0);
    for (uint32_t i = 0; kernel && i < kernel->count; i++) {
        const wclk_substring text = ptx.statements.items[kernel->first + i].text;
        hash = wclk_hash_more(hash, text.start, (size_t)(text.end - text.start)) | 1;
    }
    wclk_ptx_free(&ptx);
    return hash;
}

agent_image agent_fatbin_of_callers(const char *symbol, wclk_image_target target) {
    if (agent_is_called_by_nvidia())
        return (agent_image){.is_nvidias = true};
    search s = {0};
    agent_image image = {0};
    uint32_t first = 0;
    s.frame_count = backtrace(s.frames, MOST_FRAMES);
    (void)dl_iterate_phdr(list_wrappers, &s);
    for (size_t i = 0; i < s.wrappers.count; i++) {
        const wclk_cubin_bytes fatbin = wclk_image_at(s.wrappers.items[i]);
        const uint32_t hash = find_kernel(fatbin, symbol, target);
        if (hash != 0 && first == 0)
            image = (agent_image){.handle = fatbin.start, .bytes = fatbin};
        else if (hash != 0 && hash != first)
            image = (agent_image){0};
        first = first ? first : hash;
    }
    free((void *)s.wrappers.items);
    return image;
}
