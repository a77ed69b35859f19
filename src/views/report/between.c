#include "views/report/between.h"

#include "core/clock.h"
#include "core/limits.h"
#include "core/order.h"
#include "query/suggest.h"

#include <stdlib.h>

enum { NEITHER, FROM, TO };

typedef struct mark {
    uint64_t cycles;
    uint64_t ns;
    uint32_t track;
    uint32_t section;
    uint32_t value;
    uint32_t iteration;
    uint32_t cycle_fs; /* 0 if unknown */
    bool has_value;
    uint8_t side;
} mark;

typedef struct pairer {
    const wclk_between *between;
    const wclk_visitor *visitor;
    bool by_cycles; /* exact, but only within a block, and only if every mark has them */
    bool has_ns;
    WCLK_ARRAY(mark) marks;
    WCLK_ARRAY(wclk_track) tracks;
    uint64_t mixed[TO + 1];
    uint8_t sides[WCLK_MAX_TABLE_ROWS];
} pairer;

static wclk_status find_marks(pairer *pairs, const wclk_catalog *catalog, const char *glob, uint8_t side) {
    wclk_suggestion suggestion = {.typed = glob};
    bool found = false;
    for (size_t i = 0; i < catalog->sections.count; i++) {
        const wclk_section *section = &catalog->sections.items[i];
        if (section->kind != WCLK_SECTION_MARK)
            continue;
        wclk_suggestion_offer(&suggestion, section->name);
        if (!wclk_glob_matches(glob, section->name))
            continue;
        if (pairs->sides[i] != NEITHER)
            return wclk_fail(WCLK_ERR_ARGUMENT, "--between needs two different marks, but '%s' is both", section->name);
        pairs->sides[i] = side;
        found = true;
    }
    if (found)
        return WCLK_OK;
    if (suggestion.best)
        return wclk_fail(WCLK_ERR_ARGUMENT, "no mark matches '%s'. Did you mean '%s'?", glob, suggestion.best);
    return wclk_fail(WCLK_ERR_ARGUMENT, "no mark matches '%s'. --between takes the names of two WCLK_MARKs.", glob);
}

static uint32_t cycle_fs_at(const wclk_batch *batch, size_t *pair, uint64_t cycles) {
    while (*pair + 1 < batch->pair_count && batch->pairs[*pair + 1].cycles <= cycles)
        ++*pair;
    return batch->pair_count ? (uint32_t)batch->pairs[*pair].cycle_fs : 0;
}

static wclk_status collect(void *context, const wclk_slice *slice) {
    pairer *pairs = context;
    size_t before = pairs->marks.count;
    size_t clock_pair = 0;
    for (size_t i = 0; i < slice->batch.span_count; i++) {
        const wclk_timed_span *span = &slice->batch.spans[i];
        if (pairs->sides[span->section] == NEITHER)
            continue;
        if (span->flags & WCLK_SPAN_MIXED) { /* nothing says which mark is its partner */
            pairs->mixed[pairs->sides[span->section]]++;
            continue;
        }
        if (pairs->marks.count == WCLK_MAX_PAIRED_MARKS)
            return wclk_fail(WCLK_ERR_LIMIT,
                             "--between pairs at most %d marks. Narrow the input with --launch or "
                             "--block.",
                             WCLK_MAX_PAIRED_MARKS);
        bool has_value = span->flags & WCLK_SPAN_HAS_VALUE;
        mark next = {.cycles = span->start_cycles,
                     .ns = span->start_ns,
                     .track = (uint32_t)pairs->tracks.count,
                     .section = span->section,
                     .value = has_value ? span->value : 0,
                     .iteration = slice->iterations ? (uint32_t)slice->iterations[i] : 0,
                     .cycle_fs = cycle_fs_at(&slice->batch, &clock_pair, span->start_cycles),
                     .has_value = has_value,
                     .side = pairs->sides[span->section]};
        pairs->by_cycles &= next.cycles != WCLK_UNKNOWN_64 && slice->batch.track.block != WCLK_UNKNOWN_32;
        pairs->has_ns &= next.ns != WCLK_UNKNOWN_64;
        WCLK_TRY(WCLK_PUSH(pairs->marks, next));
    }
    return pairs->marks.count > before ? WCLK_PUSH(pairs->tracks, slice->batch.track) : WCLK_OK;
}

static wclk_status forward_launch(void *context, const wclk_launch *launch) {
    const wclk_visitor *visitor = ((const pairer *)context)->visitor;
    return visitor->launch ? visitor->launch(visitor->context, launch) : WCLK_OK;
}

static int compare_keys(const pairer *pairs, const mark *a, const mark *b) {
    const wclk_track *x = &pairs->tracks.items[a->track];
    const wclk_track *y = &pairs->tracks.items[b->track];
    WCLK_ORDER_BY(x->device, y->device);
    WCLK_ORDER_BY(x->launch, y->launch);
    WCLK_ORDER_BY(x->kernel, y->kernel);
    if (!pairs->between->across_blocks)
        WCLK_ORDER_BY(x->block, y->block);
    if (pairs->by_cycles)
        WCLK_ORDER_BY(x->sm, y->sm);
    WCLK_ORDER_BY(a->has_value, b->has_value);
    WCLK_ORDER_BY(a->value, b->value);
    return 0;
}

static int by_key_and_time(const void *left, const void *right, void *context) {
    const pairer *pairs = context;
    const mark *a = left;
    const mark *b = right;
    const int order = compare_keys(pairs, a, b);
    if (order != 0)
        return order;
    WCLK_ORDER_BY(pairs->by_cycles ? a->cycles : a->ns, pairs->by_cycles ? b->cycles : b->ns);
    WCLK_ORDER_BY(a->side, b->side);
    return 0;
}

static wclk_status visit_pair(const pairer *pairs, const mark *from, const mark *to) {
    wclk_timed_span span = {.start_cycles = from->cycles,
                            .cycles = WCLK_UNKNOWN_64,
                            .start_ns = from->ns,
                            .ps = WCLK_UNKNOWN_64,
                            .section = to->section,
                            .value = to->value,
                            .flags = to->has_value ? WCLK_SPAN_HAS_VALUE : 0};
    if (pairs->by_cycles)
        span.cycles = to->cycles - from->cycles;
    /* Two warps' places on the timeline each have an error; their distance in cycles has none, but the rate may
     * change along it. */
    if (pairs->by_cycles && from->cycle_fs && (span.cycles < WCLK_SHORT_SPAN_CYCLES || !pairs->has_ns))
        span.ps = (uint64_t)(((wclk_sum)span.cycles * from->cycle_fs + 500) / 1000);
    else if (pairs->has_ns && to->ns >= from->ns)
        span.ps = (to->ns - from->ns) * 1000;
    uint64_t iteration = to->iteration;
    wclk_slice slice = {.batch = {.track = pairs->tracks.items[to->track], .spans = &span, .span_count = 1},
                        .iterations = &iteration};
    return pairs->visitor->slice(pairs->visitor->context, &slice);
}

static wclk_status pair_marks(pairer *pairs, wclk_mark_pairing *pairing) {
    if (!pairs->by_cycles && !pairs->has_ns)
        return wclk_fail(WCLK_ERR_FORMAT, "these marks share no clock. Give the CSV a start_ns column or, to pair "
                                          "within blocks, start and block columns.");
    if (pairs->marks.count)
        qsort_r(pairs->marks.items, pairs->marks.count, sizeof(mark), by_key_and_time, pairs);
    pairing->unpaired_from = pairs->mixed[FROM];
    pairing->unpaired_to = pairs->mixed[TO];
    const mark *from = NULL;
    bool from_is_paired = false;
    for (size_t i = 0; i < pairs->marks.count; i++) {
        const mark *next = &pairs->marks.items[i];
        if (next->side == FROM) {
            from = next;
            from_is_paired = false;
            pairing->unpaired_from++;
        } else if (from && compare_keys(pairs, from, next) == 0) {
            pairing->pairs++;
            pairing->unpaired_from -= !from_is_paired;
            from_is_paired = true;
            WCLK_TRY(visit_pair(pairs, from, next));
        } else {
            pairing->unpaired_to++;
        }
    }
    return WCLK_OK;
}

static wclk_status run(pairer *pairs, const wclk_recording *recording, const wclk_scan_options *options,
                       wclk_mark_pairing *pairing) {
    WCLK_TRY(find_marks(pairs, &recording->catalog, pairs->between->from, FROM));
    WCLK_TRY(find_marks(pairs, &recording->catalog, pairs->between->to, TO));
    /* Only the marks are chosen, so other sections need not have their spans. */
    const char *marks[] = {pairs->between->from, pairs->between->to};
    wclk_filter filter = *options->filter;
    filter.sections = (wclk_globs){marks, WCLK_COUNT(marks), WCLK_COUNT(marks)};
    wclk_scan_options of_marks = *options;
    of_marks.filter = &filter;
    WCLK_TRY(wclk_scan_spans(recording, &of_marks, &(wclk_visitor){pairs, forward_launch, collect}));
    return pair_marks(pairs, pairing);
}

wclk_status wclk_scan_between(const wclk_recording *recording, const wclk_scan_options *options,
                              const wclk_between *between, const wclk_visitor *visitor, wclk_mark_pairing *pairing) {
    pairer *pairs = calloc(1, sizeof *pairs);
    if (!pairs)
        return wclk_out_of_memory();
    pairs->between = between;
    pairs->visitor = visitor;
    pairs->by_cycles = !between->across_blocks;
    pairs->has_ns = true;
    *pairing = (wclk_mark_pairing){0};
    wclk_status status = run(pairs, recording, options, pairing);
    free(pairs->marks.items);
    free(pairs->tracks.items);
    free(pairs);
    return status;
}

wclk_status wclk_between_add_mark(wclk_between *between, const char *name) {
    if (between->to)
        return wclk_fail(WCLK_ERR_ARGUMENT, "a report takes one pair of marks");
    *(between->from ? &between->to : &between->from) = name;
    return WCLK_OK;
}
