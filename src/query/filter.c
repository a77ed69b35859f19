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

/* A name stands for all its builds, since a hash changes with each edit. */
static bool matches_build(const wclk_globs *globs, const char *name, uint64_t build) {
    if (any_matches(globs, name))
        return true;
    const size_t bytes = wclk_bytes_before_hash(name, build);
    char *plain = name[bytes] ? strndup(name, bytes) : NULL;
    const bool matches = plain && any_matches(globs, plain);
    free(plain);
    return matches;
}

static bool matches_kernel(const wclk_globs *globs, const wclk_kernel *kernel) {
    return matches_build(globs, kernel->name, kernel->build) ||
           (kernel->alias != kernel->name && matches_build(globs, kernel->alias, kernel->build)) ||
           (*kernel->label && any_matches(globs, kernel->label));
}

static bool matches_section(const wclk_globs *globs, const wclk_catalog *catalog, size_t id) {
    const char *name = catalog->sections.items[id].name;
    const char *alias = id < catalog->section_aliases.count ? catalog->section_aliases.items[id] : name;
    return any_matches(globs, name) || (alias != name && any_matches(globs, alias));
}

static wclk_status refuse_glob(const char *noun, const wclk_suggestion *suggestion, const char *remedy) {
    if (suggestion->best)
        return wclk_fail(WCLK_ERR_ARGUMENT, "no %s matches '%s'. Did you mean '%s'?", noun, suggestion->typed,
                         suggestion->best);
    return wclk_fail(WCLK_ERR_ARGUMENT, "no %s matches '%s'. %s lists them.", noun, suggestion->typed, remedy);
}

static wclk_status check_glob(const char *glob, const wclk_catalog *catalog, bool of_kernels) {
    const wclk_globs one = {&glob, 1, 1};
    wclk_suggestion suggestion = {.typed = glob};
    for (size_t i = 0; i < catalog->sections.count; i++) {
        const wclk_section *section = &catalog->sections.items[i];
        const wclk_kernel *kernel = &catalog->kernels.items[section->kernel];
        if (of_kernels ? !names_kernel(section) : !wclk_section_is_named(section))
            continue;
        if ((of_kernels && matches_kernel(&one, kernel)) ||
            ((!of_kernels || section->kind == WCLK_SECTION_KERNEL) && matches_section(&one, catalog, i)))
            return WCLK_OK;
        wclk_suggestion_offer(&suggestion, of_kernels ? kernel->name : section->name);
    }
    return refuse_glob(of_kernels ? "kernel" : "section", &suggestion, "A report with no filter");
}

static wclk_status check_roles(const wclk_filter *filter, const wclk_catalog *catalog) {
    for (size_t i = 0; i < filter->roles.count; i++) {
        wclk_suggestion suggestion = {.typed = filter->roles.items[i]};
        size_t role = 0;
        for (; role < catalog->roles.count && !wclk_glob_matches(suggestion.typed, catalog->roles.items[role]); role++)
            wclk_suggestion_offer(&suggestion, catalog->roles.items[role]);
        if (role == catalog->roles.count)
            return refuse_glob("role", &suggestion, "`warpclock report --by role`");
    }
    return WCLK_OK;
}

wclk_status wclk_filter_check(const wclk_filter *filter, const wclk_catalog *catalog) {
    for (size_t i = 0; i < filter->kernels.count; i++)
        WCLK_TRY(check_glob(filter->kernels.items[i], catalog, true));
    for (size_t i = 0; i < filter->sections.count; i++)
        WCLK_TRY(check_glob(filter->sections.items[i], catalog, false));
    return check_roles(filter, catalog);
}

wclk_status wclk_filter_bind_roles(wclk_filter *filter, const wclk_catalog *catalog) {
    for (uint32_t i = 0; i < catalog->roles.count && filter->roles.count; i++)
        if (wclk_filter_passes_role(filter, catalog, i))
            WCLK_TRY(WCLK_PUSH(filter->role_ids, (wclk_range){i, i}));
    return check_roles(filter, catalog);
}

bool wclk_filter_passes_role(const wclk_filter *filter, const wclk_catalog *catalog, uint32_t role) {
    return role < catalog->roles.count ? any_matches(&filter->roles, catalog->roles.items[role]) : !filter->roles.count;
}

bool wclk_filter_passes_kernel(const wclk_filter *filter, const wclk_kernel *kernel) {
    return matches_kernel(&filter->kernels, kernel);
}

static bool passes_kernel_of(const void *filter, const wclk_kernel *kernel) {
    return wclk_filter_passes_kernel(filter, kernel);
}

wclk_kernel_choice wclk_filter_kernels(const wclk_filter *filter) {
    return (wclk_kernel_choice){passes_kernel_of, filter};
}

bool wclk_filter_passes_section(const wclk_filter *filter, const wclk_catalog *catalog, uint32_t section) {
    const wclk_section *entry = &catalog->sections.items[section];
    if (wclk_section_is_hidden(entry) || (wclk_section_is_timer(entry) && wclk_filter_picks_tracks(filter)))
        return false;
    bool passes_kernel = wclk_filter_passes_kernel(filter, &catalog->kernels.items[entry->kernel]) ||
                         (entry->kind == WCLK_SECTION_KERNEL && matches_section(&filter->kernels, catalog, section));
    return passes_kernel && (!wclk_section_is_named(entry) || matches_section(&filter->sections, catalog, section));
}

bool wclk_filter_passes_track(const wclk_filter *filter, const wclk_track *track) {
    return wclk_ranges_hold(&filter->launches, track->launch) &&
           wclk_ranges_hold(&filter->sms, wclk_widen(track->sm)) &&
           wclk_ranges_hold(&filter->blocks, wclk_widen(track->block)) &&
           wclk_ranges_hold(&filter->warps, wclk_widen(track->warp)) &&
           wclk_ranges_hold(&filter->role_ids, wclk_widen(track->role));
}

bool wclk_filter_picks_tracks(const wclk_filter *filter) {
    return filter->launches.count || filter->sms.count || filter->blocks.count || filter->warps.count ||
           filter->roles.count;
}

void wclk_filter_free(wclk_filter *filter) {
    free(filter->kernels.items);
    free(filter->sections.items);
    free(filter->launches.items);
    free(filter->sms.items);
    free(filter->blocks.items);
    free(filter->warps.items);
    free(filter->roles.items);
    free(filter->role_ids.items);
    *filter = (wclk_filter){0};
}
