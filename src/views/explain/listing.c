#include "views/explain/listing.h"

#include "core/limits.h"
#include "views/explain/module.h"
#include "views/explain/nvdisasm.h"
#include "views/explain/sass.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>
#include <warpclock/detail/ring.h>

/* Those of one process are written as one block. */
enum { MOST_LISTING_BYTES = WCLK_MAX_BLOCK_BYTES - (1 << 20) };

typedef struct wanted_function {
    const wclk_cubin_symbol *function;
    uint32_t kernel;
} wanted_function;

typedef WCLK_ARRAY(wanted_function) wanted_functions;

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

static wclk_status disassemble(wclk_disassembler *disassembler, const char *path, const wclk_cubin *cubin,
                               const wanted_functions *wanted, const char **printed) {
    WCLK_TRY(WCLK_RESERVE(disassembler->answers, disassembler->answers.count + 1));
    char *symbols = calloc(wanted->count + 1, sizeof "4294967295,");
    if (!symbols)
        return wclk_out_of_memory();
    size_t bytes = 0;
    for (size_t i = 0; i < wanted->count; i++)
        bytes += (size_t)snprintf(symbols + bytes, sizeof "4294967295,", "%s%u", i ? "," : "",
                                  wclk_function_index(cubin, wanted->items[i].function));
    const uint64_t question[] = {hash_of(cubin->file.start, cubin->file.count), hash_of(symbols, bytes)};
    uint32_t answer = (uint32_t)disassembler->answers.count;
    wclk_status status = WCLK_OK;
    if (!wclk_map_get(&disassembler->answer_by_question, question, sizeof question, &answer)) {
        disassembler->answers.items[disassembler->answers.count++] = NULL;
        status = wclk_nvdisasm(path, symbols, &disassembler->answers.items[answer]);
        if (status == WCLK_OK)
            status = wclk_map_put(&disassembler->answer_by_question, question, sizeof question, answer);
    }
    *printed = disassembler->answers.items[answer];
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

static wclk_status add_module(wclk_disassembler *disassembler, const char *path, const wclk_cubin *cubin,
                              wclk_catalog *catalog) {
    wclk_marked_module module;
    wanted_functions wanted = {0};
    const char *printed = NULL;
    wclk_status status = wclk_marked_module_read(&module, cubin);
    for (size_t i = 0; i < module.sites.count && status == WCLK_OK; i++)
        status = want_kernel(&module, &module.sites.items[i], catalog, &wanted);
    if (status == WCLK_OK && wanted.count > 0)
        status = disassemble(disassembler, path, cubin, &wanted, &printed);
    for (size_t i = 0; i < wanted.count && status == WCLK_OK; i++)
        status = add_listing(&module, wanted.items[i], printed, catalog);
    free(wanted.items);
    wclk_marked_module_free(&module);
    return status;
}

wclk_status wclk_add_listings(wclk_disassembler *disassembler, const char *path, wclk_catalog *catalog) {
    const int file = open(path, O_RDONLY | O_CLOEXEC);
    size_t bytes = 0;
    char *contents = file >= 0 ? wclk_read_whole(file, &bytes) : NULL;
    wclk_cubin *cubin = NULL;
    wclk_status status = contents ? wclk_cubin_open(&cubin, (wclk_cubin_bytes){(unsigned char *)contents, bytes})
                                  : wclk_fail(WCLK_ERR_IO, "cannot read %s: %s", path, strerror(errno));
    if (file >= 0)
        (void)close(file);
    free(contents);
    /* Under -G each marker is a call. */
    if (status == WCLK_OK && cubin && !wclk_cubin_section(cubin, ".debug_info").start)
        status = add_module(disassembler, path, cubin, catalog);
    wclk_cubin_close(cubin);
    return status;
}

void wclk_disassembler_free(wclk_disassembler *disassembler) {
    for (size_t i = 0; i < disassembler->answers.count; i++)
        free(disassembler->answers.items[i]);
    free(disassembler->answers.items);
    wclk_map_free(&disassembler->answer_by_question);
}
