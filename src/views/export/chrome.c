/* The Trace Event Format: an SM is a process, and a track of warps is a thread. Jansson quotes each name once; the
 * rest is streamed, because a trace does not fit in memory as JSON values.
 *
 * In PyTorch's trace a GPU is a process and its streams are threads, so there warps become further threads of that. */
#include "import/torch_trace.h"
#include "table/digits.h"
#include "table/escape.h"
#include "views/export/export.h"
#include "views/export/trace.h"

#include <inttypes.h>
#include <jansson.h>
#include <math.h>
#include <stdlib.h>

enum { SMS_RANKED = 1 << 10 };

static const char HEAD[] = "{\"displayTimeUnit\":\"ns\",\"traceEvents\":[";

typedef struct chrome {
    FILE *out;
    const wclk_catalog *catalog;
    const wclk_torch_trace *torch; /* these two are NULL for a trace of our own */
    const wclk_matching *matching;
    bool has_begun;
    WCLK_ARRAY(uint32_t) ranks; /* by track */
    char **names;               /* by section, quoted when first needed */
} chrome;

/* The caller frees it. NULL if memory ran out. */
static char *quoted(const char *text) {
    char *escaped = wclk_escaped(text, WCLK_ESCAPE_CONTROLS);
    json_t *string = json_string(escaped);
    char *json = json_dumps(string, JSON_ENCODE_ANY | JSON_ENSURE_ASCII);
    json_decref(string);
    free(escaped);
    return json;
}

static void write_member(chrome *writer, const char *before, uint64_t number) {
    (void)fputs_unlocked(before, writer->out);
    wclk_write_digits(writer->out, number, 0);
}

/* Perfetto multiplies microseconds by 1000 and truncates, which makes 1.001 into 1000 ns. The next double is safe. */
static void write_time(chrome *writer, const char *before, uint64_t ns) {
    double us = (double)ns / 1000;
    (void)fputs_unlocked(before, writer->out);
    if (us * 1000 < (double)ns)
        (void)fprintf(writer->out, "%.17g", nextafter(us, INFINITY));
    else
        wclk_write_digits(writer->out, ns, 3);
}

/* Not before the first event, so that a refusal writes nothing. */
static void write_head(chrome *writer) {
    if (writer->torch)
        (void)fwrite(writer->torch->text.items, 1, writer->torch->events_end, writer->out);
    else
        (void)fputs(HEAD, writer->out);
    writer->has_begun = true;
}

static void write_tail(chrome *writer) {
    if (!writer->has_begun)
        write_head(writer);
    if (writer->torch)
        (void)fputs(writer->torch->text.items + writer->torch->events_end, writer->out);
    else
        (void)fputs("\n]}\n", writer->out);
}

static uint32_t id_of(const chrome *writer, uint32_t track) {
    return writer->torch ? writer->torch->last_id + track : track;
}

static bool joins_torch_gpu(const chrome *writer, const wclk_trace_span *span) {
    return writer->torch && !wclk_section_is_timer(&writer->catalog->sections.items[span->section]);
}

static uint32_t process_of(const chrome *writer, const wclk_trace_span *span, uint32_t sm_track) {
    return joins_torch_gpu(writer, span) ? writer->catalog->devices.items[span->device].ordinal
                                         : id_of(writer, sm_track);
}

static void begin_event(chrome *writer, uint32_t process, uint32_t thread) {
    bool follows_event = writer->has_begun || writer->torch;
    if (!writer->has_begun)
        write_head(writer);
    (void)fputs_unlocked(follows_event ? "," : "", writer->out);
    write_member(writer, "\n{\"pid\":", process);
    write_member(writer, ",\"tid\":", thread);
}

static wclk_status describe(chrome *writer, uint32_t process, uint32_t thread, const char *name, uint64_t rank) {
    const char *noun = process == thread ? "process" : "thread";
    char *json = quoted(name);
    if (!json)
        return wclk_out_of_memory();
    begin_event(writer, process, thread);
    (void)fprintf(writer->out, ",\"ph\":\"M\",\"name\":\"%s_name\",\"args\":{\"name\":%s}}", noun, json);
    begin_event(writer, process, thread);
    (void)fprintf(writer->out, ",\"ph\":\"M\",\"name\":\"%s_sort_index\",\"args\":{\"sort_index\":%" PRIu64 "}}", noun,
                  rank);
    free(json);
    return WCLK_OK;
}

static wclk_status write_track(void *context, const wclk_trace_track *track) {
    chrome *writer = context;
    WCLK_TRY(WCLK_PUSH(writer->ranks, track->rank));
    bool joins = joins_torch_gpu(writer, track->first);
    if (track->level == WCLK_TRACE_DEVICE || (track->level == WCLK_TRACE_SM && joins))
        return WCLK_OK;
    uint32_t id = id_of(writer, track->id);
    if (track->level == WCLK_TRACE_WARP && !joins)
        return describe(writer, id_of(writer, track->parent), id, track->name, track->rank);
    char name[512];
    if (joins) {
        /* After the streams, whose rank is their number. */
        uint64_t rank = (uint64_t)writer->ranks.items[track->parent - 1] % SMS_RANKED << 32 | track->rank;
        (void)snprintf(name, sizeof name, "SM %u %s", track->first->sm, track->name);
        return describe(writer, process_of(writer, track->first, 0), id, name, rank);
    }
    (void)snprintf(name, sizeof name, "%s %s", track->parent_name, track->name);
    uint32_t rank = writer->ranks.items[track->parent - 1] * SMS_RANKED + track->rank % SMS_RANKED;
    return describe(writer, id, id, name, rank);
}

static wclk_status write_span(void *context, const wclk_trace_span *span, uint32_t sm_track, uint32_t track) {
    chrome *writer = context;
    char **name = &writer->names[span->section];
    if (!*name)
        *name = quoted(wclk_trace_name(writer->catalog, span->section));
    if (!*name)
        return wclk_out_of_memory();
    begin_event(writer, process_of(writer, span, sm_track), id_of(writer, track));
    write_time(writer, ",\"ts\":", span->start_ns);
    if (span->end_ns == span->start_ns)
        (void)fputs_unlocked(",\"ph\":\"i\",\"s\":\"t\"", writer->out);
    else
        write_time(writer, ",\"ph\":\"X\",\"dur\":", span->end_ns - span->start_ns);
    (void)fputs_unlocked(",\"name\":", writer->out);
    (void)fputs_unlocked(*name, writer->out);
    (void)fputs_unlocked(",\"args\":{", writer->out);
    uint64_t values[WCLK_TRACE_ARGUMENTS];
    wclk_trace_arguments(writer->catalog, span, values);
    for (size_t i = 0, written = 0; i < WCLK_TRACE_ARGUMENTS; i++) {
        if (values[i] == WCLK_UNKNOWN_64)
            continue;
        (void)fputs_unlocked(written++ ? ",\"" : "\"", writer->out);
        (void)fputs_unlocked(wclk_trace_argument_names[i], writer->out);
        write_member(writer, "\":", values[i]);
    }
    const wclk_match *match =
        writer->matching ? wclk_matching_find(writer->matching, span->device, span->launch) : NULL;
    if (match && match->correlation != WCLK_UNKNOWN_64)
        write_member(writer, ",\"kernel_correlation\":", match->correlation);
    (void)fputs_unlocked("}}", writer->out);
    return WCLK_OK;
}

static wclk_status write_trace(chrome writer, wclk_selection *selection) {
    const wclk_catalog *catalog = writer.catalog = &selection->recording->catalog;
    writer.names = calloc(catalog->sections.count + 1, sizeof(char *));
    if (!writer.names)
        return wclk_out_of_memory();
    wclk_status status = wclk_trace(selection, writer.matching, &(wclk_trace_sink){&writer, write_track, write_span});
    if (status == WCLK_OK)
        write_tail(&writer);
    for (size_t i = 0; i < catalog->sections.count; i++)
        free(writer.names[i]);
    free(writer.names);
    free(writer.ranks.items);
    return status;
}

wclk_status wclk_export_chrome(FILE *out, wclk_selection *selection) {
    return write_trace((chrome){.out = out}, selection);
}

wclk_status wclk_export_chrome_into(FILE *out, wclk_selection *selection, const char *torch_path) {
    wclk_torch_trace torch;
    wclk_matching matching = {.trace = &torch.trace};
    wclk_status status = wclk_torch_trace_read(&torch, torch_path);
    if (status == WCLK_OK)
        status = wclk_matching_build(&matching, selection);
    if (status == WCLK_OK)
        status = write_trace((chrome){.out = out, .torch = &torch, .matching = &matching}, selection);
    wclk_matching_free(&matching);
    wclk_torch_trace_free(&torch);
    return status;
}
