#include "rewrite/image.h"

#include "core/order.h"
#include "rewrite/bytes.h"
#include "rewrite/embedded.h"
#include "rewrite/fatbin.h"
#include "rewrite/placeholders.h"

#include <elf.h>
#include <stdlib.h>

static uint32_t magic_of(wclk_cubin_bytes image) {
    return (uint32_t)wclk_bytes_number_at(image, 0, 4);
}

static bool is_cubin(wclk_cubin_bytes image) {
    return image.count >= SELFMAG && memcmp(image.start, ELFMAG, SELFMAG) == 0;
}

static size_t cubin_bytes(const unsigned char *start) {
    Elf64_Ehdr header;
    if (start[EI_CLASS] != ELFCLASS64)
        return EI_NIDENT;
    memcpy(&header, start, sizeof header);
    size_t bytes = wclk_max(header.e_shoff + (size_t)header.e_shnum * header.e_shentsize,
                            header.e_phoff + (size_t)header.e_phnum * header.e_phentsize);
    for (size_t i = 0; i < header.e_shnum; i++) {
        Elf64_Shdr section;
        memcpy(&section, start + header.e_shoff + i * header.e_shentsize, sizeof section);
        if (section.sh_type == SHT_PROGBITS || section.sh_type == SHT_SYMTAB || section.sh_type == SHT_STRTAB)
            bytes = wclk_max(bytes, section.sh_offset + section.sh_size);
    }
    return bytes;
}

/* No magic number holds a 0, so this never reads past the end of a short text. */
static wclk_cubin_bytes beginning_at(const void *address) {
    return (wclk_cubin_bytes){address, strnlen(address, 4)};
}

wclk_cubin_bytes wclk_image_at(const void *address) {
    if (magic_of(beginning_at(address)) == WCLK_WRAPPER_MAGIC)
        memcpy((void *)&address, (const char *)address + 8, sizeof address);
    if (magic_of(beginning_at(address)) == WCLK_FATBIN_MAGIC)
        return (wclk_cubin_bytes){address, wclk_fatbin_bytes((wclk_cubin_bytes){address, WCLK_FATBIN_HEADER_BYTES})};
    return (wclk_cubin_bytes){address, is_cubin(beginning_at(address)) ? cubin_bytes(address) : strlen(address)};
}

bool wclk_image_has_placeholders(wclk_cubin_bytes image) {
    return image.start &&
           memmem(image.start, image.count, WCLK_PLACEHOLDER_PREFIX, strlen(WCLK_PLACEHOLDER_PREFIX)) != NULL;
}

static bool can_run(const wclk_fatbin_entry *entry, uint32_t gpu) {
    const bool is_of_family = entry->architecture / 10 == gpu / 10;
    if (entry->variant == 'a')
        return entry->architecture == gpu;
    return entry->architecture <= gpu && (is_of_family || (entry->kind == WCLK_FATBIN_PTX && !entry->variant));
}

static unsigned preference(const wclk_fatbin_entry *entry) {
    return (unsigned)(entry->kind == WCLK_FATBIN_CUBIN) << 16 | entry->architecture % 1024 << 2 |
           (entry->variant == 'a' ? 2 : entry->variant == 'f');
}

/* The driver's choice: machine code before PTX, and the most specific of either. */
static const wclk_fatbin_entry *running_entry(const wclk_fatbin_entries *entries, uint32_t gpu) {
    const wclk_fatbin_entry *best = NULL;
    for (size_t i = 0; i < entries->count; i++) {
        const wclk_fatbin_entry *entry = &entries->items[i];
        if ((entry->kind == WCLK_FATBIN_PTX || entry->kind == WCLK_FATBIN_CUBIN) && can_run(entry, gpu) &&
            (!best || preference(entry) > preference(best)))
            best = entry;
    }
    return best;
}

static wclk_status read_entry(wclk_ptx *ptx, const wclk_fatbin_entry *entry) {
    unsigned char *contents = NULL;
    size_t bytes = 0;
    wclk_status status = wclk_fatbin_unpack(entry, &contents, &bytes);
    if (status == WCLK_OK && entry->kind == WCLK_FATBIN_PTX)
        status = wclk_ptx_read(ptx, (const char *)contents, bytes);
    else if (status == WCLK_OK)
        status = wclk_embedded_ptx_read(ptx, (wclk_cubin_bytes){contents, bytes});
    ptx->forbids_fusing |= wclk_options_forbid_fusing(entry->options);
    free(contents);
    return status;
}

/* An entry of PTX has every source line, where a cubin's has lost some. */
static wclk_status read_fatbin(wclk_ptx *ptx, wclk_cubin_bytes fatbin, wclk_image_target target) {
    wclk_fatbin_entries entries = {0};
    wclk_status status = wclk_fatbin_list(fatbin, &entries);
    const wclk_fatbin_entry *running = status == WCLK_OK ? running_entry(&entries, target.gpu) : NULL;
    const wclk_fatbin_entry *chosen = running;
    for (size_t i = 0; running && i < entries.count; i++) {
        const wclk_fatbin_entry *entry = &entries.items[i];
        if (entry->kind == WCLK_FATBIN_PTX && entry->architecture == target.architecture &&
            entry->variant == running->variant)
            chosen = entry;
    }
    if (status == WCLK_OK)
        status = chosen ? read_entry(ptx, chosen) : WCLK_DONE;
    free(entries.items);
    return status;
}

wclk_status wclk_image_read(wclk_ptx *ptx, wclk_cubin_bytes image, wclk_image_target target) {
    *ptx = (wclk_ptx){0};
    const wclk_status status = magic_of(image) == WCLK_FATBIN_MAGIC ? read_fatbin(ptx, image, target)
                               : is_cubin(image)                    ? wclk_embedded_ptx_read(ptx, image)
                                                 : wclk_ptx_read(ptx, (const char *)image.start, image.count);
    if (status == WCLK_DONE || (status == WCLK_OK && ptx->architecture != target.architecture))
        return wclk_fail(WCLK_ERR_EMPTY, "its module holds no PTX of the code that runs, which -lineinfo would add");
    return status;
}
