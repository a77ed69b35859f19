/* Walks the initialised, writable data of a loaded file, in search of structures that no symbol names. */
#ifndef WCLK_CAPTURE_WRITABLE_DATA_H
#define WCLK_CAPTURE_WRITABLE_DATA_H

#include <link.h>
#include <stddef.h>
#include <stdint.h>

/* Set the first and zero the rest. */
typedef struct wclk_data_walk {
    const struct dl_phdr_info *object;
    size_t next_segment;
    uintptr_t at;
    uintptr_t end;
} wclk_data_walk;

/* The next place that is aligned for a pointer and has `bytes` of its segment left, or NULL. Whoever reads there passes
 * the ends of variables and meets those that other threads write, so it has to turn the sanitizers off. */
static inline void *wclk_data_walk_next(wclk_data_walk *walk, size_t bytes) {
    const uintptr_t step = _Alignof(void *);
    while (walk->at + bytes > walk->end) {
        if (walk->next_segment == walk->object->dlpi_phnum)
            return NULL;
        const ElfW(Phdr) *segment = &walk->object->dlpi_phdr[walk->next_segment++];
        const uintptr_t start = walk->object->dlpi_addr + segment->p_vaddr;
        walk->at = (start + step - 1) / step * step;
        walk->end = segment->p_type == PT_LOAD && (segment->p_flags & PF_W) ? start + segment->p_filesz : 0;
    }
    walk->at += step;
    return (void *)(walk->at - step);
}

#endif
