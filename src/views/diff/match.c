/* Within a pair of kernels, sections match by name, since an edit moves lines and a checkout moves files. */
#include "core/order.h"
#include "views/diff/pair.h"
#include "views/diff/steps.h"

#include <string.h>

/* One side of a row. */
typedef struct entry {
    const wclk_kernel *kernel;
    const wclk_section *section; /* NULL for a kernel's time and tail */
    wclk_subject subject;
    int side;
} entry;

typedef struct matcher {
    wclk_diff *diff;
    WCLK_ARRAY(entry) entries; /* by pairable, name and place */
    wclk_pairing pairing;
} matcher;

typedef struct entry_range {
    const entry *first;
    const entry *end;
} entry_range;

static uint32_t kind_of(const entry *of) {
    return of->section ? of->section->kind : WCLK_SECTION_SPAN;
}

static const char *pairable_name(const entry *of) {
    return of->section && of->section->kind == WCLK_SECTION_KERNEL ? of->section->name : of->kernel->name;
}

static int compare_pairables(const entry *a, const entry *b) {
    WCLK_ORDER_BY(a->side, b->side);
    WCLK_ORDER_BY(kind_of(a), kind_of(b));
    return pairable_name(a) == pairable_name(b) ? 0 : strcmp(pairable_name(a), pairable_name(b));
}

/* A whole kernel's timer has been paired by its name already. */
static int compare_names(const entry *a, const entry *b) {
    WCLK_ORDER_BY(a->subject, b->subject);
    if (!a->section || !b->section || a->section->kind == WCLK_SECTION_KERNEL)
        return 0;
    return strcmp(a->section->name, b->section->name);
}

static const char *file_of(const entry *of) {
    return of->section ? of->section->file : of->kernel->file;
}

static int compare_places(const entry *a, const entry *b) {
    int order = strcmp(basename(file_of(a)), basename(file_of(b)));
    if (order)
        return order;
    WCLK_ORDER_BY(a->section ? a->section->line : a->kernel->line, b->section ? b->section->line : b->kernel->line);
    return 0;
}

static int compare_entries(const void *left, const void *right) {
    int order = compare_pairables(left, right);
    order = order ? order : compare_names(left, right);
    order = order ? order : compare_places(left, right);
    return order ? order : strcmp(file_of(left), file_of(right));
}

/* `ran` is false for each kernel, and is scratch. */
static wclk_status list_entries(matcher *match, int side, bool *ran) {
    const wclk_recording *recording = match->diff->recordings[side];
    const wclk_catalog *catalog = &recording->catalog;
    for (uint32_t i = 0; i < catalog->sections.count; i++) {
        const wclk_section *section = &catalog->sections.items[i];
        if (recording->sections.items[i].count == 0)
            continue;
        ran[section->kernel] |= !wclk_section_is_timer(section) && !wclk_section_is_hidden(section);
        if ((section->kind == WCLK_SECTION_SPAN || wclk_section_is_timer(section)) &&
            wclk_filter_passes_section(match->diff->filter, catalog, i))
            WCLK_TRY(WCLK_PUSH(match->entries,
                               (entry){&catalog->kernels.items[section->kernel], section, WCLK_OF_SECTION, side}));
    }
    for (size_t i = 0; i < catalog->kernels.count; i++) {
        const wclk_kernel *kernel = &catalog->kernels.items[i];
        if ((ran[i] || recording->kernels.items[i].calls) && wclk_filter_passes_kernel(match->diff->filter, kernel)) {
            WCLK_TRY(WCLK_PUSH(match->entries, (entry){kernel, NULL, WCLK_OF_TIME, side}));
            WCLK_TRY(WCLK_PUSH(match->entries, (entry){kernel, NULL, WCLK_OF_TAIL, side}));
        }
    }
    return WCLK_OK;
}

static wclk_status list_pairables(matcher *match) {
    for (int side = 0; side < WCLK_SIDES; side++) {
        bool *ran = calloc(match->diff->recordings[side]->kernels.count + 1, sizeof *ran);
        wclk_status status = ran ? list_entries(match, side, ran) : wclk_out_of_memory();
        free(ran);
        WCLK_TRY(status);
    }
    WCLK_SORT(match->entries, compare_entries);
    for (size_t first = 0, end = 0; first < match->entries.count; first = end) {
        const entry *head = &match->entries.items[first];
        while (end < match->entries.count && compare_pairables(head, &match->entries.items[end]) == 0)
            end++;
        WCLK_TRY(WCLK_PUSH(match->pairing.kernels, (wclk_pairable){pairable_name(head), head->kernel, kind_of(head),
                                                                   head->side, .first = first, .end = end}));
    }
    return WCLK_OK;
}

/* `row` has its kernels' names. Either entry may be NULL. */
static wclk_status add_row(wclk_diff *diff, wclk_diff_row row, const entry *before, const entry *after) {
    const entry *pair[] = {before, after};
    bool has_times = true;
    row.in_cycles = true;
    for (int side = 0; side < WCLK_SIDES; side++) {
        const entry *of = pair[side];
        if (!of)
            continue;
        row.subject = of->subject;
        row.sides[side] = (wclk_diff_side){.kernel = of->kernel, .section = of->section};
        if (!of->section) {
            row.name = of->subject == WCLK_OF_TIME ? "kernel time" : "kernel tail";
            row.in_cycles = false;
            continue;
        }
        const wclk_recording *recording = diff->recordings[side];
        const wclk_section_summary *summary =
            &recording->sections.items[of->section - recording->catalog.sections.items];
        row.name = of->section->name;
        row.in_cycles &= summary->cycles.count == summary->count;
        has_times &= summary->ps.count == summary->count;
    }
    if (!row.in_cycles && !has_times)
        return wclk_fail(WCLK_ERR_ARGUMENT,
                         "some spans of '%.200s' have only cycles and others only a time, so they cannot be compared. "
                         "Give both inputs the same unit.",
                         row.name);
    return WCLK_PUSH(diff->rows, row);
}

/* Places that share a name pair off in order. If one side has more, only equal lines are sure to be the same place. */
static wclk_status match_namesakes(wclk_diff *diff, const wclk_diff_row *row, entry_range before, entry_range after) {
    bool in_order = before.end - before.first == after.end - after.first;
    while (before.first < before.end || after.first < after.end) {
        int order = before.first == before.end ? 1
                    : after.first == after.end ? -1
                    : in_order                 ? 0
                                               : compare_places(before.first, after.first);
        WCLK_TRY(add_row(diff, *row, order <= 0 ? before.first++ : NULL, order >= 0 ? after.first++ : NULL));
    }
    return WCLK_OK;
}

/* Takes the entries with this name off the front. */
static entry_range take_namesakes(entry_range *from, const entry *name) {
    const entry *first = from->first;
    while (from->first < from->end && compare_names(from->first, name) == 0)
        from->first++;
    return (entry_range){first, from->first};
}

static entry_range entries_of(const matcher *match, const wclk_pairable *kernel) {
    const entry *all = match->entries.items;
    return kernel ? (entry_range){all + kernel->first, all + kernel->end} : (entry_range){all, all};
}

static bool has_sections(entry_range range) {
    return range.first < range.end && range.end[-1].section;
}

/* One side may be NULL. --section leaves out the kernels that have none of its sections. */
static wclk_status match_link(matcher *match, const wclk_link *link) {
    wclk_diff *diff = match->diff;
    entry_range before = entries_of(match, link->sides[WCLK_BEFORE]);
    entry_range after = entries_of(match, link->sides[WCLK_AFTER]);
    if (diff->filter->sections.count && !has_sections(before) && !has_sections(after))
        return WCLK_OK;
    if (link->by != WCLK_BY_NAME)
        WCLK_TRY(
            WCLK_PUSH(diff->pairs,
                      (wclk_kernel_pair){{link->sides[WCLK_BEFORE]->name, link->sides[WCLK_AFTER]->name}, link->by}));
    const wclk_diff_row row = {.kernels = {(link->sides[WCLK_BEFORE] ? before : after).first->kernel->name,
                                           (link->sides[WCLK_AFTER] ? after : before).first->kernel->name}};
    while (before.first < before.end || after.first < after.end) {
        bool before_is_next =
            after.first == after.end || (before.first < before.end && compare_names(before.first, after.first) < 0);
        const entry *name = before_is_next ? before.first : after.first;
        WCLK_TRY(match_namesakes(diff, &row, take_namesakes(&before, name), take_namesakes(&after, name)));
    }
    return WCLK_OK;
}

static wclk_status match_all(matcher *match) {
    WCLK_TRY(list_pairables(match));
    WCLK_TRY(wclk_pair_kernels(&match->pairing, match->diff));
    for (size_t i = 0; i < match->pairing.links.count; i++)
        WCLK_TRY(match_link(match, &match->pairing.links.items[i]));
    for (size_t i = 0; i < match->pairing.kernels.count && !wclk_diff_is_of_one_run(match->diff); i++) {
        const wclk_pairable *kernel = &match->pairing.kernels.items[i];
        wclk_link lone = {.by = WCLK_BY_NAME};
        lone.sides[kernel->side] = kernel;
        if (!kernel->is_paired)
            WCLK_TRY(match_link(match, &lone));
    }
    return WCLK_OK;
}

wclk_status wclk_diff_match(wclk_diff *diff) {
    matcher match = {.diff = diff};
    wclk_status status = match_all(&match);
    free(match.entries.items);
    free(match.pairing.kernels.items);
    free(match.pairing.links.items);
    return status;
}
