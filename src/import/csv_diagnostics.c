#include "import/csv_diagnostics.h"

#include "core/map.h"
#include "core/text.h"

#include <stdlib.h>
#include <string.h>

typedef WCLK_ARRAY(char) letters;

/* Appends what is left of `name` once the differences are taken out, and a terminator. */
static wclk_status fold(letters *key, const char *name) {
    char *folded = wclk_text_fold(name);
    if (!folded)
        return wclk_out_of_memory();
    wclk_status status = WCLK_RESERVE(*key, key->count + strlen(folded) + 1);
    for (const char *at = folded; *at && status == WCLK_OK; at++)
        if ((unsigned char)*at > ' ' && (*at != '.' || at[1]))
            key->items[key->count++] = *at;
    free(folded);
    WCLK_TRY(status);
    return WCLK_PUSH(*key, '\0');
}

static wclk_status find_lookalikes(wclk_catalog *catalog, wclk_map *seen, letters *key) {
    for (uint32_t id = 0; id < catalog->sections.count; id++) {
        const wclk_section *section = &catalog->sections.items[id];
        const char *kernel = catalog->kernels.items[section->kernel].name;
        key->count = 0;
        WCLK_TRY(fold(key, kernel));
        WCLK_TRY(fold(key, section->name));
        uint32_t twin_id = id;
        if (!wclk_map_get(seen, key->items, key->count, &twin_id))
            WCLK_TRY(wclk_map_put(seen, key->items, key->count, id));
        const wclk_section *twin = &catalog->sections.items[twin_id];
        bool in_name = strcmp(twin->name, section->name) != 0;
        if (in_name || twin->kernel != section->kernel)
            return wclk_catalog_add_diagnostic(
                catalog, "similar_names",
                "the %s '%.200s' and '%.200s' differ only in case, spacing, letter width or a "
                "full stop, and are counted apart. If they are one, spell them alike.",
                in_name ? "sections" : "kernels", in_name ? twin->name : catalog->kernels.items[twin->kernel].name,
                in_name ? section->name : kernel);
    }
    return WCLK_OK;
}

wclk_status wclk_csv_warn_of_lookalikes(wclk_catalog *catalog) {
    wclk_map seen = {0};
    letters key = {0};
    wclk_status status = find_lookalikes(catalog, &seen, &key);
    wclk_map_free(&seen);
    free(key.items);
    return status;
}

wclk_status wclk_csv_warn_of_total(wclk_catalog *catalog, const wclk_csv_sums *sums, const char *path) {
    const char *name = catalog->sections.items[sums->last.section].name;
    bool is_sum = sums->last.cycles == WCLK_UNKNOWN_64 ? sums->last.ps == sums->ps : sums->last.cycles == sums->cycles;
    if (!is_sum || !(strcasestr(name, "total") || strcasecmp(name, "sum") == 0))
        return WCLK_OK;
    return wclk_catalog_add_diagnostic(
        catalog, "maybe_total",
        "%s: the last row, '%.200s', is the sum of the others, and is counted as a span. If a "
        "spreadsheet added it, remove it.",
        path, name);
}
