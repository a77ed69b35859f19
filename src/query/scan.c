#include "query/scan.h"

#include "core/limits.h"
#include "core/warps.h"

#include <stdlib.h>

typedef struct pass_count {
    uint32_t section;
    uint64_t scope;
    uint64_t passes;
} pass_count;

typedef struct warp_history {
    WCLK_ARRAY(pass_count) counts;
    WCLK_ARRAY(uint32_t) roles; /* those that pass */
} warp_history;

struct wclk_scanner {
    const wclk_catalog *catalog;
    const wclk_scan_options *options;
    const wclk_visitor *visitor;
    wclk_nesting *nesting;
    wclk_warps warps;
    WCLK_ARRAY(warp_history) histories; /* for each open warp */
    bool has_hidden_sections;
    bool kernel_is_left_out[WCLK_MAX_TABLE_ROWS];
    bool kernel_passes[WCLK_MAX_TABLE_ROWS];
    bool section_passes[WCLK_MAX_TABLE_ROWS];
    bool is_scope[WCLK_MAX_TABLE_ROWS];
    bool role_passes[WCLK_MAX_TABLE_ROWS];
    wclk_timed_span shown[WCLK_BATCH_SPANS];
    wclk_timed_span spans[WCLK_BATCH_SPANS];
    wclk_timed_span upper[WCLK_BATCH_SPANS];
    wclk_nested nested[WCLK_BATCH_SPANS];
    uint64_t iterations[WCLK_BATCH_SPANS];
};

static bool passes_kernel(const wclk_scanner *scan, uint32_t kernel) {
    return kernel >= scan->catalog->kernels.count || (scan->kernel_passes[kernel] && !scan->kernel_is_left_out[kernel]);
}

static bool passes(const wclk_scanner *scan, const wclk_batch *batch) {
    const wclk_track *track = &batch->track;
    if (wclk_track_is_timer(track))
        return scan->options->timers && !wclk_filter_picks_tracks(scan->options->filter);
    return track->kind == WCLK_TRACK_WARP && passes_kernel(scan, track->kernel) &&
           wclk_filter_passes_track(scan->options->filter, track);
}

/* Unlike a span that a filter drops, a hidden one is nobody's child or parent. */
static wclk_batch without_hidden(wclk_scanner *scan, const wclk_batch *batch) {
    wclk_batch shown = *batch;
    if (!scan->has_hidden_sections)
        return shown;
    shown.spans = scan->shown;
    shown.span_count = 0;
    for (size_t i = 0; i < batch->span_count; i++)
        if (!wclk_section_is_hidden(&scan->catalog->sections.items[batch->spans[i].section]))
            scan->shown[shown.span_count++] = batch->spans[i];
    return shown;
}

static wclk_status survey_batch(void *context, const wclk_batch *batch) {
    wclk_scanner *scan = context;
    if (!passes(scan, batch))
        return WCLK_OK;
    const wclk_batch shown = without_hidden(scan, batch);
    return wclk_nesting_survey(scan->nesting, &shown);
}

static wclk_status visit_launch(void *context, const wclk_launch *launch) {
    const wclk_scanner *scan = context;
    if (scan->nesting)
        WCLK_TRY(wclk_nesting_note_launch(scan->nesting, launch));
    if (!scan->visitor->launch || !passes_kernel(scan, launch->kernel) ||
        !wclk_ranges_hold(&scan->options->filter->launches, launch->number))
        return WCLK_OK;
    return scan->visitor->launch(scan->visitor->context, launch);
}

static uint64_t less(uint64_t cycles, uint64_t cost_cycles) {
    if (cycles == WCLK_UNKNOWN_64)
        return cycles;
    return cycles > cost_cycles ? cycles - cost_cycles : 0;
}

static void shorten(wclk_timed_span *span, uint64_t cost_cycles) {
    const uint64_t cycles = less(span->cycles, cost_cycles);
    span->ps = wclk_part_ps(span->ps, cycles, span->cycles);
    span->cycles = cycles;
}

static void subtract_overhead(wclk_timed_span *span, wclk_nested *nested, uint32_t floor_cycles,
                              wclk_timed_span *upper) {
    *upper = *span;
    shorten(upper, floor_cycles < nested->cost_cycles ? floor_cycles : nested->cost_cycles);
    shorten(span, nested->cost_cycles);
    const uint64_t cycles = span->cycles;
    nested->self_cycles = less(nested->self_cycles, nested->self_cost_cycles);
    if (nested->self_cycles != WCLK_UNKNOWN_64 && nested->self_cycles > cycles)
        nested->self_cycles = cycles;
}

static bool passes_role(const wclk_scanner *scan, uint32_t role) {
    return role < scan->catalog->roles.count ? scan->role_passes[role] : !scan->options->filter->roles.count;
}

/* Finds the batch's warp, and adds the batch's role to it. */
static wclk_status find_history(wclk_scanner *scan, const wclk_batch *batch, warp_history **found) {
    uint32_t number = 0;
    bool is_new = false;
    WCLK_TRY(wclk_warps_find(&scan->warps, batch, &number, &is_new));
    if (number == scan->histories.count)
        WCLK_TRY(WCLK_PUSH(scan->histories, (warp_history){0}));
    warp_history *warp = *found = &scan->histories.items[number];
    if (is_new)
        warp->counts.count = warp->roles.count = 0;
    for (size_t i = 0; i < warp->roles.count; i++)
        if (warp->roles.items[i] == batch->track.role)
            return WCLK_OK;
    return passes_role(scan, batch->track.role) ? WCLK_PUSH(warp->roles, batch->track.role) : WCLK_OK;
}

static void forget_scope(warp_history *warp, uint64_t scope) {
    size_t kept = 0;
    for (size_t i = 0; i < warp->counts.count; i++)
        if (warp->counts.items[i].scope != scope)
            warp->counts.items[kept++] = warp->counts.items[i];
    warp->counts.count = kept;
}

static wclk_status count_iterations(wclk_scanner *scan, warp_history *warp, const wclk_batch *batch) {
    for (size_t i = 0; i < batch->span_count; i++) {
        const pass_count first = {batch->spans[i].section, scan->options->within ? scan->nested[i].scope : 0, 0};
        if (scan->is_scope[first.section])
            forget_scope(warp, scan->nested[i].order);
        scan->iterations[i] = WCLK_UNKNOWN_64;
        if (first.scope == WCLK_UNKNOWN_64 || !scan->section_passes[first.section])
            continue;
        size_t at = 0;
        while (at < warp->counts.count &&
               (warp->counts.items[at].section != first.section || warp->counts.items[at].scope != first.scope))
            at++;
        if (at == warp->counts.count)
            WCLK_TRY(WCLK_PUSH(warp->counts, first));
        scan->iterations[i] = warp->counts.items[at].passes++;
    }
    return WCLK_OK;
}

/* Copies the spans that pass the filter into the scanner's buffer, and returns how many. */
static size_t keep_spans(wclk_scanner *scan, const wclk_slice *slice) {
    const wclk_batch *batch = &slice->batch;
    const bool role_passes = passes_role(scan, batch->track.role);
    size_t kept = 0;
    for (size_t i = 0; i < batch->span_count; i++) {
        const uint32_t section = batch->spans[i].section;
        if (!scan->section_passes[section] ||
            !(role_passes ||
              (slice->role_count && scan->catalog->sections.items[section].kind == WCLK_SECTION_LIFETIME)))
            continue;
        scan->spans[kept] = batch->spans[i];
        scan->iterations[kept] = scan->iterations[i];
        if (scan->nesting)
            scan->nested[kept] = scan->nested[i];
        if (scan->options->subtract_overhead)
            subtract_overhead(&scan->spans[kept], &scan->nested[kept],
                              wclk_floor_cycles(scan->catalog, batch->track.device, batch->track.kernel),
                              &scan->upper[kept]);
        kept++;
    }
    return kept;
}

static bool needs_history(const wclk_scan_options *options) {
    return options->count_iterations || options->lists_roles || options->filter->roles.count;
}

bool wclk_scan_follows_warps(const wclk_scan_options *options) {
    return options->nest || options->subtract_overhead || needs_history(options);
}

static wclk_status visit_batch(void *context, const wclk_batch *batch) {
    wclk_scanner *scan = context;
    const wclk_scan_options *options = scan->options;
    if (!passes(scan, batch))
        return WCLK_OK;
    wclk_slice slice = {.batch = without_hidden(scan, batch), .nesting = scan->nesting};
    if (scan->nesting) {
        WCLK_TRY(wclk_nesting_sweep(scan->nesting, &slice.batch, scan->nested));
        slice.nested = scan->nested;
    }
    const wclk_filter *filter = options->filter;
    if (needs_history(options)) {
        warp_history *warp = NULL;
        WCLK_TRY(find_history(scan, batch, &warp));
        slice.roles = warp->roles.items;
        slice.role_count = warp->roles.count;
        slice.iterations = options->count_iterations ? scan->iterations : NULL;
        if (slice.iterations)
            WCLK_TRY(count_iterations(scan, warp, &slice.batch));
    }
    if (options->subtract_overhead || filter->sections.count || filter->kernels.count || filter->roles.count) {
        slice.batch.span_count = keep_spans(scan, &slice);
        slice.batch.spans = scan->spans;
        slice.upper = options->subtract_overhead ? scan->upper : NULL;
    }
    return scan->visitor->slice(scan->visitor->context, &slice);
}

static wclk_status check_floors(const wclk_scanner *scan, const wclk_recording *recording) {
    for (size_t i = 0; i < recording->sections.count; i++) {
        const wclk_section_summary *summary = &recording->sections.items[i];
        const wclk_section *section = &recording->catalog.sections.items[i];
        if (scan->section_passes[i] && summary->count > 0 && recording->catalog.kernels.items[section->kernel].is_debug)
            return wclk_fail(
                WCLK_ERR_ARGUMENT,
                "overhead cannot be subtracted from %.200s: it was built with -G, and the markers' cost is "
                "known only for optimised code. Build it with -lineinfo in place of -G.",
                recording->catalog.kernels.items[section->kernel].name);
        if (scan->section_passes[i] && section->kind == WCLK_SECTION_SPAN && summary->floor_count < summary->count)
            return wclk_fail(WCLK_ERR_ARGUMENT,
                             "overhead cannot be subtracted from '%s': its input does not say what "
                             "an empty section reads. A CSV never does; use a recording from `warpclock record`.",
                             section->name);
    }
    return WCLK_OK;
}

static const char *remedy_for(const wclk_scan_options *options) {
    return options->subtract_overhead
               ? "A span's overhead depends on the markers inside it, which a histogram does not tell. Compare with "
                 "the floor that a plain report shows"
               : "A report can still use --kernel, --section, --by device and --by rank. Choose sections that have "
                 "their spans";
}

/* `is_chosen` is working space: a flag for each kernel, all false at the call. */
static wclk_status check_stored(const wclk_recording *recording, const wclk_scan_options *options, bool *is_chosen) {
    const wclk_catalog *catalog = &recording->catalog;
    const wclk_filter *filter = options->filter;
    for (uint32_t i = 0; i < catalog->kernels.count && filter->sections.count == 0; i++)
        is_chosen[i] = wclk_filter_passes_kernel(filter, &catalog->kernels.items[i]);
    for (uint32_t i = 0; i < catalog->sections.count; i++) {
        const wclk_section *section = &catalog->sections.items[i];
        bool is_wanted = options->timers ? wclk_section_is_named(section) : wclk_section_is_marked(section);
        if (!is_wanted || !wclk_filter_passes_section(filter, catalog, i))
            continue;
        if (recording->sections.items[i].binned)
            return wclk_recording_refuse_binned(recording, i, remedy_for(options));
        is_chosen[section->kernel] |= recording->sections.items[i].count != 0;
    }
    for (uint32_t i = 0; i < catalog->sections.count; i++) {
        const wclk_section *section = &catalog->sections.items[i];
        if (wclk_section_is_timer(section) || wclk_section_is_hidden(section))
            continue;
        bool matters = options->nest || options->subtract_overhead || !wclk_section_is_marked(section);
        if (recording->sections.items[i].binned && is_chosen[section->kernel] && matters)
            return wclk_recording_refuse_binned(recording, i, remedy_for(options));
    }
    for (uint32_t i = 0; i < catalog->kernels.count; i++)
        if (is_chosen[i] && recording->kernels.items[i].binned_calls)
            return wclk_fail(WCLK_ERR_ARGUMENT,
                             "this needs single launches, and those of %.200s are only summed, as -DWCLK_HISTOGRAM and "
                             "--histograms-only leave them. Choose other kernels, or record again without those.",
                             catalog->kernels.items[i].name);
    return WCLK_OK;
}

wclk_status wclk_scan_check(const wclk_recording *recording, const wclk_scan_options *options) {
    if (recording->has_spans)
        return WCLK_OK;
    bool *is_chosen = calloc(recording->kernels.count + 1, sizeof *is_chosen);
    wclk_status status = is_chosen ? check_stored(recording, options, is_chosen) : wclk_out_of_memory();
    free(is_chosen);
    return status;
}

void wclk_flag_binned_kernels(const wclk_recording *recording, bool *is_binned) {
    const wclk_section *sections = recording->catalog.sections.items;
    for (size_t i = 0; i < recording->sections.count; i++)
        is_binned[sections[i].kernel] |= recording->sections.items[i].binned && !wclk_section_is_hidden(&sections[i]);
}

static wclk_status prepare(wclk_scanner *scan, const wclk_recording *recording, bool only_stored) {
    const wclk_scan_options *options = scan->options;
    const wclk_catalog *catalog = scan->catalog;
    for (uint32_t i = 0; i < catalog->kernels.count; i++)
        scan->kernel_passes[i] = wclk_filter_passes_kernel(options->filter, &catalog->kernels.items[i]);
    for (uint32_t i = 0; i < catalog->sections.count; i++) {
        scan->section_passes[i] = wclk_filter_passes_section(options->filter, catalog, i);
        scan->has_hidden_sections |= wclk_section_is_hidden(&catalog->sections.items[i]);
        scan->is_scope[i] = options->within && catalog->sections.items[i].kind == WCLK_SECTION_SPAN &&
                            wclk_glob_matches(options->within, catalog->sections.items[i].name);
    }
    for (uint32_t i = 0; i < catalog->roles.count; i++)
        scan->role_passes[i] = wclk_filter_passes_role(options->filter, catalog, i);
    if (only_stored)
        wclk_flag_binned_kernels(recording, scan->kernel_is_left_out);
    if (options->subtract_overhead)
        WCLK_TRY(check_floors(scan, recording));
    if (options->nest || options->subtract_overhead) {
        WCLK_TRY(wclk_nesting_new(&scan->nesting, catalog, scan->is_scope, options->gaps));
        WCLK_TRY(wclk_recording_scan(recording, &(wclk_sink){scan, NULL, survey_batch}, options->progress));
    }
    return WCLK_OK;
}

static wclk_status open_scanner(wclk_scanner **scanner, const wclk_recording *recording,
                                const wclk_scan_options *options, const wclk_visitor *visitor, bool only_stored) {
    wclk_scanner *scan = *scanner = calloc(1, sizeof *scan);
    if (!scan)
        return wclk_out_of_memory();
    scan->catalog = &recording->catalog;
    scan->options = options;
    scan->visitor = visitor;
    return prepare(scan, recording, only_stored);
}

wclk_status wclk_scanner_open(wclk_scanner **scanner, const wclk_recording *recording, const wclk_scan_options *options,
                              const wclk_visitor *visitor) {
    *scanner = NULL;
    WCLK_TRY(wclk_scan_check(recording, options));
    return open_scanner(scanner, recording, options, visitor, false);
}

wclk_status wclk_scanner_read(wclk_scanner *scanner, wclk_cursor *cursor) {
    wclk_item item;
    wclk_status status = WCLK_OK;
    while ((status = wclk_cursor_next(cursor, &item)) == WCLK_OK)
        WCLK_TRY(item.is_launch ? visit_launch(scanner, &item.launch) : visit_batch(scanner, &item.batch));
    return status == WCLK_DONE ? WCLK_OK : status;
}

void wclk_scanner_close(wclk_scanner *scanner) {
    if (!scanner)
        return;
    for (size_t i = 0; i < scanner->histories.count; i++) {
        free(scanner->histories.items[i].counts.items);
        free(scanner->histories.items[i].roles.items);
    }
    free(scanner->histories.items);
    wclk_warps_free(&scanner->warps);
    wclk_nesting_free(scanner->nesting);
    free(scanner);
}

static wclk_status scan_recording(const wclk_recording *recording, const wclk_scan_options *options,
                                  const wclk_visitor *visitor, bool only_stored) {
    wclk_scanner *scan = NULL;
    wclk_cursor cursor = {.recording = recording, .progress = options->progress};
    wclk_status status = open_scanner(&scan, recording, options, visitor, only_stored);
    if (status == WCLK_OK)
        status = wclk_scanner_read(scan, &cursor);
    wclk_cursor_close(&cursor);
    wclk_scanner_close(scan);
    return status;
}

wclk_status wclk_scan_spans(const wclk_recording *recording, const wclk_scan_options *options,
                            const wclk_visitor *visitor) {
    WCLK_TRY(wclk_scan_check(recording, options));
    return scan_recording(recording, options, visitor, false);
}

wclk_status wclk_scan_stored(const wclk_recording *recording, const wclk_scan_options *options,
                             const wclk_visitor *visitor) {
    return scan_recording(recording, options, visitor, true);
}
