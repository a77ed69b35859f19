#include "views/html/pictures.h"

#include <stdlib.h>

static wclk_status scan(wclk_pictures *pictures, wclk_status (*visit)(void *, const wclk_slice *), bool raw,
                        const wclk_progress *progress) {
    const wclk_report *report = pictures->report;
    const wclk_query *query = report->query;
    wclk_scan_options options = {
        .filter = &query->filter, .progress = progress, .subtract_overhead = query->subtract_overhead && !raw};
    wclk_visitor visitor = {.context = pictures, .slice = visit};
    if (query->between.from)
        return wclk_scan_between(report->recording, &options, &query->between, &visitor, &(wclk_mark_pairing){0});
    return wclk_scan_stored(report->recording, &options, &visitor);
}

static wclk_status note_sm(void *context, const wclk_slice *slice) {
    wclk_pictures *pictures = context;
    return wclk_time_ranges_add_sm(&pictures->time_ranges, slice);
}

static wclk_status survey(void *context, const wclk_slice *slice) {
    wclk_pictures *pictures = context;
    const wclk_section *sections = pictures->report->recording->catalog.sections.items;
    const wclk_track *track = &slice->batch.track;
    WCLK_TRY(wclk_time_ranges_add(&pictures->time_ranges, slice));
    wclk_frame frame = wclk_time_ranges_frame(&pictures->time_ranges, track);
    const wclk_time_range *launch = frame.time_range[WCLK_SCOPE_LAUNCH];
    for (size_t i = 0; i < slice->batch.span_count; i++) {
        const wclk_timed_span *span = &slice->batch.spans[i];
        wclk_span_priority rank = {launch ? launch->launch_index : UINT32_MAX, track->sm, track->device,
                                   wclk_frame_start(&frame, span)};
        const wclk_section *section = &sections[span->section];
        wclk_excerpt *excerpt = section->kind == WCLK_SECTION_LIFETIME ? &pictures->lifetimes : &pictures->spans;
        if (rank.start == WCLK_UNKNOWN_64) {
            pictures->unplaced += wclk_section_is_marked(section);
            continue;
        }
        pictures->placed += wclk_section_is_marked(section);
        WCLK_TRY(wclk_excerpt_offer(excerpt, &rank, track, span));
    }
    return WCLK_OK;
}

/* Leaves *index alone for an SM that is unknown or past the limit. */
static wclk_status find_sm(wclk_pictures *pictures, const wclk_track *track, uint32_t *index) {
    wclk_mapped_sm sm = {track->device, track->sm};
    if (sm.sm == WCLK_UNKNOWN_32 || wclk_map_get(&pictures->sm_indices, &sm, sizeof sm, index))
        return WCLK_OK;
    if (pictures->sms.count == WCLK_MAX_MAPPED_SMS) {
        pictures->has_more_sms = true;
        return WCLK_OK;
    }
    *index = (uint32_t)pictures->sms.count;
    WCLK_TRY(WCLK_PUSH(pictures->sms, sm));
    return wclk_map_put(&pictures->sm_indices, &sm, sizeof sm, *index);
}

static wclk_status fill_maps(void *context, const wclk_slice *slice) {
    wclk_pictures *pictures = context;
    uint32_t sm_index = WCLK_MAX_MAPPED_SMS;
    WCLK_TRY(find_sm(pictures, &slice->batch.track, &sm_index));
    wclk_frame frame = wclk_time_ranges_frame(&pictures->time_ranges, &slice->batch.track);
    for (size_t i = 0; i < slice->batch.span_count; i++) {
        const wclk_timed_span *span = &slice->batch.spans[i];
        if (pictures->maps.items[span->section])
            wclk_section_map_add(pictures->maps.items[span->section], &frame, sm_index, span);
    }
    return WCLK_OK;
}

static wclk_status lay_out_maps(wclk_pictures *pictures, const wclk_section_row *const *rows, size_t row_count) {
    const wclk_catalog *catalog = &pictures->report->recording->catalog;
    for (size_t i = 0; i < catalog->sections.count; i++)
        WCLK_TRY(WCLK_PUSH(pictures->maps, NULL));
    for (size_t i = 0, made = 0; i < row_count && made < WCLK_MAX_MAPPED_SECTIONS; i++) {
        const wclk_section_row *row = rows[i];
        const wclk_histogram *latencies = wclk_drawn_histogram(&row->all, pictures->prefers_time);
        if (!latencies || wclk_pictures_lack(pictures, row->section) ||
            !wclk_report_is_timed(pictures->report, row->section) ||
            wclk_section_is_timer(&catalog->sections.items[row->section]))
            continue;
        wclk_section_map *map = pictures->maps.items[row->section] = calloc(1, sizeof *map);
        if (!map)
            return wclk_out_of_memory();
        map->in_cycles = latencies == &row->all.summary.cycles;
        wclk_section_map_lay_out(map, latencies, &pictures->time_ranges, catalog->sections.items[row->section].kernel);
        made++;
    }
    return WCLK_OK;
}

/* Marks are paired only if all are stored. */
static wclk_status find_binned_kernels(wclk_pictures *pictures) {
    const wclk_recording *recording = pictures->report->recording;
    pictures->is_binned = calloc(recording->catalog.kernels.count + 1, sizeof(bool));
    if (!pictures->is_binned)
        return wclk_out_of_memory();
    if (!pictures->report->between_name)
        wclk_flag_binned_kernels(recording, pictures->is_binned);
    return WCLK_OK;
}

wclk_status wclk_pictures_build(wclk_pictures *pictures, const wclk_section_row *const *rows, size_t row_count,
                                const wclk_progress *progress) {
    WCLK_TRY(find_binned_kernels(pictures));
    pictures->lifetimes.wanted = WCLK_TIMELINE_WARPS;
    pictures->spans.wanted = WCLK_TIMELINE_SPANS;
    WCLK_TRY(scan(pictures, survey, true, progress));
    if (pictures->time_ranges.of[WCLK_SCOPE_RUN].count == 0) {
        pictures->unplaced = 0;
        pictures->time_ranges.in_cycles = true;
        WCLK_TRY(scan(pictures, note_sm, true, progress));
        WCLK_TRY(scan(pictures, survey, true, progress));
    }
    wclk_excerpt_trim(&pictures->lifetimes, WCLK_TIMELINE_WARPS);
    wclk_excerpt_trim(&pictures->spans, WCLK_TIMELINE_SPANS);
    WCLK_TRY(lay_out_maps(pictures, rows, row_count));
    return scan(pictures, fill_maps, false, progress);
}

void wclk_pictures_free(wclk_pictures *pictures) {
    wclk_time_ranges_free(&pictures->time_ranges);
    free(pictures->lifetimes.kept.items);
    free(pictures->spans.kept.items);
    for (size_t i = 0; i < pictures->maps.count; i++)
        free(pictures->maps.items[i]);
    free(pictures->maps.items);
    free(pictures->is_binned);
    free(pictures->sms.items);
    wclk_map_free(&pictures->sm_indices);
    *pictures = (wclk_pictures){0};
}
