/* Who arrives when at a barrier.
 *
 * No warp leaves a barrier before the last has come, so the spans of one meeting all overlap. Matching them by that,
 * rather than by counting each warp's passes, stays right when spans are lost or only some warps take part. */
#include "views/sched/measures.h"
#include "views/sched/totals.h"

#include <inttypes.h>

static const wclk_sched_column barrier_columns[] = {
    WCLK_SECTION_COLUMNS,
    {"meetings", "meetings", WCLK_TYPE_COUNT},
    {"mean_warps", "warps", WCLK_TYPE_REAL},
    {"lone_spans", "lone spans", WCLK_TYPE_COUNT},
    {"skew_mean_cycles", NULL, WCLK_TYPE_REAL},
    {"skew_p50_cycles", "skew p50", WCLK_TYPE_COUNT},
    {"skew_p99_cycles", "p99", WCLK_TYPE_COUNT},
    {"skew_max_cycles", "max", WCLK_TYPE_COUNT},
    {"last_warp", "last warp", WCLK_TYPE_ID},
    {"last_share", "how often", WCLK_TYPE_SHARE},
};

static const wclk_sched_column arrival_columns[] = {
    WCLK_SECTION_COLUMNS,
    {"warp", "warp in block", WCLK_TYPE_ID},
    {"meetings", "meetings", WCLK_TYPE_COUNT},
    {"last_share", "came last", WCLK_TYPE_SHARE},
    {"late_mean_cycles", "mean cycles after the first", WCLK_TYPE_REAL},
};

const wclk_sched_schema wclk_barriers_schema = {"barriers", "Barriers: cycles from the first arrival to the last",
                                                barrier_columns, WCLK_COUNT(barrier_columns)};
const wclk_sched_schema wclk_arrivals_schema = {"arrivals", "Arrivals at barriers", arrival_columns,
                                                WCLK_COUNT(arrival_columns)};

typedef struct barrier_study {
    bool is_barrier;
    uint64_t met_spans;
    uint64_t lone_spans;
    wclk_histogram skew_cycles;
    const wclk_total *most_often_last;
} barrier_study;

typedef struct study {
    barrier_study *sections;
    wclk_totals
        arrivals; /* for each warp: the mean is how often it came last, and the cycles are its delay after the first */
    WCLK_ARRAY(wclk_layout_span) spans; /* scratch: one block's */
} study;

static bool is_barrier(const wclk_sched *sched, uint32_t section) {
    const wclk_globs *globs = &sched->query->barriers;
    for (size_t i = 0; i < globs->count; i++)
        if (wclk_sched_picks(sched, section, globs->items[i]))
            return true;
    return globs->count == 0 &&
           (wclk_sched_picks(sched, section, "*[Bb]arrier*") || wclk_sched_picks(sched, section, "*syncthreads*"));
}

static int compare_arrivals(const void *left, const void *right) {
    const wclk_layout_span *a = left;
    const wclk_layout_span *b = right;
    WCLK_ORDER_BY(a->start_cycles, b->start_cycles);
    WCLK_ORDER_BY(a->end_cycles, b->end_cycles);
    return 0;
}

/* Warps that tie for last share it. */
static wclk_status judge_meeting(study *s, const wclk_layout_sm *sm, const wclk_layout_span *spans, size_t count) {
    barrier_study *section = &s->sections[spans->section];
    if (count == 1) {
        section->lone_spans++;
        return WCLK_OK;
    }
    uint64_t last_cycles = spans[count - 1].start_cycles;
    double tied = 0;
    for (size_t i = 0; i < count; i++)
        tied += spans[i].start_cycles == last_cycles;
    for (const wclk_layout_span *span = spans; span < spans + count; span++) {
        uint32_t warp = sm->warps.items[span->warp].warp;
        double came_last = span->start_cycles == last_cycles ? 1 / tied : 0;
        WCLK_TRY(wclk_totals_add_weighted(&s->arrivals, span->section, warp, came_last, 1));
        WCLK_TRY(wclk_totals_add_cycles(&s->arrivals, span->section, warp, span->start_cycles - spans->start_cycles));
    }
    section->met_spans += count;
    return wclk_histogram_add(&section->skew_cycles, last_cycles - spans->start_cycles);
}

static wclk_status find_meetings(study *s, const wclk_layout_sm *sm) {
    WCLK_SORT(s->spans, compare_arrivals);
    const wclk_layout_span *spans = s->spans.items;
    for (size_t first = 0, end = 0; first < s->spans.count; first = end) {
        uint64_t release_cycles = spans[first].end_cycles;
        for (end = first + 1; end < s->spans.count && spans[end].start_cycles < release_cycles; end++)
            release_cycles = spans[end].end_cycles < release_cycles ? spans[end].end_cycles : release_cycles;
        WCLK_TRY(judge_meeting(s, sm, spans + first, end - first));
    }
    s->spans.count = 0;
    return WCLK_OK;
}

static wclk_status study_sm(study *s, const wclk_layout_sm *sm) {
    for (size_t i = 0; i < sm->spans.count; i++) {
        const wclk_layout_span *span = &sm->spans.items[i];
        if (!s->sections[span->section].is_barrier)
            continue;
        WCLK_TRY(WCLK_PUSH(s->spans, *span));
        if (i + 1 == sm->spans.count || span[1].section != span->section ||
            sm->warps.items[span[1].warp].block_index != sm->warps.items[span->warp].block_index)
            WCLK_TRY(find_meetings(s, sm));
    }
    return WCLK_OK;
}

/* Many lone spans mean that the spans do not hold the wait. Those that overlap then do so by chance. */
static bool holds_barrier(const barrier_study *section) {
    return section->lone_spans * 100 <= section->met_spans + section->lone_spans;
}

static wclk_status add_arrival_rows(wclk_sched *sched, study *s) {
    wclk_totals_sort(&s->arrivals);
    for (size_t i = 0; i < s->arrivals.entries.count; i++) {
        const wclk_total *total = &s->arrivals.entries.items[i];
        barrier_study *section = &s->sections[total->section];
        if (!holds_barrier(section))
            continue;
        if (!section->most_often_last || total->sum > section->most_often_last->sum)
            section->most_often_last = total;
        WCLK_TRY(WCLK_SCHED_ROW(sched, WCLK_SCHED_ARRIVALS, WCLK_SECTION_CELLS(sched, total->section), total->number,
                                total->weight, total->sum / total->weight, wclk_histogram_mean(&total->cycles)));
    }
    return WCLK_OK;
}

static wclk_status add_barrier_row(wclk_sched *sched, uint32_t id, const barrier_study *section) {
    const wclk_histogram *skew = &section->skew_cycles;
    const wclk_total *last = section->most_often_last;
    if (section->met_spans + section->lone_spans == 0)
        return WCLK_OK;
    if (!holds_barrier(section) && sched->bias)
        return wclk_catalog_add_diagnostic(
            &sched->warnings, "not_a_barrier",
            "%s, and %" PRIu64 " of the %" PRIu64 " spans of '%.200s' overlap no other recorded warp's in their block, "
            "so it is left out of the barriers. Record every warp of a block, with none dropped.",
            sched->bias, section->lone_spans, section->met_spans + section->lone_spans,
            wclk_sched_section(sched, id)->name);
    if (!holds_barrier(section))
        return wclk_catalog_add_diagnostic(
            &sched->warnings, "not_a_barrier",
            "%" PRIu64 " of the %" PRIu64 " spans of '%.200s' overlap no other warp's in their block, so they do not "
            "hold a wait for other warps, and it is left out of the barriers. Check that each warp begins the span "
            "before the barrier and ends it after, and that none was dropped.",
            section->lone_spans, section->met_spans + section->lone_spans, wclk_sched_section(sched, id)->name);
    return WCLK_SCHED_ROW(sched, WCLK_SCHED_BARRIERS, WCLK_SECTION_CELLS(sched, id), (double)skew->count,
                          wclk_cell_ratio((double)section->met_spans, (double)skew->count), (double)section->lone_spans,
                          wclk_histogram_mean(skew), wclk_cell_percentile(skew, 50), wclk_cell_percentile(skew, 99),
                          wclk_cell_percentile(skew, 100), last ? (double)last->number : NAN,
                          last ? last->sum / last->weight : NAN);
}

static wclk_status study_all(wclk_sched *sched, const wclk_layout *layout, study *s, size_t section_count) {
    for (uint32_t id = 0; id < section_count; id++)
        s->sections[id].is_barrier = is_barrier(sched, id);
    for (size_t i = 0; i < layout->sms.count; i++)
        WCLK_TRY(study_sm(s, &layout->sms.items[i]));
    WCLK_TRY(add_arrival_rows(sched, s));
    for (uint32_t id = 0; id < section_count; id++)
        WCLK_TRY(add_barrier_row(sched, id, &s->sections[id]));
    return WCLK_OK;
}

wclk_status wclk_measure_barriers(wclk_sched *sched, const wclk_layout *layout) {
    size_t section_count = sched->recording->catalog.sections.count;
    study s = {.sections = calloc(section_count + 1, sizeof *s.sections), .arrivals.refusal = &sched->refusal};
    if (!s.sections)
        return wclk_out_of_memory();
    wclk_status status = study_all(sched, layout, &s, section_count);
    for (size_t i = 0; i < section_count; i++)
        wclk_histogram_free(&s.sections[i].skew_cycles);
    free(s.sections);
    wclk_totals_free(&s.arrivals);
    free(s.spans.items);
    return status;
}
