#include "views/report/json.h"

#include "core/sync_lines.h"
#include "format/capture_filter.h"
#include "table/escape.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

/* ASCII, because a terminal would obey the C1 controls that JSON leaves unescaped. */
enum { DUMP_FLAGS = JSON_ENCODE_ANY | JSON_ENSURE_ASCII | JSON_REAL_PRECISION(15), SCHEMA = 1 };

json_t *wclk_json_text(const char *text) {
    if (!text)
        return json_null();
    char *valid = wclk_escaped(text, WCLK_ESCAPE_INVALID);
    json_t *string = json_string(valid);
    free(valid);
    return string;
}

static json_t *exact(wclk_sum number) {
    return number <= INT64_MAX ? json_integer((json_int_t)number) : json_real((double)number);
}

json_t *wclk_json_count(uint64_t count) {
    return count == WCLK_UNKNOWN_64 ? json_null() : exact(count);
}

json_t *wclk_json_real(double number) {
    return isfinite(number) ? json_real(number) : json_null();
}

static json_t *measured(uint64_t figure) {
    return figure ? wclk_json_count(figure) : json_null();
}

static json_t *named(const char *text) {
    return wclk_json_text(text && *text ? text : NULL);
}

static json_t *field(uint32_t number) {
    return wclk_json_count(wclk_widen(number));
}

/* These three take both references, and give NULL if either was. */
static json_t *append(json_t *array, json_t *item) {
    if (json_array_append_new(array, item) == 0)
        return array;
    json_decref(array);
    return NULL;
}

static json_t *set(json_t *object, const char *key, json_t *value) {
    if (json_object_set_new(object, key, value) == 0)
        return object;
    json_decref(object);
    return NULL;
}

static json_t *join(json_t *object, json_t *more) {
    if (json_object_update_new(object, more) == 0)
        return object;
    json_decref(object);
    return NULL;
}

static json_t *statistics_json(const wclk_statistics *statistics, const wclk_histogram *histogram, bool is_ps) {
    if (!histogram)
        return json_null();
    json_t *object = json_object();
    for (const wclk_statistic *item = statistics->items; item < statistics->items + statistics->count; item++)
        object = set(object, item->key,
                     is_ps || isnan(item->percent)
                         ? wclk_json_real(wclk_statistic_value(item, histogram) / (is_ps ? 1000 : 1))
                         : exact(wclk_histogram_percentile(histogram, item->percent)));
    return set(object, "sum", is_ps ? wclk_json_real((double)histogram->sum / 1000) : exact(histogram->sum));
}

static bool is_timer(const wclk_report *report, const wclk_section_row *row) {
    return wclk_section_is_timer(&report->recording->catalog.sections.items[row->section]);
}

static json_t *times_json(const wclk_statistics *statistics, const wclk_span_stats *tally) {
    return json_pack("{so so}", "count", exact(tally->summary.count), "ns",
                     statistics_json(statistics, wclk_span_stats_ps(tally), true));
}

static json_t *tally_json(const wclk_statistics *statistics, const wclk_span_stats *tally) {
    json_t *object = json_pack("{so so}", "count", exact(tally->summary.count), "share", wclk_json_real(tally->share));
    object = set(object, "cycles", statistics_json(statistics, wclk_span_stats_cycles(tally), false));
    object = set(object, "ns", statistics_json(statistics, wclk_span_stats_ps(tally), true));
    return set(object, "self",
               isnan(tally->self_cycles)
                   ? json_null()
                   : json_pack("{so so so}", "share", wclk_json_real(tally->self_share), "cycles",
                               exact((wclk_sum)tally->self_cycles), "ns", wclk_json_real(tally->self_ns)));
}

static json_t *group_json(const wclk_report *report, const wclk_statistics *statistics, const wclk_section_row *row,
                          size_t index) {
    const wclk_span_stats *tally = &row->groups.items[index];
    const char *name = wclk_group_name(report, tally->group);
    json_t *group =
        json_pack("{so sb}", wclk_by_name(report->query->by),
                  name ? wclk_json_text(name) : wclk_json_count(tally->group), "slowest", index == row->slowest_group);
    return join(group, is_timer(report, row) ? times_json(statistics, tally) : tally_json(statistics, tally));
}

static json_t *place_json(const wclk_report *report, uint32_t id) {
    const wclk_catalog *catalog = &report->recording->catalog;
    const wclk_section *section = &catalog->sections.items[id];
    return json_pack("{so so so so}", "kernel", wclk_json_text(catalog->kernels.items[section->kernel].name), "section",
                     wclk_json_text(wclk_report_name(report, id)), "file", wclk_json_text(section->file), "line",
                     measured(wclk_widen(section->line)));
}

static json_t *section_json(const wclk_report *report, const wclk_statistics *statistics, const wclk_section_row *row) {
    const wclk_catalog *catalog = &report->recording->catalog;
    const wclk_kernel *kernel = &catalog->kernels.items[catalog->sections.items[row->section].kernel];
    json_t *object = place_json(report, row->section);
    object = set(object, "kind", json_string(wclk_report_kind(report, row->section)));
    object = set(object, "parent",
                 wclk_json_text(row->parent == WCLK_UNKNOWN_32 ? NULL : wclk_report_name(report, row->parent)));
    object = set(object, "lost_spans", json_boolean(kernel->lost_spans));
    object = set(object, "floor_cycles", wclk_json_real(wclk_span_stats_floor_cycles(&row->all)));
    object = set(object, "binned", exact(row->all.summary.binned));
    return join(object, tally_json(statistics, &row->all));
}

static json_t *timer_json(const wclk_report *report, const wclk_statistics *statistics, const wclk_section_row *row) {
    json_t *object = json_pack("{so ss so}", "timer", wclk_json_text(wclk_report_name(report, row->section)), "kind",
                               wclk_report_kind(report, row->section), "binned", exact(row->all.summary.binned));
    return join(object, times_json(statistics, &row->all));
}

static json_t *kernel_json(const wclk_report *report, const wclk_kernel_row *row) {
    const wclk_kernel *kernel = &report->recording->catalog.kernels.items[row->kernel];
    const wclk_kernel_summary *launches = &row->launches;
    json_t *object = json_pack("{so so so}", "kernel", wclk_json_text(kernel->name), "file",
                               wclk_json_text(kernel->file), "line", measured(wclk_widen(kernel->line)));
    object = set(object, "registers", measured(wclk_widen(kernel->registers)));
    object =
        set(object, "local_bytes", kernel->registers || kernel->local_bytes ? field(kernel->local_bytes) : json_null());
    object = set(object, "lost_spans", json_boolean(kernel->lost_spans));
    object = set(object, "calls", measured(launches->calls));
    object = set(object, "timed_calls", launches->calls ? exact(launches->timed_calls) : json_null());
    object = set(object, "warps", measured(launches->warps));
    object = set(object, "share", wclk_json_real(row->share));
    object = set(object, "ns",
                 launches->timed_calls == 0 ? json_null()
                                            : json_pack("{so sf so so}", "min", exact(launches->min_ns), "mean",
                                                        (double)launches->sum_ns / (double)launches->timed_calls, "max",
                                                        exact(launches->max_ns), "sum", exact(launches->sum_ns)));
    object = set(object, "warp_cycles", isnan(row->warp_cycles) ? json_null() : exact((wclk_sum)row->warp_cycles));
    return set(object, "uncovered_share", wclk_json_real(row->uncovered_share));
}

static json_t *globs_json(const char *lines) {
    char *copy = strdup(lines);
    json_t *array = copy ? json_array() : NULL;
    char *rest = NULL;
    for (char *glob = copy ? strtok_r(copy, "\n", &rest) : NULL; glob; glob = strtok_r(NULL, "\n", &rest))
        array = append(array, wclk_json_text(glob));
    free(copy);
    return array;
}

static json_t *bits_json(uint32_t bits) {
    json_t *array = json_array();
    for (; bits != 0; bits &= bits - 1)
        array = append(array, json_integer(__builtin_ctz(bits)));
    return array;
}

static json_t *choice_json(const wclk_capture_filter *choice) {
    if (wclk_capture_filter_is_all(choice))
        return json_null();
    return json_pack("{so so so so so}", "kernels", *choice->kernels ? globs_json(choice->kernels) : json_null(),
                     "skipped_launches", exact(choice->skipped_launches), "most_launches",
                     measured(choice->most_launches), "one_in", exact(choice->one_in ? choice->one_in : 1), "warps",
                     choice->warps ? bits_json(choice->warps) : json_null());
}

static json_t *device_json(const wclk_catalog *catalog, const wclk_device *device, const wclk_sync_line *line) {
    static const wclk_source unknown = {.rank = WCLK_UNKNOWN_32, .capture_filter.kernels = ""};
    const wclk_source *source =
        device->source < catalog->sources.count ? &catalog->sources.items[device->source] : &unknown;
    const struct {
        const char *key;
        uint64_t figure;
    } figures[] = {{"compute_capability", device->compute_capability},
                   {"driver_version", device->driver_version},
                   {"sm_count", device->sm_count},
                   {"arena_bytes", device->arena_bytes},
                   {"clock_min_hz", device->clock_min_hz},
                   {"clock_mean_hz", device->clock_mean_hz},
                   {"clock_max_hz", device->clock_max_hz},
                   {"tick_ns", device->tick_ns},
                   {"timeline_error_ns", device->timeline_error_ns},
                   {"floor_cycles", device->floor_cycles},
                   {"span_cost_cycles", device->span_cost_cycles},
                   {"mark_cost_cycles", device->mark_cost_cycles},
                   {"wall_ns", source->wall_ns}};
    json_t *object = json_pack("{so so so so so so}", "name", named(device->name), "uuid", named(device->uuid),
                               "ordinal", field(device->ordinal), "host", named(source->host), "rank",
                               field(source->rank), "command", named(source->command));
    for (size_t i = 0; i < WCLK_COUNT(figures); i++)
        object = set(object, figures[i].key, measured(figures[i].figure));
    object = set(object, "tie_error_ns", line->knots.count ? exact(line->error_ns) : json_null());
    object = set(object, "drift_ppm", wclk_json_real(line->drift_ppm));
    object = set(object, "drift_error_ppm", wclk_json_real(line->drift_error_ppm));
    object = set(object, "dropped", exact(wclk_losses_dropped(&device->losses)));
    object = set(object, "set_aside", exact((wclk_sum)device->losses.moved + device->losses.backwards));
    object = set(object, "broken_promises", exact(device->losses.broken_promises));
    return set(object, "sample", choice_json(&source->capture_filter));
}

static json_t *devices_json(const wclk_catalog *catalog) {
    wclk_sync_lines lines = {0};
    json_t *devices = wclk_sync_lines_build(&lines, catalog) == WCLK_OK ? json_array() : NULL;
    for (size_t i = 0; i < lines.count; i++)
        devices = append(devices, device_json(catalog, &catalog->devices.items[i], &lines.items[i]));
    wclk_sync_lines_free(&lines);
    return devices;
}

static json_t *outlier_json(const wclk_report *report, const wclk_outlier *outlier) {
    const wclk_timed_span *span = &outlier->span;
    const wclk_track *track = &outlier->track;
    json_t *object = place_json(report, span->section);
    object = set(object, "cycles", wclk_json_count(span->cycles));
    object = set(object, "ns", wclk_json_real(wclk_ns_of_ps(span->ps)));
    object = set(object, "device", field(track->device));
    object = set(object, "launch", wclk_json_count(track->launch));
    object = set(object, "block", field(track->block));
    object = set(object, "warp", field(track->warp));
    object = set(object, "sm", field(track->sm));
    object = set(object, "value", span->flags & WCLK_SPAN_HAS_VALUE ? exact(span->value) : json_null());
    return set(object, "at_ns", wclk_json_count(wclk_outlier_at_ns(report, outlier)));
}

static json_t *totals_json(const wclk_report *report) {
    const wclk_recording *recording = report->recording;
    const wclk_pairing *pairing = &report->pairing;
    json_t *object = json_pack("{si so so so so sb so}", "schema", SCHEMA, "spans", exact(recording->spans), "dropped",
                               exact(recording->dropped), "set_aside", exact(recording->set_aside), "launches",
                               exact(recording->launches), "overhead_subtracted", report->query->subtract_overhead,
                               "by", named(wclk_by_name(report->query->by)));
    object = set(object, "binned", exact(recording->binned));
    object = set(object, "broken_promises", exact(recording->losses.broken_promises));
    object = set(object, "sample", named(recording->capture_filter_text));
    object = set(object, "wall_ns", measured(wclk_wall_ns(&recording->catalog)));
    if (!report->between_name)
        return object;
    return set(object, "between",
               json_pack("{so so so}", "pairs", exact(pairing->pairs), "unpaired_from", exact(pairing->unpaired_from),
                         "unpaired_to", exact(pairing->unpaired_to)));
}

/* All but the timers, the sections and the outliers. */
static json_t *head_json(const wclk_report *report) {
    const wclk_catalog *catalog = &report->recording->catalog;
    json_t *warnings = json_array();
    for (size_t i = 0; i < report->warnings.diagnostics.count; i++)
        warnings =
            append(warnings, json_pack("{so so}", "code", wclk_json_text(report->warnings.diagnostics.items[i].code),
                                       "message", wclk_json_text(report->warnings.diagnostics.items[i].message)));
    json_t *devices = devices_json(catalog);
    json_t *kernels = json_array();
    for (size_t i = 0; i < report->kernels.count; i++)
        kernels = append(kernels, kernel_json(report, &report->kernels.items[i]));
    return join(totals_json(report),
                json_pack("{so so so}", "warnings", warnings, "devices", devices, "kernels", kernels));
}

static void print_member(FILE *out, const char *key, const json_t *value) {
    (void)fprintf(out, "\n  \"%s\": ", key);
    if (json_array_size(value) == 0) {
        (void)json_dumpf(value, out, DUMP_FLAGS);
        return;
    }
    for (size_t i = 0; i < json_array_size(value); i++) {
        (void)fputs(i ? ",\n    " : "[\n    ", out);
        (void)json_dumpf(json_array_get(value, i), out, DUMP_FLAGS);
    }
    (void)fputs("\n  ]", out);
}

/* Takes the reference. */
static wclk_status print_members(FILE *out, json_t *object) {
    if (!object)
        return wclk_out_of_memory();
    (void)fputc('{', out);
    for (void *member = json_object_iter(object); member;) {
        print_member(out, json_object_iter_key(member), json_object_iter_value(member));
        member = json_object_iter_next(object, member);
        (void)fputs(member ? "," : "", out);
    }
    json_decref(object);
    return WCLK_OK;
}

wclk_status wclk_json_print(FILE *out, json_t *object) {
    WCLK_TRY(print_members(out, object));
    (void)fputs("\n}\n", out);
    return WCLK_OK;
}

/* Starts an array's item and leaves it open, for more members. Takes the reference. */
static wclk_status open_item(FILE *out, size_t index, int indent, json_t *object) {
    if (!object)
        return wclk_out_of_memory();
    (void)fprintf(out, "%s\n%*s{", index ? "," : "", indent, "");
    (void)json_dumpf(object, out, DUMP_FLAGS | JSON_EMBED);
    json_decref(object);
    return WCLK_OK;
}

/* A thousand ranks have millions of buckets, and as Jansson's values each would take 200 bytes. Past INT64_MAX a
 * number needs a fraction, or Jansson would refuse to read it. */
static void print_buckets(FILE *out, const wclk_histogram *histogram) {
    const char *separator = "";
    wclk_bucket bucket;
    (void)fputs(", \"buckets\": [", out);
    for (uint32_t cursor = 0; histogram && wclk_histogram_next(histogram, &cursor, &bucket); separator = ", ")
        (void)fprintf(out,
                      bucket.high <= INT64_MAX && bucket.count <= INT64_MAX
                          ? "%s[%" PRIu64 ", %" PRIu64 ", %" PRIu64 "]"
                          : "%s[%" PRIu64 ".0, %" PRIu64 ".0, %" PRIu64 ".0]",
                      separator, bucket.low, bucket.high, bucket.count);
    (void)fputc(']', out);
}

static wclk_status print_row(FILE *out, const wclk_report *report, const wclk_statistics *statistics,
                             const wclk_section_row *row, size_t index) {
    bool is_section = !is_timer(report, row);
    WCLK_TRY(open_item(out, index, 4, (is_section ? section_json : timer_json)(report, statistics, row)));
    if (is_section)
        print_buckets(out, wclk_span_stats_cycles(&row->all));
    (void)fputs(row->groups.count ? ", \"groups\": [" : "", out);
    for (size_t i = 0; i < row->groups.count; i++) {
        WCLK_TRY(open_item(out, i, 6, group_json(report, statistics, row, i)));
        if (is_section)
            print_buckets(out, wclk_span_stats_cycles(&row->groups.items[i]));
        (void)fputc('}', out);
    }
    (void)fputs(row->groups.count ? "]}" : "}", out);
    return WCLK_OK;
}

wclk_status wclk_json_write_report(FILE *out, const wclk_report *report, const wclk_view *view) {
    wclk_statistics statistics = wclk_statistics_of(view, true);
    WCLK_TRY(print_members(out, head_json(report)));
    (void)fputs(",\n  \"timers\": [", out);
    for (size_t i = 0; i < report->timers.count; i++)
        WCLK_TRY(print_row(out, report, &statistics, &report->timers.items[i], i));
    (void)fprintf(out, "%s],\n  \"sections\": [", report->timers.count ? "\n  " : "");
    for (size_t i = 0; i < report->rows.count; i++)
        WCLK_TRY(print_row(out, report, &statistics, &report->rows.items[i], i));
    (void)fprintf(out, "%s],\n  \"outliers\": [", report->rows.count ? "\n  " : "");
    for (size_t i = 0; i < report->outliers.count; i++) {
        WCLK_TRY(open_item(out, i, 4, outlier_json(report, &report->outliers.items[i])));
        (void)fputc('}', out);
    }
    (void)fprintf(out, "%s]\n}\n", report->outliers.count ? "\n  " : "");
    return WCLK_OK;
}

json_t *wclk_json_report(const wclk_report *report, const wclk_view *view) {
    char *text = NULL;
    size_t bytes = 0;
    FILE *out = open_memstream(&text, &bytes);
    if (!out)
        return NULL;
    wclk_status status = wclk_json_write_report(out, report, view);
    json_t *object = fclose(out) == 0 && status == WCLK_OK ? json_loadb(text, bytes, 0, NULL) : NULL;
    free(text);
    return object;
}
