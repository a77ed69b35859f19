#include "agent/identity.h"

#include "agent/demangle.h"
#include "core/hash.h"
#include "core/kernel_code.h"
#include "ring/kernel_name.h"

#include <stdlib.h>
#include <string.h>

/* One machine code under one signature. */
typedef struct build {
    const wclk_kernel_code *code;
    uint32_t hash;
    uint32_t previous; /* with this signature's hash, or WCLK_UNKNOWN_32 */
} build;

/* All this lasts as long as the process, so that every context gives a build the same hash. */
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static WCLK_ARRAY(wclk_kernel_codes) modules;
static wclk_map module_of_cubin;
static WCLK_ARRAY(build) builds;
static wclk_map latest_build;

static wclk_status find_code(const wclk_cubin *cubin, uint32_t offset, const wclk_kernel_code **code) {
    const uintptr_t key = (uintptr_t)cubin;
    uint32_t index = (uint32_t)modules.count;
    if (!wclk_map_get(&module_of_cubin, &key, sizeof key, &index)) {
        WCLK_TRY(WCLK_PUSH(modules, (wclk_kernel_codes){0}));
        WCLK_TRY(wclk_kernel_codes_read(&modules.items[index], cubin));
        WCLK_TRY(wclk_map_put(&module_of_cubin, &key, sizeof key, index));
    }
    *code = wclk_kernel_code_at(&modules.items[index], offset);
    return WCLK_OK;
}

/* A build has the hash of the first module that held it. */
static wclk_status hash_build(uint32_t signature, const wclk_kernel_code *code, uint32_t *hash) {
    uint32_t latest = WCLK_UNKNOWN_32;
    (void)wclk_map_get(&latest_build, &signature, sizeof signature, &latest);
    for (uint32_t i = latest; i != WCLK_UNKNOWN_32; i = builds.items[i].previous) {
        *hash = builds.items[i].hash;
        if (wclk_kernel_code_is_same(builds.items[i].code, code))
            return WCLK_OK;
    }
    *hash = wclk_kernel_code_hash(code);
    WCLK_TRY(WCLK_PUSH(builds, (build){code, *hash, latest}));
    return wclk_map_put(&latest_build, &signature, sizeof signature, (uint32_t)builds.count - 1);
}

/* A signature spells all lambdas of one type alike. A symbol says which function holds each. */
static char *name_with_lambdas(const wclk_site *site, const wclk_kernel_code *code) {
    const char *symbol = strstr(code->site->name, "_ZZ");
    if (!symbol || !strstr(site->name, "lambda "))
        return NULL;
    char *variable = agent_demangle(symbol);
    char *name = variable ? wclk_kernel_name_around(variable) : NULL;
    free(variable);
    return name;
}

static wclk_status identify_locked(const wclk_cubin *cubin, wclk_site *site, char **name) {
    const wclk_kernel_code *code = NULL;
    WCLK_TRY(find_code(cubin, site->offset, &code));
    if (!code)
        return WCLK_OK;
    *name = name_with_lambdas(site, code);
    uint32_t signature = wclk_hash_more(WCLK_HASH_START, site->name, strlen(site->name));
    signature = wclk_hash_more(signature, *name, *name ? strlen(*name) : 0);
    uint32_t hash = 0;
    WCLK_TRY(hash_build(signature, code, &hash));
    site->build = wclk_build_of(signature, hash);
    return WCLK_OK;
}

static wclk_status identify(const wclk_cubin *cubin, wclk_site *site, char **name) {
    if (strstr(site->name, "lambda "))
        agent_demangler_load();
    (void)pthread_mutex_lock(&lock);
    const wclk_status status = identify_locked(cubin, site, name);
    (void)pthread_mutex_unlock(&lock);
    return status;
}

static wclk_holding holds(const wclk_cubin *cubin, const char *symbol, uint32_t offset) {
    const wclk_kernel_code *code = NULL;
    wclk_holding holding = WCLK_MAY_HOLD;
    (void)pthread_mutex_lock(&lock);
    if (find_code(cubin, offset, &code) == WCLK_OK && code && !code->is_anywhere) {
        holding = code->callees_hash == WCLK_HASH_START ? WCLK_LACKS : WCLK_MAY_HOLD;
        for (size_t i = 0; i < code->kernels.count; i++)
            holding = strcmp(code->kernels.items[i]->name, symbol) == 0 ? WCLK_HOLDS : holding;
    }
    (void)pthread_mutex_unlock(&lock);
    return holding;
}

/* The driver is asked only for want of a cubin, since compute-sanitizer reports a missing symbol as an error. */
wclk_module_origin agent_origin_of(CUmodule module, const wclk_cubin *cubin) {
    const bool is_twin = cubin ? wclk_cubin_find(cubin, WCLK_TWIN_SYMBOL) != NULL : wclk_module_is_twin(module);
    return (wclk_module_origin){cubin, identify, holds, .may_be_rebuilt = true, .is_rewritten = is_twin};
}
