#include "record/rewriting.h"

#include "core/array.h"
#include "core/file.h"
#include "rewrite/plan.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static wclk_plan plan;

wclk_status cli_take_auto(const cli_option *option, const char *text) {
    (void)option;
    return wclk_plan_add_list(&plan, text);
}

wclk_status cli_take_lines(const cli_option *option, const char *text) {
    (void)option;
    return wclk_plan_add_range(&plan, text);
}

static bool name_caches(char folder[PATH_MAX]) {
    const char *base = getenv("XDG_CACHE_HOME");
    const char *home = getenv("HOME");
    if (base && *base == '/')
        (void)snprintf(folder, PATH_MAX, "%s/warpclock/auto", base);
    else if (home && access(home, W_OK) == 0)
        (void)snprintf(folder, PATH_MAX, "%s/.cache/warpclock/auto", home);
    else
        (void)snprintf(folder, PATH_MAX, "%s/warpclock-%d/auto", wclk_temporary_folder(), (int)getuid());
    return setenv("WARPCLOCK_CACHES", folder, 1) == 0;
}

/* src/python/frameworks.py brings over what the usual cache has chosen. */
static bool move_cache(const char *folder, const char *variable, const char *name) {
    char path[2 * PATH_MAX];
    char usual_variable[64];
    const char *usual = getenv(variable);
    (void)snprintf(path, sizeof path, "%s/%s", folder, name);
    (void)snprintf(usual_variable, sizeof usual_variable, "WARPCLOCK_USUAL_%s", variable);
    return (!usual || strcmp(usual, path) == 0 || setenv(usual_variable, usual, 1) == 0) &&
           setenv(variable, path, 1) == 0;
}

/* The driver keeps the twins that it compiles, autotuners what they choose by timing them, and Numba would give back a
 * kernel that has no PTX. So they get caches that no other run reads. */
static bool prepare_frameworks(void) {
    static const char *const caches[][2] = {{"CUDA_CACHE_PATH", "driver"},
                                            {"NUMBA_CACHE_DIR", "numba"},
                                            {"TORCHINDUCTOR_CACHE_DIR", "inductor"},
                                            {"TRITON_CACHE_DIR", "triton"}};
    static const char *const shared_caches[] = {
        "TORCHINDUCTOR_AUTOGRAD_REMOTE_CACHE", "TORCHINDUCTOR_AUTOTUNE_REMOTE_CACHE",
        "TORCHINDUCTOR_BUNDLED_AUTOTUNE_REMOTE_CACHE", "TORCHINDUCTOR_FX_GRAPH_REMOTE_CACHE", "TRITON_CACHE_MANAGER"};
    static const char *const switches[][2] = {
        {"CUPY_COMPILE_WITH_PTX", "1"}, {"CUTE_DSL_LINEINFO", "1"}, {"JAX_ENABLE_COMPILATION_CACHE", "false"}};
    char folder[PATH_MAX];
    bool is_set = name_caches(folder);
    for (size_t i = 0; i < WCLK_COUNT(caches); i++)
        is_set &= move_cache(folder, caches[i][0], caches[i][1]);
    for (size_t i = 0; i < WCLK_COUNT(shared_caches); i++)
        is_set &= unsetenv(shared_caches[i]) == 0;
    for (size_t i = 0; i < WCLK_COUNT(switches); i++)
        is_set &= setenv(switches[i][0], switches[i][1], 1) == 0;
    return is_set;
}

wclk_status cli_export_rewriting(bool is_baseline) {
    (void)unsetenv(WCLK_PLAN_VARIABLE);
    if (wclk_plan_is_empty(&plan))
        return WCLK_OK;
    char *text = wclk_plan_text(&plan);
    const bool is_set = text && prepare_frameworks() && (is_baseline || setenv(WCLK_PLAN_VARIABLE, text, 1) == 0);
    free(text);
    return is_set ? WCLK_OK : wclk_out_of_memory();
}
