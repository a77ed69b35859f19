#include "format/builds.h"

#include "core/limits.h"
#include "core/map.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* Takes `name`, which may be NULL for want of memory. */
static wclk_status rename_kernel(wclk_catalog *catalog, wclk_kernel *kernel, char *name) {
    const char *kept = name;
    const wclk_status status = name ? wclk_catalog_intern(catalog, &kept) : wclk_out_of_memory();
    if (status == WCLK_OK)
        kernel->name = kernel->alias = kept;
    free(name);
    return status;
}

wclk_status wclk_take_off_suffix(wclk_catalog *catalog, wclk_kernel *row) {
    const size_t bytes = wclk_bytes_before_suffix(row->name, row->build);
    return row->name[bytes] ? rename_kernel(catalog, row, strndup(row->name, bytes)) : WCLK_OK;
}

static wclk_status mark_namesakes(const wclk_catalog *catalog, bool *is_marked) {
    wclk_map firsts = {0};
    wclk_status status = WCLK_OK;
    for (uint32_t i = 0; i < catalog->kernels.count && status == WCLK_OK; i++) {
        const wclk_kernel *kernel = &catalog->kernels.items[i];
        const uintptr_t key = (uintptr_t)kernel->name;
        uint32_t first = i;
        if (!wclk_map_get(&firsts, &key, sizeof key, &first))
            status = wclk_map_put(&firsts, &key, sizeof key, i);
        else if (catalog->kernels.items[first].build != kernel->build)
            is_marked[first] = is_marked[i] = true;
    }
    wclk_map_free(&firsts);
    return status;
}

static wclk_status put_on_suffix(wclk_catalog *catalog, wclk_kernel *kernel) {
    const wclk_build_suffix suffix = wclk_build_suffix_of(kernel->build);
    char *name = NULL;
    if (asprintf(&name, "%.*s%s", WCLK_MAX_STRING_BYTES - (int)sizeof suffix, kernel->name, suffix.text) < 0)
        return wclk_out_of_memory();
    return rename_kernel(catalog, kernel, name);
}

wclk_status wclk_put_on_suffixes(wclk_catalog *catalog) {
    bool *is_marked = calloc(catalog->kernels.count + 1, sizeof *is_marked);
    if (!is_marked)
        return wclk_out_of_memory();
    wclk_status status = mark_namesakes(catalog, is_marked);
    for (size_t i = 0; i < catalog->kernels.count && status == WCLK_OK; i++)
        if (is_marked[i])
            status = put_on_suffix(catalog, &catalog->kernels.items[i]);
    free(is_marked);
    return status;
}
