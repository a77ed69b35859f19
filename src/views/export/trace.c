#include "views/export/trace.h"

#include "core/clock.h"
#include "core/order.h"
#include "query/sorter.h"
#include "views/export/trace_time.h"
#include "views/export/trace_tracks.h"

#include <inttypes.h>
#include <stdlib.h>

enum { RUN_SPANS = 1 << 19 };

typedef struct tracer {
    bool all_have_time;
    bool all_have_cycles;
    bool has_lifetimes;
    uint64_t unplaced_timers;
    wclk_trace_time time;
    wclk_map unended;  /* by device and launch */
    wclk_map counters; /* by device and SM */
    WCLK_ARRAY(uint64_t) origins_cycles;
    wclk_sorter sorter;
    const wclk_catalog *catalog;
    wclk_timed_span ends[WCLK_BATCH_SPANS];
} tracer;

const char *const wclk_trace_argument_names[] = {"cycles", "value", "launch", "block", "partial", "mixed", "split"};

void wclk_trace_arguments(const wclk_catalog *catalog, const wclk_trace_span *span,
                          uint64_t values[WCLK_TRACE_ARGUMENTS]) {
    values[0] = span->cycles;
    values[1] = span->flags & WCLK_SPAN_HAS_VALUE ? span->value : WCLK_UNKNOWN_64;
    values[2] = span->launch;
    values[3] =
        wclk_section_is_timer(&catalog->sections.items[span->section]) ? WCLK_UNKNOWN_64 : wclk_widen(span->block);
    values[4] = span->flags & WCLK_SPAN_PARTIAL ? 1 : WCLK_UNKNOWN_64;
    values[5] = span->flags & WCLK_SPAN_MIXED ? 1 : WCLK_UNKNOWN_64;
    values[6] = span->flags & WCLK_SPAN_SPLIT ? 1 : WCLK_UNKNOWN_64;
}

const char *wclk_trace_name(const wclk_catalog *catalog, uint32_t section) {
    const wclk_section *entry = &catalog->sections.items[section];
    const char *kernel = catalog->kernels.items[entry->kernel].name;
    return entry->kind == WCLK_SECTION_LIFETIME && *kernel ? kernel : entry->name;
}

static wclk_status find_origin(tracer *trace, const wclk_track *track, uint64_t **origin_cycles) {
    const uint32_t key[] = {track->device, track->sm};
    uint32_t index = (uint32_t)trace->origins_cycles.count;
    if (!wclk_map_get(&trace->counters, key, sizeof key, &index)) {
        if (index == WCLK_MAX_TRACKS)
            return wclk_too_many_tracks();
        WCLK_TRY(WCLK_PUSH(trace->origins_cycles, UINT64_MAX));
        WCLK_TRY(wclk_map_put(&trace->counters, key, sizeof key, index));
    }
    *origin_cycles = &trace->origins_cycles.items[index];
    return WCLK_OK;
}

static wclk_status survey_launch(void *context, const wclk_launch *launch) {
    tracer *trace = context;
    const uint64_t key[] = {launch->device, launch->number};
    if (launch->stage == WCLK_LAUNCH_ENDED)
        (void)wclk_map_remove(&trace->unended, key, sizeof key);
    return launch->stage == WCLK_LAUNCH_BEGUN ? wclk_map_put(&trace->unended, key, sizeof key, 0) : WCLK_OK;
}

static bool has_time(const wclk_timed_span *span) {
    return span->start_ns != WCLK_UNKNOWN_64 && span->ps != WCLK_UNKNOWN_64;
}

static void survey_times(tracer *trace, const wclk_batch *batch) {
    uint64_t first_ns = UINT64_MAX;
    uint64_t last_ns = 0;
    for (const wclk_timed_span *span = batch->spans; span < batch->spans + batch->span_count; span++) {
        if (!has_time(span))
            continue;
        first_ns = span->start_ns < first_ns ? span->start_ns : first_ns;
        last_ns = span->start_ns + span->ps / 1000 > last_ns ? span->start_ns + span->ps / 1000 : last_ns;
    }
    if (first_ns != UINT64_MAX)
        wclk_trace_time_cover(&trace->time, &batch->track, first_ns, last_ns);
}

static wclk_status survey(void *context, const wclk_slice *slice) {
    tracer *trace = context;
    survey_times(trace, &slice->batch);
    if (wclk_track_is_timer(&slice->batch.track))
        return WCLK_OK;
    uint64_t *origin_cycles = NULL;
    WCLK_TRY(find_origin(trace, &slice->batch.track, &origin_cycles));
    for (size_t i = 0; i < slice->batch.span_count; i++) {
        const wclk_timed_span *span = &slice->batch.spans[i];
        trace->all_have_time &= has_time(span);
        trace->all_have_cycles &= span->start_cycles != WCLK_UNKNOWN_64 && span->cycles != WCLK_UNKNOWN_64;
        trace->has_lifetimes |= trace->catalog->sections.items[span->section].kind == WCLK_SECTION_LIFETIME;
        *origin_cycles = span->start_cycles < *origin_cycles ? span->start_cycles : *origin_cycles;
    }
    if (trace->all_have_time || trace->all_have_cycles)
        return WCLK_OK;
    return wclk_fail(WCLK_ERR_ARGUMENT, "a timeline needs every span's start, and some have only a duration. Give a "
                                        "CSV the columns start and end, or start_ns and end_ns, in every row.");
}

/* An end is placed as a start would be. A start plus a duration could fall past the next start or the parent's end,
 * because a duration comes from the clock's rate and a place from its readings. */
static void place_ends(tracer *trace, const wclk_batch *batch) {
    for (size_t i = 0; i < batch->span_count; i++) {
        const wclk_timed_span *span = &batch->spans[i];
        trace->ends[i] = (wclk_timed_span){.start_cycles = span->start_cycles + span->cycles,
                                           .start_ns = span->start_ns + span->ps / 1000};
    }
    if (batch->pair_count)
        wclk_clock_apply(batch->pairs, batch->pair_count, trace->ends, batch->span_count);
}

static wclk_status add_span(tracer *trace, const wclk_trace_span *placed, const wclk_track *track) {
    const wclk_other_trace *other = trace->time.matching ? trace->time.matching->trace : NULL;
    if (other && wclk_track_is_timer(track) &&
        ((int64_t)placed->start_ns < 0 || (int64_t)placed->end_ns < other->start_ns ||
         (int64_t)placed->start_ns > other->end_ns))
        return WCLK_OK;
    if (placed->end_ns < placed->start_ns || placed->end_ns > INT64_MAX)
        return wclk_fail(WCLK_ERR_LIMIT, "the spans lie centuries apart, which no viewer can show. Check the "
                                         "input's starts.");
    return wclk_sorter_add(&trace->sorter, placed);
}

static wclk_status collect(void *context, const wclk_slice *slice) {
    tracer *trace = context;
    const wclk_track *track = &slice->batch.track;
    const uint64_t key[] = {track->device, track->launch};
    uint32_t flags = wclk_map_get(&trace->unended, key, sizeof key, &(uint32_t){0}) ? WCLK_TRACE_UNENDED : 0;
    uint64_t *origin_cycles = NULL;
    wclk_trace_clock clock;
    if (!wclk_trace_time_clock(&trace->time, track, &clock))
        return WCLK_OK;
    WCLK_TRY(find_origin(trace, track, &origin_cycles));
    place_ends(trace, &slice->batch);
    for (size_t i = 0; i < slice->batch.span_count; i++) {
        const wclk_timed_span *span = &slice->batch.spans[i];
        const wclk_timed_span *end = &trace->ends[i];
        if (wclk_track_is_timer(track) && !(has_time(span) && trace->all_have_time)) {
            trace->unplaced_timers++;
            continue;
        }
        wclk_trace_span placed = {.start_ns = trace->all_have_time ? wclk_trace_clock_ns(&clock, span->start_ns)
                                                                   : span->start_cycles - *origin_cycles,
                                  .end_ns = trace->all_have_time ? wclk_trace_clock_ns(&clock, end->start_ns)
                                                                 : end->start_cycles - *origin_cycles,
                                  .cycles = span->cycles,
                                  .launch = track->launch,
                                  .device = track->device,
                                  .sm = track->sm,
                                  .block = track->block,
                                  .warp = track->warp,
                                  .role = track->role,
                                  .section = span->section,
                                  .value = span->value,
                                  .flags = span->flags | flags};
        WCLK_TRY(add_span(trace, &placed, track));
    }
    return WCLK_OK;
}

/* A nanosecond holds several cycles, so cycles tell a parent from a child that rounds to the same times. */
static int by_start_then_longest(const void *left, const void *right) {
    const wclk_trace_span *a = left;
    const wclk_trace_span *b = right;
    WCLK_ORDER_BY(a->start_ns, b->start_ns);
    WCLK_ORDER_BY(b->end_ns, a->end_ns);
    WCLK_ORDER_BY(b->cycles, a->cycles);
    return 0;
}

static wclk_status give_track(void *tracks, const void *span) {
    return wclk_tracks_place(tracks, span);
}

static wclk_status warn(const tracer *trace, wclk_catalog *warnings) {
    if (trace->unplaced_timers)
        WCLK_TRY(wclk_catalog_add_diagnostic(warnings, "unplaced_timers",
                                             "the timeline has no place for %" PRIu64
                                             " of the timers' calls, which only a report counts",
                                             trace->unplaced_timers));
    if (trace->all_have_time)
        return wclk_trace_time_warn(&trace->time, warnings);
    return wclk_catalog_add_diagnostic(warnings, "cycles_as_ns",
                                       "the input has no times, so a cycle is drawn as a nanosecond. SMs share no "
                                       "counter, so each starts at 0: do not compare places across SMs.");
}

static wclk_status run(tracer *trace, wclk_selection *selection, const wclk_matching *matching,
                       const wclk_trace_sink *sink) {
    WCLK_TRY(wclk_trace_time_open(&trace->time, trace->catalog, matching));
    WCLK_TRY(wclk_selection_scan(selection, false, &(wclk_visitor){trace, survey_launch, survey}));
    if (matching && !trace->all_have_time)
        return wclk_fail(WCLK_ERR_ARGUMENT, "--merge-with needs every span's time, and some have only cycles");
    WCLK_TRY(wclk_selection_scan(selection, false, &(wclk_visitor){.context = trace, .slice = collect}));
    WCLK_TRY(warn(trace, &selection->warnings));
    wclk_tracks tracks = {.catalog = trace->catalog, .sink = sink, .has_lifetimes = trace->has_lifetimes};
    wclk_status status = wclk_sorter_drain(&trace->sorter, give_track, &tracks);
    wclk_tracks_free(&tracks);
    return status;
}

wclk_status wclk_trace(wclk_selection *selection, const wclk_matching *matching, const wclk_trace_sink *sink) {
    tracer *trace = calloc(1, sizeof *trace);
    if (!trace)
        return wclk_out_of_memory();
    trace->catalog = &selection->recording->catalog;
    trace->all_have_time = trace->all_have_cycles = true;
    trace->sorter = (wclk_sorter){sizeof(wclk_trace_span), RUN_SPANS, .order = by_start_then_longest};
    wclk_status status = run(trace, selection, matching, sink);
    wclk_sorter_free(&trace->sorter);
    wclk_trace_time_free(&trace->time);
    wclk_map_free(&trace->unended);
    wclk_map_free(&trace->counters);
    free(trace->origins_cycles.items);
    free(trace);
    return status;
}
