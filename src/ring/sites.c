#include "ring/sites.h"

#include "ring/kernel_name.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

wclk_status wclk_sites_describe(wclk_sites *sites, const wclk_site *site) {
    wclk_site copy = *site;
    WCLK_TRY(wclk_catalog_intern(sites->catalog, &copy.name));
    WCLK_TRY(wclk_catalog_intern(sites->catalog, &copy.file));
    WCLK_TRY(wclk_catalog_intern(sites->catalog, &copy.label));
    WCLK_TRY(wclk_catalog_intern(sites->catalog, &copy.own_name));
    WCLK_TRY(WCLK_RESERVE(sites->described, sites->described.count + 1));
    const uint32_t index = (uint32_t)sites->described.count;
    if (copy.use != WCLK_SITE_MARKER) {
        if (sites->numbered.count + 1 == WCLK_KERNEL_NUMBERS)
            return wclk_fail(WCLK_ERR_LIMIT, "a recorder takes at most %d kernels with markers",
                             WCLK_KERNEL_NUMBERS - 1);
        WCLK_TRY(WCLK_PUSH(sites->numbered, (wclk_numbered_kernel){index, NULL}));
        copy.number = (uint32_t)sites->numbered.count;
    }
    sites->described.items[sites->described.count++] = copy;
    const uint32_t place[] = {site->module, site->offset};
    return wclk_map_put(&sites->described_by_place, place, sizeof place, index);
}

wclk_site *wclk_sites_find(const wclk_sites *sites, uint32_t module, uint32_t offset) {
    const uint32_t place[] = {module, offset};
    uint32_t index = 0;
    return wclk_map_get(&sites->described_by_place, place, sizeof place, &index) ? &sites->described.items[index]
                                                                                 : NULL;
}

static const wclk_site *description_at(const wclk_sites *sites, uint32_t module, uint32_t site) {
    const wclk_site *found = wclk_sites_find(sites, module, site * 8);
    if (!found)
        (void)wclk_fail(WCLK_ERR_FORMAT, "a ring names marker %u of module %u, which has no such marker", site, module);
    return found;
}

/* A module's sites are described one after another. */
static const wclk_site *first_of_module(const wclk_sites *sites, const wclk_site *site) {
    while (site > sites->described.items && site[-1].module == site->module)
        site--;
    return site;
}

/* Template instances over different lambdas have one signature. This counts the look-alikes before `site`. */
static uint32_t earlier_namesakes(const wclk_sites *sites, const wclk_site *site) {
    uint32_t count = 0;
    for (const wclk_site *other = first_of_module(sites, site); other < site; other++)
        count += other->name == site->name && other->file == site->file && other->line == site->line;
    return count;
}

void wclk_sites_number_build(const wclk_sites *sites, wclk_site *site) {
    for (size_t i = (size_t)(first_of_module(sites, site) - sites->described.items); i-- > 0 && site->build == 0;) {
        const wclk_site *other = &sites->described.items[i];
        if (other->name == site->name && other->use != WCLK_SITE_MARKER &&
            (other->file == site->file || other->line == site->line) && !wclk_build_signature(other->build))
            site->build = other->build ? other->build + 1 : 2;
    }
}

char *wclk_sites_kernel_name(const wclk_sites *sites, const wclk_site *site) {
    if (*site->own_name)
        return strdup(site->own_name);
    return wclk_kernel_name(site->name, wclk_build_signature(site->build) ? 0 : earlier_namesakes(sites, site));
}

static wclk_status add_to_catalog(wclk_sites *sites, wclk_kernel_sites *kernel, const wclk_site *site) {
    kernel->use = site->use;
    char *name = wclk_sites_kernel_name(sites, site);
    if (!name)
        return wclk_out_of_memory();
    wclk_status status = wclk_catalog_add_kernel(
        sites->catalog,
        &(wclk_kernel){
            .name = name, .label = site->label, .file = site->file, .line = site->line, .build = site->build},
        &kernel->kernel);
    free(name);
    WCLK_TRY(status);
    sites->catalog->kernels.items[kernel->kernel].is_lean |= site->use == WCLK_SITE_LEAN_KERNEL;
    sites->catalog->kernels.items[kernel->kernel].is_rewritten = site->is_rewritten;
    if (site->use == WCLK_SITE_FLIGHT_KERNEL)
        WCLK_TRY(wclk_catalog_add_diagnostic(
            sites->catalog, "flight",
            "Markers built with -DWCLK_FLIGHT wait for microseconds. That is in every "
            "lifetime, enclosing section and wait for another warp, and --subtract-overhead does not take it off."));
    sites->catalog->kernels.items[kernel->kernel].is_debug = site->is_debug;
    sites->catalog->kernels.items[kernel->kernel].has_slow_markers =
        site->use == WCLK_SITE_HISTOGRAM_KERNEL || site->use == WCLK_SITE_FLIGHT_KERNEL;
    const wclk_kernel *row = &sites->catalog->kernels.items[kernel->kernel]; /* its place may be in another module */
    wclk_section section = {kernel->kernel, WCLK_SECTION_LIFETIME, "(warp lifetime)", row->file, row->line};
    WCLK_TRY(wclk_catalog_add_section(sites->catalog, &section, &kernel->lifetime));
    section.kind = WCLK_SECTION_OVERHEAD;
    section.name = "(marker pause)";
    return wclk_catalog_add_section(sites->catalog, &section, &kernel->overhead);
}

/* A function may have a WCLK_KERNEL in each role's branch. They are one kernel, which the first of them names. Lambdas
 * share a signature without being one function, so those on one line are one kernel only if they have the same code. */
static const wclk_site *first_guard(const wclk_sites *sites, const wclk_site *site) {
    const wclk_site *first = site;
    if (!*site->own_name && strncmp(site->name, "lambda ", strlen("lambda ")) == 0)
        return site;
    const wclk_site *end = sites->described.items + sites->described.count;
    for (const wclk_site *other = first_of_module(sites, site); other < end && other->module == site->module; other++)
        if (other->use == site->use && other->name == site->name && other->file == site->file &&
            other->build == site->build &&
            (other->line < first->line || (other->line == first->line && other < first)) &&
            (wclk_build_signature(site->build) || earlier_namesakes(sites, other) == earlier_namesakes(sites, site)))
            first = other;
    return first;
}

uint32_t wclk_sites_first_number(const wclk_sites *sites, uint32_t number) {
    return wclk_sites_has_number(sites, number) ? first_guard(sites, wclk_sites_numbered(sites, number))->number
                                                : number;
}

static wclk_status add_kernel(wclk_sites *sites, const wclk_site *site) {
    WCLK_TRY(WCLK_RESERVE(sites->kernels, sites->kernels.count + 1));
    wclk_kernel_sites *kernel = malloc(sizeof *kernel);
    if (!kernel)
        return wclk_out_of_memory();
    memset(kernel, 0xff, sizeof *kernel);
    kernel->module = site->module;
    kernel->number = site->number;
    kernel->cycle_fs = 0;
    kernel->ring_use = (wclk_ring_use){0};
    wclk_status status = add_to_catalog(sites, kernel, site);
    if (status == WCLK_OK)
        sites->numbered.items[site->number - 1].sites = sites->kernels.items[sites->kernels.count++] = kernel;
    else
        free(kernel);
    return status;
}

wclk_status wclk_sites_kernel(wclk_sites *sites, uint32_t number, wclk_kernel_sites **kernel) {
    if (!wclk_sites_has_number(sites, number))
        return wclk_fail(WCLK_ERR_FORMAT, "a ring names kernel %u, and there is none of that number", number);
    wclk_numbered_kernel *numbered = &sites->numbered.items[number - 1];
    if (!numbered->sites) {
        const wclk_site *first = first_guard(sites, &sites->described.items[numbered->site]);
        if (!sites->numbered.items[first->number - 1].sites)
            WCLK_TRY(add_kernel(sites, first));
        numbered->sites = sites->numbered.items[first->number - 1].sites;
    }
    *kernel = numbered->sites;
    return WCLK_OK;
}

wclk_status wclk_sites_add_section(wclk_sites *sites, wclk_kernel_sites *kernel, uint32_t head) {
    const wclk_site *site = description_at(sites, kernel->module, site_in(head));
    if (!site)
        return WCLK_ERR_FORMAT;
    const wclk_section section = {kernel->kernel, head & WCLK_KIND_MARK ? WCLK_SECTION_MARK : WCLK_SECTION_SPAN,
                                  site->name, site->file, site->line};
    uint32_t id = 0;
    WCLK_TRY(wclk_catalog_add_section(sites->catalog, &section, &id));
    kernel->section_of[site_in(head)] = id;
    return WCLK_OK;
}

wclk_status wclk_sites_add_role(wclk_sites *sites, wclk_kernel_sites *kernel, uint32_t head) {
    const wclk_site *role = description_at(sites, kernel->module, site_in(head));
    if (!role)
        return WCLK_ERR_FORMAT;
    uint32_t id = 0;
    WCLK_TRY(wclk_catalog_add_role(sites->catalog, role->name, &id));
    kernel->role_of[site_in(head)] = id;
    return WCLK_OK;
}

void wclk_sites_free(wclk_sites *sites) {
    for (size_t i = 0; i < sites->kernels.count; i++)
        free(sites->kernels.items[i]);
    free(sites->kernels.items);
    free(sites->described.items);
    free(sites->numbered.items);
    wclk_map_free(&sites->described_by_place);
}
