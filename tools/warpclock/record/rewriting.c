#include "record/rewriting.h"

#include "core/array.h"
#include "core/file.h"
#include "rewrite/plan.h"

#include <stdio.h>
#include <stdlib.h>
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

/* Autotuners time the twins, and keep what they choose. So they get caches that no other run reads. */
static bool move_cache(const char *variable, const char *name) {
    const char *base = getenv("XDG_CACHE_HOME");
    const char *home = getenv("HOME");
    char path[PATH_MAX];
    if (base && *base == '/')
        (void)snprintf(path, sizeof path, "%s/warpclock/auto/%s", base, name);
    else if (home && access(home, W_OK) == 0)
        (void)snprintf(path, sizeof path, "%s/.cache/warpclock/auto/%s", home, name);
    else
        (void)snprintf(path, sizeof path, "%s/warpclock-%d/auto/%s", wclk_temporary_folder(), (int)getuid(), name);
    return setenv(variable, path, 1) == 0;
}

static bool prepare_frameworks(void) {
    static const char *const switches[][2] = {{"TORCHINDUCTOR_AUTOTUNE_REMOTE_CACHE", "0"},
                                              {"TORCHINDUCTOR_BUNDLED_AUTOTUNE_REMOTE_CACHE", "0"},
                                              {"TORCHINDUCTOR_FX_GRAPH_REMOTE_CACHE", "0"},
                                              {"TORCHINDUCTOR_AUTOGRAD_REMOTE_CACHE", "0"},
                                              {"CUPY_COMPILE_WITH_PTX", "1"}};
    bool is_set = move_cache("TRITON_CACHE_DIR", "triton") && move_cache("TORCHINDUCTOR_CACHE_DIR", "inductor") &&
                  unsetenv("TRITON_CACHE_MANAGER") == 0;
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
