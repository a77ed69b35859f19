#include "views/diff/names.h"

#include "query/short_names.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static size_t count_catalogs(wclk_catalog *const *catalogs) {
    return catalogs[WCLK_BEFORE] == catalogs[WCLK_AFTER] ? 1 : WCLK_SIDES;
}

wclk_status wclk_diff_show_short_names(wclk_diff *diff, wclk_catalog *const *catalogs) {
    const char ***names = calloc(3 * diff->rows.count + 2 * diff->pairs.count + 1, sizeof *names);
    if (!names)
        return wclk_out_of_memory();
    size_t count = 0;
    for (int side = 0; side < WCLK_SIDES; side++) {
        for (size_t i = 0; i < diff->rows.count; i++)
            names[count++] = &diff->rows.items[i].kernels[side];
        for (size_t i = 0; i < diff->pairs.count; i++)
            names[count++] = &diff->pairs.items[i].names[side];
    }
    for (size_t i = 0; i < diff->rows.count; i++)
        if (wclk_diff_is_timer(&diff->rows.items[i]))
            names[count++] = &diff->rows.items[i].name;
    wclk_status status = WCLK_OK;
    for (size_t i = 0; i < count_catalogs(catalogs) && status == WCLK_OK; i++)
        status = wclk_show_short_names_in(catalogs[i], names, count);
    free(names);
    return status;
}

static wclk_status lengthen_requests(wclk_catalog *const *catalogs, wclk_pair_requests *requests) {
    for (size_t i = 0; i < requests->count; i++) {
        wclk_pair_request *pair = &requests->items[i];
        const char *before = wclk_whole_name(catalogs[WCLK_BEFORE], pair->globs[WCLK_BEFORE]);
        char *both = NULL;
        if (asprintf(&both, "%s=%s", before, wclk_whole_name(catalogs[WCLK_AFTER], pair->globs[WCLK_AFTER])) < 0)
            return wclk_out_of_memory();
        const size_t equals = strlen(before);
        both[equals] = '\0';
        free(pair->globs[WCLK_BEFORE]);
        *pair = (wclk_pair_request){{both, both + equals + 1}};
    }
    return WCLK_OK;
}

/* A name that was cut gives way to the whole one that it stands for on each side. A label stays, for it may match more.
 */
static wclk_status lengthen_globs(wclk_catalog *const *catalogs, wclk_globs *globs) {
    for (size_t i = globs->count; i-- > 0;) {
        const char *glob = globs->items[i];
        if (!strstr(glob, "…"))
            continue;
        const char *before = wclk_whole_name(catalogs[WCLK_BEFORE], glob);
        const char *after = wclk_whole_name(catalogs[WCLK_AFTER], glob);
        globs->items[i] = before != glob ? before : after;
        if (before != glob && after != glob)
            WCLK_TRY(WCLK_PUSH(*globs, after));
    }
    return WCLK_OK;
}

wclk_status wclk_diff_prepare_names(wclk_catalog *const *catalogs, wclk_pair_requests *requests, wclk_filter *filter) {
    WCLK_TRY(lengthen_globs(catalogs, &filter->kernels));
    WCLK_TRY(lengthen_requests(catalogs, requests));
    WCLK_TRY(wclk_shorten_names(catalogs, count_catalogs(catalogs)));
    return lengthen_requests(catalogs, requests);
}
