#include "record/settings_options.h"

#include "capture/settings.h"
#include "core/limits.h"
#include "query/filter.h"

#include <string.h>

wclk_status cli_take_arena(const cli_option *option, const char *text) {
    wclk_settings *settings = option->target;
    WCLK_TRY(cli_take_size(&(cli_option){.target = &settings->arena_bytes}, text));
    if (settings->arena_bytes < WCLK_MIN_ARENA_BYTES || settings->arena_bytes > WCLK_MAX_ARENA_BYTES)
        return wclk_fail(WCLK_ERR_ARGUMENT, "'%s' is not between 64K and 60G", text);
    return WCLK_OK;
}

wclk_status cli_take_kernel(const cli_option *option, const char *text) {
    static char globs[WCLK_MAX_STRING_BYTES];
    size_t used = strlen(globs);
    if (!*text || strchr(text, '\n'))
        return wclk_fail(WCLK_ERR_ARGUMENT, "a glob is one line, such as 'gemm*'");
    if ((size_t)snprintf(globs + used, sizeof globs - used, "%s%s", used ? "\n" : "", text) >= sizeof globs - used)
        return wclk_fail(WCLK_ERR_LIMIT, "the globs take more than 64 KiB");
    ((wclk_settings *)option->target)->choice.kernels = globs;
    return WCLK_OK;
}

wclk_status cli_take_launches(const cli_option *option, const char *text) {
    uint64_t *launches = &((wclk_settings *)option->target)->choice.most_launches;
    WCLK_TRY(cli_take_count(&(cli_option){.target = launches}, text));
    return *launches > 0 ? WCLK_OK : wclk_fail(WCLK_ERR_ARGUMENT, "0 launches would record nothing");
}

wclk_status cli_take_sample(const cli_option *option, const char *text) {
    uint64_t one_in = 0;
    if (cli_take_count(&(cli_option){.target = &one_in}, strncmp(text, "1/", 2) == 0 ? text + 2 : text) != WCLK_OK ||
        one_in == 0 || one_in > UINT32_MAX)
        return wclk_fail(WCLK_ERR_ARGUMENT, "'%s' is not 1/N with a whole N, such as 1/16", text);
    ((wclk_settings *)option->target)->choice.one_in = (uint32_t)one_in;
    return WCLK_OK;
}

wclk_status cli_take_timeout(const cli_option *option, const char *text) {
    static const struct {
        const char *name;
        double ns;
    } units[] = {{"ms", 1e6}, {"", 1e9}, {"s", 1e9}, {"m", 60e9}, {"min", 60e9}, {"h", 3600e9}};
    const double year_ns = 365 * 24 * 3600e9;
    char *unit = NULL;
    double number = strtod(text, &unit);
    for (size_t i = 0; i < WCLK_COUNT(units); i++) {
        double ns = number * units[i].ns;
        if (strcmp(unit + strspn(unit, " "), units[i].name) == 0 && ns >= 1e6 && ns <= year_ns) {
            ((wclk_settings *)option->target)->timeout_ns = (uint64_t)ns;
            return WCLK_OK;
        }
    }
    return wclk_fail(WCLK_ERR_ARGUMENT, "'%s' is not a time from 1ms to a year, such as 500ms, 5s, 2m or 1.5h", text);
}

wclk_status cli_take_warps(const cli_option *option, const char *text) {
    wclk_ranges ranges = {0};
    wclk_status status = wclk_ranges_parse(&ranges, text);
    for (size_t i = 0; i < ranges.count && status == WCLK_OK; i++)
        if (ranges.items[i].first > 31)
            status =
                wclk_fail(WCLK_ERR_ARGUMENT, "a block's warps are 0 to 31, so '%s' names one that cannot be", text);
    for (uint32_t warp = 0; warp < 32 && status == WCLK_OK; warp++)
        ((wclk_settings *)option->target)->choice.warps |= (uint32_t)wclk_ranges_hold(&ranges, warp) << warp;
    free(ranges.items);
    return status;
}
