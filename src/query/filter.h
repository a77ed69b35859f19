/* Which spans a verb looks at. A zeroed filter passes all of them. */
#ifndef WCLK_QUERY_FILTER_H
#define WCLK_QUERY_FILTER_H

#include "core/kinds.h"
#include "format/warnings.h"

typedef struct wclk_range {
    uint64_t first;
    uint64_t last;
} wclk_range;

/* An empty list passes everything. */
typedef WCLK_ARRAY(wclk_range) wclk_ranges;
typedef WCLK_ARRAY(const char *) wclk_globs;

typedef struct wclk_filter {
    wclk_globs kernels;
    wclk_globs sections;
    wclk_globs roles;
    wclk_ranges launches;
    wclk_ranges sms;
    wclk_ranges blocks;
    wclk_ranges warps;
    wclk_ranges role_ids; /* from wclk_filter_bind_roles */
} wclk_filter;

/* Appends a list such as "0,4-7,100-". */
wclk_status wclk_ranges_parse(wclk_ranges *ranges, const char *text);

/* WCLK_UNKNOWN_64 is in none but the empty list. */
bool wclk_ranges_hold(const wclk_ranges *ranges, uint64_t number);

/* A name also matches itself, so one that holds [ or \ needs no escapes. Composed and decomposed letters match each
 * other. */
bool wclk_glob_matches(const char *glob, const char *name);

/* Fails, with a suggestion, if a glob matches no name in the catalog. */
wclk_status wclk_filter_check(const wclk_filter *filter, const wclk_catalog *catalog);

/* A kernel goes by its name, its alias and its label. */
bool wclk_filter_passes_kernel(const wclk_filter *filter, const wclk_kernel *kernel);

/* The same for wclk_copy_warnings. It refers to the filter. */
wclk_kernel_choice wclk_filter_kernels(const wclk_filter *filter);

/* A kernel's lifetime and overhead sections pass whenever it does. Hidden sections never pass, and timers only while no
 * filter picks tracks. The timer of a whole kernel also goes by that kernel's name. */
bool wclk_filter_passes_section(const wclk_filter *filter, const wclk_catalog *catalog, uint32_t section);

/* Fails if a glob matches none of the catalog's roles. */
wclk_status wclk_filter_bind_roles(wclk_filter *filter, const wclk_catalog *catalog);

/* A warp that named no role passes only if no role is asked for. */
bool wclk_filter_passes_role(const wclk_filter *filter, const wclk_catalog *catalog, uint32_t role);

/* It looks at the role only once roles are bound. A scan needs no binding: it follows each warp from role to role. */
bool wclk_filter_passes_track(const wclk_filter *filter, const wclk_track *track);

/* Whether it tells one warp from another, which a recording's summaries cannot. */
bool wclk_filter_picks_tracks(const wclk_filter *filter);

void wclk_filter_free(wclk_filter *filter);

/* Keeps an unknown field unknown. */
static inline uint64_t wclk_widen(uint32_t field) {
    return field == WCLK_UNKNOWN_32 ? WCLK_UNKNOWN_64 : field;
}

#endif
