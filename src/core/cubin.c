#include "core/cubin.h"

#include <elf.h>
#include <stdlib.h>
#include <string.h>

enum { STO_CUDA_ENTRY = 0x10 };

static wclk_cubin_bytes part_of(wclk_cubin_bytes whole, uint64_t offset, uint64_t count) {
    return whole.start && offset <= whole.count && count <= whole.count - offset
               ? (wclk_cubin_bytes){whole.start + offset, count}
               : (wclk_cubin_bytes){0};
}

/* Entry `index` of a table, or zeros past its end. */
static bool read_entry(wclk_cubin_bytes table, uint64_t index, void *entry, size_t entry_bytes) {
    const wclk_cubin_bytes part = part_of(table, index * entry_bytes, entry_bytes);
    memset(entry, 0, entry_bytes);
    if (part.start)
        memcpy(entry, part.start, entry_bytes);
    return part.start != NULL;
}

static const char *string_at(wclk_cubin_bytes table, uint32_t offset) {
    return offset < table.count && memchr(table.start + offset, 0, table.count - offset)
               ? (const char *)table.start + offset
               : "";
}

static Elf64_Ehdr header_of(wclk_cubin_bytes file) {
    Elf64_Ehdr header;
    (void)read_entry(file, 0, &header, sizeof header);
    return header;
}

static bool read_section(const wclk_cubin *cubin, uint32_t index, Elf64_Shdr *section) {
    const Elf64_Ehdr header = header_of(cubin->file);
    return read_entry(part_of(cubin->file, header.e_shoff, header.e_shnum * sizeof *section), index, section,
                      sizeof *section);
}

wclk_cubin_bytes wclk_cubin_section_at(const wclk_cubin *cubin, uint32_t index) {
    Elf64_Shdr section;
    return read_section(cubin, index, &section) && section.sh_type != SHT_NOBITS
               ? part_of(cubin->file, section.sh_offset, section.sh_size)
               : (wclk_cubin_bytes){0};
}

wclk_cubin_bytes wclk_cubin_section(const wclk_cubin *cubin, const char *name) {
    const wclk_cubin_bytes names = wclk_cubin_section_at(cubin, header_of(cubin->file).e_shstrndx);
    Elf64_Shdr section;
    for (uint32_t i = 0; read_section(cubin, i, &section); i++)
        if (strcmp(string_at(names, section.sh_name), name) == 0)
            return wclk_cubin_section_at(cubin, i);
    return (wclk_cubin_bytes){0};
}

wclk_cubin_bytes wclk_cubin_sole_section(const wclk_cubin *cubin, const char *beginning) {
    const wclk_cubin_bytes names = wclk_cubin_section_at(cubin, header_of(cubin->file).e_shstrndx);
    wclk_cubin_bytes found = {0};
    Elf64_Shdr section;
    for (uint32_t i = 0, count = 0; read_section(cubin, i, &section); i++)
        if (strncmp(string_at(names, section.sh_name), beginning, strlen(beginning)) == 0)
            found = count++ == 0 ? wclk_cubin_section_at(cubin, i) : (wclk_cubin_bytes){0};
    return found;
}

static wclk_status read_symbols(wclk_cubin *cubin, wclk_cubin_bytes table, wclk_cubin_bytes names) {
    Elf64_Sym entry;
    for (uint64_t i = 0; read_entry(table, i, &entry, sizeof entry); i++) {
        const wclk_cubin_symbol symbol = {
            string_at(names, entry.st_name),
            entry.st_shndx,
            entry.st_value,
            part_of(wclk_cubin_section_at(cubin, entry.st_shndx), entry.st_value, entry.st_size),
            ELF64_ST_TYPE(entry.st_info) == STT_FUNC,
            ELF64_ST_TYPE(entry.st_info) == STT_FUNC && (entry.st_other & STO_CUDA_ENTRY),
            ELF64_ST_BIND(entry.st_info) == STB_WEAK};
        if (entry.st_shndx == SHN_UNDEF || ELF64_ST_TYPE(entry.st_info) == STT_SECTION || !*symbol.name)
            continue;
        WCLK_TRY(WCLK_PUSH(cubin->symbols, symbol));
        WCLK_TRY(
            wclk_map_put(&cubin->symbol_by_name, symbol.name, strlen(symbol.name), (uint32_t)cubin->symbols.count - 1));
    }
    return WCLK_OK;
}

static wclk_status read_tables(wclk_cubin *cubin) {
    const Elf64_Ehdr header = header_of(cubin->file);
    Elf64_Shdr section;
    if (memcmp(header.e_ident, ELFMAG, SELFMAG) == 0 && header.e_ident[EI_CLASS] == ELFCLASS64)
        for (uint32_t i = 0; read_section(cubin, i, &section); i++)
            if (section.sh_type == SHT_SYMTAB && wclk_cubin_section_at(cubin, i).start)
                return read_symbols(cubin, wclk_cubin_section_at(cubin, i),
                                    wclk_cubin_section_at(cubin, section.sh_link));
    return wclk_fail(WCLK_ERR_FORMAT, "a module's image is not a cubin with a table of symbols");
}

wclk_status wclk_cubin_open(wclk_cubin **cubin, wclk_cubin_bytes file) {
    wclk_cubin *made = calloc(1, sizeof *made + file.count);
    if (!made)
        return wclk_out_of_memory();
    made->file = (wclk_cubin_bytes){memcpy(made + 1, file.start, file.count), file.count};
    const wclk_status status = read_tables(made);
    if (status == WCLK_OK)
        *cubin = made;
    else
        wclk_cubin_close(made);
    return status;
}

void wclk_cubin_close(wclk_cubin *cubin) {
    if (!cubin)
        return;
    free(cubin->symbols.items);
    wclk_map_free(&cubin->symbol_by_name);
    free(cubin);
}

const wclk_cubin_symbol *wclk_cubin_find(const wclk_cubin *cubin, const char *name) {
    uint32_t index = 0;
    return wclk_map_get(&cubin->symbol_by_name, name, strlen(name), &index) ? &cubin->symbols.items[index] : NULL;
}

wclk_cubin_bytes wclk_cubin_text(const wclk_cubin *cubin, const char *function) {
    const wclk_cubin_symbol *symbol = wclk_cubin_find(cubin, function);
    return symbol ? wclk_cubin_section_at(cubin, symbol->section) : (wclk_cubin_bytes){0};
}

bool wclk_is_kernel_site(const wclk_cubin_symbol *symbol) {
    const size_t bytes = strlen(symbol->name);
    const size_t end_bytes = strlen(WCLK_KERNEL_SYMBOL_END);
    return bytes > end_bytes && strcmp(symbol->name + bytes - end_bytes, WCLK_KERNEL_SYMBOL_END) == 0;
}
