#include "format/rows.h"

#include "format/field.h"

static const wclk_field source_fields[] = {
    WCLK_FIELD(wclk_source, command),
    WCLK_FIELD(wclk_source, host),
    WCLK_FIELD(wclk_source, pid),
    WCLK_FIELD(wclk_source, rank),
    WCLK_FIELD(wclk_source, started_unix_ns),
    WCLK_FIELD(wclk_source, capture_filter.kernels),
    WCLK_FIELD(wclk_source, capture_filter.skipped_launches),
    WCLK_FIELD(wclk_source, capture_filter.most_launches),
    WCLK_FIELD(wclk_source, capture_filter.one_in),
    WCLK_FIELD(wclk_source, capture_filter.warps),
    WCLK_FIELD(wclk_source, wall_ns),
    WCLK_FIELD(wclk_source, is_in_process),
};

static const wclk_field device_fields[] = {
    WCLK_FIELD(wclk_device, source),
    WCLK_FIELD(wclk_device, ordinal),
    WCLK_FIELD(wclk_device, name),
    WCLK_FIELD(wclk_device, uuid),
    WCLK_FIELD(wclk_device, compute_capability),
    WCLK_FIELD(wclk_device, driver_version),
    WCLK_FIELD(wclk_device, sm_count),
    WCLK_FIELD(wclk_device, warps_per_sm),
    WCLK_FIELD(wclk_device, arena_bytes),
    WCLK_FIELD(wclk_device, tick_ns),
    WCLK_FIELD(wclk_device, floor_cycles),
    WCLK_FIELD(wclk_device, span_cost_cycles),
    WCLK_FIELD(wclk_device, mark_cost_cycles),
    WCLK_FIELD(wclk_device, clock_min_hz),
    WCLK_FIELD(wclk_device, clock_mean_hz),
    WCLK_FIELD(wclk_device, clock_max_hz),
    WCLK_FIELD(wclk_device, timeline_error_ns),
    WCLK_FIELD(wclk_device, losses.overwritten),
    WCLK_FIELD(wclk_device, losses.ringless),
    WCLK_FIELD(wclk_device, losses.ringless_warps),
    WCLK_FIELD(wclk_device, losses.moved),
    WCLK_FIELD(wclk_device, losses.moved_warps),
    WCLK_FIELD(wclk_device, losses.backwards),
    WCLK_FIELD(wclk_device, losses.needed_arena_bytes),
    WCLK_FIELD(wclk_device, losses.broken_promises),
    WCLK_FIELD(wclk_device, losses.unbinned),
    WCLK_FIELD(wclk_device, lean_span_cost_cycles),
    WCLK_FIELD(wclk_device, lean_mark_cost_cycles),
    WCLK_FIELD(wclk_device, losses.lean_missed),
    WCLK_FIELD(wclk_device, typical_error_ns),
    WCLK_FIELD(wclk_device, losses.unclosed),
    WCLK_FIELD(wclk_device, losses.short_launches),
};

static const wclk_field kernel_fields[] = {
    WCLK_FIELD(wclk_kernel, name),
    WCLK_FIELD(wclk_kernel, file),
    WCLK_FIELD(wclk_kernel, line),
    WCLK_FIELD(wclk_kernel, registers),
    WCLK_FIELD(wclk_kernel, local_bytes),
    WCLK_FIELD(wclk_kernel, lost_spans),
    WCLK_FIELD(wclk_kernel, is_lean),
    WCLK_FIELD(wclk_kernel, label),
    WCLK_FIELD(wclk_kernel, build),
    WCLK_FIELD(wclk_kernel, blocks_per_sm),
    WCLK_FIELD(wclk_kernel, is_debug),
    WCLK_FIELD(wclk_kernel, has_slow_markers),
    WCLK_FIELD(wclk_kernel, baseline.ns),
    WCLK_FIELD(wclk_kernel, baseline.marked_ns),
    WCLK_FIELD(wclk_kernel, baseline.calls),
    WCLK_FIELD(wclk_kernel, baseline.registers),
    WCLK_FIELD(wclk_kernel, baseline.local_bytes),
    WCLK_FIELD(wclk_kernel, baseline.blocks_per_sm),
    WCLK_FIELD(wclk_kernel, is_rewritten),
    WCLK_FIELD(wclk_kernel, unrecorded_calls),
    WCLK_FIELD(wclk_kernel, ambiguous_calls),
    WCLK_FIELD(wclk_kernel, exceeds_lean),
    WCLK_FIELD(wclk_kernel, leaves_apart),
};

static const wclk_field section_fields[] = {
    WCLK_FIELD(wclk_section, kernel), WCLK_FIELD(wclk_section, kind), WCLK_FIELD(wclk_section, name),
    WCLK_FIELD(wclk_section, file),   WCLK_FIELD(wclk_section, line),
};

static const wclk_field role_fields[] = {WCLK_FIELD(wclk_catalog_row, role)};

static const wclk_field diagnostic_fields[] = {
    WCLK_FIELD(wclk_diagnostic, code),
    WCLK_FIELD(wclk_diagnostic, message),
};

static const wclk_field clock_sync_fields[] = {
    WCLK_FIELD(wclk_clock_sync, device),
    WCLK_FIELD(wclk_clock_sync, device_ns),
    WCLK_FIELD(wclk_clock_sync, unix_ns),
    WCLK_FIELD(wclk_clock_sync, error_ns),
};

static const wclk_field listing_fields[] = {
    WCLK_FIELD(wclk_listing_piece, kernel),
    WCLK_FIELD(wclk_listing_piece, number),
    WCLK_FIELD(wclk_listing_piece, hash),
    WCLK_FIELD(wclk_listing_piece, text),
};

static const wclk_field launches_fields[] = {
    WCLK_FIELD(wclk_kernel_summary, calls),  WCLK_FIELD(wclk_kernel_summary, timed_calls),
    WCLK_FIELD(wclk_kernel_summary, sum_ns), WCLK_FIELD(wclk_kernel_summary, min_ns),
    WCLK_FIELD(wclk_kernel_summary, max_ns), WCLK_FIELD(wclk_kernel_summary, warps),
};

static const wclk_field overlap_fields[] = {
    WCLK_FIELD(wclk_overlap, checked),
    WCLK_FIELD(wclk_overlap, split),
    WCLK_FIELD(wclk_overlap, repeated_cycles),
};

typedef struct layout {
    const wclk_field *fields;
    size_t count;
} layout;

#define LAYOUT(fields)                                                                                                 \
    { fields, WCLK_COUNT(fields) }

static const layout table_layouts[WCLK_CATALOG_TABLE_COUNT] = {
    LAYOUT(source_fields), LAYOUT(device_fields),     LAYOUT(kernel_fields),     LAYOUT(section_fields),
    LAYOUT(role_fields),   LAYOUT(diagnostic_fields), LAYOUT(clock_sync_fields), LAYOUT(listing_fields)};
static const layout launches_layout = LAYOUT(launches_fields);
static const layout overlap_layout = LAYOUT(overlap_fields);

#define VIEW(array)                                                                                                    \
    { (array).items, (array).count, sizeof *(array).items }

wclk_catalog_view wclk_catalog_view_of(const wclk_catalog *catalog, wclk_catalog_table table) {
    const wclk_catalog_view views[WCLK_CATALOG_TABLE_COUNT] = {
        VIEW(catalog->sources), VIEW(catalog->devices),     VIEW(catalog->kernels),     VIEW(catalog->sections),
        VIEW(catalog->roles),   VIEW(catalog->diagnostics), VIEW(catalog->clock_syncs), VIEW(catalog->listings)};
    return views[table];
}

size_t wclk_catalog_row_bytes(wclk_catalog_table table) {
    return wclk_catalog_view_of(&(wclk_catalog){0}, table).row_bytes;
}

void wclk_payload_put_row(wclk_buffer *payload, uint32_t table, uint32_t id, wclk_buffer *body) {
    wclk_put(payload, table);
    wclk_put(payload, id);
    wclk_put_bytes(payload, body->items, body->count);
    payload->failed |= body->failed;
    body->count = 0;
}

wclk_status wclk_payload_take_row(wclk_bytes *payload, uint64_t *table, uint64_t *id, wclk_bytes *body) {
    *table = wclk_take(payload);
    *id = wclk_take(payload);
    *body = wclk_take_bytes(payload);
    return payload->failed ? wclk_malformed("row") : WCLK_OK;
}

/* With its terminator, so that a reader can use it where it lies. */
static void put_text(wclk_buffer *body, const char *text) {
    wclk_put_bytes(body, text ? text : "", text ? strlen(text) + 1 : 1);
}

static const char *take_text(wclk_bytes *body) {
    wclk_bytes text = wclk_take_bytes(body);
    if (text.at != text.end && memchr(text.at, 0, (size_t)(text.end - text.at)) == text.end - 1)
        return (const char *)text.at;
    body->failed = true;
    return "";
}

static void put_fields(wclk_buffer *body, layout of, const void *row) {
    for (const wclk_field *field = of.fields; field < of.fields + of.count; field++) {
        if (field->type == WCLK_FIELD_TEXT)
            put_text(body, *(const char *const *)((const char *)row + field->offset));
        else
            wclk_put(body, wclk_field_get(field, row));
    }
}

/* A row that an older writer ended early has zeros and empty strings for the rest. */
static void take_fields(wclk_bytes *body, layout of, void *row) {
    for (const wclk_field *field = of.fields; field < of.fields + of.count; field++) {
        bool present = body->at < body->end;
        if (field->type == WCLK_FIELD_TEXT)
            *(const char **)((char *)row + field->offset) = present ? take_text(body) : "";
        else
            wclk_field_set(field, row, present ? wclk_take(body) : 0);
    }
}

void wclk_catalog_row_put(wclk_buffer *body, wclk_catalog_table table, const void *row) {
    put_fields(body, table_layouts[table], row);
}

wclk_status wclk_catalog_row_take(wclk_bytes body, wclk_catalog_table table, wclk_catalog_row *row) {
    memset(row, 0, sizeof *row);
    take_fields(&body, table_layouts[table], row);
    return body.failed ? wclk_malformed("catalog row") : WCLK_OK;
}

static void put_histogram(wclk_buffer *body, const wclk_histogram *histogram) {
    wclk_put(body, histogram->count);
    if (histogram->count == 0)
        return;
    wclk_put(body, histogram->min);
    wclk_put(body, histogram->max);
    wclk_put(body, (uint64_t)histogram->sum);
    wclk_put(body, (uint64_t)(histogram->sum >> 64));
    uint32_t next = wclk_bucket_of(histogram->min);
    wclk_bucket bucket;
    for (uint32_t cursor = 0; wclk_histogram_next(histogram, &cursor, &bucket);)
        for (; next <= bucket.index; next++)
            wclk_put(body, next == bucket.index ? bucket.count : 0);
}

static wclk_status take_histogram(wclk_bytes *body, wclk_histogram *histogram) {
    uint64_t count = wclk_take(body);
    if (count == 0)
        return WCLK_OK;
    uint64_t min = wclk_take(body);
    uint64_t max = wclk_take(body);
    wclk_sum sum = wclk_take(body);
    sum |= (wclk_sum)wclk_take(body) << 64;
    if (min > max)
        return wclk_malformed("histogram");
    WCLK_TRY(wclk_histogram_reserve(histogram, wclk_bucket_of(min), wclk_bucket_of(max), count));
    for (uint32_t bucket = wclk_bucket_of(min); bucket <= wclk_bucket_of(max); bucket++) {
        uint64_t in_bucket = wclk_take(body);
        if (in_bucket > count - histogram->count)
            return wclk_malformed("summary");
        if (in_bucket)
            WCLK_TRY(wclk_histogram_count_in(histogram, bucket, in_bucket));
    }
    if (histogram->count != count)
        return wclk_malformed("summary");
    histogram->min = min;
    histogram->max = max;
    histogram->sum = sum;
    return WCLK_OK;
}

void wclk_section_summary_put(wclk_buffer *body, uint32_t device, const wclk_section_summary *summary,
                              const wclk_overlap *overlap) {
    wclk_put(body, device);
    wclk_put(body, summary->count);
    wclk_put(body, summary->partial);
    put_histogram(body, &summary->cycles);
    put_histogram(body, &summary->ps);
    put_fields(body, overlap_layout, overlap);
}

wclk_status wclk_section_summary_take(wclk_bytes body, uint32_t *device, wclk_section_summary *summary,
                                      wclk_overlap *overlap) {
    *device = (uint32_t)wclk_take(&body);
    summary->count = wclk_take(&body);
    summary->partial = wclk_take(&body);
    WCLK_TRY(take_histogram(&body, &summary->cycles));
    WCLK_TRY(take_histogram(&body, &summary->ps));
    take_fields(&body, overlap_layout, overlap);
    body.failed |= overlap->checked > summary->count;
    return !body.failed && wclk_section_summary_is_sound(summary) ? WCLK_OK : wclk_malformed("summary");
}

void wclk_kernel_summary_put(wclk_buffer *body, uint32_t device, const wclk_kernel_summary *summary) {
    wclk_put(body, device);
    put_fields(body, launches_layout, summary);
}

wclk_status wclk_kernel_summary_take(wclk_bytes body, uint32_t *device, wclk_kernel_summary *summary) {
    *device = (uint32_t)wclk_take(&body);
    take_fields(&body, launches_layout, summary);
    return body.failed ? wclk_malformed("summary") : WCLK_OK;
}
