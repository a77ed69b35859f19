#include "import/csv_diagnostics.h"

#include "core/map.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

enum { FULL_WIDTH_FIRST = 0xff01, FULL_WIDTH_LAST = 0xff5e };

typedef WCLK_ARRAY(char) letters;

/* Takes one letter. A full-width form gives its ASCII twin, and a no-break space gives a space. */
static int take_letter(const unsigned char **text) {
    const unsigned char *at = *text;
    int wide = at[0] == 0xef && at[1] && at[2] ? 0xf000 | (at[1] & 0x3f) << 6 | (at[2] & 0x3f) : 0;
    bool is_wide = wide >= FULL_WIDTH_FIRST && wide <= FULL_WIDTH_LAST;
    bool is_space = at[0] == 0xc2 && at[1] == 0xa0;
    *text += is_wide ? 3 : is_space ? 2 : 1;
    return is_wide ? wide - FULL_WIDTH_FIRST + '!' : is_space ? ' ' : at[0];
}

/* Appends what is left of `name` once the differences are taken out, and a terminator. */
static wclk_status fold(letters *key, const char *name) {
    for (const unsigned char *at = (const unsigned char *)name; *at;) {
        int letter = take_letter(&at);
        if (letter > ' ' && (letter != '.' || *at))
            WCLK_TRY(WCLK_PUSH(*key, (char)tolower(letter)));
    }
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
