#include "views/explain/listing.h"

#include "core/limits.h"
#include "views/explain/module.h"
#include "views/explain/sass.h"

#include <stdlib.h>
#include <string.h>
#include <warpclock/detail/ring.h>

/* Those of one process are written as one block. */
enum { MOST_LISTING_BYTES = WCLK_MAX_BLOCK_BYTES - (1 << 20) };

/* nvdisasm takes half a second to start, and an autotuner loads hundreds of modules. */
enum { MOST_AT_ONCE = 16 };

typedef struct wanted_function {
    const wclk_cubin_symbol *function;
    uint32_t kernel;
} wanted_function;

typedef WCLK_ARRAY(wanted_function) wanted_functions;

typedef struct job {
    wclk_cubin *cubin;
    wclk_marked_module module;
    wanted_functions wanted;
    uint32_t run;
} job;

static uint64_t hash_of(const void *bytes, size_t count) {
    uint64_t hash = 0xcbf29ce484222325;
    for (size_t i = 0; i < count; i++)
        hash = (hash ^ ((const unsigned char *)bytes)[i]) * 0x100000001b3;
    return hash;
}

static wclk_status want_function(wanted_functions *wanted, wanted_function function) {
    for (size_t i = 0; i < wanted->count; i++)
        if (wanted->items[i].function == function.function && wanted->items[i].kernel == function.kernel)
            return WCLK_OK;
    return WCLK_PUSH(*wanted, function);
}

/* A kernel of the catalog is known by the hash of its code. Only ring markers can be found in that. */
static wclk_status want_kernel(const wclk_marked_module *module, const wclk_bank_site *site,
                               const wclk_catalog *catalog, wanted_functions *wanted) {
    const wclk_kernel_code *code = wclk_kernel_code_at(&module->codes, site->offset);
    if (!code || (site->use != WCLK_SITE_KERNEL && site->use != WCLK_SITE_LEAN_KERNEL))
        return WCLK_OK;
    const uint32_t hash = wclk_kernel_code_hash(code);
    for (uint32_t id = 0; id < catalog->kernels.count; id++) {
        const wclk_kernel *kernel = &catalog->kernels.items[id];
        if (!wclk_build_signature(kernel->build) || (uint32_t)kernel->build != hash ||
            strcmp(kernel->label, site->label) != 0)
            continue;
        for (size_t i = 0; i < code->kernels.count; i++)
            WCLK_TRY(want_function(wanted, (wanted_function){code->kernels.items[i], id}));
    }
    return WCLK_OK;
}

static wclk_status start_run(wclk_disassembler *disassembler, const char *path, job *it) {
    WCLK_TRY(WCLK_RESERVE(disassembler->runs, disassembler->runs.count + 1));
    char *symbols = calloc(it->wanted.count + 1, sizeof "4294967295,");
    if (!symbols)
        return wclk_out_of_memory();
    size_t bytes = 0;
    for (size_t i = 0; i < it->wanted.count; i++)
        bytes += (size_t)snprintf(symbols + bytes, sizeof "4294967295,", "%s%u", i ? "," : "",
                                  wclk_function_index(it->cubin, it->wanted.items[i].function));
    const uint64_t question[] = {hash_of(it->cubin->file.start, it->cubin->file.count), hash_of(symbols, bytes)};
    it->run = (uint32_t)disassembler->runs.count;
    wclk_status status = WCLK_OK;
    if (!wclk_map_get(&disassembler->run_by_question, question, sizeof question, &it->run)) {
        status = wclk_nvdisasm_start(&disassembler->runs.items[disassembler->runs.count++], path, symbols);
        if (status == WCLK_OK)
            status = wclk_map_put(&disassembler->run_by_question, question, sizeof question, it->run);
    }
    free(symbols);
    return status;
}

/* The recorder tidies a path, so only the file's own name is compared. */
static const wclk_section *section_of(const wclk_catalog *catalog, uint32_t kernel, const wclk_bank_site *site) {
    for (size_t i = 0; i < catalog->sections.count && site->use == WCLK_SITE_MARKER; i++) {
        const wclk_section *section = &catalog->sections.items[i];
        if (section->kernel == kernel && section->line == site->line && strcmp(section->name, site->name) == 0 &&
            strcmp(wclk_base_name(section->file), wclk_base_name(site->file)) == 0)
            return section;
    }
    return NULL;
}

static wclk_status write_heading(FILE *out, const wclk_marked_module *module, const wclk_catalog *catalog,
                                 wanted_function wanted) {
    (void)fprintf(out, "N %s\nZ %x\n", wanted.function->name,
                  (uint32_t)module->codes.control_offset + WCLK_OFFSET_OF_zero);
    for (size_t i = 0; i < module->sites.count; i++) {
        const wclk_bank_site *site = &module->sites.items[i];
        const wclk_section *section = section_of(catalog, wanted.kernel, site);
        if (!section)
            continue;
        char *key = wclk_site_key(section->name, section->file, section->line);
        if (!key)
            return wclk_out_of_memory();
        (void)fprintf(out, "S %x %s\n", site->offset, key);
        free(key);
    }
    return WCLK_OK;
}

static wclk_status add_pieces(wclk_catalog *catalog, uint32_t kernel, char *listing, size_t bytes) {
    size_t all_bytes = bytes;
    for (size_t i = 0; i < catalog->listings.count; i++)
        all_bytes += strlen(catalog->listings.items[i].text);
    if (all_bytes > MOST_LISTING_BYTES)
        return wclk_fail(WCLK_ERR_LIMIT, "a process's listings take at most %d MiB. Choose kernels with --kernel",
                         MOST_LISTING_BYTES >> 20);
    const size_t earlier = catalog->listings.count;
    wclk_listing_piece piece = {.kernel = kernel, .hash = hash_of(listing, bytes)};
    wclk_status status = WCLK_OK;
    for (size_t at = 0; at < bytes && status == WCLK_OK; at += WCLK_MAX_STRING_BYTES, piece.number++) {
        char *text = strndup(listing + at, WCLK_MAX_STRING_BYTES);
        uint32_t id = 0;
        piece.text = text;
        status = text ? wclk_catalog_add_listing_piece(catalog, &piece, &id) : wclk_out_of_memory();
        free(text);
    }
    catalog->listings.count = status == WCLK_OK ? catalog->listings.count : earlier;
    return status;
}

static wclk_status add_listing(const wclk_marked_module *module, wanted_function wanted, const char *printed,
                               wclk_catalog *catalog) {
    char *listing = NULL;
    size_t bytes = 0;
    FILE *out = open_memstream(&listing, &bytes);
    if (!out)
        return wclk_out_of_memory();
    wclk_status status = write_heading(out, module, catalog, wanted);
    if (status == WCLK_OK)
        status = wclk_write_instructions(out, printed, wanted.function->name);
    if (fclose(out) != 0)
        status = wclk_out_of_memory();
    if (status == WCLK_OK)
        status = add_pieces(catalog, wanted.kernel, listing, bytes);
    free(listing);
    return status;
}

static wclk_status start_job(wclk_disassembler *disassembler, const char *path, const wclk_catalog *catalog, job *it) {
    *it = (job){.run = WCLK_UNKNOWN_32};
    WCLK_TRY(wclk_cubin_load(&it->cubin, path));
    /* Under -G each marker is a call. */
    if (wclk_cubin_section(it->cubin, ".debug_info").start)
        return WCLK_OK;
    WCLK_TRY(wclk_marked_module_read(&it->module, it->cubin));
    for (size_t i = 0; i < it->module.sites.count; i++)
        WCLK_TRY(want_kernel(&it->module, &it->module.sites.items[i], catalog, &it->wanted));
    return it->wanted.count > 0 ? start_run(disassembler, path, it) : WCLK_OK;
}

static wclk_status finish_job(wclk_disassembler *disassembler, job *it, wclk_catalog *catalog) {
    wclk_nvdisasm_run *run = it->run == WCLK_UNKNOWN_32 ? NULL : &disassembler->runs.items[it->run];
    wclk_status status = run && run->child ? wclk_nvdisasm_wait(run) : WCLK_OK;
    for (size_t i = 0; run && run->printed && i < it->wanted.count && status == WCLK_OK; i++)
        status = add_listing(&it->module, it->wanted.items[i], run->printed, catalog);
    free(it->wanted.items);
    wclk_marked_module_free(&it->module);
    wclk_cubin_close(it->cubin);
    return status;
}

wclk_status wclk_add_listings(wclk_disassembler *disassembler, const char *const *paths, size_t count,
                              wclk_catalog *catalog) {
    job jobs[MOST_AT_ONCE];
    wclk_status failure = WCLK_OK;
    for (size_t started = 0, finished = 0; finished < count;) {
        wclk_status status = WCLK_OK;
        if (started < count && started - finished < MOST_AT_ONCE) {
            status = start_job(disassembler, paths[started], catalog, &jobs[started % MOST_AT_ONCE]);
            started++;
        } else {
            status = finish_job(disassembler, &jobs[finished++ % MOST_AT_ONCE], catalog);
        }
        failure = status != WCLK_OK ? status : failure;
    }
    return failure;
}

void wclk_disassembler_free(wclk_disassembler *disassembler) {
    for (size_t i = 0; i < disassembler->runs.count; i++)
        free(disassembler->runs.items[i].printed);
    free(disassembler->runs.items);
    wclk_map_free(&disassembler->run_by_question);
}
