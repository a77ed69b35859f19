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
    const wclk_build_suffix suffix = wclk_build_suffix_of(row->build);
    const size_t suffix_bytes = strlen(suffix.text);
    const size_t bytes = suffix_bytes ? strlen(row->name) : 0;
    if (bytes <= suffix_bytes || strcmp(row->name + bytes - suffix_bytes, suffix.text) != 0)
        return WCLK_OK;
    return rename_kernel(catalog, row, strndup(row->name, bytes - suffix_bytes));
}

/* Builds share a line, or else a file and a signature: a JIT may change either. Overloads share neither, and keep their
 * plain names, by which they pair when their code changes. */
static wclk_status mark_namesakes(const wclk_catalog *catalog, bool by_line, bool *is_marked) {
    wclk_map firsts = {0};
    wclk_status status = WCLK_OK;
    for (uint32_t i = 0; i < catalog->kernels.count && status == WCLK_OK; i++) {
        const wclk_kernel *kernel = &catalog->kernels.items[i];
        const uint64_t key[] = {(uintptr_t)kernel->name, by_line ? 0 : (uintptr_t)kernel->file,
                                by_line ? kernel->line : wclk_build_signature(kernel->build)};
        uint32_t first = i;
        if (!wclk_map_get(&firsts, key, sizeof key, &first))
            status = wclk_map_put(&firsts, key, sizeof key, i);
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
    wclk_status status = mark_namesakes(catalog, true, is_marked);
    if (status == WCLK_OK)
        status = mark_namesakes(catalog, false, is_marked);
    for (size_t i = 0; i < catalog->kernels.count && status == WCLK_OK; i++)
        if (is_marked[i])
            status = put_on_suffix(catalog, &catalog->kernels.items[i]);
    free(is_marked);
    return status;
}
