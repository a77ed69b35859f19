#include "rewrite/filling.h"

#include "rewrite/ranges.h"

#include <stdlib.h>

typedef struct filler {
    const wclk_placeholders *placeholders;
    wclk_source_marker *markers;
    wclk_regions *regions;
    FILE *notes;
    bool *is_paired;     /* for each marker: it is a begin that leads to an end, or that end */
    uint32_t *seen_from; /* for each node, the latest begin that led to it */
    wclk_node_list waiting;
} filler;

static void note(const filler *f, const wclk_source_marker *marker, const char *fate) {
    static const char *const nouns[] = {
        [WCLK_BEGINS] = "section", [WCLK_ENDS] = "end of", [WCLK_MARKS] = "mark", [WCLK_NAMES_ROLE] = "role"};
    (void)fprintf(f->notes, "the %s '%s' at %s:%u %s%c", nouns[marker->kind], marker->name, marker->file, marker->line,
                  fate, '\0');
}

/* Follows control from a begin to the next of the markers that go with it. */
static wclk_status pair_from(filler *f, const wclk_placeholder *begin) {
    const wclk_graph *graph = f->regions->graph;
    f->waiting.count = 0;
    WCLK_TRY(WCLK_PUSH(f->waiting, begin->node));
    while (f->waiting.count > 0) {
        const uint32_t from = f->waiting.items[--f->waiting.count];
        for (uint32_t i = 0; i < graph->nodes.items[from].out_count; i++) {
            const uint32_t to = wclk_graph_out(graph, from, i)->to;
            if (f->seen_from[to] == begin->node)
                continue;
            f->seen_from[to] = begin->node;
            const wclk_placeholder *met = wclk_placeholder_at(f->placeholders, to);
            if (!met || f->markers[met->marker].span != f->markers[begin->marker].span)
                WCLK_TRY(WCLK_PUSH(f->waiting, to));
            else if (f->markers[met->marker].kind == WCLK_ENDS)
                f->is_paired[met->marker] = f->is_paired[begin->marker] = true;
        }
    }
    return WCLK_OK;
}

/* Of its scope, or of the first end below it. 0 if there is none. */
static uint32_t last_line_of(const filler *f, const wclk_source_marker *begin) {
    uint32_t last = begin->last_line;
    for (const wclk_source_marker *end = f->markers; end < f->markers + f->placeholders->markers.count; end++)
        if (!begin->last_line && end->kind == WCLK_ENDS && end->span == begin->span && end->line >= begin->line &&
            strcmp(end->file, begin->file) == 0 && (last == 0 || end->line < last))
            last = end->line;
    return last;
}

static wclk_status fall_back(const filler *f, const wclk_source_marker *begin) {
    wclk_line_range range = {.first = begin->line, .last = last_line_of(f, begin)};
    const size_t earlier = f->regions->all.count;
    bool is_unsure = false;
    (void)snprintf(range.name, sizeof range.name, "%s", begin->name);
    (void)snprintf(range.file, sizeof range.file, "%s", begin->file);
    WCLK_TRY(wclk_range_find(f->regions, &range, &is_unsure));
    if (f->regions->all.count == earlier)
        note(f, begin, "is left out: the compiler could not keep its markers, and no work is known to be its lines'");
    else if (is_unsure)
        note(f, begin,
             "is timed by its source lines, with no value, since the compiler could not keep its markers. It may lack "
             "the work of a helper, such as tl.sum, at its edge");
    else
        note(f, begin, "is timed by its source lines, with no value, since the compiler could not keep its markers");
    return WCLK_OK;
}

/* Begins and ends stand or fall together. */
static bool is_in_place(const filler *f, const wclk_source_marker *marker) {
    for (size_t i = 0; i < f->placeholders->markers.count; i++)
        if (f->markers[i].span == marker->span && f->markers[i].is_displaced)
            return false;
    return true;
}

/* A displaced marker may also have placeholders that are left. */
static bool is_repeated(const filler *f, const wclk_source_marker *marker) {
    for (const wclk_source_marker *other = f->markers; other < marker; other++)
        if (other->kind == marker->kind && other->span == marker->span && other->line == marker->line)
            return true;
    return false;
}

static wclk_status fill(const filler *f, wclk_source_marker *marker) {
    wclk_auto_section section = {.file = marker->file, .line = marker->line};
    marker->is_filled = true;
    marker->section = (uint32_t)f->regions->sections.count;
    (void)snprintf(section.name, sizeof section.name, "%s", marker->name);
    return marker->kind == WCLK_ENDS ? WCLK_OK : WCLK_PUSH(f->regions->sections, section);
}

static wclk_status settle(const filler *f, wclk_source_marker *marker) {
    const bool ends_scope = marker->kind == WCLK_ENDS && marker->last_line;
    if (!is_in_place(f, marker)) {
        if (marker->kind > WCLK_ENDS)
            note(f, marker, "is left out: the compiler could not keep it");
        return marker->kind == WCLK_BEGINS && !is_repeated(f, marker) ? fall_back(f, marker) : WCLK_OK;
    }
    if (marker->is_in_function && !ends_scope)
        note(f, marker, "is left out where its function was not inlined");
    if (marker->kind > WCLK_ENDS || f->is_paired[marker - f->markers])
        return fill(f, marker);
    if (!marker->is_in_function && !ends_scope)
        note(f, marker,
             marker->kind == WCLK_BEGINS ? "is left out: no end comes before the kernel's, or before it begins again"
                                         : "is left out: no begin comes before it");
    return WCLK_OK;
}

static wclk_status fill_all(filler *f) {
    const wclk_placeholders *placeholders = f->placeholders;
    for (size_t i = 0; i < placeholders->all.count; i++)
        if (f->markers[placeholders->all.items[i].marker].kind == WCLK_BEGINS)
            WCLK_TRY(pair_from(f, &placeholders->all.items[i]));
    for (size_t i = 0; i < placeholders->markers.count; i++)
        WCLK_TRY(settle(f, &f->markers[i]));
    return WCLK_OK;
}

wclk_status wclk_placeholders_fill(wclk_regions *regions, FILE *notes) {
    const wclk_placeholders *placeholders = &regions->placeholders;
    bool *is_paired = calloc(placeholders->markers.count + 1, sizeof *is_paired);
    uint32_t *seen_from = calloc(regions->graph->nodes.count, sizeof *seen_from);
    filler f = {placeholders, placeholders->markers.items, regions, notes, is_paired, seen_from, {0}};
    const wclk_status status = is_paired && seen_from ? fill_all(&f) : wclk_out_of_memory();
    free(is_paired);
    free(seen_from);
    free(f.waiting.items);
    return status;
}
