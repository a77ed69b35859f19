#include "views/explain/module.h"

#include "views/explain/nvdisasm.h"

#include <elf.h>
#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>
#include <warpclock/detail/ring.h>

wclk_status wclk_cubin_load(wclk_cubin **cubin, const char *path) {
    const int file = open(path, O_RDONLY | O_CLOEXEC);
    size_t bytes = 0;
    char *contents = file >= 0 ? wclk_read_whole(file, &bytes) : NULL;
    const wclk_status status = contents ? wclk_cubin_open(cubin, (wclk_cubin_bytes){(unsigned char *)contents, bytes})
                                        : wclk_fail(WCLK_ERR_IO, "cannot read %s: %s", path, strerror(errno));
    if (file >= 0)
        (void)close(file);
    free(contents);
    return status;
}

static bool read_symbol(const wclk_cubin_bytes table, uint64_t index, Elf64_Sym *symbol) {
    if (index >= table.count / sizeof *symbol)
        return false;
    memcpy(symbol, table.start + index * sizeof *symbol, sizeof *symbol);
    return true;
}

/* NULL unless a string of just that size lies at *at, which moves past it. */
static const char *take_string(wclk_cubin_bytes data, uint64_t *at, uint32_t bytes) {
    *at += bytes;
    return bytes > 0 && *at <= data.count && !data.start[*at - 1] ? (const char *)data.start + *at - bytes : NULL;
}

static wclk_status add_site(wclk_marked_module *module, uint64_t offset, wclk_cubin_bytes data, uint64_t at) {
    wclk_site_head head;
    if (at > data.count || data.count - at < sizeof head)
        return WCLK_OK;
    memcpy(&head, data.start + at, sizeof head);
    at += sizeof head;
    wclk_bank_site site = {
        .offset = (offset - module->codes.control_offset) & 0xffff, .use = head.use, .line = head.line};
    site.name = take_string(data, &at, head.name_bytes);
    site.file = take_string(data, &at, head.file_bytes);
    site.label = take_string(data, &at, head.label_bytes);
    return head.magic == WCLK_SITE_MAGIC && site.name && site.file && site.label ? WCLK_PUSH(module->sites, site)
                                                                                 : WCLK_OK;
}

/* A site is a pointer to its description, so the bank has a relocation for each. */
static wclk_status read_sites(wclk_marked_module *module, const wclk_cubin *cubin, const char *section,
                              size_t entry_bytes) {
    const wclk_cubin_bytes symbols = wclk_cubin_section(cubin, ".symtab");
    const wclk_cubin_bytes table = wclk_cubin_section(cubin, section);
    for (size_t at = 0; at + entry_bytes <= table.count; at += entry_bytes) {
        Elf64_Rela entry = {0};
        Elf64_Sym symbol;
        memcpy(&entry, table.start + at, entry_bytes);
        if (read_symbol(symbols, ELF64_R_SYM(entry.r_info), &symbol))
            WCLK_TRY(add_site(module, entry.r_offset, wclk_cubin_section_at(cubin, symbol.st_shndx),
                              symbol.st_value + (uint64_t)entry.r_addend));
    }
    return WCLK_OK;
}

wclk_status wclk_marked_module_read(wclk_marked_module *module, const wclk_cubin *cubin) {
    *module = (wclk_marked_module){0};
    WCLK_TRY(wclk_kernel_codes_read(&module->codes, cubin));
    WCLK_TRY(read_sites(module, cubin, ".rel.nv.constant3", sizeof(Elf64_Rel)));
    return read_sites(module, cubin, ".rela.nv.constant3", sizeof(Elf64_Rela));
}

void wclk_marked_module_free(wclk_marked_module *module) {
    free(module->sites.items);
    wclk_kernel_codes_free(&module->codes);
}

uint32_t wclk_function_index(const wclk_cubin *cubin, const wclk_cubin_symbol *kernel) {
    const wclk_cubin_bytes symbols = wclk_cubin_section(cubin, ".symtab");
    Elf64_Sym symbol;
    for (uint32_t i = 0; read_symbol(symbols, i, &symbol); i++)
        if (ELF64_ST_TYPE(symbol.st_info) == STT_FUNC && symbol.st_shndx == kernel->section &&
            symbol.st_value == kernel->offset)
            return i;
    return 0;
}
