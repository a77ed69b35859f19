#include "views/explain/module.h"

#include "ring/kernel_name.h"

#include <elf.h>
#include <stdlib.h>
#include <string.h>
#include <warpclock/detail/ring.h>

enum { INSTRUCTION_BYTES = 16, BANK = 3 };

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
    wclk_bank_site site = {.offset = (uint32_t)offset, .use = head.use, .line = head.line};
    site.name = take_string(data, &at, head.name_bytes);
    site.file = take_string(data, &at, head.file_bytes);
    site.label = take_string(data, &at, head.label_bytes);
    return head.magic == WCLK_SITE_MAGIC && site.name && site.file && site.label ? WCLK_PUSH(module->sites, site)
                                                                                 : WCLK_OK;
}

/* A site is a pointer to its description, so the bank has a relocation for each. */
static wclk_status read_sites(wclk_marked_module *module, const wclk_cubin *cubin, const char *section, size_t entry_bytes) {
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

static wclk_status read_functions(wclk_marked_module *module, const wclk_cubin *cubin) {
    const wclk_cubin_bytes symbols = wclk_cubin_section(cubin, ".symtab");
    const wclk_cubin_bytes names = wclk_cubin_section(cubin, ".strtab");
    Elf64_Sym symbol;
    for (uint32_t i = 0; read_symbol(symbols, i, &symbol); i++) {
        if (ELF64_ST_TYPE(symbol.st_info) != STT_FUNC || symbol.st_value != 0 || symbol.st_name >= names.count ||
            !memchr(names.start + symbol.st_name, 0, names.count - symbol.st_name))
            continue;
        WCLK_TRY(WCLK_PUSH(module->functions, (wclk_cubin_function){(const char *)names.start + symbol.st_name, i,
                                                                     wclk_cubin_section_at(cubin, symbol.st_shndx)}));
    }
    return WCLK_OK;
}

static int by_offset(const void *left, const void *right) {
    const wclk_bank_site *a = left;
    const wclk_bank_site *b = right;
    return (a->offset > b->offset) - (a->offset < b->offset);
}

wclk_status wclk_marked_module_read(wclk_marked_module *module, const wclk_cubin *cubin) {
    const wclk_cubin_symbol *control = wclk_cubin_find(cubin, "wclk_control");
    *module = (wclk_marked_module){.control_offset = control ? (uint32_t)control->offset : 0};
    WCLK_TRY(read_sites(module, cubin, ".rel.nv.constant3", sizeof(Elf64_Rel)));
    WCLK_TRY(read_sites(module, cubin, ".rela.nv.constant3", sizeof(Elf64_Rela)));
    if (module->sites.count)
        qsort(module->sites.items, module->sites.count, sizeof *module->sites.items, by_offset);
    return read_functions(module, cubin);
}

void wclk_marked_module_free(wclk_marked_module *module) {
    free(module->sites.items);
    free(module->functions.items);
}

/* It does if it reads the site's word. This looks at the bits, so that kernels which never ran need no disassembling. A
 * constant's bank is at bit 54 of an instruction, and its offset at bit 38, or 37 in LDCU. Bits 9 to 11 say that it has one. */
bool wclk_function_enters(const wclk_cubin_function *function, const wclk_bank_site *site) {
    const uint64_t word = site->offset + offsetof(wclk_kernel_site, word);
    for (size_t at = 0; at + INSTRUCTION_BYTES <= function->text.count; at += INSTRUCTION_BYTES) {
        uint64_t bits = 0;
        memcpy(&bits, function->text.start + at, sizeof bits);
        const bool is_uniform_load = (bits & 0xfff) == 0x7ac;
        const bool has_constant = is_uniform_load || (bits >> 9 & 7) == 5 || (bits >> 9 & 7) == 3;
        if (has_constant && (bits >> 54 & 31) == BANK && (bits >> (is_uniform_load ? 37 : 38) & 0xffff) == word)
            return true;
    }
    return false;
}

char *wclk_marked_module_kernel_name(const wclk_marked_module *module, const wclk_bank_site *site) {
    uint32_t namesakes = 0;
    for (const wclk_bank_site *other = module->sites.items; other < site; other++)
        namesakes +=
            other->line == site->line && strcmp(other->name, site->name) == 0 && strcmp(other->file, site->file) == 0;
    return wclk_kernel_name(site->name, namesakes);
}
