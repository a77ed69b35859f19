/* Perfetto's protobuf trace: one sequence of packets, with names interned in the first. */
#include "format/wire.h"
#include "table/escape.h"
#include "views/export/export.h"
#include "views/export/trace.h"

#include <stdlib.h>

/* Field numbers, each behind its message's name, and then values. */
enum { TRACE_PACKET = 1 };
enum { PACKET_TIMESTAMP = 8, PACKET_SEQUENCE = 10, PACKET_EVENT, PACKET_INTERNED, PACKET_FLAGS, PACKET_TRACK = 60 };
enum { INTERNED_CATEGORY = 1, INTERNED_NAME, INTERNED_ARGUMENT, INTERNED_LOCATION };
enum { ENTRY_ID = 1, ENTRY_TEXT, ENTRY_LINE = 4 };
enum { TRACK_ID = 1, TRACK_NAME, TRACK_PARENT = 5, TRACK_CHILD_ORDER = 11, TRACK_RANK };
enum { EVENT_CATEGORY = 3, EVENT_ARGUMENT, EVENT_TYPE = 9, EVENT_NAME, EVENT_TRACK, EVENT_LOCATION = 34 };
enum { ARGUMENT_NAME = 1, ARGUMENT_UNSIGNED = 3 };
enum { TYPE_BEGIN = 1, TYPE_END, TYPE_INSTANT };
enum { FLAG_CLEARS_STATE = 1, FLAG_NEEDS_STATE, ORDER_BY_RANK = 3, WIRE_VARINT = 0, WIRE_BYTES = 2 };

/* A message is built in the buffer of its depth, and then moved into its parent. */
typedef struct perfetto {
    FILE *out;
    const wclk_catalog *catalog;
    wclk_buffer trace;
    wclk_buffer packet;
    wclk_buffer body;
    wclk_buffer leaf;
} perfetto;

static void put_number(wclk_buffer *message, uint64_t field, uint64_t number) {
    wclk_put(message, field << 3 | WIRE_VARINT);
    wclk_put(message, number);
}

static void put_message(wclk_buffer *message, uint64_t field, wclk_buffer *child) {
    wclk_put(message, field << 3 | WIRE_BYTES);
    wclk_put_bytes(message, child->items, child->count);
    message->failed |= child->failed;
    child->count = 0;
}

static void put_text(wclk_buffer *message, uint64_t field, const char *text) {
    char *escaped = wclk_escaped(text, WCLK_ESCAPE_CONTROLS);
    wclk_put(message, field << 3 | WIRE_BYTES);
    wclk_put_bytes(message, escaped, escaped ? strlen(escaped) : 0);
    message->failed |= !escaped;
    free(escaped);
}

static wclk_status send_body(perfetto *writer, uint64_t field, uint64_t flags) {
    put_number(&writer->packet, PACKET_SEQUENCE, 1);
    put_number(&writer->packet, PACKET_FLAGS, flags);
    put_message(&writer->packet, field, &writer->body);
    put_message(&writer->trace, TRACE_PACKET, &writer->packet);
    if (writer->trace.failed)
        return wclk_out_of_memory();
    (void)fwrite_unlocked(writer->trace.items, 1, writer->trace.count, writer->out);
    writer->trace.count = 0;
    return WCLK_OK;
}

/* Interned ids start at 1. */
static void intern(perfetto *writer, uint64_t table, size_t index, const char *text) {
    put_number(&writer->leaf, ENTRY_ID, index + 1);
    put_text(&writer->leaf, ENTRY_TEXT, text);
    put_message(&writer->body, table, &writer->leaf);
}

static wclk_status write_names(perfetto *writer) {
    const wclk_catalog *catalog = writer->catalog;
    for (size_t i = 0; i < WCLK_TRACE_ARGUMENTS; i++)
        intern(writer, INTERNED_ARGUMENT, i, wclk_trace_argument_names[i]);
    for (size_t i = 0; i < catalog->kernels.count; i++)
        intern(writer, INTERNED_CATEGORY, i, catalog->kernels.items[i].name);
    WCLK_TRY(send_body(writer, PACKET_INTERNED, FLAG_CLEARS_STATE));
    for (uint32_t i = 0; i < catalog->sections.count; i++) {
        intern(writer, INTERNED_NAME, i, wclk_trace_name(catalog, i));
        put_number(&writer->leaf, ENTRY_LINE, catalog->sections.items[i].line);
        intern(writer, INTERNED_LOCATION, i, catalog->sections.items[i].file);
        WCLK_TRY(send_body(writer, PACKET_INTERNED, FLAG_NEEDS_STATE));
    }
    return WCLK_OK;
}

static wclk_status write_track(void *context, const wclk_trace_track *track) {
    perfetto *writer = context;
    if (track->id == 1) /* not sooner, so that a refusal writes nothing */
        WCLK_TRY(write_names(writer));
    put_number(&writer->body, TRACK_ID, track->id);
    put_text(&writer->body, TRACK_NAME, track->name);
    if (track->parent)
        put_number(&writer->body, TRACK_PARENT, track->parent);
    put_number(&writer->body, TRACK_CHILD_ORDER, ORDER_BY_RANK);
    put_number(&writer->body, TRACK_RANK, track->rank);
    return send_body(writer, PACKET_TRACK, 0);
}

static wclk_status send_event(perfetto *writer, uint64_t type, uint32_t track, uint64_t ns) {
    put_number(&writer->body, EVENT_TYPE, type);
    put_number(&writer->body, EVENT_TRACK, track);
    put_number(&writer->packet, PACKET_TIMESTAMP, ns);
    return send_body(writer, PACKET_EVENT, FLAG_NEEDS_STATE);
}

/* Perfetto sorts events by time and keeps the file's order among equals, so an end can follow its begin at once. */
static wclk_status write_span(void *context, const wclk_trace_span *span, uint32_t sm_track, uint32_t track) {
    (void)sm_track;
    perfetto *writer = context;
    const wclk_section *section = &writer->catalog->sections.items[span->section];
    put_number(&writer->body, EVENT_NAME, span->section + 1);
    put_number(&writer->body, EVENT_CATEGORY, section->kernel + 1);
    if (*section->file)
        put_number(&writer->body, EVENT_LOCATION, span->section + 1);
    uint64_t values[WCLK_TRACE_ARGUMENTS];
    wclk_trace_arguments(writer->catalog, span, values);
    for (size_t i = 0; i < WCLK_TRACE_ARGUMENTS; i++) {
        if (values[i] == WCLK_UNKNOWN_64)
            continue;
        put_number(&writer->leaf, ARGUMENT_NAME, i + 1);
        put_number(&writer->leaf, ARGUMENT_UNSIGNED, values[i]);
        put_message(&writer->body, EVENT_ARGUMENT, &writer->leaf);
    }
    if (span->end_ns == span->start_ns)
        return send_event(writer, TYPE_INSTANT, track, span->start_ns);
    WCLK_TRY(send_event(writer, TYPE_BEGIN, track, span->start_ns));
    return send_event(writer, TYPE_END, track, span->end_ns);
}

wclk_status wclk_export_perfetto(FILE *out, wclk_selection *selection) {
    perfetto writer = {.out = out, .catalog = &selection->recording->catalog};
    wclk_status status = wclk_trace(selection, NULL, &(wclk_trace_sink){&writer, write_track, write_span});
    free(writer.trace.items);
    free(writer.packet.items);
    free(writer.body.items);
    free(writer.leaf.items);
    return status;
}
