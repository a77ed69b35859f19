#include "query/filter.h"

#include "core/text.h"
#include "query/suggest.h"

#include <ctype.h>
#include <errno.h>
#include <fnmatch.h>
#include <stdlib.h>
#include <string.h>

static bool read_number(const char **text, uint64_t *number) {
    *text += strspn(*text, " ");
    if (!isdigit((unsigned char)**text))
        return false;
    char *end = NULL;
    errno = 0;
    uint64_t read = strtoull(*text, &end, 10);
    if (errno)
        return false;
    *number = read;
    *text = end + strspn(end, " ");
    return true;
}

wclk_status wclk_ranges_parse(wclk_ranges *ranges, const char *text) {
    for (const char *at = text;; at++) {
        wclk_range range = {0};
        bool good = read_number(&at, &range.first);
        range.last = range.first;
        if (good && *at == '-') {
            at++;
            range.last = UINT64_MAX;
            (void)read_number(&at, &range.last);
        }
        if (!good || range.last < range.first || (*at && *at != ','))
            return wclk_fail(WCLK_ERR_ARGUMENT, "'%s' is not a list of numbers and rising ranges, such as 0,4-7,100-",
                             text);
        WCLK_TRY(WCLK_PUSH(*ranges, range));
        if (!*at)
            return WCLK_OK;
    }
}

bool wclk_ranges_hold(const wclk_ranges *ranges, uint64_t number) {
    for (size_t i = 0; i < ranges->count && number != WCLK_UNKNOWN_64; i++)
        if (ranges->items[i].first <= number && number <= ranges->items[i].last)
            return true;
    return ranges->count == 0;
}

static bool matches_as_spelled(const char *glob, const char *name) {
    return strcmp(glob, name) == 0 || fnmatch(glob, name, 0) == 0;
}

static bool is_ascii(const char *text) {
    while (*text && isascii((unsigned char)*text))
        text++;
    return !*text;
}

bool wclk_glob_matches(const char *glob, const char *name) {
    if (matches_as_spelled(glob, name))
        return true;
    if (is_ascii(glob) && is_ascii(name))
        return false;
    char *composed_glob = wclk_text_compose(glob);
    char *composed_name = wclk_text_compose(name);
    bool matches = composed_glob && composed_name && matches_as_spelled(composed_glob, composed_name);
    free(composed_glob);
    free(composed_name);
    return matches;
}

static bool any_matches(const wclk_globs *globs, const char *name) {
    for (size_t i = 0; i < globs->count; i++)
        if (wclk_glob_matches(globs->items[i], name))
            return true;
    return globs->count == 0;
}

/* A kernel that hung may be known from a snapshot alone. */
static bool names_kernel(const wclk_section *section) {
    return !wclk_section_is_hidden(section) || section->kind == WCLK_SECTION_OPEN ||
           section->kind == WCLK_SECTION_RECENT;
}

static wclk_status check_glob(const char *glob, const wclk_catalog *catalog, bool of_kernels) {
    wclk_suggestion suggestion = {.typed = glob};
    for (size_t i = 0; i < catalog->sections.count; i++) {
        const wclk_section *section = &catalog->sections.items[i];
        if (of_kernels ? !names_kernel(section) : !wclk_section_is_named(section))
            continue;
        const char *name = of_kernels ? catalog->kernels.items[section->kernel].name : section->name;
        if (wclk_glob_matches(glob, name) ||
            (section->kind == WCLK_SECTION_KERNEL && wclk_glob_matches(glob, section->name)))
            return WCLK_OK;
        wclk_suggestion_offer(&suggestion, name);
    }
    const char *noun = of_kernels ? "kernel" : "section";
    if (suggestion.best)
        return wclk_fail(WCLK_ERR_ARGUMENT, "no %s matches '%s'. Did you mean '%s'?", noun, glob, suggestion.best);
    return wclk_fail(WCLK_ERR_ARGUMENT, "no %s matches '%s'. A report with no filter lists them.", noun, glob);
}

wclk_status wclk_filter_check(const wclk_filter *filter, const wclk_catalog *catalog) {
    for (size_t i = 0; i < filter->kernels.count; i++)
        WCLK_TRY(check_glob(filter->kernels.items[i], catalog, true));
    for (size_t i = 0; i < filter->sections.count; i++)
        WCLK_TRY(check_glob(filter->sections.items[i], catalog, false));
    return WCLK_OK;
}

bool wclk_filter_passes_kernel(const wclk_filter *filter, const wclk_kernel *kernel) {
    return any_matches(&filter->kernels, kernel->name);
}

bool wclk_filter_passes_section(const wclk_filter *filter, const wclk_catalog *catalog, uint32_t section) {
    const wclk_section *entry = &catalog->sections.items[section];
    if (wclk_section_is_hidden(entry) || (wclk_section_is_timer(entry) && wclk_filter_picks_tracks(filter)))
        return false;
    bool passes_kernel = wclk_filter_passes_kernel(filter, &catalog->kernels.items[entry->kernel]) ||
                         (entry->kind == WCLK_SECTION_KERNEL && any_matches(&filter->kernels, entry->name));
    return passes_kernel && (!wclk_section_is_named(entry) || any_matches(&filter->sections, entry->name));
}

bool wclk_filter_passes_track(const wclk_filter *filter, const wclk_track *track) {
    return wclk_ranges_hold(&filter->launches, track->launch) &&
           wclk_ranges_hold(&filter->sms, wclk_widen(track->sm)) &&
           wclk_ranges_hold(&filter->blocks, wclk_widen(track->block)) &&
           wclk_ranges_hold(&filter->warps, wclk_widen(track->warp));
}

bool wclk_filter_picks_tracks(const wclk_filter *filter) {
    return filter->launches.count || filter->sms.count || filter->blocks.count || filter->warps.count;
}

void wclk_filter_free(wclk_filter *filter) {
    free(filter->kernels.items);
    free(filter->sections.items);
    free(filter->launches.items);
    free(filter->sms.items);
    free(filter->blocks.items);
    free(filter->warps.items);
    *filter = (wclk_filter){0};
}
