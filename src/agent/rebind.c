/* The driver loads the agent long after the program's symbols could have been interposed. So the entries of each
 * object's global offset table are written over. */
#include "agent/rebind.h"

#include <link.h>
#include <stdbool.h>
#include <stdint.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

typedef struct object {
    const agent_binding *bindings;
    const struct dl_phdr_info *loaded;
    const ElfW(Phdr) * read_only; /* after relocation */
    ElfW(Addr) tags[DT_JMPREL + 1];
} object;

/* glibc has added the load address to these, and other loaders have not. */
static const void *table_of(const object *o, int tag) {
    const ElfW(Addr) address = o->tags[tag];
    return (const void *)(address < o->loaded->dlpi_addr ? o->loaded->dlpi_addr + address : address);
}

static void overwrite(const object *o, ElfW(Addr) offset, void (*function)(void)) {
    const size_t page_bytes = (size_t)getpagesize();
    const uintptr_t entry = o->loaded->dlpi_addr + offset;
    void *page = (void *)(entry / page_bytes * page_bytes);
    const bool is_read_only = o->read_only && offset >= o->read_only->p_vaddr &&
                              offset < (o->read_only->p_vaddr + o->read_only->p_memsz) / page_bytes * page_bytes;
    if (is_read_only && mprotect(page, page_bytes, PROT_READ | PROT_WRITE) != 0)
        return;
    *(void (**)(void))entry = function;
    if (is_read_only)
        (void)mprotect(page, page_bytes, PROT_READ);
}

static void rebind(const object *o, int table_tag, int bytes_tag) {
    const ElfW(Rela) *entries = o->tags[table_tag] ? table_of(o, table_tag) : NULL;
    const ElfW(Sym) *symbols = table_of(o, DT_SYMTAB);
    const char *names = table_of(o, DT_STRTAB);
    for (size_t i = 0; entries && i < o->tags[bytes_tag] / sizeof *entries; i++) {
        const ElfW(Sym) *symbol = &symbols[ELF64_R_SYM(entries[i].r_info)];
        if (symbol == symbols || symbol->st_shndx != SHN_UNDEF)
            continue;
        for (const agent_binding *binding = o->bindings; binding->name; binding++)
            if (strcmp(names + symbol->st_name, binding->name) == 0)
                overwrite(o, entries[i].r_offset, binding->function);
    }
}

static int rebind_object(struct dl_phdr_info *loaded, size_t size, void *bindings) {
    object o = {.bindings = bindings, .loaded = loaded};
    (void)size;
    for (const ElfW(Phdr) *segment = loaded->dlpi_phdr; segment < loaded->dlpi_phdr + loaded->dlpi_phnum; segment++) {
        o.read_only = segment->p_type == PT_GNU_RELRO ? segment : o.read_only;
        for (const ElfW(Dyn) *entry = (const ElfW(Dyn) *)(loaded->dlpi_addr + segment->p_vaddr);
             segment->p_type == PT_DYNAMIC && entry->d_tag != DT_NULL; entry++)
            if (entry->d_tag > 0 && entry->d_tag <= DT_JMPREL)
                o.tags[entry->d_tag] = entry->d_un.d_ptr;
    }
    rebind(&o, DT_JMPREL, DT_PLTRELSZ);
    rebind(&o, DT_RELA, DT_RELASZ);
    return 0;
}

void agent_rebind(const agent_binding *bindings) {
    (void)dl_iterate_phdr(rebind_object, (void *)bindings);
}
