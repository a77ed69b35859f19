/* make_explained FILE CUBIN...: a recording with the cubins' machine code, and made-up spans of 500 cycles. A marker
 * belongs to the WCLK_KERNEL above it in its file. The code is added to the finished file, as `record` does it.
 * Each kernel has one warp, or $WARPS of them, which runs its sections in turn, 100 cycles apart. */
#include "format/append.h"
#include "format/writer.h"
#include "views/explain/listing.h"
#include "views/explain/module.h"

#include <stdlib.h>
#include <string.h>
#include <warpclock/detail/ring.h>

static bool belongs(const wclk_marked_module *module, const wclk_bank_site *marker, const wclk_bank_site *kernel) {
    for (size_t i = 0; i < module->sites.count; i++) {
        const wclk_bank_site *other = &module->sites.items[i];
        if (other->use != WCLK_SITE_MARKER && other->line > kernel->line && other->line < marker->line)
            return false;
    }
    return marker->use == WCLK_SITE_MARKER && marker->line > kernel->line;
}

static wclk_status add_kernel(wclk_catalog *catalog, const wclk_marked_module *module, const wclk_bank_site *site) {
    const wclk_kernel_code *code = wclk_kernel_code_at(&module->codes, site->offset);
    const wclk_kernel row = {.name = code->kernels.items[0]->name,
                             .file = site->file,
                             .line = site->line,
                             .label = site->label,
                             .build = wclk_build_of(0, wclk_kernel_code_hash(code))};
    uint32_t kernel = 0;
    WCLK_TRY(wclk_catalog_add_kernel(catalog, &row, &kernel));
    for (size_t i = 0; i < module->sites.count; i++) {
        const wclk_bank_site *it = &module->sites.items[i];
        const wclk_section_kind kind = strcmp(it->name, "mark") == 0 ? WCLK_SECTION_MARK : WCLK_SECTION_SPAN;
        uint32_t id = 0;
        if (belongs(module, it, site))
            WCLK_TRY(
                wclk_catalog_add_section(catalog, &(wclk_section){kernel, kind, it->name, it->file, it->line}, &id));
    }
    const wclk_section lifetime = {kernel, WCLK_SECTION_LIFETIME, row.name, row.file, row.line};
    uint32_t id = 0;
    return wclk_catalog_add_section(catalog, &lifetime, &id);
}

static wclk_status write_warps(wclk_encoder *encoder, const wclk_catalog *catalog, uint32_t kernel) {
    enum { MOST_SPANS = 256, SPAN_CYCLES = 500, GAP_CYCLES = 100 };
    wclk_timed_span spans[MOST_SPANS];
    wclk_batch batch = {
        .track = {.kernel = kernel, .role = WCLK_UNKNOWN_32, .launch = kernel}, .spans = spans, .last = true};
    for (uint32_t id = 0; id < catalog->sections.count && batch.span_count < MOST_SPANS; id++) {
        const wclk_section *section = &catalog->sections.items[id];
        if (section->kernel != kernel)
            continue;
        const uint64_t now_cycles = GAP_CYCLES + batch.span_count * (SPAN_CYCLES + GAP_CYCLES);
        const bool is_lifetime = section->kind == WCLK_SECTION_LIFETIME;
        spans[batch.span_count++] = (wclk_timed_span){.start_cycles = is_lifetime ? 0 : now_cycles,
                                                      .cycles = is_lifetime ? now_cycles : SPAN_CYCLES,
                                                      .start_ns = WCLK_UNKNOWN_64,
                                                      .ps = WCLK_UNKNOWN_64,
                                                      .section = id};
    }
    const char *wanted = getenv("WARPS");
    for (const unsigned long warps = wanted ? strtoul(wanted, NULL, 10) : 1; batch.track.block < warps;
         batch.track.block++)
        WCLK_TRY(wclk_encoder_add(encoder, &batch));
    return WCLK_OK;
}

static wclk_status write_spans(wclk_writer *writer, const wclk_catalog *catalog) {
    wclk_encoder *encoder = NULL;
    WCLK_TRY(wclk_writer_sync(writer));
    WCLK_TRY(wclk_writer_new_encoder(writer, &encoder));
    for (uint32_t kernel = 0; kernel < catalog->kernels.count; kernel++)
        WCLK_TRY(write_warps(encoder, catalog, kernel));
    return WCLK_OK;
}

static wclk_status add_device(wclk_catalog *catalog) {
    wclk_device device = {
        .name = "Synthetic", .uuid = "", .floor_cycles = 5, .span_cost_cycles = 20, .mark_cost_cycles = 10};
    uint32_t id = 0;
    WCLK_TRY(
        wclk_catalog_add_source(catalog, &(wclk_source){.command = "./synthetic", .host = "test"}, &device.source));
    return wclk_catalog_add_device(catalog, &device, &id);
}

static wclk_status describe(wclk_catalog *catalog, const char *path) {
    wclk_cubin *cubin = NULL;
    wclk_marked_module module = {0};
    wclk_status status = wclk_cubin_load(&cubin, path);
    if (status == WCLK_OK)
        status = wclk_marked_module_read(&module, cubin);
    for (size_t i = 0; i < module.sites.count && status == WCLK_OK; i++)
        if (module.sites.items[i].use != WCLK_SITE_MARKER)
            status = add_kernel(catalog, &module, &module.sites.items[i]);
    wclk_marked_module_free(&module);
    wclk_cubin_close(cubin);
    return status;
}

static wclk_status make(wclk_catalog *catalog, const char *path, const char *const *cubins, size_t count) {
    wclk_writer *writer = NULL;
    WCLK_TRY(add_device(catalog));
    for (size_t i = 0; i < count; i++)
        WCLK_TRY(describe(catalog, cubins[i]));
    WCLK_TRY(wclk_writer_open(&writer, path, catalog));
    const wclk_status written = write_spans(writer, catalog);
    WCLK_TRY(wclk_writer_close(writer));
    WCLK_TRY(written);
    wclk_recording *recording = NULL;
    wclk_disassembler disassembler = {0};
    WCLK_TRY(wclk_recording_open(&recording, &path, 1, NULL));
    wclk_status status = wclk_add_listings(&disassembler, cubins, count, &recording->catalog);
    if (status == WCLK_OK)
        status = wclk_append_listings(recording);
    wclk_disassembler_free(&disassembler);
    wclk_recording_close(recording);
    return status;
}

int main(int count, char **arguments) {
    wclk_catalog catalog = {0};
    const wclk_status status = count >= 3
                                   ? make(&catalog, arguments[1], (const char *const *)arguments + 2, (size_t)count - 2)
                                   : wclk_fail(WCLK_ERR_ARGUMENT, "usage: make_explained FILE CUBIN...");
    if (status != WCLK_OK)
        (void)fprintf(stderr, "%s\n", wclk_error_message());
    wclk_catalog_free(&catalog);
    return status != WCLK_OK;
}
