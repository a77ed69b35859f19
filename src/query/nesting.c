#include "query/nesting.h"

#include "core/order.h"
#include "core/warps.h"

#include <stdlib.h>
#include <string.h>

/* A span's place in time. `order` counts its warp's spans as they arrived. */
typedef struct interval {
    uint64_t start;
    uint64_t end;
    uint64_t order;
    uint64_t value;
    uint32_t section;
    bool is_split;
} interval;

/* One that began before its warp's previous batch ended. */
typedef struct crossing {
    interval span;
    uint64_t warp_serial;
} crossing;

/* Costs are in half cycles, because each of a span's two markers bears half of its cost. */
typedef struct open_span {
    uint64_t end;
    uint64_t order;
    uint64_t self_cycles;
    uint64_t cost_before_halves;
    uint64_t self_cost_halves;
    uint64_t value;
    uint64_t scope;
    uint32_t section;
    uint32_t path;
} open_span;

typedef struct warp_state {
    uint64_t serial; /* the same in both passes */
    uint64_t arrived;
    uint64_t now;
    uint64_t cost_halves;
    bool is_in_bare_gap;
    uint64_t gap_start;
    uint64_t gap_cost_halves; /* charged since then */
    size_t next_crossing;
    WCLK_ARRAY(open_span) open; /* by start */
} warp_state;

typedef WCLK_ARRAY(interval) intervals;

struct wclk_nesting {
    const wclk_catalog *catalog;
    const bool *is_scope;
    const wclk_gap *gaps;
    bool sweeping;
    uint64_t serials;
    uint64_t disordered;
    wclk_warps warps;
    WCLK_ARRAY(warp_state) states;
    WCLK_ARRAY(crossing) crossings; /* by warp, then start, once the sweep has begun */
    size_t first_unclaimed;         /* the first crossing of a warp that the sweep has not met */
    intervals begins;
    intervals ends;
    WCLK_ARRAY(wclk_path) paths;
    wclk_map path_ids;
    wclk_map default_launches; /* of kernels whose other launches were lean, by device and number */
    uint32_t *latest_path;     /* for each section, plus 1: nearly always its next path too */
};

wclk_status wclk_nesting_new(wclk_nesting **nesting, const wclk_catalog *catalog, const bool *is_scope,
                             const wclk_gap *gaps) {
    *nesting = calloc(1, sizeof **nesting);
    if (!*nesting)
        return wclk_out_of_memory();
    (*nesting)->catalog = catalog;
    (*nesting)->is_scope = is_scope;
    (*nesting)->gaps = gaps;
    (*nesting)->latest_path = calloc(catalog->sections.count + 1, sizeof(uint32_t));
    return (*nesting)->latest_path ? WCLK_OK : wclk_out_of_memory();
}

static wclk_status find_warp(wclk_nesting *nesting, const wclk_batch *batch, warp_state **found) {
    uint32_t number = 0;
    bool is_new = false;
    WCLK_TRY(wclk_warps_find(&nesting->warps, batch, &number, &is_new));
    if (number == nesting->states.count)
        WCLK_TRY(WCLK_PUSH(nesting->states, (warp_state){0}));
    warp_state *warp = *found = &nesting->states.items[number];
    if (!is_new)
        return WCLK_OK;
    warp->open.count = 0;
    *warp = (warp_state){.serial = nesting->serials++, .next_crossing = nesting->first_unclaimed, .open = warp->open};
    while (nesting->sweeping && nesting->first_unclaimed < nesting->crossings.count &&
           nesting->crossings.items[nesting->first_unclaimed].warp_serial == warp->serial)
        nesting->first_unclaimed++;
    return WCLK_OK;
}

static bool place(const wclk_timed_span *span, uint64_t order, interval *placed) {
    *placed = (interval){span->start_cycles, span->start_cycles + span->cycles,   order, wclk_value_of(span),
                         span->section,      (span->flags & WCLK_SPAN_SPLIT) != 0};
    return span->start_cycles != WCLK_UNKNOWN_64 && span->cycles != WCLK_UNKNOWN_64 && placed->end >= placed->start;
}

static uint32_t kind_of(const wclk_nesting *nesting, const interval *span) {
    return nesting->catalog->sections.items[span->section].kind;
}

/* A pause is charged at its end, like a mark, so that it takes no self time from the span that it interrupted. */
static bool opens(const wclk_nesting *nesting, const interval *span) {
    return span->end > span->start && kind_of(nesting, span) != WCLK_SECTION_OVERHEAD;
}

wclk_status wclk_nesting_survey(wclk_nesting *nesting, const wclk_batch *batch) {
    if (batch->track.warp == WCLK_UNKNOWN_32)
        return WCLK_OK;
    warp_state *warp = NULL;
    WCLK_TRY(find_warp(nesting, batch, &warp));
    uint64_t horizon = warp->now;
    for (size_t i = 0; i < batch->span_count; i++) {
        interval span;
        if (!place(&batch->spans[i], warp->arrived++, &span) || span.end < horizon)
            continue;
        warp->now = span.end > warp->now ? span.end : warp->now;
        if (span.start < horizon && opens(nesting, &span))
            WCLK_TRY(WCLK_PUSH(nesting->crossings, (crossing){span, warp->serial}));
    }
    if (nesting->crossings.count > WCLK_MAX_CROSSING_SPANS)
        return wclk_fail(WCLK_ERR_LIMIT,
                         "more than %d spans lie far from the spans inside them. Narrow the input with "
                         "--launch or --block, or sort a CSV by warp.",
                         WCLK_MAX_CROSSING_SPANS);
    return WCLK_OK;
}

/* Of two that begin together, the outer one is first. */
static int by_start(const void *left, const void *right) {
    const interval *a = left;
    const interval *b = right;
    WCLK_ORDER_BY(a->start, b->start);
    WCLK_ORDER_BY(b->end, a->end);
    WCLK_ORDER_BY(b->order, a->order);
    return 0;
}

static int by_end(const void *left, const void *right) {
    const interval *a = left;
    const interval *b = right;
    WCLK_ORDER_BY(a->end, b->end);
    return -by_start(a, b);
}

static int by_warp_and_start(const void *left, const void *right) {
    const crossing *a = left;
    const crossing *b = right;
    WCLK_ORDER_BY(a->warp_serial, b->warp_serial);
    return by_start(&a->span, &b->span);
}

/* Spans come nearly sorted, where insertion is linear; qsort takes over if they do not. */
static inline void sort(intervals *spans, int (*order)(const void *, const void *)) {
    size_t moves_left = 16 * spans->count;
    for (size_t i = 1; i < spans->count; i++) {
        interval moving = spans->items[i];
        size_t at = i;
        for (; at > 0 && order(&spans->items[at - 1], &moving) > 0; at--)
            spans->items[at] = spans->items[at - 1];
        spans->items[at] = moving;
        if (i - at > moves_left) {
            qsort(spans->items, spans->count, sizeof moving, order);
            return;
        }
        moves_left -= i - at;
    }
}

static void begin_sweep(wclk_nesting *nesting) {
    WCLK_SORT(nesting->crossings, by_warp_and_start);
    wclk_warps_free(&nesting->warps);
    nesting->serials = 0;
    nesting->sweeping = true;
}

/* Lists the batch's ends, and every begin that comes before the last of them, each in order of time. */
static wclk_status list_events(wclk_nesting *nesting, warp_state *warp, const wclk_batch *batch) {
    nesting->begins.count = nesting->ends.count = 0;
    uint64_t last_end = warp->now;
    for (size_t i = 0; i < batch->span_count; i++) {
        interval span;
        if (!place(&batch->spans[i], warp->arrived++, &span))
            continue;
        if (span.end < warp->now) {
            nesting->disordered++;
            continue;
        }
        last_end = span.end > last_end ? span.end : last_end;
        WCLK_TRY(WCLK_PUSH(nesting->ends, span));
        if (span.start >= warp->now && opens(nesting, &span))
            WCLK_TRY(WCLK_PUSH(nesting->begins, span));
    }
    for (; warp->next_crossing < nesting->crossings.count; warp->next_crossing++) {
        const crossing *next = &nesting->crossings.items[warp->next_crossing];
        if (next->warp_serial != warp->serial || next->span.start >= last_end)
            break;
        WCLK_TRY(WCLK_PUSH(nesting->begins, next->span));
    }
    sort(&nesting->begins, by_start);
    sort(&nesting->ends, by_end);
    return WCLK_OK;
}

static wclk_status find_path(wclk_nesting *nesting, uint32_t parent, const interval *span, uint32_t *id) {
    *id = nesting->latest_path[span->section] - 1;
    if (*id < nesting->paths.count && nesting->paths.items[*id].parent == parent)
        return WCLK_OK;
    const uint32_t key[] = {span->section, parent};
    if (!wclk_map_get(&nesting->path_ids, key, sizeof key, id)) {
        if (nesting->paths.count == WCLK_MAX_PATHS)
            return wclk_fail(WCLK_ERR_LIMIT, "sections nest in more than %d ways. Narrow the input with --kernel.",
                             WCLK_MAX_PATHS);
        *id = (uint32_t)nesting->paths.count;
        uint32_t depth = parent < *id ? nesting->paths.items[parent].depth + 1 : 0;
        WCLK_TRY(WCLK_PUSH(nesting->paths, (wclk_path){span->section, parent, depth}));
        WCLK_TRY(wclk_map_put(&nesting->path_ids, key, sizeof key, *id));
    }
    nesting->latest_path[span->section] = *id + 1;
    return WCLK_OK;
}

/* Fills in what a span takes from the innermost one that wholly holds it. */
static wclk_status inherit(wclk_nesting *nesting, const warp_state *warp, const interval *span, open_span *heir) {
    size_t holders = warp->open.count;
    while (holders > 0 && warp->open.items[holders - 1].end < span->end)
        holders--;
    const open_span *parent = holders ? &warp->open.items[holders - 1] : NULL;
    heir->section = span->section;
    heir->value = parent && span->value == WCLK_UNKNOWN_64 ? parent->value : span->value;
    heir->scope = !parent ? WCLK_UNKNOWN_64 : nesting->is_scope[parent->section] ? parent->order : parent->scope;
    return find_path(nesting, parent ? parent->path : WCLK_UNKNOWN_32, span, &heir->path);
}

static void advance(warp_state *warp, uint64_t cycles) {
    if (warp->open.count)
        warp->open.items[warp->open.count - 1].self_cycles += cycles - warp->now;
    warp->now = cycles;
}

typedef struct marker_costs {
    uint32_t floor_cycles;
    uint32_t span_cycles;
    uint32_t mark_cycles;
} marker_costs;

wclk_status wclk_nesting_note_launch(wclk_nesting *nesting, const wclk_launch *launch) {
    const wclk_kernel *kernel = &nesting->catalog->kernels.items[launch->kernel];
    const uint64_t key[] = {launch->device, launch->number};
    return kernel->is_rewritten && kernel->is_lean && !launch->is_lean
               ? wclk_map_put(&nesting->default_launches, key, sizeof key, 0)
               : WCLK_OK;
}

static marker_costs costs_on(const wclk_nesting *nesting, const wclk_track *track) {
    const wclk_catalog *catalog = nesting->catalog;
    const uint64_t key[] = {track->device, track->launch};
    if (track->device >= catalog->devices.count ||
        (track->kernel < catalog->kernels.count && catalog->kernels.items[track->kernel].is_debug))
        return (marker_costs){0};
    const wclk_device *device = &catalog->devices.items[track->device];
    if (track->kernel < catalog->kernels.count && catalog->kernels.items[track->kernel].is_lean &&
        !wclk_map_get(&nesting->default_launches, key, sizeof key, &(uint32_t){0}))
        return (marker_costs){device->floor_cycles, device->lean_span_cost_cycles, device->lean_mark_cost_cycles};
    return (marker_costs){device->floor_cycles, device->span_cost_cycles, device->mark_cost_cycles};
}

/* `inside_halves` falls within the marker's own span, so it is no part of another span's self time. */
static void charge(warp_state *warp, uint64_t outside_halves, uint64_t inside_halves) {
    warp->cost_halves += outside_halves + inside_halves;
    warp->gap_cost_halves += outside_halves;
    if (warp->open.count)
        warp->open.items[warp->open.count - 1].self_cost_halves += outside_halves;
}

static const wclk_kernel *kernel_of(const wclk_nesting *nesting, const interval *span) {
    return &nesting->catalog->kernels.items[nesting->catalog->sections.items[span->section].kernel];
}

/* After one group of a split warp's lanes, the others may still be at work. A lost span looks like a gap. */
static void begin_gap(const wclk_nesting *nesting, warp_state *warp, const interval *span) {
    warp->is_in_bare_gap = nesting->gaps && nesting->gaps[span->section] == WCLK_GAP_IS_BARE && !span->is_split &&
                           !kernel_of(nesting, span)->lost_spans;
    warp->gap_start = warp->now;
    warp->gap_cost_halves = 0;
}

static void end_gap(warp_state *warp) {
    const uint64_t halves = 2 * (warp->now - warp->gap_start);
    if (warp->is_in_bare_gap && halves > warp->gap_cost_halves)
        charge(warp, halves - warp->gap_cost_halves, 0);
    warp->is_in_bare_gap = false;
}

static wclk_status begin_span(wclk_nesting *nesting, warp_state *warp, const marker_costs *costs,
                              const interval *span) {
    if (warp->open.count == WCLK_MAX_OPEN_SPANS)
        return wclk_fail(WCLK_ERR_LIMIT,
                         "one warp has more than %d spans open at once. If this is a CSV, give it the "
                         "launch, block and warp columns that tell warps apart.",
                         WCLK_MAX_OPEN_SPANS);
    advance(warp, span->start);
    if (kind_of(nesting, span) == WCLK_SECTION_SPAN)
        charge(warp, costs->span_cycles, costs->floor_cycles);
    end_gap(warp);
    if (kind_of(nesting, span) == WCLK_SECTION_LIFETIME)
        begin_gap(nesting, warp, span);
    open_span opened = {.end = span->end, .order = span->order, .cost_before_halves = warp->cost_halves};
    WCLK_TRY(inherit(nesting, warp, span, &opened));
    return WCLK_PUSH(warp->open, opened);
}

static void end_span(const wclk_nesting *nesting, warp_state *warp, const marker_costs *costs, const interval *span,
                     wclk_nested *nested) {
    const bool has_markers = kind_of(nesting, span) == WCLK_SECTION_SPAN;
    /* The lanes that left last may not be those of the last span. */
    warp->is_in_bare_gap = warp->is_in_bare_gap && (has_markers || !kernel_of(nesting, span)->leaves_apart);
    end_gap(warp);
    size_t after = warp->open.count;
    while (after > 0 && warp->open.items[after - 1].order != span->order)
        after--;
    if (after == 0) /* the file changed between the passes */
        return;
    open_span *ended = &warp->open.items[after - 1];
    uint64_t floor_cycles = has_markers ? costs->floor_cycles : 0;
    *nested = (wclk_nested){ended->self_cycles,
                            floor_cycles + (warp->cost_halves - ended->cost_before_halves) / 2,
                            floor_cycles + ended->self_cost_halves / 2,
                            ended->value,
                            ended->order,
                            ended->scope,
                            ended->path};
    memmove(ended, ended + 1, (warp->open.count - after) * sizeof *ended);
    warp->open.count--;
    if (!has_markers)
        return;
    begin_gap(nesting, warp, span);
    charge(warp, costs->span_cycles, costs->floor_cycles);
}

static wclk_status pass_instant(wclk_nesting *nesting, warp_state *warp, const marker_costs *costs,
                                const interval *span, wclk_nested *nested) {
    uint32_t kind = kind_of(nesting, span);
    if (kind != WCLK_SECTION_OVERHEAD)
        end_gap(warp);
    if (kind == WCLK_SECTION_MARK)
        charge(warp, 2ULL * costs->mark_cycles, 0);
    else if (kind == WCLK_SECTION_SPAN)
        charge(warp, 2ULL * costs->span_cycles, 2ULL * costs->floor_cycles);
    else
        charge(warp, 2 * (span->end - span->start), 0);
    open_span instant = {0};
    WCLK_TRY(inherit(nesting, warp, span, &instant));
    *nested = (wclk_nested){0, nested->cost_cycles, 0, instant.value, span->order, instant.scope, instant.path};
    return WCLK_OK;
}

wclk_status wclk_nesting_sweep(wclk_nesting *nesting, const wclk_batch *batch, wclk_nested *nested) {
    const wclk_catalog *catalog = nesting->catalog;
    const marker_costs track_costs = costs_on(nesting, &batch->track);
    const marker_costs *costs = &track_costs;
    for (size_t i = 0; i < batch->span_count; i++) {
        bool has_floor = catalog->sections.items[batch->spans[i].section].kind == WCLK_SECTION_SPAN;
        nested[i] = (wclk_nested){.self_cycles = WCLK_UNKNOWN_64,
                                  .cost_cycles = has_floor ? costs->floor_cycles : 0,
                                  .value = wclk_value_of(&batch->spans[i]),
                                  .order = WCLK_UNKNOWN_64,
                                  .scope = WCLK_UNKNOWN_64,
                                  .path = WCLK_UNKNOWN_32};
    }
    if (batch->track.warp == WCLK_UNKNOWN_32)
        return WCLK_OK;
    if (!nesting->sweeping)
        begin_sweep(nesting);
    warp_state *warp = NULL;
    WCLK_TRY(find_warp(nesting, batch, &warp));
    uint64_t first_order = warp->arrived;
    WCLK_TRY(list_events(nesting, warp, batch));
    size_t begun = 0;
    for (size_t i = 0; i < nesting->ends.count; i++) {
        const interval *span = &nesting->ends.items[i];
        for (; begun < nesting->begins.count && nesting->begins.items[begun].start < span->end; begun++)
            WCLK_TRY(begin_span(nesting, warp, costs, &nesting->begins.items[begun]));
        advance(warp, span->end);
        wclk_nested *result = &nested[span->order - first_order];
        if (opens(nesting, span))
            end_span(nesting, warp, costs, span, result);
        else
            WCLK_TRY(pass_instant(nesting, warp, costs, span, result));
    }
    return WCLK_OK;
}

wclk_path wclk_nesting_path(const wclk_nesting *nesting, uint32_t path) {
    return nesting->paths.items[path];
}

uint64_t wclk_nesting_disordered(const wclk_nesting *nesting) {
    return nesting->disordered;
}

void wclk_nesting_free(wclk_nesting *nesting) {
    if (!nesting)
        return;
    for (size_t i = 0; i < nesting->states.count; i++)
        free(nesting->states.items[i].open.items);
    wclk_warps_free(&nesting->warps);
    wclk_map_free(&nesting->path_ids);
    wclk_map_free(&nesting->default_launches);
    free(nesting->states.items);
    free(nesting->crossings.items);
    free(nesting->begins.items);
    free(nesting->ends.items);
    free(nesting->paths.items);
    free(nesting->latest_path);
    free(nesting);
}
