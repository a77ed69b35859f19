#include "capture/early_units.h"

#include "capture/units.h"
#include "capture/writable_data.h"
#include "core/array.h"

#include <dlfcn.h>
#include <link.h>
#include <stdlib.h>
#include <string.h>
#include <warpclock/detail/unit.h>

typedef struct found_unit {
    wclk_early_unit *unit;
    char *library;
} found_unit;

typedef WCLK_ARRAY(found_unit) found_units;

/* Spares the others a search through their data. glibc has added the load address to the table's, and other loaders
 * have not. */
static bool asks_for_hook(const struct dl_phdr_info *object) {
    static const char hook[] = "wclk_unit_loaded";
    ElfW(Addr) tags[DT_STRSZ + 1] = {0};
    for (const ElfW(Phdr) *segment = object->dlpi_phdr; segment < object->dlpi_phdr + object->dlpi_phnum; segment++)
        for (const ElfW(Dyn) *entry = (const ElfW(Dyn) *)(object->dlpi_addr + segment->p_vaddr);
             segment->p_type == PT_DYNAMIC && entry->d_tag != DT_NULL; entry++)
            if (entry->d_tag == DT_STRTAB || entry->d_tag == DT_STRSZ)
                tags[entry->d_tag] = entry->d_un.d_ptr;
    const ElfW(Addr) names = tags[DT_STRTAB] + (tags[DT_STRTAB] < object->dlpi_addr ? object->dlpi_addr : 0);
    return names && memmem((const void *)names, tags[DT_STRSZ], hook, sizeof hook);
}

__attribute__((no_sanitize("address", "thread"))) static wclk_early_unit *next_unit(wclk_data_walk *walk) {
    for (void *at = NULL; (at = wclk_data_walk_next(walk, sizeof(wclk_early_unit)));)
        if (*(const volatile uintptr_t *)at == WCLK_EARLY_TAG((uintptr_t)at))
            return at;
    return NULL;
}

static int search(struct dl_phdr_info *object, size_t size, void *units) {
    found_units *found = units;
    (void)size;
    if (!asks_for_hook(object))
        return 0;
    wclk_data_walk walk = {.object = object};
    for (wclk_early_unit *unit = NULL; (unit = next_unit(&walk));)
        if (WCLK_RESERVE(*found, found->count + 1) == WCLK_OK)
            found->items[found->count++] = (found_unit){unit, strdup(object->dlpi_name)};
    return 0;
}

/* dlopen may not be called from within dl_iterate_phdr. */
void wclk_announce_early_units(void) {
    found_units found = {0};
    (void)dl_iterate_phdr(search, &found);
    for (size_t i = 0; i < found.count; i++) {
        const found_unit *at = &found.items[i];
        if (at->library && dlopen(at->library, RTLD_LAZY | RTLD_NOLOAD | RTLD_NODELETE)) {
            at->unit->tag = 0;
            wclk_unit_loaded(at->unit->locate, at->unit->file);
        }
        free(at->library);
    }
    free(found.items);
}
