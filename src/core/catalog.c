#include "core/catalog.h"

#include "core/limits.h"
#include "core/map.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

struct wclk_catalog_index {
    WCLK_ARRAY(char *) strings;
    size_t text_bytes;
    wclk_map string_ids;
    wclk_map row_ids;
};

/* What makes a row equal to another. Its strings are interned, so their addresses stand for them. The table is
 * spelled out, since the agent and the library each have a copy of this code and may share a catalog. */
typedef struct identity {
    char table[16];
    const char *name;
    const char *detail;
    const char *label;
    uint64_t line;
    uint64_t build;
    uint32_t kernel;
    uint32_t kind;
} identity;

static wclk_status add_string(struct wclk_catalog_index *index, const char *text, size_t bytes, uint32_t *id) {
    if (index->text_bytes + bytes > WCLK_MAX_TEXT_BYTES)
        return wclk_fail(WCLK_ERR_LIMIT, "the names take more than %d MiB in all, which is the limit",
                         WCLK_MAX_TEXT_BYTES >> 20);
    WCLK_TRY(WCLK_RESERVE(index->strings, index->strings.count + 1));
    char *copy = strdup(text);
    if (!copy)
        return wclk_out_of_memory();
    *id = (uint32_t)index->strings.count;
    index->strings.items[index->strings.count++] = copy;
    index->text_bytes += bytes;
    return wclk_map_put(&index->string_ids, text, bytes, *id);
}

wclk_status wclk_catalog_intern(wclk_catalog *catalog, const char **text) {
    const char *given = *text ? *text : "";
    size_t bytes = strnlen(given, WCLK_MAX_STRING_BYTES + 1);
    if (bytes > WCLK_MAX_STRING_BYTES)
        return wclk_fail(WCLK_ERR_LIMIT, "a name is longer than %d bytes, which is the limit", WCLK_MAX_STRING_BYTES);
    if (!catalog->index)
        catalog->index = calloc(1, sizeof *catalog->index);
    if (!catalog->index)
        return wclk_out_of_memory();
    uint32_t id = WCLK_UNKNOWN_32;
    (void)wclk_map_get(&catalog->index->string_ids, given, bytes, &id);
    if (id >= catalog->index->strings.count)
        WCLK_TRY(add_string(catalog->index, given, bytes, &id));
    *text = catalog->index->strings.items[id];
    return WCLK_OK;
}

/* A command line may be far longer than any name, and is no reason to lose a run. */
static wclk_status intern_clipped(wclk_catalog *catalog, const char **text) {
    if (!*text || strlen(*text) <= WCLK_MAX_STRING_BYTES)
        return wclk_catalog_intern(catalog, text);
    char *clipped = NULL;
    if (asprintf(&clipped, "%.*s...", WCLK_MAX_STRING_BYTES - 3, *text) < 0)
        return wclk_out_of_memory();
    const char *kept = clipped;
    wclk_status status = wclk_catalog_intern(catalog, &kept);
    *text = status == WCLK_OK ? kept : *text;
    free(clipped);
    return status;
}

static wclk_status next_id(const char *table, size_t row_count, uint32_t *id) {
    if (row_count >= WCLK_MAX_TABLE_ROWS)
        return wclk_fail(WCLK_ERR_LIMIT, "there are more than %d %s, which is the limit", WCLK_MAX_TABLE_ROWS, table);
    *id = (uint32_t)row_count;
    return WCLK_OK;
}

/* Interns the key's strings and gives its id. That is `row_count` if it is new, and the caller, who has made room,
 * must then append the row. */
static wclk_status identify(wclk_catalog *catalog, identity *key, size_t row_count, uint32_t *id) {
    WCLK_TRY(wclk_catalog_intern(catalog, &key->name));
    WCLK_TRY(wclk_catalog_intern(catalog, &key->detail));
    if (wclk_map_get(&catalog->index->row_ids, key, sizeof *key, id))
        return WCLK_OK;
    WCLK_TRY(next_id(key->table, row_count, id));
    return wclk_map_put(&catalog->index->row_ids, key, sizeof *key, *id);
}

wclk_status wclk_catalog_add_clock_sync(wclk_catalog *catalog, const wclk_clock_sync *clock_sync) {
    if (catalog->clock_syncs.count >= WCLK_MAX_CLOCK_SYNCS)
        return wclk_fail(WCLK_ERR_LIMIT, "there are more than %d clock syncs, which is the limit",
                         WCLK_MAX_CLOCK_SYNCS);
    return WCLK_PUSH(catalog->clock_syncs, *clock_sync);
}

wclk_status wclk_catalog_add_source(wclk_catalog *catalog, const wclk_source *source, uint32_t *id) {
    wclk_source row = *source;
    WCLK_TRY(next_id("processes", catalog->sources.count, id));
    WCLK_TRY(intern_clipped(catalog, &row.command));
    WCLK_TRY(wclk_catalog_intern(catalog, &row.host));
    WCLK_TRY(wclk_catalog_intern(catalog, &row.capture_filter.kernels));
    return WCLK_PUSH(catalog->sources, row);
}

wclk_status wclk_catalog_add_device(wclk_catalog *catalog, const wclk_device *device, uint32_t *id) {
    wclk_device row = *device;
    WCLK_TRY(next_id("devices", catalog->devices.count, id));
    WCLK_TRY(wclk_catalog_intern(catalog, &row.name));
    WCLK_TRY(wclk_catalog_intern(catalog, &row.uuid));
    return WCLK_PUSH(catalog->devices, row);
}

wclk_status wclk_catalog_add_kernel(wclk_catalog *catalog, const wclk_kernel *kernel, uint32_t *id) {
    wclk_kernel row = *kernel;
    WCLK_TRY(wclk_catalog_intern(catalog, &row.label));
    WCLK_TRY(wclk_catalog_intern(catalog, &row.file));
    const bool has_code = wclk_build_signature(row.build) != 0;
    identity key = {"kernels", row.name, has_code ? "" : row.file, row.label, has_code ? 0 : row.line, row.build, 0, 0};
    WCLK_TRY(WCLK_RESERVE(catalog->kernels, catalog->kernels.count + 1));
    WCLK_TRY(identify(catalog, &key, catalog->kernels.count, id));
    row.name = row.alias = key.name;
    return *id < catalog->kernels.count ? WCLK_OK : WCLK_PUSH(catalog->kernels, row);
}

wclk_status wclk_catalog_add_section(wclk_catalog *catalog, const wclk_section *section, uint32_t *id) {
    wclk_section row = *section;
    identity key = {"sections", row.name, row.file, NULL, row.line, 0, row.kernel, row.kind};
    WCLK_TRY(WCLK_RESERVE(catalog->sections, catalog->sections.count + 1));
    WCLK_TRY(identify(catalog, &key, catalog->sections.count, id));
    row.name = key.name;
    row.file = key.detail;
    return *id < catalog->sections.count ? WCLK_OK : WCLK_PUSH(catalog->sections, row);
}

wclk_status wclk_catalog_add_listing_piece(wclk_catalog *catalog, const wclk_listing_piece *piece, uint32_t *id) {
    wclk_listing_piece row = *piece;
    identity key = {.table = "listings", .name = row.text, .build = row.hash, .kernel = row.kernel, .kind = row.number};
    WCLK_TRY(WCLK_RESERVE(catalog->listings, catalog->listings.count + 1));
    WCLK_TRY(identify(catalog, &key, catalog->listings.count, id));
    row.text = key.name;
    return *id < catalog->listings.count ? WCLK_OK : WCLK_PUSH(catalog->listings, row);
}

wclk_status wclk_catalog_add_role(wclk_catalog *catalog, const char *name, uint32_t *id) {
    identity key = {.table = "roles", .name = name};
    WCLK_TRY(WCLK_RESERVE(catalog->roles, catalog->roles.count + 1));
    WCLK_TRY(identify(catalog, &key, catalog->roles.count, id));
    return *id < catalog->roles.count ? WCLK_OK : WCLK_PUSH(catalog->roles, key.name);
}

static wclk_status add_diagnostic(wclk_catalog *catalog, const char *code, const char *message) {
    identity key = {.table = "notes", .name = code, .detail = message};
    uint32_t id = 0;
    WCLK_TRY(intern_clipped(catalog, &key.detail));
    WCLK_TRY(WCLK_RESERVE(catalog->diagnostics, catalog->diagnostics.count + 1));
    WCLK_TRY(identify(catalog, &key, catalog->diagnostics.count, &id));
    return id < catalog->diagnostics.count ? WCLK_OK
                                           : WCLK_PUSH(catalog->diagnostics, (wclk_diagnostic){key.name, key.detail});
}

wclk_status wclk_catalog_add_diagnostic(wclk_catalog *catalog, const char *code, const char *format, ...) {
    char *message = NULL;
    va_list arguments;
    va_start(arguments, format);
    int bytes = vasprintf(&message, format, arguments);
    va_end(arguments);
    if (bytes < 0)
        return wclk_out_of_memory();
    wclk_status status = add_diagnostic(catalog, code, message);
    free(message);
    return status;
}

uint64_t wclk_wall_ns(const wclk_catalog *catalog) {
    uint64_t wall_ns = 0;
    for (size_t i = 0; i < catalog->sources.count; i++)
        wall_ns = catalog->sources.items[i].wall_ns > wall_ns ? catalog->sources.items[i].wall_ns : wall_ns;
    return wall_ns;
}

void wclk_catalog_free(wclk_catalog *catalog) {
    struct wclk_catalog_index *index = catalog->index;
    if (index) {
        for (size_t i = 0; i < index->strings.count; i++)
            free(index->strings.items[i]);
        free(index->strings.items);
        wclk_map_free(&index->string_ids);
        wclk_map_free(&index->row_ids);
        free(index);
    }
    free(catalog->sources.items);
    free(catalog->devices.items);
    free(catalog->kernels.items);
    free(catalog->sections.items);
    free(catalog->section_aliases.items);
    free(catalog->roles.items);
    free(catalog->diagnostics.items);
    free(catalog->clock_syncs.items);
    free(catalog->listings.items);
    *catalog = (wclk_catalog){0};
}

void wclk_losses_add(wclk_losses *into, const wclk_losses *from) {
    into->overwritten += from->overwritten;
    into->ringless += from->ringless;
    into->ringless_warps += from->ringless_warps;
    into->moved += from->moved;
    into->moved_warps += from->moved_warps;
    into->backwards += from->backwards;
    into->broken_promises += from->broken_promises;
    into->lean_missed += from->lean_missed;
    into->unclosed += from->unclosed;
    into->short_launches += from->short_launches;
    into->unbinned += from->unbinned;
    if (from->needed_arena_bytes > into->needed_arena_bytes)
        into->needed_arena_bytes = from->needed_arena_bytes;
}
