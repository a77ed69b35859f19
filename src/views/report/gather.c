#include "views/report/gather.h"

#include "core/map.h"
#include "core/order.h"

#include <stdlib.h>
#include <string.h>

typedef struct gatherer {
    wclk_report *report;
    const wclk_catalog *catalog;
    bool bins; /* false in a pass that only adds self time or overlap */
    bool checks_overlap;
    bool *may_overlap; /* for each section: its summary does not rule it out */
    wclk_coverage coverage;
    wclk_map groups;
    uint32_t *latest_group; /* for each section; its next span is nearly always in the same group */
    bool *section_passes;
    uint64_t disordered;
    uint32_t span_groups[WCLK_BATCH_SPANS]; /* indices in their rows, because a new group may move the others */
} gatherer;

static wclk_status look_up_group(gatherer *gather, wclk_section_row *row, const wclk_group *group, uint32_t *index) {
    const wclk_keys *by = &gather->report->query->by;
    uint64_t key[1 + WCLK_BY_COUNT] = {row->section};
    const size_t key_bytes = (1 + by->count) * sizeof *key;
    memcpy(key + 1, group->of, key_bytes - sizeof *key);
    if (wclk_map_get(&gather->groups, key, key_bytes, index))
        return WCLK_OK;
    if (gather->groups.count == WCLK_MAX_GROUPS)
        return wclk_fail(WCLK_ERR_LIMIT,
                         "--by %s gives more than %d groups. Narrow the report with --section, --launch or --block.",
                         by->names, WCLK_MAX_GROUPS);
    *index = (uint32_t)row->groups.count;
    WCLK_TRY(WCLK_PUSH(row->groups, (wclk_span_stats){.group = *group, .group_id = (uint32_t)gather->groups.count}));
    return wclk_map_put(&gather->groups, key, key_bytes, *index);
}

static inline wclk_status find_group(gatherer *gather, wclk_section_row *row, const wclk_group *group,
                                     uint32_t *index) {
    uint32_t *latest = &gather->latest_group[row->section];
    bool is_latest = *latest < row->groups.count;
    for (size_t i = 0; is_latest && i < gather->report->query->by.count; i++)
        is_latest = row->groups.items[*latest].group.of[i] == group->of[i];
    if (!is_latest)
        WCLK_TRY(look_up_group(gather, row, group, latest));
    *index = *latest;
    return WCLK_OK;
}

/* Turns the group of the slice's previous span into that of span `index`. */
static inline void step_group(const gatherer *gather, const wclk_slice *slice, size_t index, wclk_group *group) {
    const wclk_keys *by = &gather->report->query->by;
    for (size_t i = 0; i < by->count; i++)
        if (index == 0 || wclk_by_splits_warps(by->items[i]))
            group->of[i] = wclk_group_of(by->items[i], gather->catalog, slice, index);
}

static void add_self(wclk_span_stats *stats, const wclk_timed_span *span, const wclk_nested *nested) {
    stats->self_count++;
    stats->self_cycles += (double)nested->self_cycles;
    stats->self_ns += (double)wclk_part_ps(span->ps, nested->self_cycles, span->cycles) / 1000;
}

/* Call it before add_self counts the span. */
static void note_parent(wclk_section_row *row, const wclk_nesting *nesting, uint32_t path) {
    uint32_t parent = wclk_nesting_path(nesting, path).parent;
    uint32_t section = parent == WCLK_UNKNOWN_32 ? parent : wclk_nesting_path(nesting, parent).section;
    row->parent = row->all.self_count == 0 || row->parent == section ? section : WCLK_UNKNOWN_32;
}

static wclk_status offer_outliers(wclk_report *report, const wclk_batch *batch) {
    size_t wanted = report->query->outliers;
    uint64_t origin_ns = WCLK_UNKNOWN_64;
    for (const wclk_timed_span *span = batch->spans; span < batch->spans + batch->span_count; span++) {
        origin_ns = span->start_ns < origin_ns ? span->start_ns : origin_ns;
        if (wclk_outliers_may_take(&report->outliers, wanted, span) && wclk_report_is_timed(report, span->section))
            WCLK_TRY(wclk_outliers_offer(&report->outliers, wanted, &batch->track, span));
    }
    uint32_t device = batch->track.device;
    if (device < report->recording->catalog.devices.count && origin_ns < report->origin_ns[device])
        report->origin_ns[device] = origin_ns;
    return WCLK_OK;
}

/* A lifetime comes with its warp's last role, and is the whole that each of its roles has a share of. */
static wclk_status share_lifetime(gatherer *gather, const wclk_slice *slice, const wclk_timed_span *span,
                                  wclk_group group) {
    const wclk_keys *by = &gather->report->query->by;
    wclk_section_row *row = &gather->report->rows.items[span->section];
    for (size_t key = 0; key < by->count; key++) {
        for (size_t i = 0; i < slice->role_count && by->items[key] == WCLK_BY_ROLE; i++) {
            uint32_t index = 0;
            if (slice->roles[i] == slice->batch.track.role)
                continue;
            group.of[key] = wclk_widen(slice->roles[i]);
            WCLK_TRY(find_group(gather, row, &group, &index));
            row->groups.items[index].other_roles_cycles += span->cycles == WCLK_UNKNOWN_64 ? NAN : (double)span->cycles;
        }
    }
    return WCLK_OK;
}

static wclk_status find_groups(gatherer *gather, const wclk_slice *slice) {
    wclk_section_row *rows = gather->report->rows.items;
    const wclk_section *sections = gather->catalog->sections.items;
    wclk_group group = {0};
    for (size_t i = 0, count = slice->batch.span_count; i < count; i++) {
        uint32_t section = slice->batch.spans[i].section;
        uint32_t index = WCLK_UNKNOWN_32;
        step_group(gather, slice, i, &group);
        if (sections[section].kind != WCLK_SECTION_OVERHEAD)
            WCLK_TRY(find_group(gather, &rows[section], &group, &index));
        if (sections[section].kind == WCLK_SECTION_LIFETIME && gather->bins)
            WCLK_TRY(share_lifetime(gather, slice, &slice->batch.spans[i], group));
        gather->span_groups[i] = index;
    }
    return WCLK_OK;
}

/* `groups` is NULL if there are none. */
static inline wclk_span_stats *stats_of(wclk_section_row *row, const uint32_t *groups, size_t span) {
    return groups && groups[span] != WCLK_UNKNOWN_32 ? &row->groups.items[groups[span]] : &row->all;
}

static wclk_status bin_spans(const gatherer *gather, const wclk_batch *batch, const uint32_t *groups) {
    uint32_t floor_cycles = wclk_floor_cycles(gather->catalog, batch->track.device, batch->track.kernel);
    wclk_section_row *rows = gather->report->rows.items;
    const wclk_timed_span *spans = batch->spans;
    for (size_t i = 0, count = batch->span_count; i < count; i++) {
        wclk_section_summary *summary = &stats_of(&rows[spans[i].section], groups, i)->summary;
        WCLK_TRY(wclk_section_summary_add(summary, &spans[i]));
        summary->floor_count += floor_cycles != 0;
        summary->floor_cycles += floor_cycles;
    }
    return WCLK_OK;
}

static wclk_status bin_upper_ends(const gatherer *gather, const wclk_slice *slice, const uint32_t *groups) {
    for (size_t i = 0; i < slice->batch.span_count; i++) {
        wclk_section_row *row = &gather->report->rows.items[slice->upper[i].section];
        WCLK_TRY(wclk_section_summary_add(&row->all.upper, &slice->upper[i]));
        if (stats_of(row, groups, i) != &row->all)
            WCLK_TRY(wclk_section_summary_add(&stats_of(row, groups, i)->upper, &slice->upper[i]));
    }
    return WCLK_OK;
}

/* `raw_cycles` have no overhead subtracted. */
static void note_lifetime(wclk_marker_tally *markers, const wclk_nested *lifetime, uint64_t raw_cycles) {
    markers->warp_cycles += (double)raw_cycles;
    markers->cycles += (double)wclk_min(lifetime->cost_cycles, raw_cycles);
    markers->outer_cycles += (double)wclk_min(lifetime->self_cost_cycles, lifetime->self_cycles);
    markers->most_spans = lifetime->order > markers->most_spans ? lifetime->order : markers->most_spans;
}

static void add_self_times(const gatherer *gather, const wclk_slice *slice, const uint32_t *groups) {
    for (size_t i = 0; i < slice->batch.span_count; i++) {
        const wclk_timed_span *span = &slice->batch.spans[i];
        wclk_section_row *row = &gather->report->rows.items[span->section];
        if (slice->nested[i].self_cycles == WCLK_UNKNOWN_64)
            continue;
        const wclk_section *section = &gather->catalog->sections.items[span->section];
        if (section->kind == WCLK_SECTION_LIFETIME)
            note_lifetime(&gather->report->kernels.items[section->kernel].markers, &slice->nested[i],
                          (slice->upper ? &slice->upper[i] : span)->cycles);
        note_parent(row, slice->nesting, slice->nested[i].path);
        add_self(&row->all, span, &slice->nested[i]);
        if (stats_of(row, groups, i) != &row->all)
            add_self(stats_of(row, groups, i), span, &slice->nested[i]);
    }
}

/* A section and each of its groups count a cycle once each, so the groups' shares may add up to more. */
static wclk_status add_overlaps(gatherer *gather, const wclk_slice *slice, const uint32_t *groups) {
    const wclk_report *report = gather->report;
    WCLK_TRY(wclk_coverage_begin(&gather->coverage, &slice->batch));
    for (size_t i = 0; i < slice->batch.span_count; i++) {
        const wclk_timed_span *span = &slice->batch.spans[i];
        if (!gather->may_overlap[span->section])
            continue;
        wclk_section_row *row = &report->rows.items[span->section];
        wclk_span_stats *group = stats_of(row, groups, i);
        const uint64_t cost_cycles =
            slice->nested && report->query->subtract_overhead ? slice->nested[i].cost_cycles : 0;
        WCLK_TRY(wclk_coverage_add(&gather->coverage, span->section, span, cost_cycles, &row->all.overlap));
        if (group != &row->all)
            WCLK_TRY(wclk_coverage_add(&gather->coverage, (uint32_t)report->rows.count + group->group_id, span,
                                       cost_cycles, &group->overlap));
    }
    return wclk_coverage_end(&gather->coverage);
}

/* A loop for each job, so that the usual one, binning, is tight. */
static wclk_status gather_slice(void *context, const wclk_slice *slice) {
    gatherer *gather = context;
    wclk_report *report = gather->report;
    const uint32_t *groups = report->query->by.count ? gather->span_groups : NULL;
    if (groups)
        WCLK_TRY(find_groups(gather, slice));
    if (gather->bins)
        WCLK_TRY(bin_spans(gather, &slice->batch, groups));
    if (slice->upper && gather->bins)
        WCLK_TRY(bin_upper_ends(gather, slice, groups));
    if (gather->checks_overlap)
        WCLK_TRY(add_overlaps(gather, slice, groups));
    if (slice->nested)
        add_self_times(gather, slice, groups);
    if (gather->bins && report->query->outliers)
        WCLK_TRY(offer_outliers(report, &slice->batch));
    gather->disordered = slice->nesting ? wclk_nesting_disordered(slice->nesting) : 0;
    return WCLK_OK;
}

static wclk_status gather_launch(void *context, const wclk_launch *launch) {
    const gatherer *gather = context;
    wclk_report *report = gather->report;
    if (!gather->bins || launch->kernel >= report->kernels.count)
        return WCLK_OK;
    wclk_kernel_summary_add(&report->kernels.items[launch->kernel].launches, launch);
    bool shows_blocks = report->query->outliers || wclk_keys_have(&report->query->by, WCLK_BY_BLOCK);
    return shows_blocks ? wclk_grids_add(&report->grids, launch) : WCLK_OK;
}

static wclk_status group_part(void *context, uint32_t device, uint32_t section, const wclk_section_summary *part,
                              const wclk_overlap *overlap) {
    gatherer *gather = context;
    if (!gather->section_passes[section] || gather->catalog->sections.items[section].kind == WCLK_SECTION_OVERHEAD ||
        part->count == 0)
        return WCLK_OK;
    wclk_section_row *row = &gather->report->rows.items[section];
    uint32_t index = 0;
    wclk_group group = {0};
    step_group(gather, &(wclk_slice){.batch.track.device = device}, 0, &group);
    WCLK_TRY(find_group(gather, row, &group, &index));
    wclk_overlap_add(&row->groups.items[index].overlap, overlap);
    return wclk_section_summary_merge(&row->groups.items[index].summary, part);
}

/* Takes from the summaries what the scan does not count. That includes all timers, which have no warps or nesting. */
static wclk_status copy_summaries(gatherer *gather, const wclk_progress *progress) {
    wclk_report *report = gather->report;
    const wclk_recording *recording = report->recording;
    bool has_groups = report->query->by.count && wclk_keys_keep_devices(&report->query->by);
    bool takes_any = false;
    for (uint32_t i = 0; i < report->rows.count; i++) {
        gather->section_passes[i] = (!gather->bins || wclk_section_is_timer(&recording->catalog.sections.items[i])) &&
                                    wclk_filter_passes_section(&report->query->filter, &recording->catalog, i);
        takes_any |= gather->section_passes[i];
        if (gather->section_passes[i])
            report->rows.items[i].all.overlap = recording->overlaps.items[i];
        if (gather->section_passes[i] && !has_groups)
            WCLK_TRY(wclk_section_summary_merge(&report->rows.items[i].all.summary, &recording->sections.items[i]));
    }
    if (has_groups && takes_any)
        WCLK_TRY(wclk_recording_scan_summaries(recording, &(wclk_summary_sink){gather, group_part, NULL}, progress));
    for (size_t i = 0; i < report->kernels.count && !gather->bins; i++)
        if (wclk_filter_passes_kernel(&report->query->filter, &recording->catalog.kernels.items[i]))
            report->kernels.items[i].launches = recording->kernels.items[i];
    return WCLK_OK;
}

static wclk_status make_rows(wclk_report *report) {
    const wclk_catalog *catalog = &report->recording->catalog;
    for (uint32_t i = 0; i < catalog->sections.count; i++)
        WCLK_TRY(WCLK_PUSH(report->rows, (wclk_section_row){.section = i, .parent = WCLK_UNKNOWN_32}));
    for (uint32_t i = 0; i < catalog->kernels.count; i++)
        WCLK_TRY(WCLK_PUSH(report->kernels, (wclk_kernel_row){.kernel = i}));
    report->origin_ns = calloc(catalog->devices.count + 1, sizeof(uint64_t));
    if (!report->origin_ns)
        return wclk_out_of_memory();
    for (size_t i = 0; i < catalog->devices.count; i++)
        report->origin_ns[i] = WCLK_UNKNOWN_64;
    return WCLK_OK;
}

static void forget_self(wclk_report *report) {
    for (size_t i = 0; i < report->kernels.count; i++)
        report->kernels.items[i].markers = (wclk_marker_tally){0};
    for (size_t i = 0; i < report->rows.count; i++) {
        wclk_section_row *row = &report->rows.items[i];
        row->parent = WCLK_UNKNOWN_32;
        row->all.self_count = 0;
        for (size_t j = 0; j < row->groups.count; j++)
            row->groups.items[j].self_count = 0;
    }
}

static uint64_t stored_spans(const wclk_recording *recording) {
    uint64_t spans = 0;
    for (size_t i = 0; i < recording->sections.count; i++)
        spans += recording->sections.items[i].count - recording->sections.items[i].binned;
    return spans;
}

static wclk_status scan(gatherer *gather, const wclk_progress *progress, bool nest) {
    wclk_report *report = gather->report;
    const wclk_query *query = report->query;
    wclk_scan_options options = {.filter = &query->filter,
                                 .progress = progress,
                                 .nest = nest,
                                 .subtract_overhead = query->subtract_overhead,
                                 .gaps = report->explanation.gaps,
                                 .count_iterations = wclk_keys_have(&query->by, WCLK_BY_ITERATION),
                                 .within = query->within,
                                 .lists_roles = wclk_keys_have(&query->by, WCLK_BY_ROLE) &&
                                                report->recording->catalog.roles.count};
    wclk_visitor visitor = {gather, gather_launch, gather_slice};
    if (query->between.from)
        return wclk_scan_between(report->recording, &options, &query->between, &visitor, &report->pairing);
    return (gather->bins ? wclk_scan_spans : wclk_scan_stored)(report->recording, &options, &visitor);
}

/* Self time that nobody asked for is left out, rather than failing the report, where the input does not allow it. */
static wclk_status add_self_unasked(gatherer *gather, const wclk_progress *progress) {
    gather->bins = false;
    wclk_status status = scan(gather, progress, true);
    if (status == WCLK_ERR_LIMIT || gather->disordered)
        forget_self(gather->report);
    return status == WCLK_ERR_LIMIT ? WCLK_OK : status;
}

/* Chooses the sections whose spans a scan is to check. Where summaries give the rest, it is only those that they left
 * unchecked. */
static void choose_overlaps(gatherer *gather) {
    const wclk_report *report = gather->report;
    const wclk_recording *recording = report->recording;
    for (uint32_t i = 0; i < report->rows.count && !report->between_name; i++) {
        const wclk_overlap *overlap = &recording->overlaps.items[i];
        const wclk_section_summary *summary = &recording->sections.items[i];
        gather->may_overlap[i] =
            wclk_section_is_marked(&recording->catalog.sections.items[i]) && summary->binned == 0 &&
            (overlap->checked < summary->count || (gather->bins && (overlap->repeated_cycles || overlap->split))) &&
            wclk_filter_passes_section(&report->query->filter, &recording->catalog, i);
        gather->checks_overlap |= gather->may_overlap[i];
    }
}

/* Readies a row for a scan that checks it, or takes the summary's word that none of its spans overlap. */
static void reset_overlap(wclk_section_row *row, bool is_checked) {
    row->all.overlap = (wclk_overlap){.checked = is_checked ? row->all.summary.count : 0};
    for (size_t i = 0; i < row->groups.count; i++)
        row->groups.items[i].overlap = (wclk_overlap){.checked = is_checked ? row->groups.items[i].summary.count : 0};
}

static wclk_status finish_overlaps(gatherer *gather, const wclk_progress *progress) {
    wclk_report *report = gather->report;
    for (size_t i = 0; i < report->rows.count && !report->between_name; i++)
        if (gather->bins != gather->may_overlap[i])
            reset_overlap(&report->rows.items[i], gather->bins);
    if (!gather->bins && gather->checks_overlap)
        WCLK_TRY(scan(gather, progress, false));
    gather->checks_overlap = false;
    return WCLK_OK;
}

static wclk_status count_spans(gatherer *gather, const wclk_progress *progress) {
    wclk_report *report = gather->report;
    const wclk_query *query = report->query;
    bool nest = query->self || query->subtract_overhead || query->within ||
                (wclk_keys_have(&query->by, WCLK_BY_VALUE) && !query->between.from);
    gather->bins = nest || !wclk_keys_keep_devices(&query->by) || query->outliers || query->between.from ||
                   wclk_filter_picks_tracks(&query->filter);
    choose_overlaps(gather);
    if (gather->bins)
        WCLK_TRY(scan(gather, progress, nest));
    if (!query->between.from)
        WCLK_TRY(copy_summaries(gather, progress));
    for (size_t i = 0; i < report->rows.count; i++) {
        wclk_section_row *row = &report->rows.items[i];
        for (size_t j = 0; j < row->groups.count; j++)
            WCLK_TRY(wclk_section_summary_merge(&row->all.summary, &row->groups.items[j].summary));
    }
    WCLK_TRY(finish_overlaps(gather, progress));
    if (gather->disordered)
        return wclk_catalog_add_diagnostic(
            &report->warnings, "disordered",
            "%llu spans came after later ones of their warp, so they were not taken off the "
            "spans around them. Sort a CSV by warp, then by end.",
            (unsigned long long)gather->disordered);
    if (nest || query->between.from)
        return WCLK_OK;
    uint64_t spans = stored_spans(report->recording);
    if (spans <= WCLK_QUICK_SCAN_SPANS)
        return spans ? add_self_unasked(gather, progress) : WCLK_OK;
    wclk_status status =
        wclk_scan_check(report->recording, &(wclk_scan_options){.filter = &query->filter, .nest = true});
    report->self_was_skipped = status == WCLK_OK;
    return status == WCLK_ERR_ARGUMENT ? WCLK_OK : status;
}

wclk_status wclk_report_gather(wclk_report *report, const wclk_progress *progress) {
    WCLK_TRY(make_rows(report));
    gatherer gather = {.report = report, .catalog = &report->recording->catalog};
    gather.latest_group = calloc(report->rows.count + 1, sizeof(uint32_t));
    gather.section_passes = calloc(report->rows.count + 1, sizeof(bool));
    gather.may_overlap = calloc(report->rows.count + 1, sizeof(bool));
    wclk_status status = gather.latest_group && gather.section_passes && gather.may_overlap
                             ? count_spans(&gather, progress)
                             : wclk_out_of_memory();
    wclk_map_free(&gather.groups);
    free(gather.latest_group);
    free(gather.section_passes);
    free(gather.may_overlap);
    wclk_coverage_free(&gather.coverage);
    return status;
}
