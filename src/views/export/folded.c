/* Folded stacks for flame graphs: "kernel;outer;inner cycles", by self time. */
#include "core/map.h"
#include "table/escape.h"
#include "views/export/export.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

/* One line. Stacks are told apart by names alone, as their readers do. */
typedef struct stack {
    const char *name;
    uint32_t parent; /* WCLK_UNKNOWN_32 at a kernel */
    double self_cycles;
} stack;

typedef struct folder {
    const wclk_catalog *catalog;
    bool shows_uncovered;
    uint64_t unplaced; /* spans whose self time is not known */
    WCLK_ARRAY(stack) stacks;
    wclk_map stack_ids;
    WCLK_ARRAY(uint32_t) stack_of_path;
} folder;

/* The catalog keeps one copy of equal names, so an address stands for one. */
static wclk_status descend(folder *fold, const char *name, uint32_t *id) {
    const uintptr_t key[] = {(uintptr_t)name, *id};
    if (wclk_map_get(&fold->stack_ids, key, sizeof key, id))
        return WCLK_OK;
    WCLK_TRY(WCLK_PUSH(fold->stacks, (stack){name, *id, 0}));
    *id = (uint32_t)fold->stacks.count - 1;
    return wclk_map_put(&fold->stack_ids, key, sizeof key, *id);
}

/* Takes the parent's stack, or WCLK_UNKNOWN_32, in *id. A lifetime is its kernel. */
static wclk_status find_stack(folder *fold, uint32_t section, uint32_t *id) {
    const wclk_section *entry = &fold->catalog->sections.items[section];
    if (*id == WCLK_UNKNOWN_32 || entry->kind == WCLK_SECTION_LIFETIME) {
        *id = WCLK_UNKNOWN_32;
        WCLK_TRY(descend(fold, fold->catalog->kernels.items[entry->kernel].name, id));
    }
    return entry->kind == WCLK_SECTION_LIFETIME ? WCLK_OK : descend(fold, entry->name, id);
}

static wclk_status find_stack_of_path(folder *fold, const wclk_nesting *nesting, uint32_t path, uint32_t *id) {
    while (fold->stack_of_path.count <= path) {
        wclk_path next = wclk_nesting_path(nesting, (uint32_t)fold->stack_of_path.count);
        *id = next.parent < fold->stack_of_path.count ? fold->stack_of_path.items[next.parent] : WCLK_UNKNOWN_32;
        WCLK_TRY(find_stack(fold, next.section, id));
        WCLK_TRY(WCLK_PUSH(fold->stack_of_path, *id));
    }
    *id = fold->stack_of_path.items[path];
    return WCLK_OK;
}

static wclk_status add_slice(void *context, const wclk_slice *slice) {
    folder *fold = context;
    for (size_t i = 0; i < slice->batch.span_count; i++) {
        const wclk_timed_span *span = &slice->batch.spans[i];
        const wclk_nested *nested = &slice->nested[i];
        bool is_placed = nested->self_cycles != WCLK_UNKNOWN_64;
        uint32_t kind = fold->catalog->sections.items[span->section].kind;
        if (kind != WCLK_SECTION_SPAN && !(kind == WCLK_SECTION_LIFETIME && fold->shows_uncovered && is_placed))
            continue;
        if (span->cycles == WCLK_UNKNOWN_64)
            return wclk_fail(WCLK_ERR_ARGUMENT, "folded stacks count cycles, and some spans have only a time. Give a "
                                                "CSV the column cycles, or start and end.");
        uint32_t id = WCLK_UNKNOWN_32;
        WCLK_TRY(is_placed ? find_stack_of_path(fold, slice->nesting, nested->path, &id)
                           : find_stack(fold, span->section, &id));
        fold->stacks.items[id].self_cycles += (double)(is_placed ? nested->self_cycles : span->cycles);
        fold->unplaced += !is_placed;
    }
    return WCLK_OK;
}

/* To a reader, a semicolon separates frames, a leading # starts a comment, and the end of "stage 2" is a second count.
 */
static wclk_status write_frame(FILE *out, const char *name) {
    char *text = wclk_escaped(*name ? name : "(unnamed)", WCLK_ESCAPE_CONTROLS);
    if (!text)
        return wclk_out_of_memory();
    char *space = strrchr(text, ' ');
    if (space && !space[1 + strspn(space + 1, "0123456789.")])
        *space = '_';
    for (const char *at = text; *at; at++)
        (void)fprintf(out, *at == ';' || (*at == '#' && at == text) ? "\\x%02x" : "%c", *at);
    free(text);
    return WCLK_OK;
}

/* WCLK_MAX_OPEN_SPANS bounds the recursion. */
static wclk_status write_frames(FILE *out, const folder *fold, const stack *last) {
    if (last->parent != WCLK_UNKNOWN_32) {
        WCLK_TRY(write_frames(out, fold, &fold->stacks.items[last->parent]));
        (void)fputc(';', out);
    }
    return write_frame(out, last->name);
}

static wclk_status run(FILE *out, folder *fold, wclk_selection *selection) {
    WCLK_TRY(wclk_selection_scan(selection, true, &(wclk_visitor){.context = fold, .slice = add_slice}));
    for (size_t i = 0; i < fold->stacks.count; i++) {
        if (fold->stacks.items[i].self_cycles == 0)
            continue;
        WCLK_TRY(write_frames(out, fold, &fold->stacks.items[i]));
        (void)fprintf(out, " %.0f\n", fold->stacks.items[i].self_cycles);
    }
    if (fold->unplaced == 0)
        return WCLK_OK;
    return wclk_catalog_add_diagnostic(&selection->warnings, "no_self_time",
                                       "%" PRIu64
                                       " spans have no start or warp, or are out of order, so they are listed "
                                       "whole under their kernel. If sections nest, that counts their cycles twice.",
                                       fold->unplaced);
}

wclk_status wclk_export_folded(FILE *out, wclk_selection *selection) {
    folder fold = {.catalog = &selection->recording->catalog, .shows_uncovered = !selection->filter->sections.count};
    wclk_status status = run(out, &fold, selection);
    free(fold.stacks.items);
    free(fold.stack_of_path.items);
    wclk_map_free(&fold.stack_ids);
    return status;
}
