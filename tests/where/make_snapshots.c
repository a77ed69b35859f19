/* Writes made-up snapshots, through the real writer. Each line of stdin is a command and its fields, parted by tabs:
 *
 *   device RANK TICK_NS                                  later batches are its own
 *   batch KERNEL BLOCK WARP SM ROLE                      ends the batch before it; ROLE may be empty
 *   span KIND NAME LINE START_NS PS VALUE
 *   note CODE MESSAGE
 *
 * -1 is unknown, or no value. A \r in a name stands for a newline. */
#include "format/writer.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static wclk_catalog catalog;
static wclk_writer *writer;
static wclk_encoder *encoder;
static wclk_track track = {.launch = WCLK_UNKNOWN_64, .kind = WCLK_TRACK_SNAPSHOT};
static WCLK_ARRAY(wclk_timed_span) spans;

static const char *word(char **fields) {
    char *field = strsep(fields, "\t\n");
    for (char *at = field; at && (at = strchr(at, '\r'));)
        *at = '\n';
    return field ? field : "";
}

static uint64_t number(char **fields) {
    return (uint64_t)strtoll(word(fields), NULL, 10);
}

static wclk_status end_batch(void) {
    const wclk_batch batch = {.track = track, .last = true, .spans = spans.items, .span_count = spans.count};
    spans.count = 0;
    WCLK_TRY(wclk_writer_sync(writer));
    return batch.span_count ? wclk_encoder_add(encoder, &batch) : WCLK_OK;
}

static wclk_status begin_device(char **fields) {
    wclk_device device = {.name = "Synthetic"};
    WCLK_TRY(wclk_catalog_add_source(&catalog, &(wclk_source){.rank = (uint32_t)number(fields)}, &device.source));
    device.tick_ns = (uint32_t)number(fields);
    return wclk_catalog_add_device(&catalog, &device, &track.device);
}

static wclk_status begin_batch(char **fields) {
    WCLK_TRY(wclk_catalog_add_kernel(&catalog, &(wclk_kernel){.name = word(fields)}, &track.kernel));
    track.block = (uint32_t)number(fields);
    track.slot = track.warp = (uint32_t)number(fields);
    track.sm = (uint32_t)number(fields);
    track.role = WCLK_UNKNOWN_32;
    const char *role = word(fields);
    return *role ? wclk_catalog_add_role(&catalog, role, &track.role) : WCLK_OK;
}

static wclk_status append_span(char **fields) {
    wclk_section section = {.kernel = track.kernel, .kind = (uint32_t)number(fields), .file = "src/pipeline.cu"};
    section.name = word(fields);
    section.line = (uint32_t)number(fields);
    wclk_timed_span span = {.start_cycles = WCLK_UNKNOWN_64, .start_ns = number(fields)};
    span.ps = number(fields);
    span.cycles = section.kind == WCLK_SECTION_RECENT ? span.ps / 500 : WCLK_UNKNOWN_64;
    uint64_t value = number(fields);
    span.value = (uint32_t)value;
    span.flags = value == WCLK_UNKNOWN_64 ? 0 : WCLK_SPAN_HAS_VALUE;
    WCLK_TRY(wclk_catalog_add_section(&catalog, &section, &span.section));
    return WCLK_PUSH(spans, span);
}

static wclk_status carry_out(char *line) {
    const char *command = word(&line);
    if (strcmp(command, "span") == 0)
        return append_span(&line);
    WCLK_TRY(end_batch());
    if (strcmp(command, "note") == 0) {
        const char *code = word(&line);
        return wclk_catalog_add_diagnostic(&catalog, code, "%s", word(&line));
    }
    return strcmp(command, "device") == 0 ? begin_device(&line) : begin_batch(&line);
}

int main(int argc, char **argv) {
    wclk_status status = argc == 2 ? wclk_writer_open(&writer, argv[1], &catalog) : WCLK_ERR_ARGUMENT;
    if (status == WCLK_OK)
        status = wclk_writer_new_encoder(writer, &encoder);
    for (char line[1024]; status == WCLK_OK && fgets(line, sizeof line, stdin);)
        status = carry_out(line);
    if (status == WCLK_OK && end_batch() == WCLK_OK && wclk_writer_close(writer) == WCLK_OK)
        return 0;
    (void)fprintf(stderr, "make_snapshots FILE <SCRIPT: %s\n", wclk_error_message());
    return 1;
}
