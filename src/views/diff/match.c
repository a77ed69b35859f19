/* Sections match by their kernel's name and their own, since an edit moves lines and a checkout moves files. */
#include "views/diff/steps.h"

#include <stdlib.h>
#include <string.h>

typedef struct candidate {
    const char *kernel;
    const wclk_section *section;
    const wclk_section_summary *summary;
    int side;
} candidate;

typedef WCLK_ARRAY(candidate) candidates;

static int compare_names(const candidate *a, const candidate *b) {
    int order = strcmp(a->kernel, b->kernel);
    return order ? order : strcmp(a->section->name, b->section->name);
}

static int compare_places(const candidate *a, const candidate *b) {
    int order = strcmp(basename(a->section->file), basename(b->section->file));
    return order ? order : (a->section->line > b->section->line) - (a->section->line < b->section->line);
}

static int by_name_side_and_place(const void *left, const void *right) {
    const candidate *a = left;
    const candidate *b = right;
    int order = compare_names(a, b);
    order = order ? order : a->side - b->side;
    order = order ? order : compare_places(a, b);
    return order ? order : strcmp(a->section->file, b->section->file);
}

/* Either may be NULL. */
static wclk_status add_row(wclk_diff *diff, const candidate *before, const candidate *after) {
    const candidate *pair[] = {before, after};
    wclk_diff_row row = {.in_cycles = true};
    bool has_times = true;
    for (int side = 0; side < WCLK_SIDES; side++) {
        if (!pair[side])
            continue;
        row.kernel = pair[side]->kernel;
        row.name = pair[side]->section->name;
        row.sides[side].section = pair[side]->section;
        row.in_cycles &= pair[side]->summary->cycles.count == pair[side]->summary->count;
        has_times &= pair[side]->summary->ps.count == pair[side]->summary->count;
    }
    if (!row.in_cycles && !has_times)
        return wclk_fail(WCLK_ERR_ARGUMENT,
                         "some spans of '%.200s' have only cycles and others only a time, so they cannot be compared. "
                         "Give both inputs the same unit.",
                         row.name);
    return WCLK_PUSH(diff->rows, row);
}

/* Places that share a name pair off in order. If one side has more, only equal lines are sure to be the same place. */
static wclk_status match_namesakes(wclk_diff *diff, const candidate *first, const candidate *end) {
    const candidate *middle = first;
    while (middle < end && middle->side == WCLK_BEFORE)
        middle++;
    bool in_order = middle - first == end - middle;
    for (const candidate *before = first, *after = middle; before < middle || after < end;) {
        int order = before == middle ? 1 : after == end ? -1 : in_order ? 0 : compare_places(before, after);
        WCLK_TRY(add_row(diff, order <= 0 ? before : NULL, order >= 0 ? after : NULL));
        before += order <= 0;
        after += order >= 0;
    }
    return WCLK_OK;
}

static wclk_status match_all(wclk_diff *diff, candidates *all) {
    for (int side = 0; side < WCLK_SIDES; side++) {
        const wclk_recording *recording = diff->recordings[side];
        const wclk_catalog *catalog = &recording->catalog;
        for (uint32_t i = 0; i < catalog->sections.count; i++) {
            const wclk_section *section = &catalog->sections.items[i];
            const wclk_section_summary *summary = &recording->sections.items[i];
            const char *kernel = catalog->kernels.items[section->kernel].name;
            if ((section->kind == WCLK_SECTION_SPAN || wclk_section_is_timer(section)) && summary->count &&
                wclk_filter_passes_section(diff->filter, catalog, i))
                WCLK_TRY(WCLK_PUSH(*all, (candidate){kernel, section, summary, side}));
        }
    }
    if (all->count)
        qsort(all->items, all->count, sizeof(candidate), by_name_side_and_place);
    for (size_t first = 0, end = 0; first < all->count; first = end) {
        while (end < all->count && compare_names(&all->items[first], &all->items[end]) == 0)
            end++;
        WCLK_TRY(match_namesakes(diff, all->items + first, all->items + end));
    }
    return WCLK_OK;
}

wclk_status wclk_diff_match(wclk_diff *diff) {
    candidates all = {0};
    wclk_status status = match_all(diff, &all);
    free(all.items);
    return status;
}
