/* The public reader, a thin layer over the internal one. */
#include "core/sync_lines.h"
#include "format/cursor.h"

#include <math.h>
#include <stdlib.h>

struct wclk_reader {
    wclk_recording *recording;
    wclk_sync_lines tie_lines;
    wclk_cursor cursor;
    wclk_item item;
    size_t next_span;    /* in item.batch */
    wclk_status failure; /* of wclk_reader_next, which every later call returns again */
    /* Where the latest bucket was found, so that walking them all takes one pass. */
    uint32_t bucket_section;
    uint32_t bucket_index;
    uint32_t bucket_cursor;
};

static wclk_status require(bool holds, const char *function) {
    if (holds)
        return WCLK_OK;
    (void)wclk_fail(WCLK_ERR_ARGUMENT, "%s was given a null pointer, or a struct whose `size` is not set", function);
    return WCLK_ERR_ARGUMENT;
}

#define IS_SIZED(info) ((info) && (info)->size > sizeof(size_t))

/* Copies what both sides know of an info struct. Both start with their size, and the caller's stays. */
static wclk_status deliver(void *to, const void *from) {
    size_t wanted = *(const size_t *)to;
    size_t known = *(const size_t *)from;
    size_t bytes = wanted < known ? wanted : known;
    memcpy((size_t *)to + 1, (const size_t *)from + 1, bytes - sizeof(size_t));
    return WCLK_OK;
}

static wclk_status summary_of(const wclk_reader *reader, uint32_t section, const wclk_section_summary **summary) {
    if (section >= reader->recording->sections.count) {
        (void)wclk_fail(WCLK_ERR_ARGUMENT, "there is no section %u: the recording has %zu", section,
                        reader->recording->sections.count);
        return WCLK_ERR_ARGUMENT;
    }
    *summary = &reader->recording->sections.items[section];
    return WCLK_OK;
}

static uint64_t percentile_of(const wclk_histogram *histogram, double percent) {
    return histogram->count ? wclk_histogram_percentile(histogram, percent) : WCLK_UNKNOWN_64;
}

wclk_status wclk_reader_open(wclk_reader **reader, const char *path) {
    if (reader)
        *reader = NULL;
    WCLK_TRY(require(reader && path, __func__));
    wclk_recording *recording = NULL;
    WCLK_TRY(wclk_recording_open(&recording, &path, 1, NULL));
    *reader = calloc(1, sizeof **reader);
    if (!*reader) {
        wclk_recording_close(recording);
        return wclk_out_of_memory();
    }
    (*reader)->cursor.recording = (*reader)->recording = recording;
    /* Opened now, so that the caller may change directory or remove the file. */
    wclk_status status = wclk_cursor_start(&(*reader)->cursor);
    if (status == WCLK_OK)
        status = wclk_sync_lines_build(&(*reader)->tie_lines, &recording->catalog);
    if (status != WCLK_OK) {
        wclk_reader_close(*reader);
        *reader = NULL;
    }
    return status;
}

void wclk_reader_close(wclk_reader *reader) {
    if (!reader)
        return;
    wclk_cursor_close(&reader->cursor);
    wclk_sync_lines_free(&reader->tie_lines);
    wclk_recording_close(reader->recording);
    free(reader);
}

wclk_status wclk_reader_info(wclk_reader *reader, wclk_recording_info *info) {
    WCLK_TRY(require(reader && IS_SIZED(info), __func__));
    const wclk_recording *recording = reader->recording;
    const uint64_t wall_ns = wclk_wall_ns(&recording->catalog);
    return deliver(
        info, &(wclk_recording_info){.size = sizeof *info,
                                     .sections = (uint32_t)recording->sections.count,
                                     .warnings = (uint32_t)recording->warnings.count,
                                     .launches = recording->launches,
                                     .spans = recording->spans,
                                     .dropped = recording->dropped,
                                     .set_aside = recording->set_aside,
                                     .binned = recording->binned,
                                     .broken_promises = recording->losses.broken_promises,
                                     .choice = *recording->capture_filter_text ? recording->capture_filter_text : NULL,
                                     .wall_ns = wall_ns ? wall_ns : WCLK_UNKNOWN_64});
}

wclk_status wclk_reader_section(wclk_reader *reader, uint32_t index, wclk_section_info *info) {
    WCLK_TRY(require(reader && IS_SIZED(info), __func__));
    const wclk_recording *recording = reader->recording;
    if (index >= recording->sections.count)
        return WCLK_DONE;
    const wclk_section *section = &recording->catalog.sections.items[index];
    const wclk_section_summary *summary = &recording->sections.items[index];
    wclk_section_info full = {
        .size = sizeof full,
        .kernel = recording->catalog.kernels.items[section->kernel].name,
        .kernel_label = recording->catalog.kernels.items[section->kernel].label,
        .name = section->name,
        .file = section->file,
        .line = section->line,
        .kind = section->kind,
        .count = summary->count,
        .binned = summary->binned,
        .min_cycles = percentile_of(&summary->cycles, 0),
        .max_cycles = percentile_of(&summary->cycles, 100),
        .mean_cycles = wclk_histogram_mean(&summary->cycles),
        .min_ns = wclk_ns_of_ps(percentile_of(&summary->ps, 0)),
        .max_ns = wclk_ns_of_ps(percentile_of(&summary->ps, 100)),
        .mean_ns = wclk_histogram_mean(&summary->ps) / 1000,
        .floor_cycles = summary->floor_count ? (double)summary->floor_cycles / (double)summary->floor_count : NAN};
    wclk_bucket bucket;
    for (uint32_t cursor = 0; wclk_histogram_next(&summary->cycles, &cursor, &bucket);)
        full.buckets++;
    return deliver(info, &full);
}

static wclk_status check_percent(double percent) {
    return percent >= 0 && percent <= 100
               ? WCLK_OK
               : wclk_fail(WCLK_ERR_ARGUMENT, "a percentile must be from 0 to 100, not %g", percent);
}

wclk_status wclk_reader_percentile(wclk_reader *reader, uint32_t section, double percent, uint64_t *cycles) {
    const wclk_section_summary *summary = NULL;
    WCLK_TRY(require(reader && cycles, __func__));
    WCLK_TRY(summary_of(reader, section, &summary));
    WCLK_TRY(check_percent(percent));
    *cycles = percentile_of(&summary->cycles, percent);
    return WCLK_OK;
}

wclk_status wclk_reader_percentile_ns(wclk_reader *reader, uint32_t section, double percent, double *ns) {
    const wclk_section_summary *summary = NULL;
    WCLK_TRY(require(reader && ns, __func__));
    WCLK_TRY(summary_of(reader, section, &summary));
    WCLK_TRY(check_percent(percent));
    *ns = wclk_ns_of_ps(percentile_of(&summary->ps, percent));
    return WCLK_OK;
}

wclk_status wclk_reader_bucket(wclk_reader *reader, uint32_t section, uint32_t index, uint64_t *low_cycles,
                               uint64_t *high_cycles, uint64_t *count) {
    const wclk_section_summary *summary = NULL;
    WCLK_TRY(require(reader && low_cycles && high_cycles && count, __func__));
    WCLK_TRY(summary_of(reader, section, &summary));
    if (section != reader->bucket_section || index < reader->bucket_index) {
        reader->bucket_section = section;
        reader->bucket_index = reader->bucket_cursor = 0;
    }
    wclk_bucket bucket = {0};
    for (; reader->bucket_index <= index; reader->bucket_index++) {
        if (!wclk_histogram_next(&summary->cycles, &reader->bucket_cursor, &bucket))
            return WCLK_DONE;
    }
    *low_cycles = bucket.low;
    *high_cycles = bucket.high;
    *count = bucket.count;
    return WCLK_OK;
}

wclk_status wclk_reader_warning(wclk_reader *reader, uint32_t index, const char **code, const char **message) {
    WCLK_TRY(require(reader && code && message, __func__));
    if (index >= reader->recording->warnings.count)
        return WCLK_DONE;
    *code = reader->recording->warnings.items[index].code;
    *message = reader->recording->warnings.items[index].message;
    return WCLK_OK;
}

/* Otherwise the stored spans would be taken for all the spans. */
static wclk_status refuse_binned(const wclk_recording *recording) {
    for (size_t i = 0; i < recording->sections.count; i++)
        if (recording->sections.items[i].binned)
            return wclk_input_prefix_error(
                recording->inputs.items[0],
                wclk_recording_refuse_binned(recording, (uint32_t)i,
                                             "Use wclk_reader_section, wclk_reader_percentile and wclk_reader_bucket"));
    return WCLK_OK;
}

static wclk_status reach_span(wclk_reader *reader) {
    if (!reader->recording->has_spans)
        WCLK_TRY(refuse_binned(reader->recording));
    if (reader->failure != WCLK_OK)
        return wclk_fail(reader->failure, "%s: an earlier read of its spans failed",
                         reader->recording->inputs.items[0]->path);
    while (reader->item.is_launch || reader->next_span == reader->item.batch.span_count) {
        wclk_status status = wclk_cursor_next(&reader->cursor, &reader->item);
        reader->failure = status == WCLK_DONE ? WCLK_OK : status;
        WCLK_TRY(status);
        reader->next_span = 0;
    }
    return WCLK_OK;
}

static void place_in_unix_time(const wclk_reader *reader, const wclk_track *track, wclk_span_info *span) {
    const wclk_sync_line *line = wclk_sync_line_of(&reader->tie_lines, track->device);
    span->start_unix_ns = span->unix_error_ns = WCLK_UNKNOWN_64;
    if (span->start_ns == WCLK_UNKNOWN_64)
        return;
    if (wclk_is_in_unix_time(track)) {
        span->start_unix_ns = span->start_ns;
    } else if (line) {
        span->start_unix_ns = wclk_sync_line_unix_ns(line, span->start_ns);
        span->unix_error_ns = wclk_sync_line_error_ns(line, span->start_ns) +
                              reader->recording->catalog.devices.items[track->device].timeline_error_ns;
    }
}

wclk_status wclk_reader_next(wclk_reader *reader, wclk_span_info *span) {
    WCLK_TRY(require(reader && IS_SIZED(span), __func__));
    WCLK_TRY(reach_span(reader));
    const wclk_track *track = &reader->item.batch.track;
    const wclk_timed_span *next = &reader->item.batch.spans[reader->next_span++];
    wclk_span_info full = {.size = sizeof full,
                           .section = next->section,
                           .device = track->device,
                           .launch = track->launch,
                           .block = track->block,
                           .warp = track->warp,
                           .sm = track->sm,
                           .slot = track->slot,
                           .role = track->role == WCLK_UNKNOWN_32 ? NULL
                                                                  : reader->recording->catalog.roles.items[track->role],
                           .has_value = (next->flags & WCLK_SPAN_HAS_VALUE) != 0,
                           .value = next->value,
                           .is_mixed = (next->flags & WCLK_SPAN_MIXED) != 0,
                           .is_split = (next->flags & WCLK_SPAN_SPLIT) != 0,
                           .start_cycles = next->start_cycles,
                           .cycles = next->cycles,
                           .start_ns = next->start_ns,
                           .ns = wclk_ns_of_ps(next->ps)};
    place_in_unix_time(reader, track, &full);
    return deliver(span, &full);
}
